//! A live agent as a source of events: the action in its payload, and the files around it.

mod earlier;

use std::io::ErrorKind;
use std::path::Path;

use wa_common::files::absolute;
use wa_runtime::disk::{self, NoEvent};

use crate::action::{Action, FileEffect, FileOperation, FileTexts};
use crate::agents::{Moment, Payload, Tool};
use crate::{EventMaker, Step};
pub use earlier::{EarlierFile, EarlierFiles};

/// An edit's payload holds the whole file, even one that is too large to give an event.
pub const MAX_PAYLOAD_BYTES: usize = 64 << 20;

impl Payload {
    /// What the agent does at this moment, if that gives events.
    pub fn action(&self) -> Option<Action> {
        match &self.moment {
            Moment::Prompt(text) => Some(Action::Prompt { text: text.clone() }),
            Moment::BeforeTool(call) => call.tool.action_before(),
            Moment::AfterTool(call, result) => call.tool.action_after(result),
            Moment::Stop { text, .. } => Some(Action::Stop { text: text.clone() }),
            _ => None,
        }
    }

    /// The files that the tool is about to change, as they are now. None unless they will be needed
    /// afterwards.
    pub fn files_before_tool(&self, cwd: &Path) -> Option<EarlierFiles> {
        let Moment::BeforeTool(call) = &self.moment else {
            return None;
        };
        match &call.tool {
            Tool::Files(operations) if !self.agent.reports_earlier_file(&call.name) => {
                EarlierFiles::read(operations, cwd)
            }
            _ => None,
        }
    }

    /// The events of this payload's `action`. `cwd` is the agent's absolute working folder.
    pub fn steps(&self, action: Action, cwd: &Path, earlier: &EarlierFiles) -> Vec<Step> {
        let maker = EventMaker::new(cwd);
        action.steps(&maker, self.subagent.as_deref(), |operation| {
            self.texts_of(operation, cwd, earlier)
        })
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

    fn reported_file(&self) -> Option<EarlierFile> {
        match &self.moment {
            Moment::AfterTool(_, result) => result.earlier_file.clone(),
            _ => None,
        }
    }
}
