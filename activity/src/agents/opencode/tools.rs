//! OpenCode's tools.

use serde_json::Value;

use crate::action::FileEffect;
use crate::agents::Tool;
use crate::agents::tool::EditKeys;

const EDIT_KEYS: EditKeys = EditKeys {
    old: "oldString",
    new: "newString",
    everywhere: Some("replaceAll"),
};

/// The tools that give no event and change no file of the project. `batch` and `execute` act only
/// through other tools, whose calls are reported one by one.
const READ_ONLY: &[&str] = &[
    "batch",
    "codesearch",
    "execute",
    "glob",
    "grep",
    "invalid",
    "list",
    "list_mcp_resource_templates",
    "list_mcp_resources",
    "lsp",
    "plan_enter",
    "plan_exit",
    "question",
    "read_mcp_resource",
    "skill",
    "todoread",
    "todowrite",
    "webfetch",
    "websearch",
];

pub(super) fn tool(name: &str, input: &Value) -> Option<Tool> {
    let path = &input["filePath"];
    match name {
        "bash" => Tool::shell(&input["command"]),
        "task" => Tool::subagent(&input["prompt"]),
        "read" => Tool::file(path, FileEffect::Read),
        "write" => Tool::write(path, &input["content"]),
        // An edit without old text writes the whole file.
        "edit" if input["oldString"] == "" => Tool::write(path, &input["newString"]),
        "edit" | "multiedit" => Tool::edit(path, input, &EDIT_KEYS),
        "apply_patch" | "patch" => Tool::patch(&input["patchText"]),
        _ if READ_ONLY.contains(&name) => Some(Tool::ReadOnly),
        // OpenCode calls an MCP tool `SERVER_TOOL`. The plugin knows the servers' names, and marks
        // where one ends.
        _ => Tool::prefixed_mcp(name, input).or_else(|| Tool::mcp(name, "_", input)),
    }
}
