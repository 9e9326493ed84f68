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
    for call in report.calls() {
        if call.returned(Verdict::Fired) {
            fired_handlers.extend(&call.judgement.fired);
        }
    }

    let mut diagnostics = Vec::new();
    if fired_handlers.is_empty() {
        diagnostics.push(never_fires());
    }
    if !report.calls().any(|call| call.returned(Verdict::Quiet)) {
        diagnostics.push(never_quiet());
    }
    // When no handler fired at all, the problem above has said so.
    if !fired_handlers.is_empty() {
        diagnostics.extend(untested_handlers(built, &fired_handlers));
    }
    diagnostics
}

pub(super) fn no_test() -> Diagnostic {
    Diagnostic::new(codes::NO_TEST, "the detector has no test that runs")
        .help("add detector.test.ts, with one test where it fires and one where it stays quiet")
}

fn never_fires() -> Diagnostic {
    Diagnostic::new(codes::NEVER_FIRES, "no test makes the detector fire")
        .help("add a test in which detect() returns a finding")
}

fn never_quiet() -> Diagnostic {
    let message = "no test runs the detector and sees it stay quiet";
    Diagnostic::new(codes::NEVER_QUIET, message).help(
        "add a near miss: an event that a handler and its globs select, on which detect() \
         returns []",
    )
}

fn untested_handlers(built: &Built, fired_handlers: &BTreeSet<usize>) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (index, handler) in built.detector.handlers().enumerate() {
        if fired_handlers.contains(&index) {
            continue;
        }
        let message = format!("this {} handler fired in no test", handler.event.handler());
        let warning = Diagnostic::new(codes::UNTESTED_HANDLER, message)
            .at_all(built.bundle.places(&handler.stack))
            .help("add a test that makes it fire, or remove it");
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
