//! OpenAI's Codex.

mod payload;
mod tools;

use serde_json::Value;

use super::{Agent, Answer, EventHook, Payload, Registration, Settings, Tool, protocol};

pub(super) struct Codex;

const SETTINGS: Settings = Settings {
    private_file: ".codex/hooks.json",
    shared_file: ".codex/hooks.json",
    project_variable: None,
    registration: Registration::Hooks(&[
        EventHook::on("UserPromptSubmit"),
        EventHook::on("PreToolUse"),
        EventHook::on("PostToolUse"),
        EventHook::on("PostCompact"),
        EventHook::on("SessionEnd"),
    ]),
    trust: Some(
        "Codex skips a new or changed hook until you trust it. \
         Start Codex in the project, and type /hooks.",
    ),
};

impl Agent for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn title(&self) -> &'static str {
        "Codex"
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
        false
    }
}
