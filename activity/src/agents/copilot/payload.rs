//! The payloads of Copilot's hooks, in both of their spellings.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Map, Value};
use wa_runtime::CommandStatus;

use super::{Copilot, SETTINGS};
use crate::agents::tool::{status_of_exit_code, string};
use crate::agents::{Moment, Payload, Tool, ToolCall, ToolResult, protocol, tail};

/// Copilot saves its transcript in batches, about ten times a second.
const MAX_WAIT: Duration = Duration::from_secs(2);
const WAIT_INTERVAL: Duration = Duration::from_millis(20);

pub(super) fn read(json: &Value) -> Option<Payload> {
    if !is_from_copilot(json) {
        return None;
    }
    let respelled = json.get("sessionId").and_then(|_| in_claude_spelling(json));
    let json = respelled.as_ref().unwrap_or(json);
    let mut payload = protocol::payload(&Copilot, json, |call| result(call, json))?;
    if let Some(parent) = string(&json["parent_agent_id"]) {
        payload.conversation = Some(parent);
    }
    let transcript = payload.conversation.as_deref().and_then(transcript_of);
    let transcript = string(&json["transcript_path"])
        .map(Into::into)
        .or(transcript);
    match &mut payload.moment {
        Moment::Other if payload.event == "PreCompact" => payload.moment = Moment::Compaction,
        // A subagent's task was a prompt already, when it was handed over. The reason for one more
        // turn comes back as a prompt too.
        Moment::Prompt(text) if payload.subagent.is_some() || protocol::is_own_message(text) => {
            payload.moment = Moment::Other;
        }
        Moment::BeforeTool(call) => name_mcp_tool(call, transcript.as_deref()),
        Moment::Stop { text, .. } if text.is_empty() => {
            let now = json["timestamp"].as_str().unwrap_or_default();
            *text = transcript
                .and_then(|path| last_message(&path, now))
                .unwrap_or_default();
        }
        _ => {}
    }
    Some(payload)
}

/// VS Code's payloads have a timestamp too. The environment alone would not tell, since an agent
/// that Copilot has started inherits it.
fn is_from_copilot(json: &Value) -> bool {
    let has = |key: &str| json.get(key).is_some();
    let is_other_agent = ["tool_use_id", "permission_mode", "cursor_version"]
        .into_iter()
        .any(has);
    let has_own_keys = !has("transcript_path") || has("stop_reason") || has("trigger");
    has("timestamp") && !is_other_agent && (has_own_keys || has("sessionId"))
}

/// Under Copilot's own names for events, such as `preToolUse`, a payload has its keys in camel case
/// and does not name its event.
fn in_claude_spelling(json: &Value) -> Option<Value> {
    const KEYS: [(&str, &str); 5] = [
        ("sessionId", "session_id"),
        ("toolName", "tool_name"),
        ("toolArgs", "tool_input"),
        ("toolResult", "tool_result"),
        ("transcriptPath", "transcript_path"),
    ];
    /// The first key that a payload has tells its event.
    const EVENTS: [(&str, &str); 8] = [
        ("agentName", "Subagent"),
        ("toolResult", "PostToolUse"),
        ("toolName", "PreToolUse"),
        ("prompt", "UserPromptSubmit"),
        ("stopReason", "Stop"),
        ("trigger", "PreCompact"),
        ("source", "SessionStart"),
        ("reason", "SessionEnd"),
    ];
    let mut keys: Map<String, Value> = json.as_object()?.clone();
    let (_, mut event) = EVENTS
        .into_iter()
        .find(|(key, _)| keys.contains_key(*key))?;
    if event == "PreToolUse" && keys.contains_key("error") {
        event = "PostToolUseFailure";
    }
    for (own, claude) in KEYS {
        if let Some(value) = keys.remove(own) {
            keys.insert(claude.to_owned(), value);
        }
    }
    keys.entry("hook_event_name").or_insert(event.into());
    Some(keys.into())
}

fn result(call: &ToolCall, json: &Value) -> ToolResult {
    let result = &json["tool_result"];
    let field = |snake: &str, camel: &str| result[snake].as_str().or(result[camel].as_str());
    let text = field("text_result_for_llm", "textResultForLlm").or(json["error"].as_str());
    let text = text.unwrap_or_default();
    let has_failed = protocol::is_failure(json)
        || field("result_type", "resultType").is_some_and(|kind| kind != "success");
    match call.tool {
        _ if has_failed => ToolResult {
            status: CommandStatus::Failed,
            printed: text.to_owned(),
            hides_output: true,
            earlier_file: None,
        },
        Tool::Shell { .. } => shell_result(text),
        _ => ToolResult::default(),
    }
}

/// A command's `text` ends with a line such as `<shellId: 1 completed with exit code 3>`.
pub(super) fn shell_result(text: &str) -> ToolResult {
    let (before, last_line) = text.rsplit_once('\n').unwrap_or(("", text));
    let footer = last_line
        .strip_prefix('<')
        .and_then(|it| it.strip_suffix('>'));
    let code = footer.and_then(|it| it.rsplit_once("exit code ")?.1.parse().ok());
    let has_footer = code.is_some() || footer.is_some_and(|it| it.contains("shellId"));
    ToolResult {
        status: status_of_exit_code(code),
        printed: if has_footer { before } else { text }.to_owned(),
        ..ToolResult::default()
    }
}

fn transcript_of(session: &str) -> Option<PathBuf> {
    let is_plain = session
        .chars()
        .all(|it| it.is_ascii_alphanumeric() || it == '-');
    let sessions = SETTINGS.user_folder().filter(|_| is_plain)?;
    Some(
        sessions
            .join("session-state")
            .join(session)
            .join("events.jsonl"),
    )
}

/// An MCP tool is called `SERVER-TOOL`. Where either has a dash, only the transcript tells them
/// apart.
fn name_mcp_tool(call: &mut ToolCall, transcript: Option<&Path>) {
    let (Tool::Mcp { server, tool, .. }, Some(transcript)) = (&mut call.tool, transcript) else {
        return;
    };
    if !tool.contains('-') {
        return;
    }
    let names = wait_for(transcript, &call.name, |record| {
        let data = &record["data"];
        let requests = data["toolRequests"].as_array().into_iter().flatten();
        let mut calls = requests.chain([data]);
        calls.find_map(|it| {
            let is_this = it["name"] == *call.name || it["toolName"] == *call.name;
            string(&it["mcpServerName"])
                .zip(string(&it["mcpToolName"]))
                .filter(|_| is_this)
        })
    });
    if let Some(names) = names {
        (*server, *tool) = names;
    }
}

/// The main agent's last message, once the transcript has caught up with the time `now`.
fn last_message(transcript: &Path, now: &str) -> Option<String> {
    wait_for(transcript, "agentStop", |record| {
        (record["timestamp"].as_str()? >= now).then_some(())
    });
    tail::find_last(transcript, "assistant.message", |record| {
        let is_wanted = record["type"] == "assistant.message" && record["agentId"].is_null();
        string(&record["data"]["content"]).filter(|_| is_wanted)
    })
}

fn wait_for<T>(transcript: &Path, needle: &str, pick: impl Fn(&Value) -> Option<T>) -> Option<T> {
    let is_being_written = transcript.parent().is_some_and(Path::is_dir);
    let started = Instant::now();
    loop {
        let found = tail::find_last(transcript, needle, &pick);
        if found.is_some() || !is_being_written || started.elapsed() > MAX_WAIT {
            return found;
        }
        thread::sleep(WAIT_INTERVAL);
    }
}
