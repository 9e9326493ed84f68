//! Codex's tools, by the names that its hooks get.

use serde_json::Value;

use crate::agents::Tool;

/// The tools that give no event and change no file of the project. The task of a `spawn_agent`
/// comes again as the subagent's prompt.
const READ_ONLY: &[&str] = &[
    "close_agent",
    "followup_task",
    "interrupt_agent",
    "list_agents",
    "list_mcp_resource_templates",
    "list_mcp_resources",
    "read_mcp_resource",
    "request_user_input",
    "resume_agent",
    "send_input",
    "send_message",
    "spawn_agent",
    "tool_search",
    "update_plan",
    "view_image",
    "wait",
    "wait_agent",
    "web_search",
];

/// A hook gets these glued to the front of a tool's name.
const NAMESPACES: [&str; 2] = ["collaboration", "multi_agent_v1"];

pub(super) fn tool(name: &str, input: &Value) -> Option<Tool> {
    let bare_name = NAMESPACES.iter().find_map(|start| name.strip_prefix(start));
    match name {
        "Bash" => Tool::shell(&input["command"]),
        "apply_patch" => Tool::patch(&input["command"]),
        // In code mode, a subagent gets no prompt of its own.
        "collaborationspawn_agent" => Tool::subagent(&input["message"]),
        "write_stdin" => Some(Tool::Other),
        _ if READ_ONLY.contains(&bare_name.unwrap_or(name)) => Some(Tool::ReadOnly),
        _ => Tool::prefixed_mcp(name, input),
    }
}
