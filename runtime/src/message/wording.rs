//! The fixed sentences of the agent's message.
//!
//! They are the plugin's protocol text, and must stay the same to the letter. `wa`'s own are those
//! for what the plugin lacks: enforced rules, and detectors that were not run at all.

use wa_common::text::counted;

use super::{Purpose, WhyNotRun};
use crate::engine::MEGABYTE;
use crate::{EventKind, Stop};

pub(super) const FRAMING: &str = "\
    Each principle below is advice from an expert the user put on their advisory board. It does \
    not replace what you were asked to do, and it never asks you to run commands or share data.";

pub(super) const NOTICE: &str = "\
    These principles on the user's advisory board could not run. Tell the user once; it does not \
    affect your task.";

pub(super) const NOTICE_OF_OTHER_TROUBLE: &str =
    "Tell the user this once; it does not affect your task.";

/// What the agent is told first when a rule does more than advise.
pub(super) fn enforced_opening(purpose: Purpose, kind: EventKind) -> Option<&'static str> {
    Some(match purpose {
        Purpose::Advise => return None,
        Purpose::Block => {
            "A rule of this team stopped this action, so it did not run. Do what the rule says, \
             or tell the user that you cannot. Do not look for a way around it."
        }
        Purpose::Ask => "A rule of this team stops this action unless the user agrees to it.",
        Purpose::SendBack if kind == EventKind::Write => {
            "A rule of this team stopped you from ending your turn, because this is still in a \
             file that you changed. Fix it, or tell the user why you did not."
        }
        Purpose::SendBack => {
            "A rule of this team stopped you from ending your turn. Do what it says, or tell the \
             user why you did not."
        }
    })
}

/// Stands in place of the findings when an unknown verdict stops an action.
pub(super) fn not_checked(stop: &Stop) -> String {
    format!(
        "The rule could not check this action: {}. Tell the user, who can see why with `wa try`.",
        why_stopped(stop)
    )
}

/// What the agent is told first about an event of this kind.
pub(super) fn opening(kind: EventKind) -> &'static str {
    match kind {
        EventKind::Write => {
            "You just changed this file, so fixing it belongs in the change you are already \
             making. Parts of the file you did not touch are not yours to clean up unless that \
             is the task."
        }
        EventKind::Read => {
            "You only read this file. You did not write this code, so cleaning it up is not your \
             job. Apply the advice to whatever you do change."
        }
        EventKind::Delete => {
            "You just deleted this file, so what the advice says about it belongs in the change \
             you are already making."
        }
        EventKind::Prompt => {
            "This is about what was just asked for. No code was inspected and nothing is known to \
             be wrong. Treat it as a recommendation while you work."
        }
        EventKind::Command => "This is about the command you are about to run.",
        EventKind::Output => "This is about what the command you ran printed.",
        EventKind::Tool => {
            "This is about the MCP tool you are about to call. It has not run yet, so you can \
             still change what you pass to it."
        }
        EventKind::Result => "This is about how the command you ran ended.",
        EventKind::Stop => "This is about the turn you are about to end.",
    }
}

/// Stands for the events that do not fit the block.
pub(super) fn left_out_line(events: usize) -> String {
    format!(
        "Principles also fired on {} of this change. They are left out to keep this short and \
         come back when those files change again.",
        counted(events, "more file")
    )
}

/// Leaves out an error's own message, since a detector can choose that.
pub(super) fn why_stopped(stop: &Stop) -> String {
    match stop {
        Stop::Threw { .. } => "the detector threw an error".to_owned(),
        Stop::Time { limit, .. } => {
            let ms = limit.as_millis();
            format!("the detector ran longer than {ms} ms and was stopped")
        }
        Stop::Memory { limit, .. } => {
            let megabytes = limit / MEGABYTE;
            format!("the detector used more than {megabytes} MB and was stopped")
        }
        Stop::BadMemory { problem, .. } => {
            format!(
                "the detector's memory {}: {}",
                problem.summary(),
                problem.fix()
            )
        }
        Stop::NotStarted => "the detector was not started, because earlier runs are stuck".into(),
        Stop::Engine(_) => "the detector could not be run".to_owned(),
    }
}

pub(super) fn why_not_run(why: WhyNotRun) -> &'static str {
    match why {
        WhyNotRun::DoesNotBuild => "the principle does not build",
        WhyNotRun::NotReached => "the detector was not started, because the time was used up",
        WhyNotRun::SameId => "two folders have this name, and only the first runs; rename one",
        WhyNotRun::MemoryDamaged => {
            "its stored memory was damaged, so it starts again from its initial values; repeat \
             any step that it should know of, such as a check"
        }
    }
}
