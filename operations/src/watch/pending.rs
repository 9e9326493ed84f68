//! The changes that no round has looked at yet, and when it is time to look.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A save is a few events in a row. This much silence means that it is over.
const DEBOUNCE: Duration = Duration::from_millis(8);
/// The same after many files, as in a branch switch, which comes in bursts.
const DEBOUNCE_AFTER_MANY: Duration = Duration::from_millis(60);
const MANY: usize = 12;
/// A round starts after this long, even if the events go on.
const MAX_WAIT: Duration = Duration::from_secs(1);

struct Burst {
    first_event: Instant,
    latest_event: Instant,
}

#[derive(Default)]
pub struct PendingChanges {
    pub paths: BTreeSet<PathBuf>,
    /// Anything may have changed, whatever `paths` holds.
    pub anything: bool,
    burst: Option<Burst>,
}

impl PendingChanges {
    /// Notes an event of the system, which arrived at `now`.
    pub fn add_event(&mut self, path: PathBuf, now: Instant) {
        self.paths.insert(path);
        let burst = self.burst.get_or_insert(Burst {
            first_event: now,
            latest_event: now,
        });
        burst.latest_event = now;
    }

    /// How long to wait for more events before a round. None when nothing has changed.
    pub fn time_left(&self, now: Instant) -> Option<Duration> {
        if !self.anything && self.paths.is_empty() {
            return None;
        }
        let Some(burst) = &self.burst else {
            return Some(Duration::ZERO);
        };
        let debounce = if self.paths.len() > MANY {
            DEBOUNCE_AFTER_MANY
        } else {
            DEBOUNCE
        };
        let due = Instant::min(burst.latest_event + debounce, burst.first_event + MAX_WAIT);
        Some(due.saturating_duration_since(now))
    }

    /// Whether some change lies at, above or below `path`.
    pub fn concern(&self, path: &Path) -> bool {
        let next_in_order = self.paths.range(path.to_owned()..).next();
        let is_below = next_in_order.is_some_and(|changed| changed.starts_with(path));
        self.anything || is_below || path.ancestors().any(|above| self.paths.contains(above))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_waits_for_silence_but_not_for_ever() {
        let start = Instant::now();
        let mut pending = PendingChanges::default();
        assert_eq!(pending.time_left(start), None);
        pending.add_event("/a".into(), start);
        assert_eq!(pending.time_left(start), Some(DEBOUNCE));
        for number in 0..MANY {
            pending.add_event(format!("/a/{number}").into(), start);
        }
        assert_eq!(pending.time_left(start), Some(DEBOUNCE_AFTER_MANY));
        pending.add_event("/a".into(), start + MAX_WAIT);
        assert_eq!(pending.time_left(start + MAX_WAIT), Some(Duration::ZERO));
    }

    #[test]
    fn a_change_concerns_what_is_above_and_below_it_and_nothing_beside() {
        let mut pending = PendingChanges::default();
        pending.add_event("/repo/one/fixtures".into(), Instant::now());
        assert!(pending.concern(Path::new("/repo/one")));
        assert!(pending.concern(Path::new("/repo/one/fixtures/a.ts")));
        assert!(!pending.concern(Path::new("/repo/on")));
        assert!(!pending.concern(Path::new("/repo/one/detector.ts")));
    }
}
