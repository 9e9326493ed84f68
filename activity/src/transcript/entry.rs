//! What a record says, in terms that do not depend on the agent.

use std::path::PathBuf;

use super::diff::NumberedDiff;
use crate::BadLine;
use crate::action::{Action, FileOperation};
use crate::event_lines::EventLine;

pub(super) enum Entry {
    /// An action that is not about files.
    Action(Action),
    /// The output of a failed command, in an agent that does not hand that to a hook.
    UnseenOutput(Action),
    /// The files of one tool call.
    Files(Vec<RecordedFile>),
    /// These files may have changed in a way that is not recorded.
    Uncertain(Vec<PathBuf>),
    /// A command in another folder than the agent's own.
    Elsewhere {
        cwd: String,
        action: Action,
    },
    Compact,
    EventLine(EventLine),
    BadLine(BadLine),
}

/// What the records so far say about the agent that is acting.
#[derive(Clone, Default)]
pub(super) struct Actor {
    /// Its working folder, as it is spelled in the transcript.
    pub(super) cwd: Option<String>,
    /// Its name, if it is a subagent.
    pub(super) agent: Option<String>,
}

/// An operation, with what its record says about the file.
pub(super) struct RecordedFile {
    pub(super) operation: FileOperation,
    /// The whole file as it was before a change.
    pub(super) original: Option<String>,
    /// None when the record does not say.
    pub(super) is_new: Option<bool>,
    pub(super) diff: Option<NumberedDiff>,
    pub(super) shown: ShownText,
}

impl RecordedFile {
    pub(super) fn new(operation: FileOperation) -> Self {
        Self {
            operation,
            original: None,
            is_new: None,
            diff: None,
            shown: ShownText::Nothing,
        }
    }
}

/// How much of the file a record shows: of one that was read, added by a patch, or deleted.
pub(super) enum ShownText {
    Whole(String),
    Part(String),
    /// A picture or a document.
    NoText,
    Nothing,
}
