//! The lines around a finding, for a person who has to judge it.

use std::ops::{Range, RangeInclusive};

use wa_common::text::{shorten, trim, without_bom};

use crate::{Detail, Event, Finding, RemovedLine};

const MAX_LINES_OF_A_RANGE: usize = 12;
/// The most bytes of one line that are kept.
const MAX_LINE_LENGTH: usize = 240;
const MAX_QUOTE_LENGTH: usize = 160;

#[derive(Clone, Debug, Default)]
pub struct Excerpt {
    pub lines: Vec<ExcerptLine>,
    /// The lines are among those that a write removed.
    pub is_removed: bool,
}

#[derive(Clone, Debug)]
pub struct ExcerptLine {
    pub number: usize,
    pub text: String,
    /// The finding names this line. The other lines only surround it.
    pub is_found: bool,
    /// The bytes of `text` that are the finding's `match`.
    pub matched: Option<Range<usize>>,
}

impl Event {
    /// The lines that `finding` names. One that names none is taken to be where its `match` is, or
    /// else on the first line.
    pub fn lines_of(&self, finding: &Finding) -> RangeInclusive<usize> {
        if let Some(first) = finding.line {
            return first..=finding.end_line.unwrap_or(first);
        }
        let mut line = 1;
        if let Some(matched) = &finding.matched
            && let Some(offset) = self.text.find(matched)
        {
            line += self.text[..offset].matches('\n').count();
        }
        line..=line
    }

    /// The `findings` that start on `line`, or else those that reach over it. Without a line, all.
    pub fn findings_at(&self, findings: &[Finding], line: Option<usize>) -> Vec<Finding> {
        let mut found = findings.to_vec();
        let Some(line) = line else {
            return found;
        };
        found.retain(|finding| self.lines_of(finding).contains(&line));
        let starts_there = |finding: &Finding| *self.lines_of(finding).start() == line;
        if found.iter().any(starts_there) {
            found.retain(starts_there);
        }
        found
    }

    /// What `finding` points at, on one short line.
    pub fn quote(&self, finding: &Finding) -> String {
        // The first line of a tool's input is only a brace.
        if let Detail::Tool { server, tool, .. } = &self.detail
            && finding.line.is_none()
            && finding.matched.is_none()
        {
            return shorten(&format!("a call of {server}/{tool}"), MAX_QUOTE_LENGTH);
        }
        if finding.line.is_none() && finding.matched.is_none() && self.file().is_some() {
            return match &finding.file {
                Some(file) => format!("the file {file}"),
                None => "the file itself".to_owned(),
            };
        }
        let number = *self.lines_of(finding).start();
        let Some(line) = self.line(number, finding.removed) else {
            return "(past the end of the text)".to_owned();
        };
        let shown = ExcerptLine::new(number, trim(line), true, finding).text;
        let quote = shorten(&shown, MAX_QUOTE_LENGTH);
        if finding.removed {
            return format!("removed: {quote}");
        }
        quote
    }

    /// The lines of `finding`, with `context` more lines before and after them.
    pub fn excerpt(&self, finding: &Finding, context: usize) -> Excerpt {
        let found = self.lines_of(finding);
        let first = found.start().saturating_sub(context).max(1);
        let last = (*found.end()).min(found.start().saturating_add(MAX_LINES_OF_A_RANGE));
        let last = last.saturating_add(context);
        let is_removed = finding.removed && !self.kind().removes_its_text();
        let has_place = finding.line.is_some() || finding.matched.is_some();

        let mut lines = Vec::new();
        let mut add = |number: usize, text: &str| {
            let is_found = has_place && found.contains(&number);
            lines.push(ExcerptLine::new(number, text, is_found, finding));
        };
        if is_removed {
            for RemovedLine(number, text) in self.removed() {
                if (first..=last).contains(number) {
                    add(*number, text);
                }
            }
        } else {
            let numbered = (1..=last).zip(self.text.split_terminator('\n'));
            for (number, text) in numbered.skip(first - 1) {
                add(number, text);
            }
        }
        Excerpt { lines, is_removed }
    }
}

impl ExcerptLine {
    /// The text before the finding's `match`, the match, and the text after it.
    pub fn parts(&self) -> [&str; 3] {
        let Range { start, end } = self.matched.clone().unwrap_or_default();
        let text = &self.text;
        [&text[..start], &text[start..end], &text[end..]]
    }

    /// A long line is cut, so that the finding's `match` stays in view.
    fn new(number: usize, line: &str, is_found: bool, finding: &Finding) -> Self {
        let line = without_bom(line).trim_end();
        let wanted = finding.matched.as_deref().filter(|_| is_found);
        let find_in = |text: &str| {
            let start = text.find(wanted?)?;
            Some(start..start + wanted?.len())
        };
        let from = match find_in(line) {
            Some(bytes) if bytes.start > MAX_LINE_LENGTH / 2 => {
                line.floor_char_boundary(bytes.start - MAX_LINE_LENGTH / 4)
            }
            _ => 0,
        };
        let to = line.floor_char_boundary(from + MAX_LINE_LENGTH);
        let start = if from > 0 { "…" } else { "" };
        let end = if to < line.len() { "…" } else { "" };
        let text = format!("{start}{}{end}", &line[from..to]);
        Self {
            number,
            is_found,
            matched: find_in(&text),
            text,
        }
    }
}
