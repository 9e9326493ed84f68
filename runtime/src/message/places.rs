//! How a message words the place of a finding.

use std::collections::HashSet;

use wa_common::text::{self, quoted};

use super::escape::escaped_line;
use crate::Finding;
use crate::event::Event;

/// How much of a line is quoted, in UTF-16 units.
const MAX_QUOTE_LENGTH: usize = 300;

/// The places of `findings` as the agent reads them, each once.
pub fn bullets(event: &Event, findings: &[Finding]) -> Vec<String> {
    let mut seen = HashSet::new();
    let mut places = Vec::new();
    for finding in findings {
        if let Some(place) = describe_place(event, finding)
            && seen.insert(place.clone())
        {
            places.push(escaped_line(&place));
        }
    }
    places
}

/// None for a finding that points at nothing, in an event that has no file.
fn describe_place(event: &Event, finding: &Finding) -> Option<String> {
    let source = match (finding.line, &finding.matched) {
        (Some(line), _) => Some(describe_lines(event, finding, line)),
        (None, Some(matched)) => Some(quoted(matched)),
        (None, None) => None,
    };
    match (other_file(event, finding), source) {
        (Some(file), Some(source)) => Some(format!("the file {file}, from {source}")),
        (Some(file), None) => Some(format!("the file {file}")),
        (None, Some(source)) => Some(source),
        (None, None) => Some(format!("the file {}", event.path()?)),
    }
}

/// The file that the finding names, unless that is the event's own.
fn other_file<'a>(event: &Event, finding: &'a Finding) -> Option<&'a str> {
    let named = finding.file.as_deref()?;
    match event.file() {
        Some(own) if named == own.relative_path || named == own.path => None,
        _ => Some(named),
    }
}

/// For example `removed lines 3-4, "now": const at = now();`.
fn describe_lines(event: &Event, finding: &Finding, line: usize) -> String {
    let mut place = match finding.end_line {
        Some(end_line) => format!("lines {line}-{end_line}"),
        None => format!("line {line}"),
    };
    if finding.removed {
        place.insert_str(0, "removed ");
    }
    let quote = text::trim(event.line(line, finding.removed).unwrap_or_default());
    if let Some(matched) = &finding.matched
        && matched != quote
    {
        place += &format!(", {}", quoted(matched));
    }
    if !quote.is_empty() {
        place += &format!(": {}", text::shorten(quote, MAX_QUOTE_LENGTH));
    }
    place
}
