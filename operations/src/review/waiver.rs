//! Comments of the form `wa-ignore ID: reason`, which waive a finding on their line or the next.
//!
//! A review sees files of any language, so a comment is told by the signs that usually start one.

use std::cell::OnceCell;

use wa_common::text::{trim, without_bom};
use wa_runtime::{Detail, Event, Finding};

const MARKER: &str = "wa-ignore";
const OPENERS: [&str; 9] = ["//", "/*", "#", "--", ";", "%", "(*", "{-", "*"];
const CLOSERS: [&str; 6] = ["*/", "-->", "*)", "-}", "#}", "%>"];

/// The waivers of one principle in one changed file.
pub(super) struct Waivers<'a> {
    event: &'a Event,
    id: &'a str,
    lines: OnceCell<Vec<&'a str>>,
}

impl<'a> Waivers<'a> {
    pub fn new(event: &'a Event, id: &'a str) -> Self {
        let lines = OnceCell::new();
        Self { event, id, lines }
    }

    /// The reason of the comment that waives `finding`, if there is one.
    pub fn reason_for(&self, finding: &Finding) -> Option<&'a str> {
        // A deleted file has no place for a comment.
        let Detail::Write {
            written, removed, ..
        } = &self.event.detail
        else {
            return None;
        };
        let line = *self.event.lines_of(finding).start();
        if !finding.removed {
            let on_its_line = self.at(line).and_then(|waiver| waiver.reason_for(self.id));
            return on_its_line.or_else(|| self.above(line));
        }
        // For a removed line, the comment stands where that line was.
        let is_written = |line: &usize| written.iter().any(|all| all.binary_search(line).is_ok());
        let kept_before = line.saturating_sub(1 + removed.partition_point(|it| it.0 < line));
        let mut kept_lines = (1..).filter(|line| !is_written(line));
        let start = kept_before.checked_sub(1).and_then(|it| kept_lines.nth(it));
        let mut gap = start.unwrap_or(0) + 1..=kept_lines.next()?;
        gap.find_map(|line| self.above(line))
    }

    /// Searches the waivers that stand alone right above `line`, one for each principle.
    fn above(&self, line: usize) -> Option<&'a str> {
        let waivers = (1..line).rev().map_while(|number| self.at(number));
        (waivers.take_while(|waiver| waiver.is_alone)).find_map(|it| it.reason_for(self.id))
    }

    fn at(&self, line: usize) -> Option<Waiver<'a>> {
        let split = || without_bom(&self.event.text).split('\n').collect();
        Waiver::parse(self.lines.get_or_init(split).get(line.checked_sub(1)?)?)
    }
}

struct Waiver<'a> {
    /// One id, or several with commas between them.
    ids: &'a str,
    reason: &'a str,
    /// The line holds no code.
    is_alone: bool,
}

impl<'a> Waiver<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let start = comment_start(line, line.rfind(MARKER)?)?;
        let (_, rest) = line[start..].split_once(MARKER)?;
        let (ids, rest) = rest.strip_prefix([' ', '\t'])?.split_once(':')?;
        let closer = CLOSERS
            .iter()
            .filter_map(|it| Some((rest.find(it)?, it.len())));
        let (end, length) = closer.min().unwrap_or((rest.len(), 0));
        // JSX, HTML and templates put signs around a comment's own.
        let is_blank = |text: &str| trim(text).trim_matches(['{', '}', '<', '!']).is_empty();
        Some(Self {
            ids,
            reason: Some(trim(&rest[..end])).filter(|reason| !reason.is_empty())?,
            is_alone: is_blank(&line[..start]) && is_blank(&rest[end + length..]),
        })
    }

    fn reason_for(&self, id: &str) -> Option<&'a str> {
        // The agent's message calls a principle `local/ID`.
        let is_it = |name: &str| trim(name).trim_start_matches("local/") == id;
        self.ids.split(',').any(is_it).then_some(self.reason)
    }
}

/// The offset of the comment that holds the offset `marker`. None if that lies in code or a string.
fn comment_start(line: &str, marker: usize) -> Option<usize> {
    let bytes = line.as_bytes();
    let mut offset = 0;
    while offset < marker {
        let rest = &bytes[offset..];
        let previous = bytes[..offset].last().copied().unwrap_or(b' ');
        if let Some(opener) = OPENERS.iter().find(|it| rest.starts_with(it.as_bytes())) {
            let after = line[offset + opener.len()..].trim_start_matches(*opener);
            // The other signs are also operators, as in `*p = 1;` and `#define`.
            let is_certain = opener.starts_with('/') || trim(after).starts_with(MARKER);
            let is_operator =
                opener.starts_with([';', '*', '%']) || !previous.is_ascii_whitespace();
            if is_certain || (!is_operator && after.starts_with(' ')) {
                return Some(offset);
            }
        }
        // An apostrophe after a letter, or that of a Rust lifetime, opens no string.
        let is_apostrophe = previous.is_ascii_alphanumeric() || b"&<".contains(&previous);
        if b"\"`".contains(&rest[0]) || (rest[0] == b'\'' && !is_apostrophe) {
            offset += string_length(rest).unwrap_or(0);
        }
        offset += 1;
    }
    None
}

/// The offset of the quote that closes the string at the start of `text`.
fn string_length(text: &[u8]) -> Option<usize> {
    let mut offset = 1;
    while *text.get(offset)? != text[0] {
        offset += if text[offset] == b'\\' { 2 } else { 1 };
    }
    Some(offset)
}
