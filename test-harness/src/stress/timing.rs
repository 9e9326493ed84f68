//! Times the detector on growing texts, and tells time that rises with the size from time that
//! rises faster.
//!
//! A busy machine must raise no alarm. So times are CPU times, every suspicion is measured again,
//! and a run that only just passes the limit is weighed against the machine's [`pace`].

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use wa_common::text::{quoted, shorten, size};
use wa_runtime::disk::LARGEST_FILE;
use wa_runtime::{EventKind, Limits};

use super::growth::{self, Growth};
use super::inputs::TestInput;
use super::trial::{Attempt, Fault, FaultCause, Reproduction, Trial};
use super::{ProblemKind, pace};

// The sizes of the search's three rounds, in bytes. Each is four times the one before.
const SMALL: usize = 4 << 10;
const MEDIUM: usize = 16 << 10;
/// A limit that is passed at this size or less is a problem.
const MUST_FIT: usize = 64 << 10;

// How many growths each round tries.
const TRIED_SMALL: usize = 400;
const TRIED_MEDIUM: usize = 32;
/// The last round tries this many of the slowest, and as many of those that slowed down the most.
const TRIED_LARGE: usize = 3;

/// At four times the size, linear time is 4 times as long and quadratic time 16 times. From this
/// ratio on, the detector has a problem.
const TOO_STEEP: u32 = 9;
/// One pair of runs with this ratio is worth measuring again.
const SUSPECT: u32 = 6;
/// How often a suspicion must hold before it is reported.
const CONFIRMATIONS: usize = 3;
/// Below this time, a ratio of times is noise.
const MEASURABLE: Duration = Duration::from_millis(12);

/// A growth with its time in the latest round and in the round before.
struct TimedGrowth<'a> {
    growth: Growth<'a>,
    time: Duration,
    earlier_time: Duration,
}

/// Tries many growths small, the slowest of them larger, and a few at the size that must fit.
pub(super) fn search_for_slow_growth(
    trial: &mut Trial<'_>,
    inputs: &[TestInput],
    random: &mut fastrand::Rng,
) {
    let mut small = Vec::new();
    for growth in growth::choose(inputs, TRIED_SMALL, random) {
        if let Some(time) = measure(trial, &growth, growth.repeats_for(SMALL)) {
            small.push(TimedGrowth {
                growth,
                time,
                earlier_time: Duration::ZERO,
            });
        }
    }

    small.sort_by_key(|timed| Reverse(timed.time));
    small.truncate(TRIED_MEDIUM);
    let mut medium = Vec::new();
    for timed in small {
        if let Some(time) = measure(trial, &timed.growth, timed.growth.repeats_for(MEDIUM)) {
            medium.push(TimedGrowth {
                growth: timed.growth,
                time,
                earlier_time: timed.time,
            });
        }
    }

    let slowest = take_highest(&mut medium, |timed| timed.time);
    let steepest = take_highest(&mut medium, |timed| {
        timed.time.saturating_sub(timed.earlier_time * 3)
    });
    for timed in slowest.iter().chain(&steepest) {
        let repeats = timed.growth.repeats_for(MUST_FIT);
        if let Some(time) = measure(trial, &timed.growth, repeats)
            && time > timed.time * SUSPECT
        {
            check_slope(trial, &timed.growth, repeats);
        }
    }
}

/// Takes the [`TRIED_LARGE`] growths with the highest score out of `candidates`.
fn take_highest<'a>(
    candidates: &mut Vec<TimedGrowth<'a>>,
    score: impl Fn(&TimedGrowth<'a>) -> Duration,
) -> Vec<TimedGrowth<'a>> {
    candidates.sort_by_key(score);
    candidates.split_off(candidates.len().saturating_sub(TRIED_LARGE))
}

/// The size in bytes up to which every kind of event stays within the limits, when the longest text
/// that the tests have for that kind is repeated.
pub(super) fn largest_size_that_fits(trial: &mut Trial<'_>, inputs: &[TestInput]) -> Option<usize> {
    let mut longest_inputs: BTreeMap<EventKind, &TestInput> = BTreeMap::new();
    for input in inputs {
        if !input.is_main_text() || input.text.len() >= MEDIUM {
            continue;
        }
        let longest = longest_inputs.entry(input.event.kind()).or_insert(input);
        if input.text.len() > longest.text.len() {
            *longest = input;
        }
    }
    let mut sizes = Vec::new();
    for input in longest_inputs.into_values() {
        if let Some(bytes) = double_until_a_limit(trial, &Growth::of_whole_text(input)) {
            sizes.push(bytes);
        }
    }
    sizes.into_iter().min()
}

/// Returns the last size that stayed within the limits, in bytes.
fn double_until_a_limit(trial: &mut Trial<'_>, growth: &Growth<'_>) -> Option<usize> {
    let mut last_that_fits = None;
    let mut bytes = MEDIUM;
    while bytes <= LARGEST_FILE {
        // Past the size that must fit, nothing is a problem, so dense text gets no allowance.
        let repeats = if bytes > MUST_FIT {
            bytes / growth.unit.len()
        } else {
            growth.repeats_for(bytes)
        };
        if measure(trial, growth, repeats).is_none() {
            break;
        }
        last_that_fits = Some(repeats);
        bytes *= 2;
    }
    let repeats = last_that_fits?;
    if !trial.has_reported_a_limit(growth.input.event.kind()) {
        check_slope(trial, growth, repeats);
    }
    Some(growth.bytes(repeats))
}

