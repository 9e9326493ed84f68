//! Writes events as the lines that stand for them.

use std::path::Path;

use jiff::Timestamp;
use wa_common::files::slashed;
use wa_runtime::Detail;

use super::line::{EventLine, GivenEvent, GivenLines};
use crate::{Occurrence, Step, json};

/// The lines that replay the events among the `steps` of one action. `conversation` is the
/// agent's id for it, and `cwd` the folder that it worked in. They have to be appended at once.
pub fn action_lines(steps: &[Step], conversation: Option<&str>, cwd: &Path) -> String {
    let line = |(index, occurrence): (usize, &Occurrence)| {
        serialized(&EventLine {
            agent: occurrence.agent.clone(),
            cwd: Some(slashed(cwd)),
            project: occurrence.event.project.clone(),
            is_same_action: index > 0,
            is_subagent_task: occurrence.is_subagent_task,
            ..line_of(given_event(occurrence), conversation)
        })
    };
    let occurrences = steps.iter().filter_map(|step| match step {
        Step::Event(occurrence) => Some(occurrence),
        _ => None,
    });
    occurrences.enumerate().map(line).collect()
}

/// The line, with its newline, that stands for a compaction.
pub fn compact_line(conversation: Option<&str>) -> String {
    serialized(&line_of(GivenEvent::Compact {}, conversation))
}

fn line_of(event: GivenEvent, conversation: Option<&str>) -> EventLine {
    EventLine {
        event,
        agent: None,
        cwd: None,
        project: None,
        conversation: conversation.map(Into::into),
        time: Some(format!("{:.3}", Timestamp::now()).into()),
        is_same_action: false,
        is_subagent_task: false,
    }
}

fn serialized(line: &EventLine) -> String {
    // Strings, numbers and JSON values always serialise.
    serde_json::to_string(line).unwrap_or_default() + "\n"
}

fn given_event(occurrence: &Occurrence) -> GivenEvent {
    let event = &occurrence.event;
    let text = event.text.to_string();
    match event.detail.clone() {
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
    }
}
