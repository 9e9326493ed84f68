//! The JUnit report: a suite for each principle.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use wa_test_harness::TestStatus;

use super::outcome::Outcome;
use crate::error::{Error, Result};
use crate::ui::{Painter, safe, safe_line};

fn failure(message: &str, description: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status
        .set_message(safe_line(message))
        .set_description(safe(description));
    status
}

pub fn suite(outcome: &Outcome, painter: &Painter) -> TestSuite {
    let (id, mut suite) = (
        safe_line(&outcome.id),
        TestSuite::new(safe_line(&outcome.id)),
    );
    // Readers count only test cases, so what fails outside a test becomes one.
    let (failing, others): (Vec<_>, Vec<_>) = outcome
        .report
        .diagnostics
        .iter()
        .partition(|it| outcome.fails_on(it));
    if let Some(first) = failing.first() {
        let all: Vec<String> = failing.iter().map(ToString::to_string).collect();
        let mut case = TestCase::new(
            "builds and passes the gates",
            failure(&first.message, &all.join("\n\n")),
        );
        case.set_classname(id.as_str());
        suite.add_test_case(case);
    }
    for test in &outcome.report.tests {
        let status = match &test.failure {
            Some(it) => failure(&it.diagnostic.message, &it.to_string()),
            None if test.status == TestStatus::Skipped => TestCaseStatus::skipped(),
            None => TestCaseStatus::success(),
        };
        let mut case = TestCase::new(safe_line(&test.name), status);
        case.set_classname(id.as_str()).set_time(test.time);
        case.extra.insert(
            "file".into(),
            safe_line(&painter.shown(&outcome.folder.join(&test.file))).into(),
        );
        suite.add_test_case(case);
    }
    if !others.is_empty() {
        suite.set_system_err(safe(
            &others
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join("\n\n"),
        ));
    }
    suite
}

pub fn document(suites: Vec<TestSuite>) -> Result<String> {
    let mut report = Report::new("wa");
    let text = report.add_test_suites(suites).to_string();
    text.map(|it| it.trim_end().to_owned()).map_err(|cause| {
        Error::failed(
            format!("the JUnit report cannot be written: {cause}"),
            "use --json",
        )
    })
}
