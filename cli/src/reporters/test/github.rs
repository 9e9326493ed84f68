//! The text for people, with annotations for GitHub Actions at the failing lines.

use wa_common::Diagnostic;
use wa_operations::Result;
use wa_operations::test::{TestReport, TestRequest, TestedPrinciple};

use super::{pretty, summary};
use crate::reporters::Reporter;
use crate::reporters::github::{self, defused};
use crate::ui::Ui;

pub struct GitHub;

impl Reporter<TestRequest> for GitHub {
    fn part(&mut self, ui: &Ui, tested: &TestedPrinciple) {
        if tested.is_skipped() {
            return;
        }
        ui.say(defused(&pretty::result(&ui.out, tested)));
        for diagnostic in &tested.run.diagnostics {
            if !diagnostic.is_note() {
                ui.say(annotation(ui, tested, &tested.id, diagnostic, None));
            }
        }
        for test in &tested.run.tests {
            if let Some(failure) = &test.failure {
                let title = format!("{}: {}", tested.id, test.name);
                let outcome = failure.outcome.as_deref();
                ui.say(annotation(ui, tested, &title, &failure.diagnostic, outcome));
            }
        }
    }

    fn finish(&mut self, ui: &Ui, report: &TestReport) -> Result<()> {
        summary::say_ending(ui, report, defused);
        Ok(())
    }
}

fn annotation(
    ui: &Ui,
    tested: &TestedPrinciple,
    title: &str,
    diagnostic: &Diagnostic,
    outcome: Option<&str>,
) -> String {
    let level = if tested.fails_on(diagnostic) {
        "error"
    } else {
        "warning"
    };
    let (file, position) = match diagnostic.main_place() {
        Some(place) => {
            let position = format!(",line={},col={}", place.line(), place.column());
            (place.source.path(&tested.folder), position)
        }
        None => (tested.folder.join(wa_bundler::ADVICE_FILE), String::new()),
    };
    let mut message = diagnostic.message.clone();
    for more in [outcome, diagnostic.help.as_deref()].into_iter().flatten() {
        message += &format!("\n{more}");
    }
    github::annotation(
        level,
        &github::path_of(ui, &file),
        &position,
        title,
        &message,
    )
}
