//! The payloads of Codex's hooks.

use std::path::Path;

use serde_json::Value;

use super::Codex;
use crate::agents::tool::status_of_exit_code;
use crate::agents::{Moment, Payload, Tool, ToolCall, ToolResult, protocol, tail};

pub(super) fn read(json: &Value) -> Option<Payload> {
    let rollout = json["transcript_path"].as_str().map(Path::new);
    let file_name = rollout.and_then(|path| path.file_name()?.to_str());
    let is_codex = json.get("turn_id").is_some()
        || file_name.is_some_and(|name| name.starts_with("rollout-"))
        || json["tool_name"] == "apply_patch"
        || (json["tool_name"] == "Bash" && json["tool_response"].is_string());
    if !is_codex {
        return None;
    }
    let mut payload = protocol::payload(&Codex, json, |call| match call.tool {
        Tool::Shell { .. } => ToolResult {
            status: status_of_exit_code(rollout.and_then(|path| exit_code(path, call))),
            printed: json["tool_response"]
                .as_str()
                .unwrap_or_default()
                .to_owned(),
            ..ToolResult::default()
        },
        _ => ToolResult::default(),
    })?;
    // The files of such a call are on another machine.
    if json["tool_target_is_remote"] == true {
        payload.moment = Moment::Other;
    }
    Some(payload)
}

/// The payload lacks a command's exit code, but the rollout has it by then.
fn exit_code(rollout: &Path, call: &ToolCall) -> Option<i64> {
    tail::find_last(rollout, &call.id, |record| {
        let item = &record["payload"]["item"];
        item["exit_code"]
            .as_i64()
            .filter(|_| item["id"] == *call.id)
    })
}
