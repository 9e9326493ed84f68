//! pi. It has no command hooks, so `extension.ts` writes the payloads and acts on the answers.

mod payload;
mod tools;
mod transcript;

use serde_json::Value;

use super::{Agent, Payload, Registration, Settings, Tool};
use crate::transcript::TranscriptFormat;

pub(super) struct Pi;

const SETTINGS: Settings = Settings {
    private_file: ".pi/extensions/wellactually.ts",
    shared_file: ".pi/extensions/wellactually.ts",
    user_folder: ".pi/agent",
    user_folder_variable: "PI_CODING_AGENT_DIR",
    user_file: "extensions/wellactually.ts",
    project_variable: None,
    registration: Registration::Script(include_str!("extension.ts")),
    project_trust: Some(
        "pi skips a project's extensions until you trust the project. \
         Start pi there and type /trust, or pass --approve.",
    ),
    user_trust: None,
};

impl Agent for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn title(&self) -> &'static str {
        "pi"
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

    /// Without a terminal, the extension blocks.
    fn can_ask(&self) -> bool {
        true
    }
}
