//! How a message words the place of a finding.

use std::collections::HashSet;

use wa_common::text::{self, quoted};

use super::one_line;
use crate::Finding;
use crate::event::Event;

/// How much of a line is quoted, in UTF-16 units.
const LONGEST_QUOTE: usize = 300;

/// The places of `findings` as the agent reads them, each once.
pub fn bullets(event: &Event, findings: &[Finding]) -> Vec<String> {
    let mut seen = HashSet::new();
    let mut places = Vec::new();
    for finding in findings {
        if let Some(place) = describe_place(event, finding)
            && seen.insert(place.clone())
        {
            places.push(place);
        }
    }
    places
}

/// None for a finding that points at nothing, in an event that has no file.
fn describe_place(event: &Event, finding: &Finding) -> Option<String> {
    if let Some(line) = finding.line {
        let lines = describe_lines(event, finding, line);
        return match &finding.file {
            Some(file) => Some(format!("the file {file}, from {lines}")),
            None => Some(lines),
        };
    }
    if let Some(file) = &finding.file {
        return Some(format!("the file {file}"));
    }
    if let Some(matched) = &finding.matched {
        return Some(quoted(matched));
    }
    let path = event.path()?;
    Some(format!("the file {}", one_line(path)))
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
        place += &format!(": {}", text::shorten(quote, LONGEST_QUOTE));
    }
    place
}
