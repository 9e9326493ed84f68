//! A tested principle for people: one line when all is well, and failures that explain themselves.

use std::path::Path;

use wa_common::Diagnostic;
use wa_common::text::counted;
use wa_operations::Result;
use wa_operations::test::{TestReport, TestRequest, TestedPrinciple};
use wa_test_harness::{TestFailure, TestResult, TestRun, TestStatus};

use super::{coverage, summary};
use crate::reporters::{ForPeople, Reporter};
use crate::ui::{Painter, Ui, indented, safe_line};

/// Failed tests beyond this many in one principle are only named.
const MAX_EXPLAINED: usize = 10;

impl Reporter<TestRequest> for ForPeople {
    fn part(&mut self, ui: &Ui, tested: &TestedPrinciple) {
        if tested.is_skipped() {
            return;
        }
        ui.say(result(&ui.out, tested));
        if let Some(text) = warnings(&ui.err, tested) {
            ui.tell(text);
        }
    }

    fn finish(&mut self, ui: &Ui, report: &TestReport) -> Result<()> {
        summary::say_ending(ui, report, str::to_owned);
        Ok(())
    }
}

/// The headline, what failed, and the coverage.
pub fn result(painter: &Painter, tested: &TestedPrinciple) -> String {
    let mut parts = vec![painter.status(tested.ok, &tested.id, &detail(tested))];
    let is_reason = |diagnostic: &Diagnostic| tested.fails_on(diagnostic);
    parts.extend(explained(painter, &tested.run, &tested.folder, is_reason));
    let mut covered = Vec::new();
    for file in &tested.coverage {
        covered.push(coverage::describe(painter, file, &tested.folder));
    }
    parts.extend(blocks(&covered));
    parts.join("\n")
}

/// The `wanted` diagnostics and the failed tests of the principle in `folder`.
pub fn explained(
    painter: &Painter,
    run: &TestRun,
    folder: &Path,
    wanted: impl Fn(&Diagnostic) -> bool,
) -> Option<String> {
    let mut texts = Vec::new();
    for diagnostic in &run.diagnostics {
        if wanted(diagnostic) {
            texts.push(painter.diagnostic(diagnostic, folder));
        }
    }
    let mut failures = 0;
    for test in &run.tests {
        let Some(failure) = &test.failure else {
            continue;
        };
        let name = painter.strong(&safe_line(&format!("{} > {}", test.file, test.name)));
        let mut text = format!("{} {name}", painter.bad("FAIL"));
        failures += 1;
        if failures <= MAX_EXPLAINED {
            text += &format!("\n{}", explain(painter, test, failure, folder));
        }
        texts.push(text);
    }
    blocks(&texts)
}

/// The warnings that did not fail the principle.
pub fn warnings(painter: &Painter, tested: &TestedPrinciple) -> Option<String> {
    let mut texts = Vec::new();
    for diagnostic in &tested.run.diagnostics {
        if diagnostic.is_warning() && !tested.fails_on(diagnostic) {
            let mut named = diagnostic.clone();
            named.message = format!("{}: {}", tested.id, diagnostic.message);
            texts.push(painter.diagnostic(&named, &tested.folder));
        }
    }
    blocks(&texts)
}

/// Each text indented, between blank lines. None when there is no text.
fn blocks(texts: &[String]) -> Option<String> {
    if texts.is_empty() {
        return None;
    }
    Some(
        texts
            .iter()
            .map(|text| format!("\n{}\n", indented(text, 2)))
            .collect(),
    )
}

fn detail(tested: &TestedPrinciple) -> String {
    let failed = tested.run.count(TestStatus::Failed);
    let passed = tested.run.count(TestStatus::Passed);
    let skipped = tested.run.count(TestStatus::Skipped);
    let mut detail = if tested.is_advice_only {
        "advice only".to_owned()
    } else if failed > 0 {
        format!("{} failed, {passed} passed", counted(failed, "test"))
    } else if passed > 0 {
        format!("{} passed", counted(passed, "test"))
    } else {
        "no test ran".to_owned()
    };
    if skipped > 0 {
        detail += &format!(", {skipped} skipped");
    }
    if !tested.ok && tested.run.passes(false) {
        detail += ", but it has warnings";
    }
    detail
}

fn explain(painter: &Painter, test: &TestResult, failure: &TestFailure, folder: &Path) -> String {
    // When detect() passed the detector's failure on, one message has both places.
    let (diagnostic, separate_cause) = match &failure.cause {
        Some(cause) if failure.is_from_detect => (
            cause.clone().at_all(failure.diagnostic.places.clone()),
            None,
        ),
        cause => (failure.diagnostic.clone(), cause.as_ref()),
    };
    let mut parts = vec![painter.diagnostic(&diagnostic, folder)];
    if let Some((expected, received)) = &failure.diff
        && expected != received
    {
        parts.push(indented(&painter.diff(expected, received), 2));
    }
    if let Some(outcome) = &failure.outcome
        && let Some(last_call) = test.calls.last()
        && let Some(event) = &last_call.event
    {
        parts.extend(outcome.lines().map(safe_line));
        parts.push(painter.event(event, &last_call.judgement.findings));
    }
    if let Some(excerpt) = &failure.excerpt {
        parts.extend(failure.outcome.as_deref().map(safe_line));
        parts.push(painter.excerpt(excerpt));
    }
    if let Some(cause) = separate_cause {
        parts.push(painter.diagnostic(cause, folder));
    }
    parts.join("\n")
}
