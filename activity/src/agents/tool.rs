//! A tool call and its result, whichever agent made it.

use serde_json::{Map, Value};
use wa_runtime::CommandStatus;

use crate::action::{Action, FileEffect, FileOperation, Replacement};
use crate::hook::EarlierFile;
use crate::json;

/// What a tool call does, as far as principles care.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tool {
    Shell {
        command: String,
    },
    Mcp {
        server: String,
        tool: String,
        input: Map<String, Value>,
    },
    Subagent {
        prompt: String,
    },
    /// Reads or changes the files that it names. Only a patch has more than one.
    Files(Vec<FileOperation>),
    /// A known tool that gives no event and changes no file, such as a search.
    ReadOnly,
    /// A known tool that gives no event of its own, but may change any file.
    Other,
    /// A tool that `wa` does not know, or one whose input lacks what it needs. It may change any
    /// file.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct ToolCall {
    /// The same before and after the tool. For an agent that gives no id, it is a hash of the name
    /// and the input, which a later call with the same input repeats.
    pub id: String,
    /// The agent's name for the tool.
    pub name: String,
    pub tool: Tool,
}

#[derive(Clone)]
pub struct ToolResult {
    pub status: CommandStatus,
    /// What a shell command printed, without the words that the agent adds.
    pub printed: String,
    /// The plugin makes no `output` event of this result: a failed command in Claude Code or pi.
    pub hides_output: bool,
    /// The file before a write or an edit, if the agent reports it.
    pub earlier_file: Option<EarlierFile>,
}

impl Default for ToolResult {
    fn default() -> Self {
        Self {
            status: CommandStatus::Unknown,
            printed: String::new(),
            hides_output: false,
            earlier_file: None,
        }
    }
}

pub(super) fn status_of_exit_code(code: Option<i64>) -> CommandStatus {
    match code {
        Some(0) => CommandStatus::Succeeded,
        Some(_) => CommandStatus::Failed,
        None => CommandStatus::Unknown,
    }
}

impl Tool {
    /// The action when the tool is about to run.
    pub fn action_before(&self) -> Option<Action> {
        Some(match self.clone() {
            Self::Shell { command } => Action::Command { command },
            Self::Subagent { prompt } => Action::SubagentTask { text: prompt },
            Self::Mcp {
                server,
                tool,
                input,
            } => Action::Tool {
                server,
                tool,
                input,
            },
            _ => return None,
        })
    }

    /// The action when the tool has ended with `result`.
    pub fn action_after(&self, result: &ToolResult) -> Option<Action> {
        match self {
            Self::Shell { command } => Some(Action::Output {
                command: command.clone(),
                printed: result.printed.clone(),
                status: result.status,
                is_output_hidden: result.hides_output,
            }),
            Self::Files(operations) if result.status != CommandStatus::Failed => {
                Some(Action::Files(operations.clone()))
            }
            _ => None,
        }
    }

    pub(super) fn shell(command: &Value) -> Option<Self> {
        Some(Self::Shell {
            command: string(command)?,
        })
    }

    pub(super) fn subagent(prompt: &Value) -> Option<Self> {
        Some(Self::Subagent {
            prompt: string(prompt)?,
        })
    }

    /// The MCP tool whose `name` is its server's and its own, split at the first `separator`.
    pub(super) fn mcp(name: &str, separator: &str, input: &Value) -> Option<Self> {
        let (server, tool) = name.split_once(separator)?;
        Some(Self::Mcp {
            server: server.to_owned(),
            tool: tool.to_owned(),
            input: input.as_object().cloned().unwrap_or_default(),
        })
    }

    /// The MCP tool whose `name` is `mcp__SERVER__TOOL`.
    pub(super) fn prefixed_mcp(name: &str, input: &Value) -> Option<Self> {
        Self::mcp(name.strip_prefix("mcp__")?, "__", input)
    }

    pub(super) fn file(path: &Value, effect: FileEffect) -> Option<Self> {
        let path = path.as_str().filter(|path| !path.is_empty())?.into();
        Some(Self::Files(vec![FileOperation { path, effect }]))
    }

    pub(super) fn write(path: &Value, content: &Value) -> Option<Self> {
        let content = string(content)?;
        Self::file(path, FileEffect::Write { content })
    }

    /// An edit whose `input` has a list of `edits`, or the strings of one beside its path.
    pub(super) fn edit(path: &Value, input: &Value, keys: &EditKeys) -> Option<Self> {
        let replacement = |edit: &Value| {
            Some(Replacement {
                old: string(&edit[keys.old])?,
                new: string(&edit[keys.new])?,
                is_everywhere: keys.everywhere.is_some_and(|key| edit[key] == true),
            })
        };
        let edits = json_in_text(&input["edits"]);
        let listed = edits.as_ref().unwrap_or(&input["edits"]).as_array();
        let listed = listed.into_iter().flatten();
        let mut replacements = listed.map(replacement).collect::<Option<Vec<_>>>()?;
        replacements.extend(replacement(input));
        if replacements.is_empty() {
            return None;
        }
        Self::file(path, FileEffect::Edit { replacements })
    }

    pub(super) fn patch(text: &Value) -> Option<Self> {
        Some(Self::Files(crate::action::parse_patch(text.as_str()?)))
    }
}

/// An agent's names for the parts of a [`Replacement`].
pub(super) struct EditKeys {
    pub old: &'static str,
    pub new: &'static str,
    pub everywhere: Option<&'static str>,
}

/// The list or the object in `value`, where an agent or its model has written one as JSON text.
pub(super) fn json_in_text(value: &Value) -> Option<Value> {
    let text = value.as_str().filter(|text| text.starts_with(['[', '{']))?;
    if json::has_too_many_values(text.as_bytes()) {
        return None;
    }
    json::parse(text).ok()
}

pub(super) fn string(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}
