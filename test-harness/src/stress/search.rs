//! Runs the detector on growing texts, and tells a cost that rises with the size from one that
//! rises faster.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use wa_runtime::EventKind;

use super::growth::Growth;
use super::inputs::TestInput;
use super::problem::Likelihood;
use super::smallest;
use super::trial::{BUDGET, Trial};

// The sizes of the search's three rounds, in bytes. Each is four times the one before.
const SMALL: usize = 4 << 10;
const MEDIUM: usize = 16 << 10;
/// A limit that is passed at this size or less is a problem.
const MUST_FIT: usize = 64 << 10;

/// How many of the costliest growths go on to the second round. A line is often long, so that few
/// repeats fit the first round and tell little. Lines therefore have places of their own.
const MAX_LINES_MEDIUM: usize = 100;
const MAX_OTHERS_MEDIUM: usize = 10;
/// The last round takes this many of the growths whose cost rose the most.
const MAX_STEEP_LARGE: usize = 3;
/// A cost that is less than this above a straight line in the second round is not steep. One that
/// is worth following in the last has a sixteenth of its rise here.
const MIN_RISE: Duration = Duration::from_micros(150);

/// A growth that costs this much in the first round would pass the limit in the last. It goes there
/// at once, since each of the many that are like it would cost as much.
const COSTLY_WHEN_SMALL: Duration = Duration::from_millis(6);
const MAX_TAKEN_AT_ONCE: usize = 2;
/// In the last round, a cost that is this far above a straight line is followed to larger texts.
const WORTH_FOLLOWING: Duration = Duration::from_millis(3);
/// A cost is only an estimate of the time, so the size that is said to fit leaves room.
const SURELY_FITS: Duration = Duration::from_millis(60);

/// A growth with its costs in the first two rounds.
struct Candidate<'a> {
    growth: Growth<'a>,
    /// The cost of the shortest text, which is mostly that of loading the detector.
    least: Duration,
    small: Duration,
    medium: Duration,
}

impl Candidate<'_> {
    /// How much more the second round cost than four times the first, without what any run costs.
    fn rise(&self) -> Duration {
        (self.medium + self.least * 3).saturating_sub(self.small * 4)
    }
}

/// Reports the faults that `growths` show. The likelier texts are tried first, because only the
/// first text that shows a fault is reported.
pub(super) fn for_faults(trial: &mut Trial<'_>, growths: Vec<Growth<'_>>) {
    let is_rare = |growth: &Growth<'_>| growth.likelihood() == Likelihood::Rare;
    let (rare, likely): (Vec<_>, Vec<_>) = growths.into_iter().partition(is_rare);
    for growths in [likely, rare] {
        let candidates = first_round(trial, growths);
        let candidates = second_round(trial, candidates);
        last_round(trial, candidates);
    }
}

fn first_round<'a>(trial: &mut Trial<'_>, growths: Vec<Growth<'a>>) -> Vec<Candidate<'a>> {
    let mut candidates = Vec::new();
    let mut taken_at_once = 0;
    for growth in growths {
        let Some(small) = measure(trial, &growth, SMALL) else {
            continue;
        };
        let mut candidate = Candidate {
            growth,
            least: Duration::ZERO,
            small,
            medium: Duration::ZERO,
        };
        if small < COSTLY_WHEN_SMALL || taken_at_once == MAX_TAKEN_AT_ONCE {
            candidates.push(candidate);
        } else if let Some(medium) = measure(trial, &candidate.growth, MEDIUM) {
            taken_at_once += 1;
            candidate.medium = medium;
            follow(trial, &candidate);
        }
    }
    candidates
}

fn second_round<'a>(
    trial: &mut Trial<'_>,
    mut candidates: Vec<Candidate<'a>>,
) -> Vec<Candidate<'a>> {
    candidates.retain(|candidate| !trial.has_reported_a_limit(candidate.growth.event_kind()));
    candidates.sort_by_key(|candidate| Reverse(candidate.small));
    let (mut lines, mut others): (Vec<_>, Vec<_>) = candidates
        .into_iter()
        .partition(|candidate| candidate.growth.repeats_lines());
    lines.truncate(MAX_LINES_MEDIUM);
    others.truncate(MAX_OTHERS_MEDIUM);

    // Of all the ways to make a line long, a long constant is the one that authors have seen.
    others.sort_by_key(|candidate| !candidate.growth.is_long_word());

    let mut measured = Vec::new();
    for mut candidate in lines.into_iter().chain(others) {
        let Some(medium) = measure(trial, &candidate.growth, MEDIUM) else {
            continue;
        };
        candidate.medium = medium;
        candidate.least = candidate.growth.attempt(trial, 1).cost;
        if medium > BUDGET / 4 && medium > candidate.small * 6 {
            follow(trial, &candidate);
        } else {
            measured.push(candidate);
        }
    }
    measured
}

