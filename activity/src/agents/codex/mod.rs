//! OpenAI's Codex.

mod payload;
mod tools;
mod transcript;

use serde_json::Value;

use super::{Agent, EventHook, Payload, Registration, Settings, Tool};
use crate::transcript::TranscriptFormat;

pub(super) struct Codex;

const SETTINGS: Settings = Settings {
    private_file: ".codex/hooks.json",
    shared_file: ".codex/hooks.json",
    user_folder: ".codex",
    user_folder_variable: "CODEX_HOME",
    user_file: "hooks.json",
    project_variable: None,
    // Codex searches through its shell, so nearly every call matters.
    registration: Registration::Hooks {
        events: &[
            EventHook::on("UserPromptSubmit"),
            EventHook::on("PreToolUse"),
            EventHook::on("PostToolUse"),
            EventHook::on("PostCompact"),
            EventHook::on("Stop"),
            EventHook::on("SessionEnd"),
        ],
        version: None,
    },
    project_trust: Some(
        "Codex skips a new or changed hook until you trust the project and the hook. \
         Start Codex in the project, and type /hooks.",
    ),
    user_trust: Some(
        "Codex skips a new or changed hook until you trust it. Start Codex, and type /hooks.",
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

    fn transcripts(&self) -> &'static TranscriptFormat {
        &transcript::FORMAT
    }

    fn payload(&self, json: &Value) -> Option<Payload> {
        payload::read(json)
    }

    /// Codex ignores a hook that wants it to ask, and runs the tool.
    fn can_ask(&self) -> bool {
        false
    }
}
