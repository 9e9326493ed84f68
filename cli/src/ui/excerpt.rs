//! Lines of a text with marks under them, drawn by `miette`. Long lines are cut, and control characters escaped.

use std::ops::Range;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, NamedSource, Report,
};
use wa_common::text::{shorten, without_bom};
use wa_runtime::{Event, EventKind, Finding};

use super::paint::{safe, safe_line};

/// The most bytes of one line that are shown.
const WIDTH: usize = 200;
const OPENING_LINES: usize = 6;

pub struct Mark {
    pub bytes: Range<usize>,
    pub label: String,
}

/// A mark that spans lines is drawn on its first.
pub fn render(name: &str, text: &str, marks: &[Mark], colour: bool) -> String {
    let (mut shown, mut labels, mut start) = (String::new(), Vec::new(), 0);
    for whole in text.split('\n') {
        let line = whole.strip_suffix('\r').unwrap_or(whole);
        let here: Vec<&Mark> = marks
            .iter()
            .filter(|it| (start..=start + whole.len()).contains(&it.bytes.start))
            .collect();
        let focus = here
            .iter()
            .map(|it| it.bytes.start - start)
            .min()
            .filter(|it| *it > WIDTH - 20);
        let from = line.floor_char_boundary(focus.map_or(0, |it| it - WIDTH / 4));
        let to = line.floor_char_boundary(from + WIDTH);
        shown += if from > 0 { "…" } else { "" };
        for mark in here {
            let offset = |at: usize| {
                shown.len()
                    + safe(without_bom(
                        &line[from..line.floor_char_boundary((at - start).clamp(from, to))],
                    ))
                    .len()
            };
            let label = (!mark.label.is_empty()).then(|| safe_line(&shorten(&mark.label, WIDTH)));
            labels.push(LabeledSpan::new_with_span(
                label,
                offset(mark.bytes.start)..offset(mark.bytes.end),
            ));
        }
        shown += &safe(without_bom(&line[from..to]));
        shown += if to < line.len() { "…\n" } else { "\n" };
        start += whole.len() + 1;
    }
    // No line is drawn for what follows a final newline, unless a mark is there.
    if shown.ends_with("\n\n") && labels.iter().all(|it| it.offset() + 1 < shown.len()) {
        shown.pop();
    }
    let report = Report::new(MietteDiagnostic::new("").with_labels(labels))
        .with_source_code(NamedSource::new(safe_line(name), shown));
    let theme = if colour {
        GraphicalTheme::unicode()
    } else {
        GraphicalTheme::unicode_nocolor()
    };
    let mut drawn = String::new();
    // The marks lie inside the text, so drawing into a string cannot fail.
    let _ = GraphicalReportHandler::new_themed(theme)
        .with_wrap_lines(false)
        .render_report(&mut drawn, &*report);
    drawn
        .lines()
        .skip_while(|it| !it.contains('╭'))
        .map(str::trim_end)
        .collect::<Vec<_>>()
        .join("\n")
}

/// The first lines of a text that has no mark.
pub fn opening(text: &str) -> String {
    let numbered = text.lines().take(OPENING_LINES).enumerate();
    let mut lines: Vec<_> = numbered
        .map(|(at, it)| {
            format!(" {} │ {}", at + 1, safe(&shorten(it, WIDTH)))
                .trim_end()
                .to_owned()
        })
        .collect();
    match text.lines().count() {
        0 => lines.push("   (no text)".to_owned()),
        count if count > OPENING_LINES => lines.push(format!("   … {count} lines in all")),
        _ => {}
    }
    lines.join("\n")
}

/// Where a finding lies in the event's text. None for the file itself, and for lines that a write removed.
pub fn bytes_of(event: &Event, finding: &Finding) -> Option<Range<usize>> {
    if finding.removed && event.kind() == EventKind::Write {
        return None;
    }
    let start: usize = event
        .text
        .split_inclusive('\n')
        .take(finding.line.unwrap_or(1) - 1)
        .map(str::len)
        .sum();
    let rest = &event.text[start..];
    let (at, length) = match &finding.matched {
        Some(matched) => (rest.find(matched)?, matched.len()),
        None => {
            let line = finding.line.and(rest.split('\n').next())?.trim_end();
            (
                line.len() - line.trim_start().len(),
                line.trim_start().len(),
            )
        }
    };
    Some(start + at..start + at + length)
}
