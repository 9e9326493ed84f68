//! OpenCode. It has no command hooks, so `plugin.js` writes the payloads and acts on the answers.

mod payload;
mod tools;
mod transcript;

use serde_json::Value;

use super::{Agent, Payload, Registration, Settings, Tool};
use crate::transcript::TranscriptFormat;

pub(super) struct OpenCode;

const SETTINGS: Settings = Settings {
    private_file: ".opencode/plugins/wellactually.js",
    shared_file: ".opencode/plugins/wellactually.js",
    user_folder: ".config",
    user_folder_variable: "XDG_CONFIG_HOME",
    user_file: "opencode/plugins/wellactually.js",
    project_variable: None,
    registration: Registration::Script(include_str!("plugin.js")),
    project_trust: None,
    user_trust: None,
};

impl Agent for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn title(&self) -> &'static str {
        "OpenCode"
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
        false
    }
}
