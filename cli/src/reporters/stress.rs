//! The text of `wa stress`.

use std::path::Path;

use wa_common::text::{counted, shorten, size};
use wa_common::{Diagnostic, Place};
use wa_operations::stress::{StressReport, StressRequest, StressedPrinciple};
use wa_operations::{Measured, Result};
use wa_test_harness::stress::Likelihood;

use super::{ForPeople, Reporter, measure};
use crate::ui::{Painter, Ui, indented, safe, safe_line};

const MAX_CODE_LENGTH: usize = 80;

impl Reporter<StressRequest> for ForPeople {
    fn part(&mut self, ui: &Ui, measured: &Measured<StressedPrinciple>) {
        let Measured { tested, result, .. } = measured;
        measure::say_measured(ui, tested, || describe(&ui.out, result, &tested.folder));
    }

    fn finish(&mut self, ui: &Ui, report: &StressReport) -> Result<()> {
        let principles = &report.principles;
        let problems = Vec::from_iter(principles.iter().flat_map(|stressed| &stressed.problems));
        let notes = principles.iter().flat_map(|stressed| &stressed.notes);
        let lookalikes = notes.filter(|note| note.test.is_some()).count();
        if problems.is_empty() && lookalikes == 0 {
            return Ok(());
        }
        let rare = problems
            .iter()
            .filter(|problem| problem.likelihood == Likelihood::Rare);
        let mut summary = counted(problems.len(), "problem");
        if let rare @ 1.. = rare.count() {
            summary += &format!(" ({rare} on rare input)");
        }
        if lookalikes > 0 {
            summary += &format!(" and {}", counted(lookalikes, "lookalike"));
        }
        ui.say(format!(
            "{summary} in {}. Paste a test to see one, or pass --allow CODE.",
            counted(principles.len(), "principle")
        ));
        Ok(())
    }
}

fn describe(painter: &Painter, stressed: &StressedPrinciple, folder: &Path) -> String {
    let mut details = Vec::new();
    if !stressed.problems.is_empty() {
        details.push(counted(stressed.problems.len(), "problem"));
    }
    if stressed.allowed > 0 {
        details.push(format!("{} allowed", counted(stressed.allowed, "problem")));
    }
    details.push(match stressed.largest_bytes {
        Some(bytes) if details.is_empty() => format!("{} fits the budget", size(bytes)),
        Some(bytes) => format!("of its tests' own text, {} fits the budget", size(bytes)),
        None => "its tests have no text to grow".to_owned(),
    });
    let mut text = painter.status(stressed.ok, &stressed.id, &details.join("; "));

    let mut entries = Vec::new();
    for problem in &stressed.problems {
        entries.push(entry(painter, folder, &problem.diagnostic, &problem.test));
    }
    for note in &stressed.notes {
        if let Some(test) = &note.test {
            entries.push(entry(painter, folder, &note.diagnostic, test));
        }
    }
    for entry in entries {
        text += &format!("\n{}\n", indented(&entry, 2));
    }
    text
}

/// A report can have many entries, so each place gets one line in place of an excerpt.
fn entry(painter: &Painter, folder: &Path, diagnostic: &Diagnostic, test: &str) -> String {
    let mut lines = Vec::new();
    for (index, place) in diagnostic.places.iter().enumerate() {
        let lead = if index == 0 { "at" } else { "called from" };
        let path = painter.shown(&place.source.path(folder));
        lines.push(format!(
            "{lead} {}:{}  {}",
            safe_line(&path),
            place.line(),
            painter.faint(&code_at(place))
        ));
    }
    if let Some(help) = &diagnostic.help {
        lines.push(format!("{} {help}", painter.good("help:")));
    }
    lines.push(safe(test.trim_end()));
    let body = indented(&lines.join("\n"), 2);
    format!("{}\n{body}", painter.headline(diagnostic))
}

fn code_at(place: &Place) -> String {
    let rest = &place.source.text[place.bytes.start..];
    let line = rest.lines().next().unwrap_or_default();
    safe_line(&shorten(line.trim_end(), MAX_CODE_LENGTH))
}
