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

use crate::Judgement;
use crate::event::Event;
pub use conversation::{Conversation, MessageDraft};
pub use places::bullets;

/// The size of a block and its notice together. Only the places and summaries of the first event
/// can make a message longer.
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
pub struct EventResults<'a> {
    pub event: &'a Event,
    pub purpose: Purpose,
    pub results: Vec<PrincipleResult<'a>>,
}

/// What a message does to the agent, from the mildest to the strictest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    #[default]
    Advise,
    /// The agent was about to end its turn, and gets one more.
    SendBack,
    /// The action runs only if the user agrees.
    Ask,
    /// The action does not run.
    Block,
}

impl Purpose {
    /// Whether the action is held up. A principle whose verdict is unknown can do that too.
    pub fn stops_action(self) -> bool {
        matches!(self, Self::Ask | Self::Block)
    }
}

/// A principle that belongs in the notice although it has no verdict.
#[derive(Clone, Copy, Debug)]
pub struct NotRun<'a> {
    pub id: &'a str,
    pub why: WhyNotRun,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WhyNotRun {
    DoesNotBuild,
    /// The time that all detectors share for one action was used up before its turn.
    NotReached,
    /// Another chosen principle has the same id, and runs in its place.
    SameId,
    /// The principle ran, but from its initial values.
    MemoryDamaged,
}

/// What the agent is told after one action.
#[derive(Debug, Default)]
pub struct AgentMessage {
    /// None when there is nothing to say.
    pub text: Option<String>,
    /// How many bytes of `text` each principle takes up, by its id.
    pub bytes: BTreeMap<String, usize>,
}

impl AgentMessage {
    /// Adds a part of the text that is there because of the principle `id`.
    fn count(&mut self, id: &str, part: &str) {
        *self.bytes.entry(id.to_owned()).or_default() += part.len();
    }
}
