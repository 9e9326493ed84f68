//! The text of `wa review`, and its annotations for GitHub Actions.

use wa_common::text::{counted, first_units};
use wa_operations::Result;
use wa_operations::review::{ReviewFinding, ReviewReport, ReviewRequest};
use wa_runtime::EventKind;

use super::github::{annotation, defused};
use super::{ForPeople, Reporter, finding_line};
use crate::ui::{Ui, safe_line};

impl Reporter<ReviewRequest> for ForPeople {
    fn finish(&mut self, ui: &Ui, report: &ReviewReport) -> Result<()> {
        ui.say(text(ui, report));
        Ok(())
    }
}

pub struct ReviewOnGitHub;

impl Reporter<ReviewRequest> for ReviewOnGitHub {
    fn finish(&mut self, ui: &Ui, report: &ReviewReport) -> Result<()> {
        ui.say(defused(&text(ui, report)));
        for found in &report.findings {
            ui.say(finding_annotation(found));
        }
        for unknown in &report.unknown {
            ui.say(annotation(
                "error",
                &unknown.path,
                "",
                &unknown.id,
                &unknown.error,
            ));
        }
        Ok(())
    }
}

fn finding_annotation(found: &ReviewFinding) -> String {
    let (event, advice) = (&found.occurrence.event, &found.principle.advice);
    let level = if found.pointer { "notice" } else { "error" };
    let title = format!("{}: {}", found.id, advice.title);
    let mut message = advice.summary.clone();
    let mut position = String::new();
    // The number of a line that is gone would point at another line.
    if found.finding.removed || event.kind() == EventKind::Delete {
        message += &format!("\nRemoved: {}", found.quote);
    } else {
        let lines = event.lines_of(&found.finding);
        position = format!(",line={},endLine={}", lines.start(), lines.end());
    }
    annotation(level, &found.path, &position, &title, &message)
}

fn text(ui: &Ui, report: &ReviewReport) -> String {
    let mut lines = Vec::new();
    for principle in &report.principles {
        let findings = report.findings.iter();
        let mut findings = findings.filter(|found| found.id == principle.id).peekable();
        if findings.peek().is_none() {
            continue;
        }
        let advice = &principle.advice;
        let title = ui.out.strong(&safe_line(&advice.title));
        lines.push(format!("{title}: {}", safe_line(&advice.summary)));
        for found in findings {
            let mut line = finding_line(ui, &found.id, &found.occurrence, &found.finding);
            if found.pointer {
                line += &ui.out.faint(" (a pointer)");
            }
            lines.push(line);
        }
        for file in report.cut_off.iter().filter(|file| file.id == principle.id) {
            let line = format!("{} has more: fix these, and review it again", file.path);
            lines.push(ui.out.warn(&safe_line(&line)));
        }
        lines.push(String::new());
    }
    for unknown in &report.unknown {
        let (path, id, error) = (&unknown.path, &unknown.id, &unknown.error);
        lines.push(safe_line(&format!("{path}: {id}: unknown: {error}")));
    }
    for skipped in &report.skipped {
        let line = format!("{} was not reviewed: {}", skipped.path, skipped.reason);
        lines.push(ui.out.faint(&safe_line(&line)));
    }
    lines.push(summary(ui, report));
    if let Some(found) = report.findings.iter().find(|found| !found.pointer) {
        let example = format!("wa-ignore {}: REASON", found.id);
        let hint = format!("To waive one, write a comment with `{example}` on or above its line.");
        lines.push(ui.out.faint(&hint));
    }
    lines.join("\n")
}

fn summary(ui: &Ui, report: &ReviewReport) -> String {
    let pointers = report.findings.iter().filter(|found| found.pointer).count();
    let mut counts = vec![counted(report.findings.len() - pointers, "finding")];
    for (count, text) in [
        (pointers, counted(pointers, "pointer")),
        (
            report.waived.len(),
            format!("{} waived", report.waived.len()),
        ),
        (
            report.unknown.len(),
            format!("{} unknown", report.unknown.len()),
        ),
        (
            report.broken.len(),
            counted(report.broken.len(), "broken principle"),
        ),
    ] {
        counts.extend((count > 0).then_some(text));
    }
    let detail = format!(
        "{} on {} since {} ({})",
        counted(report.principles.len(), "principle"),
        counted(report.files, "changed file"),
        report.base,
        first_units(&report.merge_base, 8)
    );
    ui.out.status(report.ok, &counts.join(", "), &detail)
}
