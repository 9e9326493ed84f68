//! Measures this thread's CPU time, also where its clock moves in coarse ticks.
//!
//! On Windows a reading can be a tick too high or too low. The wall clock is exact, and CPU time
//! never exceeds it. So a run's time is the most that both clocks allow, which on an idle machine
//! is the truth. A limit counts as passed only when even the least that they allow is above it.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

use crate::os::CLOCK_TICK;

pub(super) struct Stopwatch {
    wall_start: Instant,
    cpu_start: ThreadTime,
}

impl Stopwatch {
    pub(super) fn start() -> Self {
        Self {
            wall_start: Instant::now(),
            cpu_start: ThreadTime::now(),
        }
    }

    /// The time that has certainly been used.
    #[cfg(feature = "rquickjs")]
    pub(super) fn at_least(&self) -> Duration {
        self.read().at_least()
    }

    /// The time that has been used. It is above `limit` only if that is certain.
    pub(super) fn elapsed(&self, limit: Duration) -> Duration {
        self.read().elapsed(limit)
    }

    fn read(&self) -> Reading {
        Reading {
            cpu: self.cpu_start.elapsed(),
            wall: self.wall_start.elapsed(),
            tick: CLOCK_TICK,
        }
    }

    /// It is cheap until the limit is near, since the wall clock needs no call into the kernel.
    #[cfg(feature = "rquickjs")]
    pub(super) fn has_passed(&self, limit: Duration) -> bool {
        self.wall_start.elapsed() > limit && self.at_least() > limit
    }
}

struct Reading {
    cpu: Duration,
    wall: Duration,
    tick: Duration,
}

impl Reading {
    fn at_least(&self) -> Duration {
        self.cpu.saturating_sub(self.tick).min(self.wall)
    }

    fn elapsed(&self, limit: Duration) -> Duration {
        let at_most = self.wall.min(self.cpu + self.tick);
        if self.at_least() > limit {
            return at_most;
        }
        at_most.min(limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// All in milliseconds, under a limit of 100.
    fn elapsed(cpu: u64, wall: u64, tick: u64) -> u128 {
        let [cpu, wall, tick, limit] = [cpu, wall, tick, 100].map(Duration::from_millis);
        Reading { cpu, wall, tick }.elapsed(limit).as_millis()
    }

    #[test]
    fn an_exact_clock_is_taken_as_it_is() {
        assert_eq!(elapsed(3, 900, 0), 3);
        assert_eq!(elapsed(101, 900, 0), 101);
    }

    #[test]
    fn a_short_run_has_the_same_time_whether_or_not_a_tick_falls_into_it() {
        assert_eq!(elapsed(0, 2, 16), 2);
        assert_eq!(elapsed(16, 2, 16), 2);
    }

    #[test]
    fn waiting_adds_at_most_a_tick() {
        assert_eq!(elapsed(0, 5_000, 16), 16);
    }

    #[test]
    fn a_tick_alone_never_passes_the_limit() {
        assert_eq!(elapsed(112, 97, 16), 97);
        assert_eq!(elapsed(112, 900, 16), 100);
        assert_eq!(elapsed(128, 120, 16), 120);
    }
}
