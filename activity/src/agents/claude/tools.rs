//! Claude Code's tools.

use serde_json::Value;

use crate::action::FileEffect;
use crate::agents::Tool;
use crate::agents::tool::EditKeys;

const EDIT_KEYS: EditKeys = EditKeys {
    old: "old_string",
    new: "new_string",
    everywhere: Some("replace_all"),
};

/// The tools that give no event and change no file of the project.
const READ_ONLY: &[&str] = &[
    "AskUserQuestion",
    "BashOutput",
    "CronCreate",
    "CronDelete",
    "CronList",
    "EnterPlanMode",
    "ExitPlanMode",
    "Glob",
    "Grep",
    "KillShell",
    "LS",
    "LSP",
    "ListMcpResourcesTool",
    "NotebookRead",
    "ReadMcpResourceTool",
    "ScheduleWakeup",
    "SendMessage",
    "Skill",
    "SlashCommand",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskOutput",
    "TaskStop",
    "TaskUpdate",
    "TodoRead",
    "TodoWrite",
    "ToolSearch",
    "WebFetch",
    "WebSearch",
];

pub(super) fn tool(name: &str, input: &Value) -> Option<Tool> {
    let path = &input["file_path"];
    match name {
        "Bash" | "PowerShell" | "Monitor" => Tool::shell(&input["command"]),
        "Agent" | "Task" => Tool::subagent(&input["prompt"]),
        "Read" => Tool::file(path, FileEffect::Read),
        "Write" => Tool::write(path, &input["content"]),
        "Edit" | "MultiEdit" => Tool::edit(path, input, &EDIT_KEYS),
        "NotebookEdit" => Tool::file(&input["notebook_path"], FileEffect::Changed),
        "EnterWorktree" | "ExitWorktree" => Some(Tool::Other),
        _ if READ_ONLY.contains(&name) => Some(Tool::ReadOnly),
        _ => Tool::prefixed_mcp(name, input),
    }
}
