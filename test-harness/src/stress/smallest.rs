//! Reports a fault of a growth with the smallest text that shows it.

use wa_common::text::size;

use super::growth::Growth;
use super::problem::Likelihood;
use super::trial::{BUDGET, Fault, FaultCause, Reproduction, Trial};

/// A run that passes a limit is costly, and one that throws is not.
const MAX_RUNS_FOR_A_LIMIT: usize = 12;
const MAX_RUNS_FOR_A_FAILURE: usize = 60;
/// Whatever it is that repeats, so few repeats occur in real text.
const FEW_REPEATS: usize = 64;

/// Reports a limit that is passed at `failing` repeats, and not at `fitting` ones.
pub(super) fn report_limit(
    trial: &mut Trial<'_>,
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
        match growth.attempt(trial, repeats).fault {
            Some(found) if found.passed_a_limit() => (fault, failing) = (found, repeats),
            _ => fitting = repeats,
        }
    }

    let is_slow = fault.cause == FaultCause::Slow;
    let fitting_cost = growth.attempt(trial, fitting).cost;
    let is_steep = fitting > 0 && (fitting_cost * 3 < BUDGET || growth.is_steep(trial, fitting));
    // A text that is nearly too slow tells what is needed as well as a larger one, and sooner.
    let (repeats, budget) = if !is_slow {
        (failing, BUDGET)
    } else if fitting_cost > BUDGET / 5 {
        (fitting, fitting_cost * 3 / 4)
    } else {
        (failing, BUDGET * 3 / 4)
    };
    let growth = growth.with_fewest_lines(MAX_RUNS_FOR_A_LIMIT, |smaller| {
        let attempt = trial.attempt_within(smaller.input, &smaller.event(repeats), budget);
        attempt.shows(&fault.cause)
    });

    let mut repeats_in_test = failing;
    if is_slow {
        // The test gets several times the budget's work, so that it fails on a faster machine too.
        repeats_in_test *= if is_steep { 2 } else { 4 };
        while repeats_in_test < growth.most_repeats()
            && !trial.is_stopped_in_a_test(growth.input, &growth.event(repeats_in_test))
        {
            repeats_in_test *= 2;
        }
    }

    fault.description += &format!(" at {}", size(growth.bytes(failing)));
    if is_slow && is_steep {
        fault.description += ", since its work grows faster than the text";
    }
    let fits_bytes = (fitting > 0).then(|| growth.bytes(fitting));
    if let Some(bytes) = fits_bytes {
        fault.description += &format!("; {} fits", size(bytes));
    }
    let reproduction = Reproduction {
        fits_bytes,
        event_code: growth.event_code(repeats_in_test.min(growth.most_repeats())),
        ..reproduction(&growth, failing)
    };
    trial.report(&fault, &reproduction);
}

/// Reports a throw or a bad finding that was seen at `failing` repeats.
pub(super) fn report_failure(
    trial: &mut Trial<'_>,
    growth: &Growth<'_>,
    fault: &Fault,
    mut failing: usize,
) {
    let shows_it =
        |growth: &Growth<'_>, repeats| growth.attempt(trial, repeats).shows(&fault.cause);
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
    // The fault's own words may name a line or a length, which have changed.
    let smallest_fault = growth.attempt(trial, failing).fault;
    let fault = smallest_fault.as_ref().unwrap_or(fault);
    // The depth at which the stack overflows differs a little between runs of other kinds.
    if fault.description.contains("call stack size") {
        failing *= 2;
    }
    trial.report(fault, &reproduction(&growth, failing));
}

fn reproduction(growth: &Growth<'_>, repeats: usize) -> Reproduction {
    let likelihood = if repeats <= FEW_REPEATS {
        Likelihood::Occasional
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
        assertion: growth.input.assertion_that_it_runs(),
    }
}
