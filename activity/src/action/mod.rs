//! The one mapping from what an agent does to the events that the plugin makes of it. The live
//! hook and the replay of transcripts both go through it.
//!
//! 1. Name the [`Action`]. A prompt is `Action::Prompt`. A tool call of Claude Code, Codex or pi
//!    gives at most one action before it runs, [`Action::before_tool`], and one after it succeeded,
//!    [`Action::after_tool`]. A call that failed has no action after it.
//! 2. Call [`Action::steps`]. An action holds no file's text, so it asks the source for the
//!    [`FileTexts`] of each [`FileOperation`]: the hook has the disk and its payload, and a
//!    transcript has its earlier records.
//!
//! The files that a shell command changed are not known here. A source that can see them puts
//! their events before the `output`.

mod events;
mod locate;
mod patch;
mod tools;

use std::path::PathBuf;

use serde_json::{Map, Value};

pub use events::{FileTexts, printed};
pub use locate::locate;
pub(crate) use patch::{added_runs, parse as parse_patch};

/// Something that an agent does, whichever agent it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// A message to the agent, or the task that it hands to a subagent.
    Prompt { text: String },
    /// A shell command that is about to run.
    Command { command: String },
    /// A call of an MCP tool that is about to be made.
    Tool {
        server: String,
        tool: String,
        input: Map<String, Value>,
    },
    /// A shell command has ended.
    Output { command: String, printed: String },
    /// A tool has read or changed files. Only a patch has more than one.
    Files(Vec<FileOperation>),
}

/// What a tool did with one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileOperation {
    /// As the agent wrote it: absolute, or from its working folder.
    pub path: PathBuf,
    pub effect: FileEffect,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileEffect {
    Read,
    Write {
        content: String,
    },
    Edit {
        replacements: Vec<Replacement>,
    },
    /// A patch added or updated the file.
    Patch {
        /// Each run of `+` lines, without the signs and without a final newline.
        pieces: Vec<String>,
        /// Where the file was before, if the patch moved it.
        moved_from: Option<PathBuf>,
    },
    Delete,
}

/// One pair of strings of an edit tool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    /// Every occurrence is replaced, and not just one.
    pub is_everywhere: bool,
}

impl FileOperation {
    /// Where the file was before the operation, which is where its earlier text is to be found.
    pub fn earlier_path(&self) -> &PathBuf {
        match &self.effect {
            FileEffect::Patch {
                moved_from: Some(from),
                ..
            } => from,
            _ => &self.path,
        }
    }
}
