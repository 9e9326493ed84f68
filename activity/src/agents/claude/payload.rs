//! The payloads of Claude Code's hooks.

use std::path::Path;

use serde_json::Value;
use wa_runtime::CommandStatus;
use wa_runtime::disk;

use super::Claude;
use crate::action::printed;
use crate::agents::{Moment, Payload, ToolResult, protocol, tail};
use crate::hook::EarlierFile;

pub(super) fn read(json: &Value) -> Option<Payload> {
    if is_from_an_editor(json) {
        return None;
    }
    let mut payload = protocol::payload(&Claude, json, |_| {
        if protocol::is_failure(json) {
            failure(json["error"].as_str().unwrap_or_default())
        } else {
            result(&json["tool_response"])
        }
    })?;
    // The end of a background task is reported in the form of a prompt.
    if matches!(&payload.moment, Moment::Prompt(text) if text.starts_with("<task-notification>")) {
        payload.moment = Moment::Other;
    }
    if let Moment::Stop { text, .. } = &mut payload.moment
        && json.get("last_assistant_message").is_none()
    {
        *text = last_message(json).unwrap_or_default();
    }
    Some(payload)
}

/// Older versions have the last message only in their transcript.
fn last_message(json: &Value) -> Option<String> {
    let transcript = Path::new(json["transcript_path"].as_str()?);
    tail::find_last(transcript, r#""assistant""#, |record| {
        let text = record["message"]["content"][0]["text"].as_str();
        (record["type"] == "assistant").then(|| text.unwrap_or_default().to_owned())
    })
}

/// Cursor and VS Code also run the hooks in Claude Code's settings. They have other tools, and may
/// drop an answer, so their payloads must not pass for Claude Code's.
fn is_from_an_editor(json: &Value) -> bool {
    let has = |key: &str| json.get(key).is_some();
    let is_own_tool =
        |name: &str| name.starts_with(char::is_uppercase) || name.starts_with("mcp__");
    has("cursor_version")
        || has("conversation_id")
        || (has("timestamp") && !has("permission_mode"))
        || !json["tool_name"].as_str().is_none_or(is_own_tool)
}

/// The result of a tool that Claude Code counts as a success.
pub(super) fn result(response: &Value) -> ToolResult {
    let has = |key: &str| !response[key].is_null();
    // An exit code that Claude Code explains, such as 1 from grep, is still not 0.
    let status = if response["interrupted"] == true || has("returnCodeInterpretation") {
        CommandStatus::Failed
    } else if has("backgroundTaskId") || has("taskId") {
        CommandStatus::Unknown
    } else {
        CommandStatus::Succeeded
    };
    let stream = |name: &str| response[name].as_str().unwrap_or_default();
    ToolResult {
        status,
        printed: printed(stream("stdout"), stream("stderr")),
        hides_output: false,
        earlier_file: earlier_file(response),
    }
}

pub(super) fn failure(error: &str) -> ToolResult {
    let printed = match error.strip_prefix("Exit code ") {
        Some(rest) => rest.split_once('\n').map_or("", |(_, printed)| printed),
        None => error,
    };
    ToolResult {
        status: CommandStatus::Failed,
        printed: printed.to_owned(),
        hides_output: true,
        earlier_file: None,
    }
}

fn earlier_file(response: &Value) -> Option<EarlierFile> {
    if response["type"] == "create" {
        return Some(EarlierFile::Absent);
    }
    let original = response["originalFile"].as_str()?;
    disk::text_of(original.as_bytes())
        .ok()
        .map(EarlierFile::Text)
}
