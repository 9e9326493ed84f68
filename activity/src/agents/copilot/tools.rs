//! Copilot's tools. A hook gets some of them under Claude Code's names, with Copilot's own keys.

use serde_json::Value;

use crate::action::FileEffect;
use crate::agents::Tool;
use crate::agents::tool::{EditKeys, json_in_text};

const EDIT_KEYS: EditKeys = EditKeys {
    old: "old_str",
    new: "new_str",
    everywhere: None,
};

/// The tools that give no event and change no file of the project.
const READ_ONLY: &[&str] = &[
    "AskUserQuestion",
    "Glob",
    "Grep",
    "TodoWrite",
    "WebFetch",
    "WebSearch",
    "ask_user",
    "exit_plan_mode",
    "fetch_copilot_cli_documentation",
    "glob",
    "grep",
    "list_agents",
    "list_bash",
    "list_powershell",
    "read_agent",
    "report_intent",
    "rg",
    "skill",
    "sql",
    "store_memory",
    "task_complete",
    "update_todo",
    "web_fetch",
    "web_search",
    "write_agent",
];

pub(super) fn tool(name: &str, input: &Value) -> Option<Tool> {
    let parsed = json_in_text(input);
    let input = parsed.as_ref().unwrap_or(input);
    let path = &input["path"];
    match name {
        "Bash" | "bash" | "powershell" => Tool::shell(&input["command"]),
        "Agent" | "task" => Tool::subagent(&input["prompt"]),
        "Read" | "view" => Tool::file(path, FileEffect::Read),
        "Write" | "create" => Tool::write(path, &input["file_text"]),
        "Edit" | "apply_patch" if input.is_string() => Tool::patch(input),
        "Edit" | "edit" => Tool::edit(path, input, &EDIT_KEYS),
        // These act on a command that is still running.
        "read_bash" | "write_bash" | "stop_bash" => Some(Tool::Other),
        "read_powershell" | "write_powershell" | "stop_powershell" => Some(Tool::Other),
        _ if READ_ONLY.contains(&name) => Some(Tool::ReadOnly),
        _ => Tool::mcp(name, "-", input),
    }
}
