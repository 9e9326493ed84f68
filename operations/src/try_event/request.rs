//! The request of `wa try`, and the events that it stands for.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use wa_activity::event_lines;
use wa_activity::files::FileAction;
use wa_activity::{Activity, EventMaker, Input, Occurrence, Step, git};
use wa_runtime::{Event, disk};

use super::Places;
use crate::operation::one_or_many;
use crate::{OperationError, Result};

/// The most bytes of a prompt, a command or a tool's input.
pub const MAX_TEXT_BYTES: usize = 4 << 20;
const TOOL_EXAMPLE: &str = r#"for example: --tool github/create_issue --input '{"title": "x"}'"#;

/// Show what the agent would read after an event. Give one of files, prompt, command, tool, git or
/// events.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TryRequest {
    /// Principles' ids or folders, or folders above many. The default is the working folder.
    #[serde(deserialize_with = "one_or_many")]
    pub principles: Vec<PathBuf>,
    /// Files on the disk, as writes of every line, or places that probe gave.
    #[serde(deserialize_with = "one_or_many")]
    pub files: Vec<PathBuf>,
    /// The folder that was probed, so that its places give the same events.
    pub dir: Option<PathBuf>,
    /// The files are new.
    pub new: bool,
    /// The files were read.
    pub read: bool,
    /// The files were deleted.
    pub deleted: bool,
    /// The path of the one file's earlier text, to make it an edit.
    #[serde(deserialize_with = "file_input")]
    #[schemars(with = "Option<PathBuf>")]
    pub before: Option<Input>,
    /// A message to the agent.
    pub prompt: Option<String>,
    /// A command line. It is not run.
    pub command: Option<String>,
    /// The text that this command printed.
    pub output: Option<String>,
    /// A call of an MCP tool, as SERVER/NAME.
    pub tool: Option<String>,
    /// That call's input.
    pub input: Option<Map<String, Value>>,
    /// The work tree's changes since this revision, such as HEAD.
    pub git: Option<String>,
    /// A conversation, such as [{"event": "write", "path": "a.ts", "content": "…"}]. No file need
    /// exist.
    pub events: Option<Vec<Map<String, Value>>>,
    /// The codes of warnings and notes to silence.
    pub allow: Vec<String>,
    /// A conversation with one JSON event a line, or an agent's transcript.
    #[serde(skip)]
    pub events_file: Option<Input>,
    /// Also write each event as a test.
    #[serde(skip)]
    pub as_test: bool,
    /// A test keeps all lines of its event.
    #[serde(skip)]
    pub whole: bool,
    /// The events and what was skipped go to the observer alone, so memory stays flat.
    #[serde(skip)]
    pub is_streamed: bool,
}

fn file_input<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<Option<Input>, D::Error> {
    Ok(Option::<PathBuf>::deserialize(deserializer)?.map(Input::File))
}

fn count_given(flags: &[bool]) -> usize {
    flags.iter().filter(|is_given| **is_given).count()
}

impl TryRequest {
    /// Reads the text of `--input`.
    pub fn parse_input(json: &str) -> Result<Map<String, Value>> {
        serde_json::from_str(wa_common::text::without_bom(json)).map_err(|cause| {
            OperationError::usage(
                format!("--input is not a JSON object: {cause}"),
                TOOL_EXAMPLE,
            )
        })
    }

    /// Whether each event is an action of its own. Otherwise all of them are one action.
    pub(super) fn is_conversation(&self) -> bool {
        self.events.is_some() || self.events_file.is_some()
    }

    pub(super) fn activity(&self, cwd: &Path, places: &mut Places) -> Result<Activity> {
        if let Some(revision) = &self.git {
            return Ok(git::work_tree(cwd, revision)?);
        }
        if let Some(file) = &self.events_file {
            return Ok(event_lines::open(cwd, file)?);
        }
        if let Some(events) = &self.events {
            let mut lines = String::new();
            for event in events {
                lines += &format!("{}\n", Value::Object(event.clone()));
            }
            return Ok(event_lines::parse(cwd, "events", lines)?);
        }

        let maker = EventMaker::new(cwd);
        let made = if let Some(prompt) = &self.prompt {
            Ok(maker.prompt(prompt))
        } else if let (Some(command), Some(printed)) = (&self.command, &self.output) {
            maker.output(command, printed)
        } else if let Some(command) = &self.command {
            Ok(maker.command(command))
        } else if let Some(name) = &self.tool {
            Ok(self.tool_event(&maker, name)?)
        } else {
            return Ok(places.take_activity());
        };
        Ok(Activity::single(Step::of(
            || "the output".to_owned(),
            made.map(Occurrence::new),
        )))
    }

    pub(super) fn check_combination(&self) -> Result<()> {
        let has_files = !self.files.is_empty();
        let sources = count_given(&[
            has_files,
            self.prompt.is_some(),
            self.command.is_some(),
            self.tool.is_some(),
            self.git.is_some(),
            self.events.is_some(),
            self.events_file.is_some(),
        ]);
        let file_actions = count_given(&[self.new, self.read, self.deleted, self.before.is_some()]);
        let is_too_long = |text: &Option<String>| {
            text.as_ref()
                .is_some_and(|text| text.len() > MAX_TEXT_BYTES)
        };
        let mistake = if sources != 1 {
            "give exactly one of files, prompt, command, tool, git and events"
        } else if file_actions > usize::from(has_files) {
            "give at most one of new, read, deleted and before, and only with files"
        } else if self.dir.is_some() && !has_files {
            "give dir only with files"
        } else if self.output.is_some() && self.command.is_none() {
            "give output only with command"
        } else if self.input.is_some() && self.tool.is_none() {
            "give input only with tool"
        } else if is_too_long(&self.prompt) || is_too_long(&self.command) {
            "give a prompt or a command of at most 4 MiB"
        } else {
            return Ok(());
        };
        Err(OperationError::usage(
            "the arguments do not describe an event",
            mistake,
        ))
    }

    fn tool_event(&self, maker: &EventMaker, name: &str) -> Result<Event> {
        let (server, tool) = name.split_once('/').unwrap_or_default();
        if server.is_empty() || tool.is_empty() {
            return Err(OperationError::usage(
                format!("{name} is not SERVER/NAME"),
                TOOL_EXAMPLE,
            ));
        }
        let made = maker.tool(server, tool, self.input.clone().unwrap_or_default());
        made.map_err(|stop| {
            OperationError::usage(format!("reading --input {stop}"), "pass less of it")
        })
    }

    pub(super) fn file_action(&self) -> Result<FileAction> {
        if let Some(earlier) = &self.before {
            let text = earlier.start(disk::MAX_FILE_BYTES + 1)?;
            return match disk::text_of(text.as_bytes()) {
                Ok(before) => Ok(FileAction::Edit { before }),
                Err(why) => Err(OperationError::usage(
                    format!("{} cannot be the earlier text: {why}", earlier.name()),
                    "leave out --before",
                )),
            };
        }
        Ok(if self.new {
            FileAction::Create
        } else if self.read {
            FileAction::Read
        } else if self.deleted {
            FileAction::Delete
        } else {
            FileAction::Write
        })
    }
}
