//! What the agent reads. Every word comes from the host, the advice or the event, and none from a
//! detector.
//!
//! One action of the agent, such as a tool call, gets one message. It has a block of advice from
//! the principles that fired, a notice of those that could not run, or both.

mod block;
mod conversation;
mod escape;
mod notice;
mod places;
mod wording;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Judgement;
use crate::event::Event;
pub use conversation::{Conversation, MessageDraft};
pub use places::bullets;

/// The size of a block. Only places, summaries and the notice can make a message longer.
pub const MAX_BYTES: usize = 9_000;

/// The words of one `principle.md`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advice {
    pub title: String,
    pub summary: String,
    /// The whole file, trimmed.
    pub text: String,
}

/// One principle's part in a message.
pub struct PrincipleResult<'a> {
    pub id: &'a str,
    /// A hash of the principle's files. With another hash, the principle counts as not shown.
    pub hash: &'a str,
    pub advice: &'a Advice,
    pub judgement: &'a Judgement,
}

/// One event of an action, and what the principles made of it.
pub struct JudgedEvent<'a> {
    pub event: &'a Event,
    pub said: Vec<PrincipleResult<'a>>,
}

/// A principle that belongs in the notice although it has no verdict.
#[derive(Clone, Copy, Debug)]
pub struct NotRun<'a> {
    pub id: &'a str,
    pub why: WhyNotRun,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum WhyNotRun {
    DoesNotBuild,
    /// The time that all detectors share for one action was used up before its turn.
    NotReached,
}

/// What the agent is told after one action.
#[derive(Debug, Default)]
pub struct AgentMessage {
    /// None when there is nothing to say.
    pub text: Option<String>,
    /// For each event, the message that it would get as an action of its own.
    pub event_messages: Vec<Option<String>>,
    /// How many bytes of `text` each principle takes up, by its id.
    pub bytes: BTreeMap<String, usize>,
}

impl AgentMessage {
    /// Adds a part of the text that is there because of the principle `id`.
    fn count(&mut self, id: &str, part: &str) {
        *self.bytes.entry(id.to_owned()).or_default() += part.len();
    }
}
