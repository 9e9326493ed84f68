//! Recorded work as events: the transcripts of Claude Code, Codex and pi, and files of events.
//! Everything is read as a stream, and nothing in it is ever run.
//!
//! `listing` finds the files and puts subagents with their conversation. A reader for each agent
//! turns a record into entries, which no longer depend on the agent. `replay` takes those in the
//! order of their time, gets each file's text from `texts`, and hands the actions to
//! [`crate::action`].

mod calls;
mod claude;
mod codex;
mod diff;
mod entry;
mod folders;
mod head;
mod history;
mod listing;
mod pi;
mod reader;
mod record;
mod replace;
mod replay;
mod texts;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::input::Rewindable;
use crate::{Activity, PendingStep, Result, Step};
use folders::Folders;
pub(crate) use head::Head;
use history::History;
use listing::{Content, Listing, Transcript};
use replay::Replay;

pub const WHERE_TO_FIND: &str = "Claude Code keeps its transcripts in ~/.claude/projects, Codex in \
                                 ~/.codex/sessions, and pi in ~/.pi/agent/sessions";

/// The steps of several conversations, one conversation after the other.
pub struct Conversations {
    pub count: usize,
    pub activity: Activity,
}

/// The conversations in `paths`, which are files or folders from `cwd`. The absolute `stand_in`
/// takes the place of each one's working folder. Without it, nothing but `paths` is read.
pub fn open(cwd: &Path, paths: &[PathBuf], stand_in: Option<&Path>) -> Result<Conversations> {
    let Listing {
        conversations,
        parse_problems,
    } = Listing::of(cwd, paths)?;
    let count = conversations.len();
    let folders = Folders::new(cwd, stand_in);
    let history = stand_in.map(|folder| Arc::new(History::of(folder)));
    let replay = move |transcripts| Replay::new(transcripts, folders.clone(), history.clone());
    let parse_problems = parse_problems
        .into_iter()
        .map(Step::ParseProblem)
        .map(PendingStep::ready);
    let steps = conversations.into_iter().flat_map(replay);
    Ok(Conversations {
        count,
        activity: Activity::new(parse_problems.chain(steps)),
    })
}

/// The conversation of one transcript that is open already.
pub(crate) fn single(cwd: &Path, name: &str, head: Head, content: Box<dyn Rewindable>) -> Activity {
    let transcript = Transcript {
        name: name.into(),
        head,
        content: Content::Open(content),
    };
    Activity::new(Replay::new(vec![transcript], Folders::new(cwd, None), None))
}
