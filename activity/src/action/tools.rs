//! The tools of Claude Code, Codex and pi, by name. No name means two things, so the agent need not
//! be known.

use serde_json::Value;

use super::{Action, FileEffect, FileOperation, Replacement, patch};

impl Action {
    /// The action when the tool `name` is about to be called. None for other tools, and for an
    /// input that lacks what the tool needs.
    pub fn before_tool(name: &str, input: &Value) -> Option<Self> {
        if let Some(server_and_tool) = name.strip_prefix("mcp__") {
            let (server, tool) = server_and_tool.split_once("__")?;
            return Some(Self::Tool {
                server: server.to_owned(),
                tool: tool.to_owned(),
                input: input.as_object().cloned().unwrap_or_default(),
            });
        }
        match name {
            "Bash" | "bash" => Some(Self::Command {
                command: string(input, "command")?,
            }),
            "Agent" | "Task" => Some(Self::Prompt {
                text: string(input, "prompt")?,
            }),
            _ => None,
        }
    }

    /// The action when a call of the tool `name` has succeeded. `printed` counts only for a shell
    /// command: see [`super::printed`].
    pub fn after_tool(name: &str, input: &Value, printed: &str) -> Option<Self> {
        let effect = match name {
            "Bash" | "bash" => {
                return Some(Self::Output {
                    command: string(input, "command")?,
                    printed: printed.to_owned(),
                });
            }
            "apply_patch" => return Some(Self::Files(patch::parse(input["command"].as_str()?))),
            "Read" | "read" => FileEffect::Read,
            "Write" | "write" => FileEffect::Write {
                content: string(input, "content")?,
            },
            "Edit" | "MultiEdit" | "edit" => FileEffect::Edit {
                replacements: replacements(input)?,
            },
            _ => return None,
        };
        let path = string(input, "file_path").or_else(|| string(input, "path"))?;
        if path.is_empty() {
            return None;
        }
        Some(Self::Files(vec![FileOperation {
            path: path.into(),
            effect,
        }]))
    }
}

fn string(object: &Value, key: &str) -> Option<String> {
    object[key].as_str().map(str::to_owned)
}

/// An edit has a list of `edits`, or the strings of one beside its path.
fn replacements(input: &Value) -> Option<Vec<Replacement>> {
    let mut all = Vec::new();
    for edit in input["edits"].as_array().into_iter().flatten() {
        all.push(replacement(edit)?);
    }
    if let Some(flat) = replacement(input) {
        all.push(flat);
    }
    if all.is_empty() { None } else { Some(all) }
}

fn replacement(edit: &Value) -> Option<Replacement> {
    Some(Replacement {
        old: string(edit, "old_string").or_else(|| string(edit, "oldText"))?,
        new: string(edit, "new_string").or_else(|| string(edit, "newText"))?,
        is_everywhere: edit["replace_all"] == true,
    })
}
