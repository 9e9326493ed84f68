//! Writes events as the lines that stand for them.

use std::path::Path;

use wa_common::files::slashed;
use wa_runtime::Detail;

use super::line::{EventLine, GivenEvent, GivenLines};
use crate::{Occurrence, json};

/// The line, with its newline, from which [`super::parse`] makes `occurrence` again. `cwd` is
/// the folder that the agent worked in.
pub fn line_of(occurrence: &Occurrence, cwd: &Path) -> String {
    let event = &occurrence.event;
    let text = event.text.to_string();
    let given = match event.detail.clone() {
        Detail::Write { file, written, .. } => {
            let before = occurrence.before.clone();
            // Beside an earlier text, a line without `written` stands for the changed lines.
            let every_line = before.as_ref().map(|_| (1..=event.line_count()).collect());
            GivenEvent::Write {
                path: file.path,
                content: text,
                before,
                is_new: Some(file.is_new),
                written: written.or(every_line).map(GivenLines::Numbers),
            }
        }
        Detail::Read(file) => GivenEvent::Read {
            path: file.path,
            content: text,
        },
        Detail::Delete(file) => GivenEvent::Delete {
            path: file.path,
            content: text,
        },
        Detail::Prompt { .. } => GivenEvent::Prompt { text },
        Detail::Command { .. } => GivenEvent::Command { text },
        Detail::Output { command, .. } => GivenEvent::Output { command, text },
        Detail::Result {
            command, status, ..
        } => GivenEvent::Result {
            command,
            text,
            status,
        },
        Detail::Stop { .. } => GivenEvent::Stop { text },
        Detail::Tool { server, tool, .. } => GivenEvent::Tool {
            server,
            tool,
            input: json::parse(&text).ok(),
        },
    };
    serialized(&EventLine {
        event: given,
        agent: occurrence.agent.clone(),
        cwd: Some(slashed(cwd)),
    })
}

/// The line, with its newline, that stands for a compaction.
pub fn compact_line(agent: Option<&str>) -> String {
    serialized(&EventLine {
        event: GivenEvent::Compact {},
        agent: agent.map(str::to_owned),
        cwd: None,
    })
}

fn serialized(line: &EventLine) -> String {
    // Strings, numbers and JSON values always serialise.
    serde_json::to_string(line).unwrap_or_default() + "\n"
}
