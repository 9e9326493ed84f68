//! Recorded work as events: the agents' transcripts, and files of events. Nothing in them is ever
//! run.
//!
//! `listing` finds the files and puts subagents with their conversation. Each agent's
//! [`TranscriptFormat`] turns its records into entries, which no longer depend on the agent.
//! `replay` takes those in the order of their time, gets each file's text from `texts`, and hands
//! the actions to [`crate::action`].

pub(crate) mod calls;
mod copies;
pub(crate) mod diff;
pub(crate) mod entry;
pub(crate) mod folders;
mod header;
mod history;
mod listing;
mod reader;
pub(crate) mod record;
mod replay;
pub(crate) mod short_names;
mod texts;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use wa_common::files::{absolute, shown};

use crate::agents::{AGENTS, Agent};
use crate::input::Rewindable;
use crate::{Activity, PendingStep, Result, Step};
use entry::Entries;
use folders::Folders;
pub(crate) use header::{FileHeader, Header, MAX_DOCUMENT_BYTES};
use history::History;
use listing::{Content, Listing, Transcript};
use record::Record;
use replay::Replay;
pub use short_names::ShortNames;

/// How one agent records its conversations.
pub struct TranscriptFormat {
    /// Where users find them.
    pub(crate) location: &'static str,
    /// The header, if a record near the start of a file shows that it has this format.
    pub(crate) recognize: fn(&Record<'_>) -> Option<Header>,
    pub(crate) reader: fn() -> Box<dyn RecordReader>,
    /// How the names of files end that lie among the transcripts, and are none.
    pub(crate) ignored_endings: &'static [&'static str],
}

/// Turns the records of one transcript into entries. A record of an unknown kind gives none.
pub(crate) trait RecordReader: Send {
    fn read(&mut self, record: &Record<'_>, entries: &mut Entries);

    /// Adds what was held back until a later record would tell its meaning.
    fn finish(&mut self, _entries: &mut Entries) {}
}

/// A help text that says where each agent keeps its transcripts.
pub fn where_to_find() -> &'static str {
    static TEXT: LazyLock<String> = LazyLock::new(|| {
        let place =
            |agent: &&dyn Agent| format!("{}: {}", agent.title(), agent.transcripts().location);
        let places: Vec<String> = AGENTS.iter().map(place).collect();
        format!("name an agent's transcripts ({})", places.join("; "))
    });
    &TEXT
}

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
    let played = Arc::default();
    let replay = move |transcripts| {
        Replay::new(
            transcripts,
            folders.clone(),
            history.clone(),
            Arc::clone(&played),
        )
    };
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

/// Like [`open`] for the record on one `line` of a transcript, as a probe of its folder has it. A
/// subagent shares its files and its memory with the main agent, and a fork's copies count in the
/// original, so such transcripts that lie near it are replayed too.
pub fn open_with_relatives(
    cwd: &Path,
    transcript: &Path,
    line: usize,
    stand_in: Option<&Path>,
) -> Result<Conversations> {
    let path = absolute(cwd, transcript);
    let name = shown(cwd, &path);
    let is_at_line = |pending: PendingStep| {
        let origin = match pending.load() {
            Some(Step::Event(occurrence)) => occurrence.origin,
            Some(Step::Skipped(skipped)) => skipped.origin,
            _ => None,
        };
        origin.is_some_and(|origin| *origin.transcript == name && origin.line == line)
    };
    let mut paths = Listing::relatives(cwd, &path)?;
    // A copied record gives an event only where its transcript was probed alone.
    if paths.len() < 2 || !open(cwd, &paths, None)?.activity.any(is_at_line) {
        paths = vec![path];
    }
    open(cwd, &paths, stand_in)
}

/// The conversation of one transcript that is open already.
pub(crate) fn single(
    cwd: &Path,
    name: &str,
    header: FileHeader,
    content: Box<dyn Rewindable>,
) -> Activity {
    let transcript = Transcript {
        name: name.into(),
        header,
        content: Content::open_already(content),
        part: None,
    };
    let folders = Folders::new(cwd, None);
    Activity::new(Replay::new(vec![transcript], folders, None, Arc::default()))
}
