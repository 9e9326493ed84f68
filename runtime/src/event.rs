//! The events that a detector can be run on, as the host knows them.

use crate::ApiVersion;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
}

impl EventKind {
    pub fn name(self) -> &'static str {
        [
            "write", "read", "delete", "prompt", "command", "output", "tool",
        ][self as usize]
    }

    /// The SDK's function that registers a handler for it.
    pub fn handler(self) -> &'static str {
        [
            "onWrite",
            "onRead",
            "onDelete",
            "onPrompt",
            "onCommand",
            "onOutput",
            "onTool",
        ][self as usize]
    }

    /// The first API version that has it.
    pub fn since(self) -> ApiVersion {
        match self {
            Self::Delete => ApiVersion::V4,
            Self::Tool => ApiVersion::V5,
            _ => ApiVersion::V3,
        }
    }

    /// Whether a finding on it may name a line.
    pub fn has_lines(self) -> bool {
        !matches!(self, Self::Prompt | Self::Command | Self::Tool)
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

/// It serialises to the SDK's `Facts`, from which the isolate builds the event object.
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
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// A file's content, a prompt, a command line, its output, or a tool's input as JSON.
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
        }
    }

    pub fn file(&self) -> Option<&EventFile> {
        match &self.detail {
            Detail::Write { file, .. } | Detail::Read(file) | Detail::Delete(file) => Some(file),
            _ => None,
        }
    }

    /// The file's path from the project root.
    pub fn path(&self) -> Option<&str> {
        self.file().map(|file| file.relative_path.as_str())
    }

    /// "write src/a.ts", or "prompt".
    pub fn title(&self) -> String {
        let kind = self.kind().name();
        self.path()
            .map_or_else(|| kind.to_owned(), |path| format!("{kind} {path}"))
    }

    /// The lines that a write removed. Every line of a deleted file counts as removed too, but is not listed here.
    pub fn removed(&self) -> &[RemovedLine] {
        if let Detail::Write { removed, .. } = &self.detail {
            removed
        } else {
            &[]
        }
    }

    pub fn line_count(&self) -> usize {
        self.text.matches('\n').count() + 1
    }

    /// The text of line `number`, counted from 1, of the text or of what was removed.
    pub fn line(&self, number: usize, removed: bool) -> Option<&str> {
        if removed && self.kind() != EventKind::Delete {
            let lines = self.removed();
            return lines
                .binary_search_by_key(&number, |it| it.0)
                .ok()
                .map(|at| lines[at].1.as_str());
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
        let lf = self.text.replace("\r\n", "\n");
        let mut twin = self.with_text(if crlf { lf.replace('\n', "\r\n") } else { lf });
        if let Detail::Write { removed, .. } = &mut twin.detail {
            for RemovedLine(_, text) in removed {
                *text = format!(
                    "{}{}",
                    text.strip_suffix('\r').unwrap_or(text),
                    if crlf { "\r" } else { "" }
                );
            }
        }
        twin
    }

    /// The JSON from which a detector of version `api` builds its event.
    pub(crate) fn facts(&self, api: ApiVersion) -> String {
        let mut facts = serde_json::json!(self.detail);
        facts["project"] = self.project.as_deref().into();
        if api < EventKind::Delete.since() {
            facts["removed"] = serde_json::Value::Null;
        }
        facts.to_string()
    }
}
