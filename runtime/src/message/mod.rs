//! What the agent reads. Every word comes from the host, the advice or the event, and none from a
//! detector.
//!
//! A message has a block of advice from the principles that fired, a notice of those that could not
//! run, or both.

mod block;
mod places;
mod wording;

use std::collections::{HashMap, HashSet};

use crate::Judgement;
use crate::engine::Stop;
use crate::event::Event;
pub use places::bullets;
use wording::NOTICE;

/// The size of the longest message.
pub const MOST_BYTES: usize = 9_000;
/// A notice takes no further line once its lines are this long, so that advice still has room.
const NOTICE_BYTES: usize = MOST_BYTES / 3;

/// The words of one `principle.md`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advice {
    pub title: String,
    pub summary: String,
    /// The whole file, trimmed.
    pub text: String,
}

/// One principle's part in a message.
pub struct Said<'a> {
    pub id: &'a str,
    pub advice: &'a Advice,
    pub judgement: &'a Judgement,
}

/// Remembers what an agent and its subagents were shown.
#[derive(Default)]
pub struct Conversation {
    /// The ids of the principles that each agent has seen in full. The main agent has no name.
    shown: HashMap<Option<String>, HashSet<String>>,
    /// The ids of the principles that a notice has named.
    noticed: HashSet<String>,
}

impl Conversation {
    /// The agent's context was compacted, so it gets each principle in full once more.
    pub fn compact(&mut self, agent: Option<&str>) {
        self.shown.remove(&agent.map(str::to_owned));
    }

    /// The message for one event, or None when there is nothing to say.
    pub fn message(
        &mut self,
        agent: Option<&str>,
        event: &Event,
        results: &[Said<'_>],
    ) -> Option<String> {
        let notice = self.notice(results);
        let shown = self.shown.entry(agent.map(str::to_owned)).or_default();
        let Some(notice) = notice else {
            return block::write(event, results, shown, MOST_BYTES);
        };
        let room = MOST_BYTES - notice.len() - "\n".len();
        match block::write(event, results, shown, room) {
            Some(block) => Some(format!("{block}\n{notice}")),
            None => Some(notice),
        }
    }

    /// Names each principle that could not run, once in a conversation.
    fn notice(&mut self, results: &[Said<'_>]) -> Option<String> {
        let mut lines = String::new();
        for said in results {
            // Those that do not fit are named with a later event.
            if lines.len() >= NOTICE_BYTES {
                break;
            }
            let Some(stop) = &said.judgement.stop else {
                continue;
            };
            if self.noticed.insert(said.id.to_owned()) {
                lines += &format!("- local/{}: its detector {}\n", said.id, reason(stop));
            }
        }
        if lines.is_empty() {
            return None;
        }
        Some(format!(
            "<wellactually-notice>\n{NOTICE}\n{lines}</wellactually-notice>"
        ))
    }
}

/// Leaves out an error's own message, since a detector can choose that.
fn reason(stop: &Stop) -> String {
    match stop {
        Stop::Threw { .. } => "threw an error".to_owned(),
        Stop::Engine(_) => "could not be run".to_owned(),
        Stop::Time { .. } | Stop::Memory { .. } => stop.to_string(),
    }
}

/// A file's name may hold a newline, which must not start a line of the message.
fn one_line(text: &str) -> String {
    text.replace('\n', "\\n")
}
