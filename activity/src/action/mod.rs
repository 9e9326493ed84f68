//! The one mapping from what an agent does to events. The live hook and the replay of transcripts
//! both go through it.
//!
//! 1. Name the [`Action`]. A prompt is `Action::Prompt`. A tool call gives at most one action
//!    before it runs and one after it: see [`crate::agents::Tool`].
//! 2. Call [`Action::steps`]. An action holds no file's text, so it asks the source for the
//!    [`FileTexts`] of each [`FileOperation`]: the hook has the disk and its payload, and a
//!    transcript has its earlier records.
//!
//! The files that a shell command changed are not known here. A source that can see them puts
//! their events before the `output`.

mod events;
pub(crate) mod hunks;
mod locate;
mod patch;
pub(crate) mod replace;

use std::path::PathBuf;

use serde_json::{Map, Value};
use wa_runtime::CommandStatus;

pub use events::{FileTexts, printed};
pub use hunks::{Hunk, Sign};
pub use patch::parse_patch;

/// Something that an agent does, whichever agent it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// A message to the agent.
    Prompt { text: String },
    /// The task that the agent hands to a subagent. A detector gets it as a prompt.
    SubagentTask { text: String },
    /// A shell command that is about to run.
    Command { command: String },
    /// A call of an MCP tool that is about to be made.
    Tool {
        server: String,
        tool: String,
        input: Map<String, Value>,
    },
    /// A shell command has ended.
    Output {
        command: String,
        printed: String,
        status: CommandStatus,
        /// The plugin makes no `output` event of it, as of a failed command in some agents.
        is_output_hidden: bool,
    },
    /// A tool has read or changed files. Only a patch has more than one.
    Files(Vec<FileOperation>),
    /// The main agent is about to end its turn, with this last message.
    Stop { text: String },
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
    /// A patch added the file. It counts as new, also where it replaced one.
    Add {
        content: String,
    },
    /// A patch updated the file.
    Patch {
        hunks: Vec<Hunk>,
        /// Where the file was before, if the patch moved it.
        moved_from: Option<PathBuf>,
    },
    /// The tool's input does not tell which lines changed, as in the edit of a notebook's cell.
    Changed,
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

    /// Whether a patch moves the file and changes none of its lines.
    fn is_plain_move(&self) -> bool {
        matches!(&self.effect, FileEffect::Patch { hunks, moved_from: Some(_) }
            if !hunks.iter().any(Hunk::has_change))
    }
}
