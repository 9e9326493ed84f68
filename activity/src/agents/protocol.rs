//! The payloads and answers that Claude Code defined for hooks. Every other agent, or the script
//! that `wa` gives it, speaks a dialect of them.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use super::tool::string;
use super::{Agent, Answer, Moment, Payload, ToolCall, ToolResult};

/// Reads the keys that all dialects share. `result_of` reads a tool's result, in which they differ.
/// None if the payload names no event.
pub(super) fn payload(
    agent: &'static dyn Agent,
    json: &Value,
    result_of: impl FnOnce(&ToolCall) -> ToolResult,
) -> Option<Payload> {
    let event = json["hook_event_name"].as_str()?;
    let subagent = string(&json["agent_id"]);
    let moment = match event {
        "SessionStart" => match json["source"].as_str() {
            Some("compact" | "clear") => Some(Moment::Compaction),
            _ => Some(Moment::Start),
        },
        "PostCompact" => Some(Moment::Compaction),
        "UserPromptSubmit" => string(&json["prompt"]).map(Moment::Prompt),
        "PreToolUse" => tool_call(agent, json).map(Moment::BeforeTool),
        "PostToolUse" | "PostToolUseFailure" => tool_call(agent, json).map(|call| {
            let result = result_of(&call);
            Moment::AfterTool(call, result)
        }),
        "Stop" if subagent.is_none() => Some(Moment::Stop {
            text: string(&json["last_assistant_message"]).unwrap_or_default(),
            was_sent_back: json["stop_hook_active"] == true,
        }),
        "SessionEnd" if subagent.is_none() => Some(Moment::End),
        _ => None,
    };
    let cwd = json["cwd"].as_str().filter(|cwd| !cwd.is_empty());
    Some(Payload {
        agent,
        conversation: string(&json["session_id"]),
        subagent,
        cwd: cwd.map(Into::into),
        moment: moment.unwrap_or(Moment::Other),
        event: event.to_owned(),
        is_read_by_script: false,
    })
}

fn tool_call(agent: &dyn Agent, json: &Value) -> Option<ToolCall> {
    let name = json["tool_name"].as_str()?;
    let input = &json["tool_input"];
    let id = string(&json["tool_use_id"]).unwrap_or_else(|| {
        let mut hasher = DefaultHasher::new();
        (name, input.to_string(), json["agent_id"].as_str()).hash(&mut hasher);
        format!("{:016x}", hasher.finish())
    });
    Some(ToolCall {
        id,
        name: name.to_owned(),
        tool: agent.tool(name, input),
    })
}

/// Whether the payload is the one that follows a failed tool.
pub(super) fn is_failure(json: &Value) -> bool {
    json["hook_event_name"] == "PostToolUseFailure"
}

/// Whether `text` is a message of the hook, which starts with its block's tag.
pub(super) fn is_own_message(text: &str) -> bool {
    text.starts_with("<wellactually")
}

/// Codex drops an answer that has any other key.
pub(super) fn answer(payload: &Payload, answer: &Answer) -> Value {
    let decision = |decision: &str, reason: &str| {
        json!({ "hookSpecificOutput": {
            "hookEventName": payload.event,
            "permissionDecision": decision,
            "permissionDecisionReason": reason,
        }})
    };
    match answer {
        Answer::Advice(text) => json!({ "hookSpecificOutput": {
            "hookEventName": payload.event,
            "additionalContext": text,
        }}),
        Answer::Block(reason) => decision("deny", reason),
        Answer::Ask(reason) => decision("ask", reason),
        Answer::SendBack(reason) => json!({ "decision": "block", "reason": reason }),
    }
}
