//! Runs the detector on growing texts, and tells a linear cost from one that rises faster.
//!
//! Large texts are costly, so there are three rounds, and only the suspects of one round go on to
//! the next. A growth's *overhead* is what it costs beyond a linear extrapolation.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use wa_runtime::EventKind;

use super::growth::Growth;
use super::inputs::TestInput;
use super::problem::Likelihood;
use super::runner::{BUDGET, Runner};
use super::smallest;

// The sizes of the search's three rounds, in bytes. Each is four times the one before.
const SMALL: usize = 4 << 10;
const MEDIUM: usize = 16 << 10;
/// A limit that is passed at this size or less is a problem.
const MUST_FIT: usize = 64 << 10;

/// How many of the costliest growths go on to the second round. Repeated lines have their own
/// quota: few of them fit into 4 KB, so their first cost says little.
const MAX_LINES_MEDIUM: usize = 100;
const MAX_OTHERS_MEDIUM: usize = 10;
/// The last round takes this many of the growths with the highest overhead.
const MAX_FOLLOWED_LAST: usize = 3;
/// With this overhead at 64 KB, a growth is followed to larger texts.
const MIN_OVERHEAD_LARGE: Duration = Duration::from_millis(3);
/// Quadratic overhead at 16 KB is 1/16 of that at 64 KB.
const MIN_OVERHEAD_MEDIUM: Duration = Duration::from_micros(150);

/// A growth that costs this much at 4 KB would exceed the limit at 64 KB. It is followed at once:
/// its problem ends the search, which saves running the many similar growths.
const EARLY_FOLLOW_COST: Duration = Duration::from_millis(6);
const MAX_FOLLOWED_EARLY: usize = 2;
/// A cost is only an estimate of the time, so the size that is said to fit leaves a margin.
const SAFE_COST: Duration = Duration::from_millis(60);

/// A growth with its costs in the first two rounds.
struct Candidate<'a> {
    growth: Growth<'a>,
    /// The cost of the shortest text, which is mostly that of loading the detector.
    startup: Duration,
    small: Duration,
    medium: Duration,
}

impl Candidate<'_> {
    /// The cost at 16 KB less four times that at 4 KB, with the startup cost taken out of both.
    fn overhead(&self) -> Duration {
        (self.medium + self.startup * 3).saturating_sub(self.small * 4)
    }
}

/// Reports the faults that `growths` show. The likelier texts are tried first, so a problem is rare
/// only if none of them shows it.
pub(super) fn find_faults(runner: &mut Runner<'_>, growths: Vec<Growth<'_>>) {
    let is_rare = |growth: &Growth<'_>| growth.likelihood() == Likelihood::Rare;
    let (rare, likely): (Vec<_>, Vec<_>) = growths.into_iter().partition(is_rare);
    three_rounds(runner, likely);
    // A few repeats of anything are likely too.
    for growth in &rare {
        let repeats = smallest::FEW_REPEATS.min(growth.repeats_for(MEDIUM));
        run_and_report(runner, growth, 0..repeats, Likelihood::Occasional);
    }
    three_rounds(runner, rare);
}

fn three_rounds(runner: &mut Runner<'_>, growths: Vec<Growth<'_>>) {
    let candidates = first_round(runner, growths);
    let candidates = second_round(runner, candidates);
    last_round(runner, candidates);
}

fn first_round<'a>(runner: &mut Runner<'_>, growths: Vec<Growth<'a>>) -> Vec<Candidate<'a>> {
    let mut candidates = Vec::new();
    let mut followed_early = 0;
    for growth in growths {
        let Some(small) = measure(runner, &growth, SMALL) else {
            continue;
        };
        let mut candidate = Candidate {
            growth,
            startup: Duration::ZERO,
            small,
            medium: Duration::ZERO,
        };
        if small < EARLY_FOLLOW_COST || followed_early == MAX_FOLLOWED_EARLY {
            candidates.push(candidate);
        } else if let Some(medium) = measure(runner, &candidate.growth, MEDIUM) {
            followed_early += 1;
            candidate.medium = medium;
            follow(runner, &candidate);
        }
    }
    candidates
}

fn second_round<'a>(
    runner: &mut Runner<'_>,
    mut candidates: Vec<Candidate<'a>>,
) -> Vec<Candidate<'a>> {
    candidates.retain(|Candidate { growth, .. }| {
        !runner.has_reported_a_limit(growth.event_kind(), growth.likelihood())
    });
    candidates.sort_by_key(|candidate| Reverse(candidate.small));
    let (mut lines, mut others): (Vec<_>, Vec<_>) = candidates
        .into_iter()
        .partition(|candidate| candidate.growth.repeats_lines());
    lines.truncate(MAX_LINES_MEDIUM);
    others.truncate(MAX_OTHERS_MEDIUM);

    // Of all the ways to make a line long, a long word (such as base64) is the likeliest.
    others.sort_by_key(|candidate| !candidate.growth.is_long_word());

    let mut measured = Vec::new();
    for mut candidate in lines.into_iter().chain(others) {
        let Some(medium) = measure(runner, &candidate.growth, MEDIUM) else {
            continue;
        };
        candidate.medium = medium;
        candidate.startup = candidate.growth.run(runner, 1).cost;
        if medium > BUDGET / 4 && medium > candidate.small * 6 {
            follow(runner, &candidate);
        } else {
            measured.push(candidate);
        }
    }
    measured
}

