//! A live agent as a source: the payload that it hands to a hook, and the files around it.
//!
//! Claude Code and Codex share one form of payload, and pi's extension writes the same.

mod earlier;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use wa_common::files::absolute;
use wa_common::text::without_bom;
use wa_runtime::disk::{self, NoEvent};

use crate::action::{Action, FileEffect, FileOperation, FileTexts, printed};
use crate::{BadLine, EventMaker, Step, json};
pub use earlier::{EarlierFile, EarlierFiles};

/// An edit's payload holds the whole file, even one that is too large to give an event.
pub const MAX_PAYLOAD_BYTES: usize = 64 << 20;

/// The moments at which an agent calls a hook, by the agents' names for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum HookEvent {
    SessionStart,
    UserPromptSubmit,
    PreToolUse,
    PostToolUse,
    PostToolUseFailure,
    PostCompact,
    SessionEnd,
    #[serde(other)]
    Other,
}

impl HookEvent {
    pub fn name(self) -> &'static str {
        match self {
            Self::SessionStart => "SessionStart",
            Self::UserPromptSubmit => "UserPromptSubmit",
            Self::PreToolUse => "PreToolUse",
            Self::PostToolUse => "PostToolUse",
            Self::PostToolUseFailure => "PostToolUseFailure",
            Self::PostCompact => "PostCompact",
            Self::SessionEnd => "SessionEnd",
            Self::Other => "Other",
        }
    }
}

/// Why a conversation starts.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StartReason {
    Compact,
    Clear,
    #[serde(other)]
    Other,
}

/// The keys of a payload that matter here.
#[derive(Deserialize)]
#[serde(expecting = "an object with a hook_event_name")]
pub struct Payload {
    #[serde(rename = "hook_event_name")]
    pub event: HookEvent,
    pub session_id: Option<String>,
    /// The subagent that acts.
    pub agent_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub tool_use_id: Option<String>,
    source: Option<StartReason>,
    prompt: Option<String>,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Value,
    #[serde(default)]
    tool_response: Value,
    /// The files of Codex's patch are on another machine.
    tool_target_is_remote: Option<bool>,
}

impl Payload {
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        if json::has_too_many_values(text.as_bytes()) {
            return Err(serde::de::Error::custom(BadLine::TooManyValues));
        }
        json::parse(without_bom(text))
    }

    /// Whether the agent has lost what it was shown so far.
    pub fn is_compaction(&self) -> bool {
        match self.event {
            HookEvent::PostCompact => true,
            HookEvent::SessionStart => {
                matches!(self.source, Some(StartReason::Compact | StartReason::Clear))
            }
            _ => false,
        }
    }

    /// What the agent does at this moment, if that gives events.
    pub fn action(&self) -> Option<Action> {
        match self.event {
            HookEvent::UserPromptSubmit => {
                let text = self.prompt.clone()?;
                // Claude Code reports the end of a background task in the form of a prompt.
                if text.starts_with("<task-notification>") {
                    return None;
                }
                Some(Action::Prompt { text })
            }
            HookEvent::PreToolUse => Action::before_tool(self.tool()?, &self.tool_input),
            HookEvent::PostToolUse => {
                Action::after_tool(self.tool()?, &self.tool_input, &self.printed())
            }
            _ => None,
        }
    }

    /// The files that the tool is about to change, as they are now. None unless they will be needed
    /// afterwards: Claude Code's tools report them on their own.
    pub fn files_before_tool(&self, cwd: &Path) -> Option<EarlierFiles> {
        let tool = self.tool()?;
        if self.event != HookEvent::PreToolUse || matches!(tool, "Write" | "Edit" | "MultiEdit") {
            return None;
        }
        match Action::after_tool(tool, &self.tool_input, "")? {
            Action::Files(operations) => EarlierFiles::read(&operations, cwd),
            _ => None,
        }
    }

    /// The events of this payload's `action`. `cwd` is the agent's absolute working folder.
    pub fn steps(&self, action: Action, cwd: &Path, earlier: &EarlierFiles) -> Vec<Step> {
        let maker = EventMaker::new(cwd);
        action.steps(&maker, self.agent_id.as_deref(), |operation| {
            self.texts_of(operation, cwd, earlier)
        })
    }

    fn tool(&self) -> Option<&str> {
        if self.tool_target_is_remote == Some(true) {
            return None;
        }
        self.tool_name.as_deref()
    }

    fn printed(&self) -> String {
        let stream = |name: &str| self.tool_response[name].as_str().unwrap_or_default();
        match self.tool_response.as_str() {
            Some(both) => both.to_owned(),
            None => printed(stream("stdout"), stream("stderr")),
        }
    }

    fn texts_of(
        &self,
        operation: &FileOperation,
        cwd: &Path,
        earlier: &EarlierFiles,
    ) -> Result<FileTexts, NoEvent> {
        let (before, is_new) = match self.reported_file().or_else(|| earlier.of(operation)) {
            Some(EarlierFile::Text(text)) => (Some(text), false),
            Some(EarlierFile::Absent) => (None, true),
            None => (None, false),
        };
        if operation.effect == FileEffect::Delete {
            let unknown = || std::io::Error::other("it was not seen before it was deleted");
            return Ok(FileTexts {
                text: before.ok_or_else(unknown)?,
                before: None,
                is_new: false,
            });
        }
        let on_disk = disk::read_text(&absolute(cwd, &operation.path));
        let text = match (on_disk, &operation.effect) {
            // A tool that ran at the same time may have moved the file already.
            (Err(NoEvent::Unreadable(cause)), FileEffect::Write { content })
                if cause.kind() == ErrorKind::NotFound =>
            {
                disk::text_of(content.as_bytes())?
            }
            (on_disk, _) => on_disk?,
        };
        Ok(FileTexts {
            text,
            before,
            is_new,
        })
    }

    /// The file before a write or an edit, as Claude Code reports it.
    fn reported_file(&self) -> Option<EarlierFile> {
        if self.tool_response["type"] == "create" {
            return Some(EarlierFile::Absent);
        }
        let original = self.tool_response["originalFile"].as_str()?;
        let text = disk::text_of(original.as_bytes()).ok()?;
        Some(EarlierFile::Text(text))
    }
}
