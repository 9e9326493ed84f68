//! The events that a detector can be run on, as the host knows them.
//!
//! A `match` on [`EventKind`] or [`Detail`] names every variant and has no `_` arm, so that the
//! compiler points at each place that a new kind of event must be taught to.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ApiVersion;

/// The project root and the working folder of every event in a test.
pub const TEST_ROOT: &str = "/project";

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum EventKind {
    Write,
    Read,
    Delete,
    Prompt,
    Command,
    Output,
    Tool,
    Result,
    Stop,
}

impl EventKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Write => "write",
            Self::Read => "read",
            Self::Delete => "delete",
            Self::Prompt => "prompt",
            Self::Command => "command",
            Self::Output => "output",
            Self::Tool => "tool",
            Self::Result => "result",
            Self::Stop => "stop",
        }
    }

    /// The SDK's function that registers a handler for this kind.
    pub fn handler(self) -> &'static str {
        match self {
            Self::Write => "onWrite",
            Self::Read => "onRead",
            Self::Delete => "onDelete",
            Self::Prompt => "onPrompt",
            Self::Command => "onCommand",
            Self::Output => "onOutput",
            Self::Tool => "onTool",
            Self::Result => "onResult",
            Self::Stop => "onStop",
        }
    }

    /// The first API version that has this kind.
    pub fn since(self) -> ApiVersion {
        match self {
            Self::Write | Self::Read | Self::Prompt | Self::Command | Self::Output => {
                ApiVersion::V3
            }
            // `wa:conversation` works beside every version.
            Self::Result | Self::Stop => ApiVersion::V3,
            Self::Delete => ApiVersion::V4,
            Self::Tool => ApiVersion::V5,
        }
    }

    /// Whether a finding on such an event may name a line.
    pub fn has_lines(self) -> bool {
        match self {
            Self::Write | Self::Read | Self::Delete | Self::Output | Self::Result => true,
            Self::Prompt | Self::Command | Self::Tool | Self::Stop => false,
        }
    }

    /// Whether every line of such an event's text counts as a removed line.
    pub(crate) fn removes_its_text(self) -> bool {
        self == Self::Delete
    }
}

/// How a shell command ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CommandStatus {
    #[default]
    Succeeded,
    Failed,
    /// The agent does not say, or the command still runs in the background.
    Unknown,
}

impl CommandStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
            Self::Unknown => "unknown",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EventFile {
    pub path: String,
    pub relative_path: String,
    pub is_new: bool,
}

impl EventFile {
    /// A file of the project that tests run in.
    pub fn in_test(relative_path: &str, is_new: bool) -> Self {
        Self {
            path: format!("{TEST_ROOT}/{relative_path}"),
            relative_path: relative_path.to_owned(),
            is_new,
        }
    }
}

/// A line's number before the change, and its text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RemovedLine(pub usize, pub String);

/// What is particular to each kind of event. It serialises to a part of the SDK's `EventFields`,
/// from which the isolate builds the event object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum Detail {
    Write {
        #[serde(flatten)]
        file: EventFile,
        /// Sorted line numbers. None is every line.
        written: Option<Vec<usize>>,
        /// Sorted by line.
        removed: Vec<RemovedLine>,
    },
    Read(EventFile),
    Delete(EventFile),
    Prompt {
        cwd: String,
    },
    Command {
        cwd: String,
    },
    Output {
        cwd: String,
        command: String,
    },
    Tool {
        cwd: String,
        server: String,
        tool: String,
    },
    /// A shell command ended. The text is what it printed, and may be empty.
    Result {
        cwd: String,
        command: String,
        status: CommandStatus,
    },
    /// The agent is about to end its turn. The text is its last message, and may be empty.
    Stop {
        cwd: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// A file's content, a prompt, a command line, its output, a tool's input as JSON, or the
    /// agent's last message.
    pub text: Arc<str>,
    pub project: Option<String>,
    pub detail: Detail,
}

impl Event {
    pub fn kind(&self) -> EventKind {
        match self.detail {
            Detail::Write { .. } => EventKind::Write,
            Detail::Read(_) => EventKind::Read,
            Detail::Delete(_) => EventKind::Delete,
            Detail::Prompt { .. } => EventKind::Prompt,
            Detail::Command { .. } => EventKind::Command,
            Detail::Output { .. } => EventKind::Output,
            Detail::Tool { .. } => EventKind::Tool,
            Detail::Result { .. } => EventKind::Result,
            Detail::Stop { .. } => EventKind::Stop,
        }
    }

    pub fn file(&self) -> Option<&EventFile> {
        match &self.detail {
            Detail::Write { file, .. } | Detail::Read(file) | Detail::Delete(file) => Some(file),
            Detail::Prompt { .. }
            | Detail::Command { .. }
            | Detail::Output { .. }
            | Detail::Tool { .. }
            | Detail::Result { .. }
            | Detail::Stop { .. } => None,
        }
    }

    /// The file's path from the project root.
    pub fn path(&self) -> Option<&str> {
        self.file().map(|file| file.relative_path.as_str())
    }

    /// "write src/a.ts", or "prompt".
    pub fn title(&self) -> String {
        let kind = self.kind().name();
        match self.path() {
            Some(path) => format!("{kind} {path}"),
            None => kind.to_owned(),
        }
    }

    /// The lines that a write removed. Every line of a deleted file counts as removed too, but is
    /// not listed here.
    pub fn removed(&self) -> &[RemovedLine] {
        match &self.detail {
            Detail::Write { removed, .. } => removed,
            Detail::Read(_)
            | Detail::Delete(_)
            | Detail::Prompt { .. }
            | Detail::Command { .. }
            | Detail::Output { .. }
            | Detail::Tool { .. }
            | Detail::Result { .. }
            | Detail::Stop { .. } => &[],
        }
    }

    pub fn line_count(&self) -> usize {
        self.text.matches('\n').count() + 1
    }

    /// The text of line `number`, counted from 1, of the text or of what was removed.
    pub fn line(&self, number: usize, removed: bool) -> Option<&str> {
        if removed && !self.kind().removes_its_text() {
            let lines = self.removed();
            let index = lines
                .binary_search_by_key(&number, |RemovedLine(line, _)| *line)
                .ok()?;
            let RemovedLine(_, text) = &lines[index];
            return Some(text);
        }
        self.text.split('\n').nth(number.checked_sub(1)?)
    }

    /// The same event with another text.
    pub fn with_text(&self, text: impl Into<Arc<str>>) -> Self {
        Self {
            text: text.into(),
            project: self.project.clone(),
            detail: self.detail.clone(),
        }
    }

    /// The same event with every line end as CRLF, or as LF.
    pub fn with_line_ends(&self, crlf: bool) -> Self {
        let mut text = self.text.replace("\r\n", "\n");
        if crlf {
            text = text.replace('\n', "\r\n");
        }
        let mut event = self.with_text(text);
        if let Detail::Write { removed, .. } = &mut event.detail {
            for RemovedLine(_, line) in removed {
                if line.ends_with('\r') {
                    line.pop();
                }
                if crlf {
                    line.push('\r');
                }
            }
        }
        event
    }
}
