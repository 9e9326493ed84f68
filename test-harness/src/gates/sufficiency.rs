//! Whether passing tests show enough: that the detector fires, and that it stays quiet.

use std::collections::BTreeSet;

use wa_bundler::Built;
use wa_common::Diagnostic;
use wa_runtime::Verdict;

use super::portability::REGISTRY_TESTS;
use crate::{TestRun, TestStatus, codes};

pub(super) fn check(report: &TestRun, built: &Built) -> Vec<Diagnostic> {
    if report.count(TestStatus::Passed) == 0 {
        return vec![no_test()];
    }
    let mut fired_handlers: BTreeSet<usize> = BTreeSet::new();
    let mut tested_handlers: BTreeSet<usize> = BTreeSet::new();
    for call in report.calls() {
        tested_handlers.extend(&call.judgement.changed_memory);
        if call.returned(Verdict::Fired) {
            fired_handlers.extend(&call.judgement.fired);
        }
    }

    let mut diagnostics = Vec::new();
    if fired_handlers.is_empty() {
        diagnostics.push(never_fires(built));
    }
    if !report.calls().any(|call| call.returned(Verdict::Quiet)) {
        diagnostics.push(never_quiet());
    }
    // When no handler fired at all, the problem above has said so.
    if !fired_handlers.is_empty() {
        tested_handlers.extend(fired_handlers);
        diagnostics.extend(untested_handlers(built, &tested_handlers));
    }
    diagnostics
}

pub(super) fn no_test() -> Diagnostic {
    Diagnostic::new(codes::NO_TEST, "the detector has no test that runs")
        .help("add detector.test.ts, with one test where it fires and one where it stays quiet")
}

fn never_fires(built: &Built) -> Diagnostic {
    let help = if built.detector.uses_memory() {
        "each detect() starts from the initial memory: run several events in a row with \
         conversation([…]) from wa:conversation/test"
    } else {
        "add a test in which detect() returns a finding"
    };
    Diagnostic::new(codes::NEVER_FIRES, "no test makes the detector fire").help(help)
}

fn never_quiet() -> Diagnostic {
    let message = "no test runs the detector and sees it stay quiet";
    Diagnostic::new(codes::NEVER_QUIET, message).help(
        "add a near miss: an event that a handler and its globs select, on which detect() \
         returns []",
    )
}

fn untested_handlers(built: &Built, tested: &BTreeSet<usize>) -> Vec<Diagnostic> {
    let (what, help) = if built.detector.uses_memory() {
        (
            "neither fired nor changed a memory in any test",
            "add a test in which it does either, or remove it",
        )
    } else {
        (
            "fired in no test",
            "add a test that makes it fire, or remove it",
        )
    };
    let mut warnings = Vec::new();
    for (index, handler) in built.detector.handlers().enumerate() {
        if tested.contains(&index) {
            continue;
        }
        let message = format!("this {} handler {what}", handler.event.handler());
        let warning = Diagnostic::new(codes::UNTESTED_HANDLER, message)
            .at_all(built.bundle.places(&handler.stack))
            .help(help);
        warnings.push(warning);
    }
    warnings
}

pub(super) fn tests_without_matcher(report: &TestRun) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for test in &report.tests {
        if test.status != TestStatus::Passed || test.ran_matcher {
            continue;
        }
        let message = format!("the test \"{}\" never ran a matcher", test.name);
        let warning = Diagnostic::new(codes::NO_ASSERTION, message)
            .at_all(test.place.clone())
            .help("assert what it finds: expect(detect(event)).toEqual([…])");
        warnings.push(warning);
        // A loop can declare tests without end.
        if warnings.len() == REGISTRY_TESTS {
            break;
        }
    }
    warnings
}
