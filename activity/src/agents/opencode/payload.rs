//! The payloads that OpenCode's plugin writes.

use serde_json::Value;
use wa_runtime::CommandStatus;

use super::OpenCode;
use crate::agents::tool::status_of_exit_code;
use crate::agents::{Payload, ToolResult, protocol};

pub(super) fn read(json: &Value) -> Option<Payload> {
    if json["agent"] != "opencode" {
        return None;
    }
    protocol::payload(&OpenCode, json, |_| {
        if protocol::is_failure(json) {
            return ToolResult {
                status: CommandStatus::Failed,
                hides_output: true,
                ..ToolResult::default()
            };
        }
        shell_result(&json["tool_response"])
    })
}

/// A command's result, from the `metadata` that OpenCode keeps of it.
pub(super) fn shell_result(metadata: &Value) -> ToolResult {
    let printed = metadata["output"]
        .as_str()
        .filter(|it| *it != "(no output)");
    ToolResult {
        status: status_of_exit_code(metadata["exit"].as_i64()),
        printed: printed.unwrap_or_default().to_owned(),
        ..ToolResult::default()
    }
}
