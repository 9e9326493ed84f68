//! Lines of a text with marks under them, drawn by `miette`. Long lines are cut, and control
//! characters escaped.

use std::ops::Range;

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, NamedSource};
use wa_common::text::{shorten, without_bom};
use wa_runtime::{Event, EventKind, Finding};

use super::escape::{safe, safe_line};

/// The most bytes of one line that are shown.
const WIDTH: usize = 200;
const OPENING_LINES: usize = 6;
const MAX_LINES_APART: usize = 3;

pub struct Mark {
    pub bytes: Range<usize>,
    pub label: String,
}

/// The text as it is shown, with the marks moved to where their bytes then are.
#[derive(Default)]
struct ShownText {
    text: String,
    labels: Vec<LabeledSpan>,
}

impl ShownText {
    /// `start` is where the line begins in the original text, and `marks` begin on this line.
    fn add_line(&mut self, line: &str, start: usize, marks: &[&Mark]) {
        // A mark far to the right moves the window, so that it stays in view.
        let first_mark = marks.iter().map(|mark| mark.bytes.start - start).min();
        let from = match first_mark {
            Some(column) if column > WIDTH - 20 => line.floor_char_boundary(column - WIDTH / 4),
            _ => 0,
        };
        let to = line.floor_char_boundary(from + WIDTH);
        if from > 0 {
            self.text.push('…');
        }
        let moved = |offset: usize| {
            let column = line.floor_char_boundary((offset - start).clamp(from, to));
            self.text.len() + safe(without_bom(&line[from..column])).len()
        };
        for mark in marks {
            let label =
                Some(safe_line(&shorten(&mark.label, WIDTH))).filter(|text| !text.is_empty());
            let bytes = moved(mark.bytes.start)..moved(mark.bytes.end);
            self.labels.push(LabeledSpan::new_with_span(label, bytes));
        }
        self.text += &safe(without_bom(&line[from..to]));
        self.text += if to < line.len() { "…\n" } else { "\n" };
    }
}

/// A mark that spans lines is drawn on its first. Marks that are far apart get a frame each, since
/// `miette` would draw all lines between them.
pub fn render(name: &str, text: &str, marks: &[Mark], colour: bool) -> String {
    let mut sorted: Vec<&Mark> = marks.iter().collect();
    sorted.sort_by_key(|mark| mark.bytes.start);
    let are_near = |one: &&Mark, next: &&Mark| {
        let between = text.get(one.bytes.start..next.bytes.start);
        between.unwrap_or_default().matches('\n').count() <= MAX_LINES_APART
    };
    let mut frames = Vec::new();
    for near in sorted.chunk_by(are_near) {
        frames.push(frame(name, text, near, colour));
    }
    frames.join("\n")
}

fn frame(name: &str, text: &str, marks: &[&Mark], colour: bool) -> String {
    let mut shown = ShownText::default();
    let mut start = 0;
    for line in text.split('\n') {
        let bytes = start..=start + line.len();
        let here: Vec<&Mark> = marks
            .iter()
            .copied()
            .filter(|mark| bytes.contains(&mark.bytes.start))
            .collect();
        shown.add_line(line.strip_suffix('\r').unwrap_or(line), start, &here);
        start += line.len() + 1;
    }
    // No line is drawn for what follows a final newline, unless a mark is there.
    let ShownText { mut text, labels } = shown;
    if text.ends_with("\n\n") && labels.iter().all(|label| label.offset() + 1 < text.len()) {
        text.pop();
    }
    draw(NamedSource::new(safe_line(name), text), labels, colour)
}

fn draw(source: NamedSource<String>, labels: Vec<LabeledSpan>, colour: bool) -> String {
    let diagnostic = MietteDiagnostic::new("").with_labels(labels);
    let report = miette::Report::new(diagnostic).with_source_code(source);
    let theme = if colour {
        GraphicalTheme::unicode()
    } else {
        GraphicalTheme::unicode_nocolor()
    };
    let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false);
    let mut drawn = String::new();
    // The marks lie inside the text, so drawing into a string cannot fail.
    let _ = handler.render_report(&mut drawn, &*report);
    let frame = drawn.lines().skip_while(|line| !line.contains('╭'));
    frame.map(str::trim_end).collect::<Vec<_>>().join("\n")
}

/// The first lines of a text that has no mark.
pub fn opening(text: &str) -> String {
    let mut lines = Vec::new();
    for (index, line) in text.lines().take(OPENING_LINES).enumerate() {
        let numbered = format!(" {} │ {}", index + 1, safe(&shorten(line, WIDTH)));
        lines.push(numbered.trim_end().to_owned());
    }
    let count = text.lines().count();
    if count == 0 {
        lines.push("   (no text)".to_owned());
    } else if count > OPENING_LINES {
        lines.push(format!("   … {count} lines in all"));
    }
    lines.join("\n")
}

/// Where a finding lies in the event's text. None for the file itself, and for lines that a write
/// removed.
pub fn bytes_of(event: &Event, finding: &Finding) -> Option<Range<usize>> {
    if finding.removed && event.kind() == EventKind::Write {
        return None;
    }
    let lines_before = event
        .text
        .split_inclusive('\n')
        .take(finding.line.unwrap_or(1) - 1);
    let line_start: usize = lines_before.map(str::len).sum();
    let rest = &event.text[line_start..];
    if let Some(matched) = &finding.matched {
        let start = line_start + rest.find(matched)?;
        return Some(start..start + matched.len());
    }
    finding.line?;
    let line = rest.split('\n').next()?.trim_end();
    let indent = line.len() - line.trim_start().len();
    Some(line_start + indent..line_start + line.len())
}
