//! The text of `wa stress`.

use std::path::Path;

use wa_common::text::{counted, shorten, size};
use wa_common::{Diagnostic, Place};
use wa_operations::stress::{StressReport, StressRequest, StressedPrinciple};
use wa_operations::{Measured, Result};
use wa_test_harness::stress::StressProblem;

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
        let problems = principles.iter().flat_map(|stressed| &stressed.problems);
        let problems = problems.filter(|problem| problem.fails_the_run()).count();
        let notes = principles.iter().flat_map(|stressed| &stressed.notes);
        let lookalikes = notes.filter(|note| note.test.is_some()).count();
        if problems == 0 && lookalikes == 0 {
            return Ok(());
        }
        let mut summary = counted(problems, "problem");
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
    let problems = stressed.problems.iter();
    let (likely, rare): (Vec<_>, Vec<_>) = problems.partition(|problem| problem.fails_the_run());
    if !likely.is_empty() {
        details.push(counted(likely.len(), "problem"));
    }
    if stressed.allowed > 0 {
        details.push(format!("{} allowed", counted(stressed.allowed, "problem")));
    }
    details.push(match stressed.largest_bytes {
        Some(bytes) if details.is_empty() => format!("{} fits the limits", size(bytes)),
        Some(bytes) => format!("of its tests' own text, {} fits the limits", size(bytes)),
        None => "its tests have no text to grow".to_owned(),
    });
    let mut text = painter.status(stressed.ok, &stressed.id, &details.join("; "));

    if let [first, others @ ..] = &rare[..] {
        text += &format!("\n  {}", painter.faint(&rare_line(first, others.len())));
    }

    let mut entries = Vec::new();
    for problem in likely {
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

/// The one line for all of a principle's problems on rare input. `--json` has their tests.
fn rare_line(first: &StressProblem, others: usize) -> String {
    let mut line = format!("only on rare input: {}", first.diagnostic.message);
    if let Some(place) = first.diagnostic.main_place() {
        line += &format!(" (at {}:{})", place.source.name, place.line());
    }
    if others > 0 {
        line += &format!(", and {others} more");
    }
    safe_line(&format!("{line} [{}]", first.diagnostic.code.name))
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
