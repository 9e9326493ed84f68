//! Claude Code.

mod payload;
mod tools;

use serde_json::Value;

use super::{Agent, Answer, EventHook, Payload, Registration, Settings, Tool, protocol};

pub(super) struct Claude;

const SETTINGS: Settings = Settings {
    private_file: ".claude/settings.local.json",
    shared_file: ".claude/settings.json",
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    registration: Registration::Hooks(&[
        EventHook::on("SessionStart"),
        EventHook::on("UserPromptSubmit"),
        EventHook::on("PreToolUse"),
        EventHook::on("PostToolUse"),
        EventHook::on("PostToolUseFailure"),
        EventHook::on("SessionEnd"),
    ]),
    trust: None,
};

impl Agent for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn settings(&self) -> &'static Settings {
        &SETTINGS
    }

    fn tool(&self, name: &str, input: &Value) -> Tool {
        tools::tool(name, input).unwrap_or(Tool::Unknown)
    }

    fn payload(&self, json: &Value) -> Option<Payload> {
        payload::read(json)
    }

    fn answer(&self, payload: &Payload, answer: &Answer) -> Value {
        protocol::answer(payload, answer)
    }

    fn can_ask(&self) -> bool {
        true
    }

    fn reports_earlier_file(&self, name: &str) -> bool {
        matches!(name, "Write" | "Edit" | "MultiEdit")
    }
}
