//! Cuts an event down to the lines that triage shows around a finding. The other lines become
//! empty, so every line keeps its number.

use wa_common::text::{shorten, without_bom};
use wa_runtime::{Detail, Event, Finding, RemovedLine};

/// Every form of `wa triage` shows at least this many lines on either side of a finding.
pub const LINES_AROUND: usize = 3;
const MAX_COMMAND_LENGTH: usize = 240;

/// The command that printed the event's text.
pub(super) fn command_of(event: &Event) -> Option<&str> {
    match &event.detail {
        Detail::Output { command, .. } | Detail::Result { command, .. } => Some(command),
        _ => None,
    }
}

pub(super) fn shown_command(command: &str) -> String {
    shorten(command, MAX_COMMAND_LENGTH)
}

/// The lines around `finding`, each after its number. The finding's own start with `>`.
pub(super) fn shown_lines(event: &Event, finding: &Finding) -> Vec<String> {
    let mut lines = Vec::new();
    for line in event.excerpt(finding, LINES_AROUND).lines {
        let mark = if line.is_found { '>' } else { ' ' };
        lines.push(format!("{mark}{} {}", line.number, line.text));
    }
    lines
}

/// The command and all lines of the event, for an author who wants to store it whole.
pub(super) fn whole_text(event: &Event) -> Vec<String> {
    let mut lines = Vec::from_iter(command_of(event).map(|command| format!("$ {command}")));
    for RemovedLine(number, line) in event.removed() {
        lines.push(format!("-{number} {line}"));
    }
    for (index, line) in event.text.lines().enumerate() {
        lines.push(format!(" {} {line}", index + 1));
    }
    lines
}

/// `event` with no more of its text than [`shown_lines`] and [`shown_command`] have.
pub(super) fn shown_part(event: &Event, finding: &Finding) -> Event {
    let excerpt = event.excerpt(finding, LINES_AROUND);
    let cut = |number: usize, line: &str, is_removed: bool| {
        let shown = excerpt.lines.iter().find(|shown| shown.number == number);
        let shown = shown.filter(|_| is_removed == excerpt.is_removed);
        let shown = shown.map_or("", |shown| &shown.text);
        if shown == without_bom(line).trim_end() {
            line.to_owned()
        } else if matches!(event.detail, Detail::Tool { .. }) {
            cut_json_string(line, shown.trim_matches('…'))
        } else {
            shown.to_owned()
        }
    };
    let numbered = (1..).zip(event.text.split('\n'));
    let lines = numbered.map(|(number, line)| cut(number, line, false));
    let mut text = lines.collect::<Vec<_>>().join("\n");
    // A file keeps its length, since its written lines are named by number.
    if event.file().is_none() && *text != *event.text {
        text.truncate(text.trim_end_matches('\n').len());
    }
    let mut part = event.with_text(text);
    match &mut part.detail {
        Detail::Write { removed, .. } => {
            for RemovedLine(number, line) in removed {
                *line = cut(*number, line, true);
            }
        }
        Detail::Output { command, .. } | Detail::Result { command, .. } => {
            *command = shown_command(command);
        }
        _ => {}
    }
    part
}

/// A line of a tool's input, which must stay JSON. If its value is a string, that keeps only the
/// part that lies within `shown`.
fn cut_json_string(line: &str, shown: &str) -> String {
    let Some(before_quote) = line.trim_end_matches(',').strip_suffix('"') else {
        return line.to_owned();
    };
    // A quote inside a string follows a backslash, so this one opens the value.
    let start = before_quote.rfind(" \"").map_or(0, |space| space + 2);
    let end = before_quote.len();
    let shown_start = line.find(shown).unwrap_or_default();
    let value = line.get(start.max(shown_start)..end.min(shown_start + shown.len()));
    // A cut in the middle of an escape is no JSON.
    let is_json = |value: &&str| serde_json::from_str::<String>(&format!("\"{value}\"")).is_ok();
    let value = value.map(|value| value.trim_end_matches('\\'));
    let value = value.filter(is_json).unwrap_or_default();
    format!("{}{value}{}", &line[..start], &line[end..])
}
