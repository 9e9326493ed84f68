//! Claude Code.

mod payload;
mod tools;
mod transcript;

use serde_json::Value;

use super::{Agent, EventHook, Payload, Registration, Settings, Tool};
use crate::transcript::TranscriptFormat;

pub(super) struct Claude;

/// Searches give no event and change no file, and a read matters only once it has ended. Tools are
/// left out by name, since any new one may write.
const BEFORE_TOOL: &str = "^(?!(Glob|Grep|Read|TodoWrite|ToolSearch|WebFetch|WebSearch)$).*";
const AFTER_TOOL: &str = "^(?!(Glob|Grep|TodoWrite|ToolSearch|WebFetch|WebSearch)$).*";

const SETTINGS: Settings = Settings {
    private_file: ".claude/settings.local.json",
    shared_file: ".claude/settings.json",
    user_folder: ".claude",
    user_folder_variable: "CLAUDE_CONFIG_DIR",
    user_file: "settings.json",
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    registration: Registration::Hooks {
        events: &[
            EventHook::on("SessionStart"),
            EventHook::on("UserPromptSubmit"),
            EventHook::matching("PreToolUse", BEFORE_TOOL),
            EventHook::matching("PostToolUse", AFTER_TOOL),
            EventHook::matching("PostToolUseFailure", BEFORE_TOOL),
            // Copilot runs these hooks too, and reports a compaction in no other way.
            EventHook::on("PreCompact"),
            EventHook::on("Stop"),
            EventHook::on("SessionEnd"),
        ],
        version: None,
    },
    project_trust: None,
    user_trust: None,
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

    fn transcripts(&self) -> &'static TranscriptFormat {
        &transcript::FORMAT
    }

    fn payload(&self, json: &Value) -> Option<Payload> {
        payload::read(json)
    }

    fn can_ask(&self) -> bool {
        true
    }

    fn reports_earlier_file(&self, name: &str) -> bool {
        matches!(name, "Write" | "Edit" | "MultiEdit")
    }
}
