//! The JUnit report, with a suite for each principle.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use wa_common::Diagnostic;
use wa_operations::test::{TestReport, TestRequest, TestedPrinciple};
use wa_operations::{OperationError, Result, codes};
use wa_test_harness::TestStatus;

use crate::reporters::Reporter;
use crate::ui::{Ui, safe, safe_line};

pub struct JUnit;

impl Reporter<TestRequest> for JUnit {
    fn finish(&mut self, ui: &Ui, report: &TestReport) -> Result<()> {
        let mut document = quick_junit::Report::new("wa");
        for tested in &report.principles {
            document.add_test_suite(suite(ui, tested));
        }
        let xml = document.to_string().map_err(|cause| {
            let message = format!("the JUnit report cannot be written: {cause}");
            OperationError::failed(codes::CANNOT_WRITE, message, "use --json")
        })?;
        ui.say(xml.trim_end());
        Ok(())
    }
}

fn suite(ui: &Ui, tested: &TestedPrinciple) -> TestSuite {
    let id = safe_line(&tested.id);
    let mut suite = TestSuite::new(id.as_str());
    let (failing, others): (Vec<_>, Vec<_>) = tested
        .run
        .diagnostics
        .iter()
        .partition(|diagnostic| tested.fails_on(diagnostic));
    // Readers count only test cases, so what fails outside a test becomes one.
    if let Some(first) = failing.first() {
        let status = failure(&first.message, &paragraphs(&failing));
        let mut case = TestCase::new("builds and passes the gates", status);
        case.set_classname(id.as_str());
        suite.add_test_case(case);
    }
    for test in &tested.run.tests {
        let status = match &test.failure {
            Some(failed) => failure(&failed.diagnostic.message, &failed.to_string()),
            None if test.status == TestStatus::Skipped => TestCaseStatus::skipped(),
            None => TestCaseStatus::success(),
        };
        let mut case = TestCase::new(safe_line(&test.name), status);
        case.set_classname(id.as_str()).set_time(test.time);
        let file = safe_line(&ui.shown(&tested.folder.join(&test.file)));
        case.extra.insert("file".into(), file.into());
        suite.add_test_case(case);
    }
    if !others.is_empty() {
        suite.set_system_err(safe(&paragraphs(&others)));
    }
    suite
}

fn paragraphs(diagnostics: &[&Diagnostic]) -> String {
    let texts: Vec<String> = diagnostics.iter().map(ToString::to_string).collect();
    texts.join("\n\n")
}

fn failure(message: &str, description: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status
        .set_message(safe_line(message))
        .set_description(safe(description));
    status
}