fn last_round(runner: &mut Runner<'_>, candidates: Vec<Candidate<'_>>) {
    let mut by_kind: BTreeMap<EventKind, Vec<Candidate<'_>>> = BTreeMap::new();
    for candidate in candidates {
        let kind = candidate.growth.event_kind();
        by_kind.entry(kind).or_default().push(candidate);
    }
    for mut candidates in by_kind.into_values() {
        candidates.sort_by_key(|candidate| Reverse(candidate.overhead()));
        for (rank, candidate) in candidates.iter().enumerate() {
            let is_superlinear =
                rank < MAX_FOLLOWED_LAST && candidate.overhead() >= MIN_OVERHEAD_MEDIUM;
            if is_superlinear || candidate.medium * 4 > BUDGET {
                follow(runner, candidate);
            }
        }
    }
}

/// Tries the size that must fit. If the cost rises faster than the text there, it goes on to the
/// largest text that a detector can get.
fn follow(runner: &mut Runner<'_>, candidate: &Candidate<'_>) {
    let Candidate {
        growth,
        small,
        medium,
        ..
    } = candidate;
    let Some(large) = measure(runner, growth, MUST_FIT) else {
        return;
    };
    let linear = *medium + medium.saturating_sub(*small) * 4;
    if large < linear + MIN_OVERHEAD_LARGE {
        return;
    }

    // The test that shows the problem needs a larger text still, to fail on a faster machine too.
    let max_repeats = growth.max_repeats() * 2 / 3;
    let mut fitting = repeats_for(growth, MUST_FIT);
    while fitting < max_repeats {
        let repeats = (fitting * 2).min(max_repeats);
        let run = growth.run(runner, repeats);
        if run.exceeded_a_limit() {
            if growth.is_superlinear(runner, fitting)
                && let Some(fault) = run.fault
            {
                smallest::report_limit(runner, growth, fault, fitting, repeats);
            }
            return;
        }
        fitting = repeats;
    }
}

/// The repeats for the size of a round. They are exactly four times those of the round before.
fn repeats_for(growth: &Growth<'_>, bytes: usize) -> usize {
    (growth.repeats_for(SMALL) * (bytes / SMALL)).min(growth.max_repeats())
}

/// The cost at the size of a round, or None if a limit was exceeded. A new fault is reported.
fn measure(runner: &mut Runner<'_>, growth: &Growth<'_>, bytes: usize) -> Option<Duration> {
    let repeats = repeats_for(growth, bytes);
    let fitting = if bytes == SMALL { 0 } else { repeats / 4 };
    run_and_report(runner, growth, fitting..repeats, growth.likelihood())
}

/// Likewise at the end of `repeats`. Their start is known to stay within the limits.
fn run_and_report(
    runner: &mut Runner<'_>,
    growth: &Growth<'_>,
    repeats: Range<usize>,
    likelihood: Likelihood,
) -> Option<Duration> {
    // Each run that exceeds a limit costs the whole limit, so one such problem is enough.
    if runner.has_reported_a_limit(growth.event_kind(), likelihood) {
        return None;
    }
    let run = growth.run(runner, repeats.end);
    match run.fault {
        Some(fault) if fault.exceeded_a_limit() => {
            smallest::report_limit(runner, growth, fault, repeats.start, repeats.end);
            return None;
        }
        Some(fault) if !runner.has_reported(&fault, likelihood) => {
            smallest::report_failure(runner, growth, &fault, repeats.end);
        }
        _ => {}
    }
    Some(run.cost)
}

/// The size in bytes up to which every kind of event stays within the limits, when the longest text
/// that the tests have for that kind is repeated.
pub(super) fn largest_size_that_fits(runner: &Runner<'_>, inputs: &[TestInput]) -> Option<usize> {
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
            sizes.push(largest_fit(runner, &growth).unwrap_or(input.text.len()));
        }
    }
    sizes.into_iter().min()
}

/// Tries sizes that are powers of two, and skips ahead while the cost is low.
fn largest_fit(runner: &Runner<'_>, growth: &Growth<'_>) -> Option<usize> {
    let repeats_in = |bytes: usize| (bytes / growth.bytes(1)).clamp(1, growth.max_repeats());
    let mut fitting = None;
    let mut bytes = SMALL;
    loop {
        let repeats = repeats_in(bytes);
        let run = runner.run_within(growth.input, &growth.event(repeats), SAFE_COST);
        if run.exceeded_a_limit() {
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
        if repeats == growth.max_repeats() || run.cost > SAFE_COST * 2 / 3 {
            return fitting;
        }
        bytes *= if run.cost * 8 < SAFE_COST { 4 } else { 2 };
    }
}
