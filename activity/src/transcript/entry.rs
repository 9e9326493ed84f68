//! What a record says, in terms that do not depend on the agent.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use super::diff::NumberedDiff;
use crate::BadLine;
use crate::action::{Action, FileOperation};
use crate::event_lines::EventLine;

pub(crate) enum Entry {
    /// An action that is not about files.
    Action(Action),
    /// The files of one tool call.
    Files(Vec<RecordedFile>),
    /// These files may have changed in a way that is not recorded.
    Uncertain(Vec<PathBuf>),
    /// Any file may have.
    AllUncertain,
    /// The folder is the root of a project.
    Project(String),
    /// The folder is another work tree of the conversation's repository, and so a project too.
    Worktree(String),
    Compact,
    /// A call of the tool with this name, whose events are not known.
    UnreadCall(String),
    EventLine(Box<EventLine>),
    BadLine(BadLine),
}

/// Where an entry is recorded, and who acted in it.
#[derive(Clone, Default)]
pub(crate) struct Context {
    pub(crate) line: usize,
    /// A time that sorts as text.
    pub(crate) time: String,
    /// The agent's working folder, as it is spelled in the transcript.
    pub(crate) cwd: Option<String>,
    /// The folder in which one call runs, from `cwd`.
    pub(crate) call_folder: Option<String>,
    pub(crate) subagent: Option<String>,
    /// The same in a copy of the entry, as a fork makes it.
    pub(super) id: Option<u64>,
}

/// The entries that a reader has made, and that have not been played yet.
#[derive(Default)]
pub(crate) struct Entries {
    /// That of the next entry. The line, the time and the id start anew with each record.
    pub(crate) context: Context,
    pub(super) queue: VecDeque<(Context, Entry)>,
    count: usize,
}

impl Entries {
    /// Gives the next entries an `id` that a copy of their record has too.
    pub(crate) fn identify(&mut self, id: impl Hash) {
        self.context.id = Some(hash_of(id));
    }

    pub(crate) fn push(&mut self, entry: Entry) {
        self.push_at(self.context.clone(), entry);
        // One record may hold the same action twice.
        self.context.id = self.context.id.map(hash_of);
    }

    /// Adds an entry of an earlier record, or of another folder.
    pub(crate) fn push_at(&mut self, context: Context, entry: Entry) {
        self.count += 1;
        self.queue.push_back((context, entry));
    }

    pub(crate) fn action(&mut self, action: Action) {
        self.push(Entry::Action(action));
    }

    /// A message of pictures alone is no prompt.
    pub(crate) fn prompt(&mut self, text: String) {
        if !text.is_empty() {
            self.action(Action::Prompt { text });
        }
    }

    /// How many entries the transcript has given so far.
    pub(crate) fn count(&self) -> usize {
        self.count
    }
}

pub(crate) fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// An operation, with what its record says about the file.
pub(crate) struct RecordedFile {
    pub(crate) operation: FileOperation,
    /// The whole file as it was before a change.
    pub(crate) original: Option<String>,
    /// None when the record does not say.
    pub(crate) is_new: Option<bool>,
    pub(crate) diff: Option<NumberedDiff>,
    pub(crate) shown: ShownText,
}

impl RecordedFile {
    pub(crate) fn new(operation: FileOperation) -> Self {
        Self {
            operation,
            original: None,
            is_new: None,
            diff: None,
            shown: ShownText::Nothing,
        }
    }
}

/// How much of a file a record shows: as it was read or deleted, or as a change left it.
pub(crate) enum ShownText {
    Whole(String),
    /// Whole lines, joined by newlines. A file that ends in a newline has an empty last line.
    Lines {
        text: String,
        first: usize,
        has_last: bool,
    },
    /// A picture or a document.
    NoText,
    Nothing,
}

impl ShownText {
    /// The lines from the number `first` on, which may be all.
    pub(crate) fn lines(text: String, first: usize, has_last: bool) -> Self {
        if first <= 1 && has_last {
            return Self::Whole(text);
        }
        Self::Lines {
            text,
            first: first.max(1),
            has_last,
        }
    }
}

/// The lines that a model gets with their numbers, as in "12: the text".
pub(crate) struct NumberedLines<'a> {
    pub(crate) first: usize,
    pub(crate) lines: Vec<&'a str>,
    /// What follows the last of them.
    pub(crate) rest: &'a str,
}

impl<'a> NumberedLines<'a> {
    /// None unless `text` starts with a number and one of the `separators`.
    pub(crate) fn parse(text: &'a str, separators: &[&str]) -> Option<Self> {
        let split = |line: &'a str| {
            let line = line.trim_start();
            let after_digits = line.trim_start_matches(|it: char| it.is_ascii_digit());
            let number: usize = line[..line.len() - after_digits.len()].parse().ok()?;
            let text = separators
                .iter()
                .find_map(|it| after_digits.strip_prefix(it))?;
            Some((number, text))
        };
        let (first, _) = split(text.split('\n').next()?)?;
        let mut lines = Vec::new();
        let mut rest = text;
        while !rest.is_empty() {
            let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
            match split(line) {
                Some((number, text)) if number.checked_sub(first) == Some(lines.len()) => {
                    lines.push(text);
                }
                _ => break,
            }
            rest = after;
        }
        Some(Self { first, lines, rest })
    }
}