fn attempt(trial: &mut Trial<'_>, growth: &Growth<'_>, repeats: usize) -> Attempt {
    trial.attempt(growth.input, &Arc::new(growth.event(repeats)))
}

/// The time of one run, or None if it passed a limit. A new fault is investigated on the way.
fn measure(trial: &mut Trial<'_>, growth: &Growth<'_>, repeats: usize) -> Option<Duration> {
    // Each run that passes a limit costs the whole limit, so one such problem is enough.
    if trial.has_reported_a_limit(growth.input.event.kind()) {
        return None;
    }
    let Attempt { time, fault } = attempt(trial, growth, repeats);
    let Some(fault) = fault else {
        return Some(time);
    };
    let is_allowed = fault.passed_a_limit() && growth.bytes(repeats) > MUST_FIT;
    if !is_allowed && !trial.has_reported(&fault) {
        report_smallest(trial, growth, repeats, fault.kind());
    }
    if fault.passed_a_limit() {
        None
    } else {
        Some(time)
    }
}

/// Reports a fault that was seen at `seen_at` repeats, with the smallest text that shows it every
/// time. The sizes that are tried are the powers of two, and `seen_at` itself.
fn report_smallest(trial: &mut Trial<'_>, growth: &Growth<'_>, seen_at: usize, kind: ProblemKind) {
    let mut repeats = 1;
    let fault = loop {
        match confirmed_fault(trial, growth, repeats) {
            Some(fault) if fault.kind() == kind => break fault,
            _ if repeats >= seen_at => return,
            _ => repeats = (repeats * 2).min(seen_at),
        }
    };
    if fault.is_slow() && would_fit_when_idle(trial, growth, repeats) {
        check_slope(trial, growth, repeats.div_ceil(2));
    } else {
        report(trial, growth, repeats, fault);
    }
}

/// Only what happens every time is the detector's fault, and not the machine's.
fn confirmed_fault(trial: &mut Trial<'_>, growth: &Growth<'_>, repeats: usize) -> Option<Fault> {
    let mut fault = attempt(trial, growth, repeats).fault?;
    for _ in 1..CONFIRMATIONS {
        fault = attempt(trial, growth, repeats).fault?;
    }
    Some(fault)
}

/// Whether a run passed the time limit only because the machine is slow just now.
fn would_fit_when_idle(trial: &mut Trial<'_>, growth: &Growth<'_>, repeats: usize) -> bool {
    let limit = Limits::EVENT.time;
    for _ in 0..CONFIRMATIONS {
        let quarter = attempt(trial, growth, repeats.div_ceil(4));
        // If a quarter of the text is quick, the time rises steeply, and the machine is no excuse.
        let explains_the_whole = quarter.fault.is_none() && quarter.time * SUSPECT > limit;
        if explains_the_whole && (quarter.time * 4).div_f64(pace::slowdown()) < limit {
            return true;
        }
    }
    false
}

/// Reports time that grows faster than the text, between a quarter of `repeats` and all of them.
fn check_slope(trial: &mut Trial<'_>, growth: &Growth<'_>, repeats: usize) {
    // Noise only adds time. So the slope from the slowest small run to the fastest large one errs
    // on the detector's side.
    let mut quarter = Duration::ZERO;
    let mut whole = Duration::MAX;
    for _ in 0..CONFIRMATIONS {
        quarter = quarter.max(attempt(trial, growth, repeats.div_ceil(4)).time);
        whole = whole.min(attempt(trial, growth, repeats).time);
        if whole < MEASURABLE || whole < quarter * TOO_STEEP {
            return;
        }
    }
    let description = format!(
        "time grows faster than the input: 4 times the text takes {:.0} times as long",
        whole.div_duration_f64(quarter)
    );
    let fault = Fault::new(growth.input.event.kind(), FaultCause::Slow, description);
    let repeats = double_until_too_slow(trial, growth, repeats);
    report(trial, growth, repeats, fault);
}

/// The repeats at which the time limit is passed, which a test needs in order to fail. If no file
/// is that large, the most that fit into one.
fn double_until_too_slow(trial: &mut Trial<'_>, growth: &Growth<'_>, mut repeats: usize) -> usize {
    while repeats * 2 <= growth.most_repeats() {
        let fault = attempt(trial, growth, repeats).fault;
        if fault.as_ref().is_some_and(Fault::is_slow) {
            break;
        }
        repeats *= 2;
    }
    repeats
}

fn report(trial: &mut Trial<'_>, growth: &Growth<'_>, repeats: usize, fault: Fault) {
    // A test for slowness gets twice the text, so that it fails on a faster machine too.
    let repeats_in_test = if fault.is_slow() {
        (repeats * 2).min(growth.most_repeats())
    } else {
        repeats.min(growth.most_repeats())
    };
    let reproduction = Reproduction {
        feature: format!("a repeated {}", quoted(&shorten(&growth.unit, 40))),
        size: Some(format!(
            "{repeats} times in {}",
            size(growth.bytes(repeats))
        )),
        event_code: growth.event_code(repeats_in_test),
        assertion: growth.input.assertion_that_it_runs(),
    };
    trial.report(fault, &reproduction);
}
