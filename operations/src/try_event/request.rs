//! The request of `wa try`, and the loose arguments of the MCP tool that stand for one.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use wa_activity::Input;
use wa_activity::files::FileAction;
use wa_runtime::disk;

use crate::operation::one_or_many;
use crate::replay::Source;
use crate::{OperationError, Result};

/// Show what the agent would read after an event. Give one of files, prompt, command, tool, git or
/// events.
#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "TryArguments")]
#[schemars(with = "TryArguments", !try_from)]
pub struct TryRequest {
    pub principles: Vec<PathBuf>,
    pub source: Source,
    pub allow: Vec<String>,
    /// Also say why each detector did not fire.
    pub why: bool,
    /// Also write each event as a test.
    pub as_test: bool,
    /// A test keeps all lines of its event.
    pub whole: bool,
    /// The events and what was skipped go to the observer alone, so memory stays flat.
    pub is_streamed: bool,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(inline)]
struct TryArguments {
    /// Principles' ids or folders, or folders above many. The default is the working folder.
    #[serde(deserialize_with = "one_or_many")]
    principles: Vec<PathBuf>,
    /// Files on the disk, as writes of every line, or places that probe gave.
    #[serde(deserialize_with = "one_or_many")]
    files: Vec<PathBuf>,
    /// The folder that was probed, so that its places give the same events.
    dir: Option<PathBuf>,
    /// The files are new.
    new: bool,
    /// The files were read.
    read: bool,
    /// The files were deleted.
    deleted: bool,
    /// The path of the one file's earlier text, to make it an edit.
    before: Option<PathBuf>,
    /// A message to the agent.
    prompt: Option<String>,
    /// A command line. It is not run.
    command: Option<String>,
    /// The text that this command printed.
    output: Option<String>,
    /// A call of an MCP tool, as SERVER/NAME.
    tool: Option<String>,
    /// That call's input.
    input: Option<Map<String, Value>>,
    /// The work tree's changes since this revision, such as HEAD.
    git: Option<String>,
    /// A conversation, such as [{"event": "write", "path": "a.ts", "content": "…"}]. No file need
    /// exist.
    events: Option<Vec<Map<String, Value>>>,
    /// Say why each detector did not fire: on the line of a place such as a.ts:12, or else on the
    /// whole event.
    why: bool,
    /// The codes of warnings and notes to silence.
    allow: Vec<String>,
}

impl TryFrom<TryArguments> for TryRequest {
    type Error = String;

    fn try_from(mut arguments: TryArguments) -> std::result::Result<Self, String> {
        Ok(Self {
            source: arguments.take_source()?,
            principles: arguments.principles,
            allow: arguments.allow,
            why: arguments.why,
            as_test: false,
            whole: false,
            is_streamed: false,
        })
    }
}

impl TryArguments {
    fn take_source(&mut self) -> std::result::Result<Source, String> {
        let has_files = !self.files.is_empty();
        let actions = [self.new, self.read, self.deleted, self.before.is_some()];
        if actions.into_iter().filter(|is_given| *is_given).count() > usize::from(has_files) {
            return Err(
                "give at most one of new, read, deleted and before, and only with files".into(),
            );
        }
        let mut sources = Vec::new();
        if has_files {
            let before = self.before.take().map(Input::File);
            let action = TryRequest::file_action(self.new, self.read, self.deleted, before);
            sources.push(Source::Places {
                places: std::mem::take(&mut self.files),
                dir: self.dir.take(),
                action: action.map_err(|error| error.diagnostic.to_string())?,
            });
        }
        sources.extend(self.command.take().map(|command| match self.output.take() {
            Some(printed) => Source::Output { command, printed },
            None => Source::Command(command),
        }));
        sources.extend(self.tool.take().map(|name| Source::Tool {
            name,
            input: self.input.take().unwrap_or_default(),
        }));
        sources.extend(self.prompt.take().map(Source::Prompt));
        sources.extend(self.git.take().map(Source::WorkTree));
        sources.extend(self.events.take().map(Source::EventList));
        let mistake = match sources.pop().filter(|_| sources.is_empty()) {
            None => "give exactly one of files, prompt, command, tool, git and events",
            Some(_) if self.dir.is_some() => "give dir only with files",
            Some(_) if self.output.is_some() => "give output only with command",
            Some(_) if self.input.is_some() => "give input only with tool",
            Some(source) => return Ok(source),
        };
        Err(mistake.to_owned())
    }
}

impl TryRequest {
    /// What the agent did with the named files. `before` holds the one file's earlier text.
    pub fn file_action(
        new: bool,
        read: bool,
        deleted: bool,
        before: Option<Input>,
    ) -> Result<FileAction> {
        if let Some(earlier) = before {
            let text = earlier.start(disk::MAX_FILE_BYTES + 1)?;
            return match disk::text_of(text.as_bytes()) {
                Ok(before) => Ok(FileAction::Edit { before }),
                Err(why) => Err(OperationError::usage(
                    format!("{} cannot be the earlier text: {why}", earlier.name()),
                    "leave out --before",
                )),
            };
        }
        Ok(if new {
            FileAction::Create
        } else if read {
            FileAction::Read
        } else if deleted {
            FileAction::Delete
        } else {
            FileAction::Write
        })
    }
}
