//! Grows inputs, and tells time that rises with the size from time that rises faster.
//!
//! Many ways of growing are tried small, the slowest of them larger, and a few at full size. Times are CPU
//! times, a suspicion is measured again, and a near miss is weighed against the machine's pace, so a busy machine
//! raises no alarm.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use wa_common::text::{quoted, shorten, size};
use wa_runtime::Limits;
use wa_runtime::disk::LARGEST_FILE;

use super::inputs::{Growth, Seed};
use super::{Fault, ProblemKind, Trial, pace};

const SMALL: usize = 4 << 10;
const MEDIUM: usize = 16 << 10;
/// A limit that is passed at this size or less is a problem.
const MUST_FIT: usize = 64 << 10;
const TRIED_SMALL: usize = 400;
const TRIED_MEDIUM: usize = 32;
const TRIED_LARGE: usize = 3;
/// At four times the size, linear time is 4 times as long and quadratic time 16.
const TOO_STEEP: u32 = 9;
/// One pair of runs this steep is worth measuring again.
const SUSPECT: u32 = 6;
const CONFIRMATIONS: usize = 3;
/// Below this, a ratio of times is noise.
const MEASURABLE: Duration = Duration::from_millis(12);

impl Trial<'_> {
    /// Returns the largest size that fits the budget.
    pub(super) fn grow(&mut self, seeds: &[Seed], random: &mut fastrand::Rng) -> Option<usize> {
        let mut small = self.time_all(sample(Growth::all(seeds), random), SMALL);
        small.sort_by_key(|(_, time)| std::cmp::Reverse(*time));
        small.truncate(TRIED_MEDIUM);
        let mut medium = Vec::new();
        for (growth, before) in small {
            medium.extend(
                self.time(&growth, growth.times_for(MEDIUM))
                    .map(|time| (growth, before, time)),
            );
        }
        // The slowest, and those that slowed down the most.
        medium.sort_by_key(|(_, _, time)| *time);
        let mut large = medium.split_off(medium.len().saturating_sub(TRIED_LARGE));
        medium.sort_by_key(|(_, before, time)| time.saturating_sub(*before * 3));
        large.extend(medium.split_off(medium.len().saturating_sub(TRIED_LARGE)));
        for (growth, _, before) in large {
            let times = growth.times_for(MUST_FIT);
            if self
                .time(&growth, times)
                .is_some_and(|time| time > before * SUSPECT)
            {
                self.check_slope(&growth, times);
            }
        }

        let mut longest = BTreeMap::new();
        for seed in seeds
            .iter()
            .filter(|it| it.is_main() && it.text.len() < MEDIUM)
        {
            let best: &mut &Seed = longest.entry(seed.event.kind()).or_insert(seed);
            if seed.text.len() > best.text.len() {
                *best = seed;
            }
        }
        longest
            .into_values()
            .filter_map(|seed| self.largest(&Growth::plain(seed)))
            .min()
    }

    fn time_all<'a>(
        &mut self,
        growths: Vec<Growth<'a>>,
        bytes: usize,
    ) -> Vec<(Growth<'a>, Duration)> {
        growths
            .into_iter()
            .filter_map(|it| self.time(&it, it.times_for(bytes)).map(|time| (it, time)))
            .collect()
    }

    /// Each run that passes a limit costs the whole limit, so one such problem for an event is enough.
    fn is_settled(&self, growth: &Growth<'_>) -> bool {
        [ProblemKind::Slow, ProblemKind::Memory].iter().any(|kind| {
            self.known
                .contains(&(*kind, (growth.seed.event.kind(), String::new())))
        })
    }

    fn run(&mut self, growth: &Growth<'_>, times: usize) -> (Duration, Option<Fault>) {
        let judgement = self.judge(growth.seed, &Arc::new(growth.event(times)));
        (
            judgement.time,
            self.fault_in(&judgement, growth.seed.event.kind()),
        )
    }

    /// The time of a run that stayed within the limits. A fault is reported with the smallest input that shows it.
    fn time(&mut self, growth: &Growth<'_>, times: usize) -> Option<Duration> {
        if self.is_settled(growth) {
            return None;
        }
        let (time, fault) = self.run(growth, times);
        let Some(fault) = fault else {
            return Some(time);
        };
        let is_limit = matches!(fault.kind, ProblemKind::Slow | ProblemKind::Memory);
        if self.is_news(&fault) && !(is_limit && growth.bytes(times) > MUST_FIT) {
            let sizes = std::iter::successors(Some(1), |it| Some(it * 2))
                .take_while(|it| *it < times)
                .chain([times]);
            // Only what happens every time is the detector's fault, and not the machine's.
            let mut faults = sizes.filter_map(|times| {
                (0..CONFIRMATIONS)
                    .map(|_| self.run(growth, times).1)
                    .collect::<Option<Vec<_>>>()?
                    .pop()
                    .map(|it| (times, it))
            });
            match faults.find(|(_, it)| it.kind == fault.kind) {
                Some((times, _))
                    if fault.kind == ProblemKind::Slow
                        && self.would_fit_when_idle(growth, times) =>
                {
                    self.check_slope(growth, times.div_ceil(2));
                }
                Some((times, again)) => self.report_growth(growth, times, again),
                None => {}
            }
        }
        (!is_limit).then_some(time)
    }

    /// Whether a run passed the limit only because the machine is slow just now: a quarter of the input explains its
    /// time, and four such quarters would fit at the machine's usual pace.
    fn would_fit_when_idle(&mut self, growth: &Growth<'_>, times: usize) -> bool {
        let limit = Limits::EVENT.time;
        (0..CONFIRMATIONS).any(|_| {
            let (quarter, fault) = self.run(growth, times.div_ceil(4));
            fault.is_none()
                && quarter * SUSPECT > limit
                && (quarter * 4).div_f64(pace::slowdown()) < limit
        })
    }

    fn report_growth(&mut self, growth: &Growth<'_>, times: usize, fault: Fault) {
        let input = format!(
            "a repeated {}, {times} times in {}",
            quoted(&shorten(&growth.unit, 40)),
            size(growth.bytes(times))
        );
        // Twice the size, so that the pasted test fails on a faster machine too.
        let margin = if fault.kind == ProblemKind::Slow {
            2
        } else {
            1
        };
        self.report(growth.seed, fault, &input, &growth.code(times * margin));
    }

    /// Reports time that grows faster than the input, between a quarter of `times` and all of it.
    fn check_slope(&mut self, growth: &Growth<'_>, times: usize) {
        let (mut quarter, mut whole) = (Duration::ZERO, Duration::MAX);
        for _ in 0..3 {
            // Noise only adds time. So the slope is taken from the slowest small run to the fastest large one.
            quarter = quarter.max(self.run(growth, times.div_ceil(4)).0);
            whole = whole.min(self.run(growth, times).0);
            if whole < MEASURABLE || whole < quarter * TOO_STEEP {
                return;
            }
        }
        let what = format!(
            "time grows faster than the input: 4 times the text takes {:.0} times as long",
            whole.div_duration_f64(quarter)
        );
        let fault = Fault {
            kind: ProblemKind::Slow,
            cause: (growth.seed.event.kind(), String::new()),
            what,
            places: Vec::new(),
        };
        // The pasted test needs a size at which the limit is passed, if there is one.
        let mut failing = times;
        while growth.bytes(failing * 2) <= LARGEST_FILE
            && self
                .run(growth, failing)
                .1
                .is_none_or(|it| it.kind != ProblemKind::Slow)
        {
            failing *= 2;
        }
        self.report_growth(growth, failing, fault);
    }

    fn largest(&mut self, growth: &Growth<'_>) -> Option<usize> {
        let mut fitting = None;
        let mut bytes = MEDIUM;
        while bytes <= LARGEST_FILE {
            // Past the size that must fit, the size is exact, however dense the text.
            let times = if bytes > MUST_FIT {
                bytes / growth.unit.len()
            } else {
                growth.times_for(bytes)
            };
            if self.time(growth, times).is_none() {
                break;
            }
            (fitting, bytes) = (Some(times), bytes * 2);
        }
        let times = fitting?;
        if !self.is_settled(growth) {
            self.check_slope(growth, times);
        }
        Some(growth.bytes(times))
    }
}

/// Takes from every seed in turn, so that each has its share.
fn sample<'a>(mut by_seed: Vec<Vec<Growth<'a>>>, random: &mut fastrand::Rng) -> Vec<Growth<'a>> {
    if by_seed.iter().map(Vec::len).sum::<usize>() > TRIED_SMALL {
        // A seed's first ways, which repeat its text and its first tokens, stay in front.
        by_seed
            .iter_mut()
            .filter_map(|it| it.get_mut(10..))
            .for_each(|rest| random.shuffle(rest));
    }
    let mut ranked: Vec<_> = by_seed
        .into_iter()
        .flat_map(|it| it.into_iter().enumerate())
        .collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked
        .into_iter()
        .take(TRIED_SMALL)
        .map(|(_, it)| it)
        .collect()
}
