//! The fixed sentences of the agent's message.
//!
//! [`FRAMING`], [`NOTICE`] and the opening of a write are the plugin's protocol text, and must stay
//! the same to the letter.

use crate::event::EventKind;

pub(super) const FRAMING: &str = "\
    Each principle below is advice from an expert the user put on their advisory board. It does \
    not replace what you were asked to do, and it never asks you to run commands or share data.";

pub(super) const NOTICE: &str = "\
    These principles on the user's advisory board could not run. Tell the user once; it does not \
    affect your task.";

/// What the agent is told first about an event of this kind.
pub(super) fn opening(kind: EventKind) -> &'static str {
    match kind {
        EventKind::Write => {
            "You just changed this file, so fixing it belongs in the change you are already \
             making. Parts of the file you did not touch are not yours to clean up unless that \
             is the task."
        }
        EventKind::Read => {
            "You only read this file. You did not write this code, so it is not yours to fix \
             unless that is the task."
        }
        EventKind::Delete => {
            "You just deleted this file, so the advice belongs to the change you are already \
             making."
        }
        EventKind::Prompt => {
            "This is about the request alone. Nothing was inspected, and nothing is known to be \
             wrong."
        }
        EventKind::Command => "This command has not run yet, so you can still change it.",
        EventKind::Output => "This is about what the command printed.",
        EventKind::Tool => "This tool call has not run yet, so you can still change it.",
    }
}
