//! The notes and the sums at the end of `wa test`.

use std::time::Duration;

use wa_common::text::{counted, shorten};
use wa_operations::test::{TestReport, Totals};
use wa_runtime::Limits;

use super::coverage;
use crate::reporters::mutate::say_left_out;
use crate::reporters::triage::describe_score;
use crate::ui::{Painter, Ui, safe_line};

/// Prints the packages' coverage, the notes and the summary, each through `escape`.
pub(super) fn say_ending(ui: &Ui, report: &TestReport, escape: fn(&str) -> String) {
    // The error that follows says all that there is to say.
    if report.unmatched_filter.is_some() {
        return;
    }
    if report.principles.is_empty() && report.packages.is_empty() {
        return ui.say("No change affects a principle.");
    }
    for package in &report.packages {
        ui.say(escape(&coverage::describe_package(&ui.out, package)));
    }
    say_left_out(ui, &report.packages_left_out);
    for (text, ids) in &report.totals.notes {
        let whose = match &ids[..] {
            [id] => id.clone(),
            _ => counted(ids.len(), "principle"),
        };
        ui.tell(escape(
            &ui.err.faint(&safe_line(&format!("note: {whose}: {text}"))),
        ));
    }
    ui.say(escape(&format!(
        "\n{}",
        summary(&ui.out, &report.totals, report.time)
    )));
}

pub fn summary(painter: &Painter, totals: &Totals, time: Duration) -> String {
    let mut rows = Vec::new();
    let mut row = |name: &str, value: String| {
        rows.push(format!("{} {value}", painter.faint(&format!("{name:12}"))));
    };
    row(
        "Principles",
        counts(
            painter,
            totals.principles_failed,
            totals.principles_passed,
            0,
        ),
    );
    row(
        "Tests",
        counts(painter, totals.failed, totals.passed, totals.skipped),
    );
    if totals.triage.answers > 0 {
        row("Triage", describe_score(&totals.triage));
    }
    if totals.warnings > 0 {
        row("Warnings", painter.warn(&totals.warnings.to_string()));
    }
    if let Some(slowest) = &totals.slowest {
        let limit = Limits::EVENT.time.as_millis();
        let test = safe_line(&format!(
            "{}: {}",
            slowest.principle,
            shorten(&slowest.name, 60)
        ));
        row(
            "Slowest run",
            format!("{:.1} ms of {limit} ms ({test})", slowest.ms),
        );
    }
    row("Time", format!("{} ms", time.as_millis()));
    rows.join("\n")
}

fn counts(painter: &Painter, failed: usize, passed: usize, skipped: usize) -> String {
    let mut parts = Vec::new();
    if failed > 0 {
        parts.push(painter.bad(&format!("{failed} failed")));
    }
    if passed > 0 {
        parts.push(painter.good(&format!("{passed} passed")));
    } else {
        parts.push("0 passed".to_owned());
    }
    if skipped > 0 {
        parts.push(format!("{skipped} skipped"));
    }
    parts.join(", ")
}
