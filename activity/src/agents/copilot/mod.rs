//! GitHub's Copilot CLI. It also runs the hooks in Claude Code's settings of a project.

mod payload;
mod tools;
mod transcript;

use serde_json::Value;

use super::{Agent, Answer, EventHook, Payload, Registration, Settings, Tool, protocol};
use crate::transcript::TranscriptFormat;

pub(super) struct Copilot;

/// Searches give no event and change no file, and a read matters only once it has ended.
const BEFORE_TOOL: &str = "^(?!(Glob|Grep|Read|WebFetch|report_intent)$).*";
const AFTER_TOOL: &str = "^(?!(Glob|Grep|WebFetch|report_intent)$).*";

const SETTINGS: Settings = Settings {
    private_file: ".github/hooks/wellactually.local.json",
    shared_file: ".github/hooks/wellactually.json",
    user_folder: ".copilot",
    user_folder_variable: "COPILOT_HOME",
    user_file: "hooks/wellactually.json",
    project_variable: Some("COPILOT_PROJECT_DIR"),
    // With Claude Code's spelling of the events, the payloads name their event.
    registration: Registration::Hooks {
        events: &[
            EventHook::on("SessionStart"),
            EventHook::on("UserPromptSubmit"),
            EventHook::matching("PreToolUse", BEFORE_TOOL),
            EventHook::matching("PostToolUse", AFTER_TOOL),
            EventHook::matching("PostToolUseFailure", BEFORE_TOOL),
            EventHook::on("PreCompact"),
            EventHook::on("Stop"),
            EventHook::on("SessionEnd"),
        ],
        version: Some(1),
    },
    project_trust: Some(
        "Copilot CLI skips a project's hooks until you trust its folder. \
         Start Copilot there, and confirm that when it asks.",
    ),
    user_trust: None,
};

impl Agent for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn title(&self) -> &'static str {
        "Copilot CLI"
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

    /// Copilot reads Claude Code's form only before a tool, and its own at every moment.
    fn answer(&self, payload: &Payload, answer: &Answer) -> Value {
        let mut json = protocol::answer(payload, answer);
        let specific = json["hookSpecificOutput"].as_object().cloned();
        for (key, value) in specific.into_iter().flatten() {
            if key != "hookEventName" {
                json[key] = value;
            }
        }
        json
    }

    fn can_ask(&self) -> bool {
        true
    }
}
