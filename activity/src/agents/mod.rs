//! The coding agents that `wa` works with. Each has a folder with all that is particular to it,
//! behind the trait [`Agent`]. To add one, write its folder and list it in [`AGENTS`].

mod claude;
mod codex;
mod copilot;
mod opencode;
mod payload;
mod pi;
mod protocol;
mod settings;
mod tail;
mod tool;

use serde_json::Value;

use crate::transcript::TranscriptFormat;
pub use payload::{Answer, Moment, Payload, PayloadError, parse_payload};
pub use settings::{EventHook, Registration, Settings};
pub use tool::{Tool, ToolCall, ToolResult};

/// A payload belongs to the last of these that recognises it. Claude Code stands first, since the
/// others imitate its payloads.
pub const AGENTS: &[&dyn Agent] = &[
    &claude::Claude,
    &codex::Codex,
    &copilot::Copilot,
    &opencode::OpenCode,
    &pi::Pi,
];

pub trait Agent: Sync {
    /// The agent's name on the command line and in JSON.
    fn name(&self) -> &'static str;

    /// The agent's name in a sentence.
    fn title(&self) -> &'static str;

    /// Where and how the hook is registered.
    fn settings(&self) -> &'static Settings;

    /// What a call of the tool `name` does. The live hook and replays both ask here.
    fn tool(&self, name: &str, input: &Value) -> Tool;

    /// How its conversations are recorded.
    fn transcripts(&self) -> &'static TranscriptFormat;

    /// The payload, if this agent has sent it.
    fn payload(&self, json: &Value) -> Option<Payload>;

    /// The JSON that makes the agent act on `answer`, which suits the payload's moment. Most
    /// agents read Claude Code's.
    fn answer(&self, payload: &Payload, answer: &Answer) -> Value {
        protocol::answer(payload, answer)
    }

    /// Whether the agent can ask its user to allow a tool call.
    fn can_ask(&self) -> bool;

    /// Whether the payload after the tool `name` holds the text that its file had before.
    fn reports_earlier_file(&self, _name: &str) -> bool {
        false
    }
}

/// The agent with this [`Agent::name`].
pub fn named(name: &str) -> Option<&'static dyn Agent> {
    AGENTS.iter().copied().find(|agent| agent.name() == name)
}
