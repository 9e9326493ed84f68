//! One line of a file of events, and the step that it stands for.

use std::collections::BTreeMap;
use std::ops::Not;
use std::path::PathBuf;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use wa_runtime::disk::{self, NoEvent};
use wa_runtime::{CommandStatus, Event};

use crate::{BadLine, EventMaker, Occurrence, Step, WrittenLines, json};

#[derive(Deserialize, Serialize)]
#[serde(expecting = "an object such as {\"event\": \"prompt\", \"text\": \"…\"}")]
pub(crate) struct EventLine {
    #[serde(flatten)]
    pub(super) event: GivenEvent,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cwd: Option<String>,
    /// The root of the event's project, for a replay without the disk.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) project: Option<String>,
    /// Lines with the same value are one conversation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) conversation: Option<Value>,
    /// For people, and for other programs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) time: Option<Value>,
    /// The event belongs to the action of the line before, so they share one message.
    #[serde(default, rename = "sameAction", skip_serializing_if = "Not::not")]
    pub(crate) is_same_action: bool,
    /// The prompt is an agent's task for a subagent, and not the user's.
    #[serde(default, rename = "subagentTask", skip_serializing_if = "Not::not")]
    pub(super) is_subagent_task: bool,
}

/// The keys that a line may have, whatever its event.
const COMMON_KEYS: [&str; 7] = [
    "event",
    "agent",
    "cwd",
    "project",
    "conversation",
    "time",
    "sameAction",
];

#[derive(Deserialize, Serialize)]
#[serde(
    tag = "event",
    rename_all = "lowercase",
    rename_all_fields = "camelCase"
)]
pub(super) enum GivenEvent {
    Write {
        path: String,
        content: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        before: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        is_new: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        written: Option<GivenLines>,
    },
    Read {
        path: String,
        content: String,
    },
    Delete {
        path: String,
        content: String,
    },
    Prompt {
        text: String,
    },
    Command {
        text: String,
    },
    Output {
        command: String,
        text: String,
    },
    Tool {
        server: String,
        tool: String,
        input: Option<Map<String, Value>>,
    },
    Result {
        command: String,
        #[serde(default)]
        text: String,
        #[serde(default)]
        status: CommandStatus,
    },
    Stop {
        #[serde(default)]
        text: String,
    },
    Compact {},
}

/// The value of `written`. The first release took any value there and ignored it, so none is
/// refused for its shape.
#[derive(Deserialize, Serialize)]
#[serde(untagged)]
pub(super) enum GivenLines {
    Numbers(Vec<usize>),
    /// As a detector sees them: `{ line, text }`.
    Objects(Vec<LineObject>),
    #[serde(skip_serializing)]
    Other(IgnoredAny),
}

#[derive(Deserialize, Serialize)]
pub(super) struct LineObject {
    line: usize,
}

impl EventLine {
    pub(crate) fn is_compaction(&self) -> bool {
        matches!(self.event, GivenEvent::Compact {})
    }

    /// The keys of `json`, which this line was read from, that mean nothing for its event.
    pub(super) fn unknown_keys(&self, json: &str) -> Vec<String> {
        let own_keys: &[&str] = match self.event {
            GivenEvent::Write {
                written: Some(GivenLines::Other(_)),
                ..
            } => &["path", "content", "before", "isNew"],
            GivenEvent::Write { .. } => &["path", "content", "before", "isNew", "written"],
            GivenEvent::Read { .. } | GivenEvent::Delete { .. } => &["path", "content"],
            GivenEvent::Prompt { .. } => &["text", "subagentTask"],
            GivenEvent::Command { .. } => &["text"],
            GivenEvent::Output { .. } => &["command", "text"],
            GivenEvent::Tool { .. } => &["server", "tool", "input"],
            GivenEvent::Result { .. } => &["command", "text", "status"],
            GivenEvent::Stop { .. } => &["text"],
            GivenEvent::Compact {} => &[],
        };
        let is_known = |key: &str| COMMON_KEYS.contains(&key) || own_keys.contains(&key);
        let keys: BTreeMap<String, IgnoredAny> = json::parse(json).unwrap_or_default();
        keys.into_keys().filter(|key| !is_known(key)).collect()
    }

    /// `place_file` says where the file with the line's path is. `what` names the line for people.
    pub(crate) fn into_step(
        self,
        maker: &EventMaker,
        place_file: impl Fn(&str) -> PathBuf,
        what: impl FnOnce() -> String,
    ) -> Result<Step, BadLine> {
        let Self { event, agent, .. } = self;
        let file_path = |given: &str| match given {
            "" => Err(BadLine::EmptyPath),
            _ => Ok(place_file(&given.replace('\\', "/"))),
        };
        let mut earlier_text = None;
        let made: Result<Event, NoEvent> = match event {
            GivenEvent::Write {
                path,
                content,
                before,
                is_new,
                written,
            } => {
                let path = file_path(&path)?;
                let is_new = is_new.unwrap_or(false);
                earlier_text = before;
                let before = earlier_text.as_deref();
                let written = match written {
                    Some(GivenLines::Numbers(numbers)) => Some(written_lines(numbers, &content)?),
                    Some(GivenLines::Objects(objects)) => {
                        let numbers = objects.iter().map(|object| object.line).collect();
                        Some(written_lines(numbers, &content)?)
                    }
                    Some(GivenLines::Other(_)) | None => None,
                };
                disk::text_of(content.as_bytes()).map(|text| match written {
                    Some(lines) => maker.write_lines(&path, &text, lines, before, is_new),
                    None => maker.write(&path, &text, before, is_new),
                })
            }
            GivenEvent::Read { path, content } => {
                let path = file_path(&path)?;
                disk::text_of(content.as_bytes()).map(|text| maker.read(&path, &text))
            }
            GivenEvent::Delete { path, content } => {
                let path = file_path(&path)?;
                disk::text_of(content.as_bytes()).map(|text| maker.delete(&path, &text))
            }
            GivenEvent::Prompt { text } => Ok(maker.prompt(&text)),
            GivenEvent::Command { text } => Ok(maker.command(&text)),
            GivenEvent::Output { command, text } => maker.output(&command, &text),
            GivenEvent::Tool {
                server,
                tool,
                input,
            } => Ok(maker.tool(&server, &tool, input.unwrap_or_default())?),
            GivenEvent::Result {
                command,
                text,
                status,
            } => Ok(maker.result(&command, &text, status)),
            GivenEvent::Stop { text } => Ok(maker.stop(&text)),
            GivenEvent::Compact {} => return Ok(Step::Compact { agent }),
        };
        let made = made.map(|event| Occurrence {
            before: earlier_text,
            agent,
            is_subagent_task: self.is_subagent_task,
            ..Occurrence::new(event)
        });
        Ok(Step::of(what, made))
    }
}

fn written_lines(mut numbers: Vec<usize>, content: &str) -> Result<WrittenLines, BadLine> {
    let last = content.matches('\n').count() + 1;
    if let Some(&line) = numbers.iter().find(|line| !(1..=last).contains(*line)) {
        return Err(BadLine::NoSuchLine { line, last });
    }
    numbers.sort_unstable();
    numbers.dedup();
    Ok(WrittenLines::These(numbers))
}
