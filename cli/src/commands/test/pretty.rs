//! A principle's outcome for people: one line when all is well, and failures that explain themselves.

use std::path::Path;

use wa_common::Diagnostic;
use wa_common::text::counted;
use wa_test_harness::{TestFailure, TestResult, TestRun, TestStatus};

use super::coverage;
use super::outcome::Outcome;
use crate::ui::{Painter, Ui, indented, safe_line};

/// Failed tests beyond this many in one principle are only named.
const MOST_EXPLAINED: usize = 10;

pub fn print(ui: &Ui, outcome: &Outcome) {
    if outcome.is_passed_over() {
        return;
    }
    ui.say(result(&ui.out, outcome));
    if let Some(text) = warnings(&ui.err, outcome) {
        ui.tell(text);
    }
}

/// The headline, what failed, and the coverage.
pub fn result(painter: &Painter, outcome: &Outcome) -> String {
    let failures = explained(painter, &outcome.report, &outcome.folder, |it| {
        outcome.fails_on(it)
    });
    let covered = blocks(
        outcome
            .coverage
            .iter()
            .map(|it| coverage::describe(painter, it, &outcome.folder)),
    );
    let headline = painter.status(outcome.ok, &outcome.id, &detail(outcome));
    [Some(headline), failures, covered]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("\n")
}

/// The `wanted` diagnostics and the failed tests of the principle in `folder`.
pub fn explained(
    painter: &Painter,
    report: &TestRun,
    folder: &Path,
    wanted: impl Fn(&Diagnostic) -> bool,
) -> Option<String> {
    let diagnostics = report
        .diagnostics
        .iter()
        .filter(|it| wanted(it))
        .map(|it| painter.diagnostic(it, folder));
    let failed = report
        .tests
        .iter()
        .filter_map(|test| Some((test, test.failure.as_ref()?)))
        .enumerate();
    let failures = failed.map(|(index, (test, failure))| {
        let title = format!(
            "{} {}",
            painter.bad("FAIL"),
            painter.strong(&safe_line(&format!("{} > {}", test.file, test.name)))
        );
        if index < MOST_EXPLAINED {
            format!("{title}\n{}", explain(painter, test, failure, folder))
        } else {
            title
        }
    });
    blocks(diagnostics.chain(failures))
}

/// The warnings that did not fail it.
pub fn warnings(painter: &Painter, outcome: &Outcome) -> Option<String> {
    let warnings = outcome
        .report
        .diagnostics
        .iter()
        .filter(|it| it.is_warning() && !outcome.fails_on(it));
    let named = |it: &Diagnostic| Diagnostic {
        message: format!("{}: {}", outcome.id, it.message),
        ..it.clone()
    };
    blocks(warnings.map(|it| painter.diagnostic(&named(it), &outcome.folder)))
}

fn blocks(texts: impl Iterator<Item = String>) -> Option<String> {
    let joined: String = texts
        .map(|it| format!("\n{}\n", indented(&it, 2)))
        .collect();
    (!joined.is_empty()).then_some(joined)
}

fn detail(outcome: &Outcome) -> String {
    let count = |status| outcome.report.count(status);
    let (failed, passed, skipped) = (
        count(TestStatus::Failed),
        count(TestStatus::Passed),
        count(TestStatus::Skipped),
    );
    let tests = match (failed, passed) {
        _ if outcome.advice_only => "advice only".to_owned(),
        (0, 0) => "no test ran".to_owned(),
        (0, _) => format!("{} passed", counted(passed, "test")),
        _ => format!("{} failed, {passed} passed", counted(failed, "test")),
    };
    let skipped = if skipped > 0 {
        format!(", {skipped} skipped")
    } else {
        String::new()
    };
    let only_warned = !outcome.ok && outcome.report.passes(false);
    format!(
        "{tests}{skipped}{}",
        if only_warned {
            ", but it has warnings"
        } else {
            ""
        }
    )
}

fn explain(painter: &Painter, test: &TestResult, failure: &TestFailure, folder: &Path) -> String {
    let mut diagnostic = failure.diagnostic.clone();
    let mut cause = failure.cause.clone();
    // When detect() passed the detector's failure on, one message has both places.
    if let Some(stop) = cause.take_if(|it| diagnostic.message.starts_with(&it.message)) {
        diagnostic = stop.at_all(diagnostic.places);
    }
    let mut parts = vec![painter.diagnostic(&diagnostic, folder)];
    parts.extend(
        failure
            .diff
            .iter()
            .filter(|(a, b)| a != b)
            .map(|(expected, received)| indented(&painter.diff(expected, received), 2)),
    );
    let last = test
        .calls
        .last()
        .and_then(|call| Some((call.event.as_ref()?, &call.judgement.findings)));
    if let Some(((event, findings), outcome)) = last.zip(failure.outcome.as_ref()) {
        parts.push(format!(
            "{}\n{}",
            safe_line(outcome),
            painter.event(event, findings)
        ));
    }
    parts.extend(cause.map(|it| painter.diagnostic(&it, folder)));
    parts.join("\n")
}