fn last_round(trial: &mut Trial<'_>, candidates: Vec<Candidate<'_>>) {
    let mut by_kind: BTreeMap<EventKind, Vec<Candidate<'_>>> = BTreeMap::new();
    for candidate in candidates {
        let kind = candidate.growth.event_kind();
        by_kind.entry(kind).or_default().push(candidate);
    }
    for mut candidates in by_kind.into_values() {
        candidates.sort_by_key(|candidate| Reverse(candidate.rise()));
        for (rank, candidate) in candidates.iter().enumerate() {
            let is_steep = rank < MAX_STEEP_LARGE && candidate.rise() >= MIN_RISE;
            if is_steep || candidate.medium * 4 > BUDGET {
                follow(trial, candidate);
            }
        }
    }
}

/// Tries the size that must fit. If the cost rises faster than the text there, it goes on to the
/// largest text that a detector can get.
fn follow(trial: &mut Trial<'_>, candidate: &Candidate<'_>) {
    let Candidate {
        growth,
        small,
        medium,
        ..
    } = candidate;
    let Some(large) = measure(trial, growth, MUST_FIT) else {
        return;
    };
    let on_straight_line = *medium + medium.saturating_sub(*small) * 4;
    if large < on_straight_line + WORTH_FOLLOWING {
        return;
    }

    // The test that shows the problem needs a larger text still, to fail on a faster machine too.
    let most_repeats = growth.most_repeats() * 2 / 3;
    let mut fitting = repeats_for(growth, MUST_FIT);
    while fitting < most_repeats {
        let repeats = (fitting * 2).min(most_repeats);
        let attempt = growth.attempt(trial, repeats);
        if attempt.passed_a_limit() {
            if growth.is_steep(trial, fitting)
                && let Some(fault) = attempt.fault
            {
                smallest::report_limit(trial, growth, fault, fitting, repeats);
            }
            return;
        }
        fitting = repeats;
    }
}

/// The repeats for the size of a round. They are exactly four times those of the round before.
fn repeats_for(growth: &Growth<'_>, bytes: usize) -> usize {
    (growth.repeats_for(SMALL) * (bytes / SMALL)).min(growth.most_repeats())
}

/// The cost at the size of a round, or None if a limit was passed. A new fault is reported.
fn measure(trial: &mut Trial<'_>, growth: &Growth<'_>, bytes: usize) -> Option<Duration> {
    // Each run that passes a limit costs the whole limit, so one such problem is enough.
    if trial.has_reported_a_limit(growth.event_kind()) {
        return None;
    }
    let repeats = repeats_for(growth, bytes);
    let attempt = growth.attempt(trial, repeats);
    match attempt.fault {
        Some(fault) if fault.passed_a_limit() => {
            let fitting = if bytes == SMALL { 0 } else { repeats / 4 };
            smallest::report_limit(trial, growth, fault, fitting, repeats);
            return None;
        }
        Some(fault) if !trial.has_reported(&fault) => {
            smallest::report_failure(trial, growth, &fault, repeats);
        }
        _ => {}
    }
    Some(attempt.cost)
}

/// The size in bytes up to which every kind of event stays within the limits, when the longest text
/// that the tests have for that kind is repeated.
pub(super) fn largest_size_that_fits(trial: &Trial<'_>, inputs: &[TestInput]) -> Option<usize> {
    // A very long text leaves few sizes to try, so it is only taken when there is no other.
    let suitability = |input: &TestInput| (input.text.len() < MEDIUM, input.text.len());
    let mut longest_inputs: BTreeMap<EventKind, &TestInput> = BTreeMap::new();
    for input in inputs {
        if !input.is_main_text() || input.text.is_empty() {
            continue;
        }
        let longest = longest_inputs.entry(input.event.kind()).or_insert(input);
        if suitability(input) > suitability(longest) {
            *longest = input;
        }
    }
    let mut sizes = Vec::new();
    for input in longest_inputs.into_values() {
        let whole = Growth::of_whole_text(input);
        let edit = whole.as_small_edit();
        for growth in std::iter::once(whole).chain(edit) {
            // The test itself has shown that its text fits.
            sizes.push(largest_fit(trial, &growth).unwrap_or(input.text.len()));
        }
    }
    sizes.into_iter().min()
}

/// Tries sizes that are powers of two, and passes over those that an earlier cost tells enough
/// about.
fn largest_fit(trial: &Trial<'_>, growth: &Growth<'_>) -> Option<usize> {
    let repeats_in = |bytes: usize| (bytes / growth.bytes(1)).clamp(1, growth.most_repeats());
    let mut fitting = None;
    let mut bytes = SMALL;
    loop {
        let repeats = repeats_in(bytes);
        let attempt = trial.attempt_within(growth.input, &growth.event(repeats), SURELY_FITS);
        if attempt.passed_a_limit() {
            if fitting.is_some() || repeats == 1 {
                return fitting;
            }
            bytes /= 2;
            continue;
        }
        fitting = Some(growth.bytes(repeats));
        if bytes < SMALL {
            return fitting;
        }
        // Twice the text costs nearly twice as much, if not more.
        if repeats == growth.most_repeats() || attempt.cost > SURELY_FITS * 2 / 3 {
            return fitting;
        }
        bytes *= if attempt.cost * 8 < SURELY_FITS { 4 } else { 2 };
    }
}
