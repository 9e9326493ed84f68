//! Reports a fault of a growth with the smallest text that shows it.

use wa_common::text::size;

use super::growth::Growth;
use super::problem::Likelihood;
use super::runner::{BUDGET, Fault, FaultCause, Reproduction, Runner};

/// A run that passes a limit is costly, and one that throws is not.
const MAX_RUNS_FOR_A_LIMIT: usize = 12;
const MAX_RUNS_FOR_A_FAILURE: usize = 60;
/// Real text has up to this many repeats of anything.
pub(super) const FEW_REPEATS: usize = 64;
/// A text that repeats a test's lines is rare at this size: files so large are generated or data.
const RARE_BYTES: usize = 160 << 10;

/// Reports a limit that is passed at `failing` repeats, and not at `fitting` ones.
pub(super) fn report_limit(
    runner: &mut Runner<'_>,
    growth: &Growth<'_>,
    mut fault: Fault,
    mut fitting: usize,
    mut failing: usize,
) {
    loop {
        let repeats = (fitting * 2).max(1);
        if repeats >= failing {
            break;
        }
        match growth.run(runner, repeats).fault {
            Some(found) if found.exceeded_a_limit() => (fault, failing) = (found, repeats),
            _ => fitting = repeats,
        }
    }

    let is_slow = fault.cause == FaultCause::Slow;
    let fitting_cost = growth.run(runner, fitting).cost;
    let is_superlinear =
        fitting > 0 && (fitting_cost * 3 < BUDGET || growth.is_superlinear(runner, fitting));
    // Shrink with a smaller text and a smaller budget where that works, since it is quicker.
    let (repeats, budget) = if !is_slow {
        (failing, BUDGET)
    } else if fitting_cost > BUDGET / 5 {
        (fitting, fitting_cost * 3 / 4)
    } else {
        (failing, BUDGET * 3 / 4)
    };
    let smaller = growth.with_fewest_lines(MAX_RUNS_FOR_A_LIMIT, |smaller| {
        let run = runner.run_within(smaller.input, &smaller.event(repeats), budget);
        run.shows(&fault.cause)
    });
    // The smaller text may be slow in another place, or no longer slow enough.
    let growth = match smaller.run(runner, failing).fault {
        Some(found) if found.cause == fault.cause => {
            fault = found;
            smaller
        }
        _ => growth.clone(),
    };

    let mut repeats_in_test = failing;
    if is_slow {
        // The test gets several times the budget's work, so that it fails on a faster machine too.
        repeats_in_test *= if is_superlinear { 2 } else { 4 };
        while repeats_in_test < growth.max_repeats()
            && !runner.is_stopped_in_a_test(growth.input, &growth.event(repeats_in_test))
        {
            repeats_in_test *= 2;
        }
    }

    fault.description += &format!(" at {}", size(growth.bytes(failing)));
    if is_slow && is_superlinear {
        fault.description += ", since its work grows faster than the text";
    }
    let fits_bytes = (fitting > 0).then(|| growth.bytes(fitting));
    if let Some(bytes) = fits_bytes {
        fault.description += &format!("; {} fits", size(bytes));
    }
    let reproduction = Reproduction {
        fits_bytes,
        event_code: growth.event_code(repeats_in_test.min(growth.max_repeats())),
        ..reproduction(&growth, failing)
    };
    runner.report(&fault, &reproduction);
}

/// Reports a throw or a bad finding that was seen at `failing` repeats.
pub(super) fn report_failure(
    runner: &mut Runner<'_>,
    growth: &Growth<'_>,
    fault: &Fault,
    mut failing: usize,
) {
    let shows_it = |growth: &Growth<'_>, repeats| growth.run(runner, repeats).shows(&fault.cause);
    let growth =
        growth.with_fewest_lines(MAX_RUNS_FOR_A_FAILURE, |smaller| shows_it(smaller, failing));
    let mut fitting = 0;
    while fitting + 1 < failing {
        let repeats = fitting.midpoint(failing);
        if shows_it(&growth, repeats) {
            failing = repeats;
        } else {
            fitting = repeats;
        }
    }
    // The fault's description may name a line or a length, which shrinking has changed.
    let smallest_fault = growth.run(runner, failing).fault;
    let fault = smallest_fault.as_ref().unwrap_or(fault);
    let mut reproduction = reproduction(&growth, failing);
    // A fault that needs many repeats comes from a threshold, such as the depth of the stack. That
    // can differ a little in a test's run, so the test gets a margin.
    if failing > FEW_REPEATS && shows_it(&growth, failing * 2) {
        reproduction.event_code = growth.event_code(failing * 2);
    }
    runner.report(fault, &reproduction);
}

fn reproduction(growth: &Growth<'_>, repeats: usize) -> Reproduction {
    let likelihood = if repeats <= FEW_REPEATS {
        Likelihood::Occasional
    } else if growth.bytes(repeats) > RARE_BYTES {
        Likelihood::Rare
    } else {
        growth.likelihood()
    };
    Reproduction {
        feature: growth.feature(repeats),
        title: growth.title().to_owned(),
        likelihood,
        bytes: growth.bytes(repeats),
        fits_bytes: None,
        explanations: growth.explanations(),
        event_code: growth.event_code(repeats),
        assertion: Some(growth.input.assertion_that_it_runs()),
    }
}
