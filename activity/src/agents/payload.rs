//! What an agent hands to the hook, and what the hook answers, whichever agent it is.

use std::path::PathBuf;

use serde_json::Value;
use wa_common::text::without_bom;

use super::{AGENTS, Agent, ToolCall, ToolResult};
use crate::{BadLine, json};

pub struct Payload {
    pub agent: &'static dyn Agent,
    /// The id of the main conversation, also inside a subagent.
    pub conversation: Option<String>,
    /// The subagent that acts.
    pub subagent: Option<String>,
    pub cwd: Option<PathBuf>,
    pub moment: Moment,
    /// The agent's name for the moment, which an answer has to repeat.
    pub(super) event: String,
    /// An answer would become part of a value that a script reads, and never reach the model.
    pub(super) is_read_by_script: bool,
}

/// When the agent calls the hook.
pub enum Moment {
    Start,
    /// The agent has lost what it was shown so far.
    Compaction,
    /// A message of the user, or a subagent's task. Never the echo of [`Answer::SendBack`].
    Prompt(String),
    BeforeTool(ToolCall),
    /// A tool has ended, whether it succeeded or not.
    AfterTool(ToolCall, ToolResult),
    /// The main agent is about to end its turn.
    Stop {
        /// Its last message.
        text: String,
        /// A hook has already given it one more turn for this prompt.
        was_sent_back: bool,
    },
    End,
    Other,
}

/// What the hook wants from the agent. Each text is for the model.
pub enum Answer {
    Advice(String),
    /// Do not run the tool.
    Block(String),
    /// Ask the user whether the tool may run. It is only for an agent that [`Agent::can_ask`].
    Ask(String),
    /// Take one more turn.
    SendBack(String),
}

#[derive(Debug, thiserror::Error)]
pub enum PayloadError {
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("{}", BadLine::TooManyValues)]
    TooManyValues,
    #[error("it is not from an agent that wa knows")]
    UnknownAgent,
}

/// Reads a payload, and tells the agent from it.
pub fn parse_payload(text: &str) -> Result<Payload, PayloadError> {
    if json::has_too_many_values(text.as_bytes()) {
        return Err(PayloadError::TooManyValues);
    }
    let json: Value = json::parse(without_bom(text))?;
    let payload = AGENTS.iter().rev().find_map(|agent| agent.payload(&json));
    payload.ok_or(PayloadError::UnknownAgent)
}

impl Payload {
    /// Whether [`Answer::Advice`] reaches the model at this moment.
    pub fn can_hear(&self) -> bool {
        let takes_context = matches!(
            self.moment,
            Moment::Prompt(_) | Moment::BeforeTool(_) | Moment::AfterTool(..)
        );
        takes_context && !self.is_read_by_script
    }

    /// The line to print, or None if the agent cannot act on `answer` at this moment.
    pub fn answer(&self, answer: &Answer) -> Option<String> {
        let is_possible = match answer {
            Answer::Advice(_) => self.can_hear(),
            Answer::Block(_) | Answer::Ask(_) => matches!(self.moment, Moment::BeforeTool(_)),
            Answer::SendBack(_) => matches!(
                self.moment,
                Moment::Stop {
                    was_sent_back: false,
                    ..
                }
            ),
        };
        is_possible.then(|| self.agent.answer(self, answer).to_string())
    }
}
