//! The payloads that pi's extension writes.

use serde_json::Value;
use wa_runtime::CommandStatus;

use super::Pi;
use crate::agents::{Moment, Payload, Tool, ToolResult, protocol};

pub(super) fn read(json: &Value) -> Option<Payload> {
    // The extension of wa 0.1.0 does not name its agent, and passes on advice in a script's calls,
    // whose ids are `PARENT/N`.
    let is_unnamed = ["agent", "transcript_path", "timestamp"]
        .iter()
        .all(|key| json.get(key).is_none())
        && json["tool_name"].as_str().is_some_and(|name| {
            matches!(name, "bash" | "read" | "write" | "edit") || is_nested_call(json)
        });
    if json["agent"] != "pi" && !is_unnamed {
        return None;
    }
    let mut payload = protocol::payload(&Pi, json, |_| {
        let text = json["tool_response"].as_str().unwrap_or_default();
        result(text, protocol::is_failure(json))
    })?;
    payload.is_read_by_script = is_unnamed && is_nested_call(json);
    if let Moment::BeforeTool(call) | Moment::AfterTool(call, _) = &mut payload.moment {
        expand_home(&mut call.tool);
    }
    Some(payload)
}

fn is_nested_call(json: &Value) -> bool {
    let last_part = json["tool_use_id"]
        .as_str()
        .and_then(|id| id.rsplit_once('/'));
    last_part.is_some_and(|(_, number)| number.parse::<u32>().is_ok())
}

/// The result of a tool, from the `text` that pi gives its model.
pub(super) fn result(text: &str, is_error: bool) -> ToolResult {
    let printed = match text.rsplit_once("Command exited with code ") {
        Some((printed, _)) if is_error => printed.strip_suffix("\n\n").unwrap_or(printed),
        _ => text,
    };
    let printed = if printed == "(no output)" {
        ""
    } else {
        printed
    };
    ToolResult {
        status: if is_error {
            CommandStatus::Failed
        } else {
            CommandStatus::Succeeded
        },
        printed: printed.to_owned(),
        hides_output: is_error,
        earlier_file: None,
    }
}

fn expand_home(tool: &mut Tool) {
    if let Tool::Files(operations) = tool
        && let Some(home) = std::env::home_dir()
    {
        for operation in operations {
            if let Ok(rest) = operation.path.strip_prefix("~") {
                operation.path = home.join(rest);
            }
        }
    }
}
