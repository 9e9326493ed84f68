//! The files of `.triage/`, formats 1 and 2. `docs/reference/triage.md` describes them for users.
//!
//! Each answer is a file of its own, so two branches conflict only when they answer one place
//! differently. A text is a list of lines in JSON, so git's conversion of line ends cannot change
//! it, and its name is its hash when it was saved, so it is stored once.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use wa_runtime::{CommandStatus, Finding, Memory};
use wa_test_harness::answers::{Label, Position};

pub const FOLDER: &str = ".triage";
/// The newest format. It adds `memory`, `withheld`, and the events `result` and `stop`.
pub(super) const FORMAT: u64 = 2;
const HASH_DIGITS: usize = 16;
const MAX_SLUG_LENGTH: usize = 32;

/// The one key that every later format keeps.
#[derive(Deserialize)]
pub(super) struct FormatOnly {
    pub(super) format: u64,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AnswerFile {
    pub(super) format: u64,
    pub(super) answer: Label,
    #[serde(default)]
    pub(super) accepted: bool,
    /// This and `quote` are only for people.
    pub(super) place: String,
    #[serde(default)]
    pub(super) quote: String,
    pub(super) line: Option<usize>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) removed: bool,
    /// Only for a finding without a line.
    #[serde(default, rename = "match", skip_serializing_if = "Option::is_none")]
    pub(super) matched: Option<String>,
    pub(super) event: StoredEvent,
    pub(super) project: StoredProject,
    /// What the principle remembered before the event.
    #[serde(default, skip_serializing_if = "Memory::is_empty")]
    pub(super) memory: Memory,
}

/// An event without anything that depends on where its project lies. Each `text` is a hash.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(super) enum StoredEvent {
    Write {
        path: String,
        text: String,
        #[serde(rename = "isNew")]
        is_new: bool,
        /// Lines as [`ranges`] writes them. None is every line.
        written: Option<String>,
        removed: Option<StoredRemoval>,
    },
    Read {
        path: String,
        text: String,
    },
    Delete {
        path: String,
        text: String,
    },
    Prompt {
        text: String,
    },
    Command {
        text: String,
    },
    Output {
        command: String,
        text: String,
    },
    Tool {
        server: String,
        tool: String,
        text: String,
    },
    Result {
        command: String,
        status: CommandStatus,
        text: String,
    },
    Stop {
        text: String,
    },
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct StoredRemoval {
    pub(super) lines: String,
    /// The hash of those lines as one text.
    pub(super) text: String,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredProject {
    /// What the detector gets as `event.project`.
    pub(super) root: Option<String>,
    /// The absolute path of the event's file, or else of the working folder.
    pub(super) path: String,
    /// What the run saw of the disk. None when there were no project files to see.
    pub(super) seen: Option<BTreeMap<String, StoredPath>>,
    /// The private paths among them, which are stored as empty or as missing.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) withheld: BTreeSet<String>,
}

/// [`wa_runtime::SeenPath`], with a hash in place of a text.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum StoredPath {
    Missing,
    Other,
    Folder,
    ListedFolder,
    ListedFile,
    Size(u64),
    Unreadable(u64),
    Text(String),
}

impl StoredPath {
    /// Whether `other` tells what this does not, apart from other content.
    fn says_less_than(&self, other: &Self) -> bool {
        match other {
            Self::ListedFolder => *self == Self::Folder,
            Self::Text(_) => matches!(self, Self::ListedFile | Self::Size(_)),
            Self::Size(_) => *self == Self::ListedFile,
            _ => false,
        }
    }
}

impl StoredProject {
    /// Adds what only `today` tells. The rest stays as it was when the answer was given.
    pub(super) fn complete_with(&mut self, today: &Self) {
        if self.path != today.path {
            // One of the two was moved to the tests' root, so their paths do not fit together.
            if self.seen.iter().flatten().count() < today.seen.iter().flatten().count() {
                *self = today.clone();
            }
            return;
        }
        for (path, seen_today) in today.seen.iter().flatten() {
            let own = self.seen.get_or_insert_default();
            let is_withheld = today.withheld.contains(path);
            let is_included_now = !is_withheld && self.withheld.remove(path);
            let says_less = |seen: &StoredPath| seen.says_less_than(seen_today);
            if is_included_now || own.get(path).is_none_or(says_less) {
                own.insert(path.clone(), seen_today.clone());
                self.withheld.extend(is_withheld.then(|| path.clone()));
            }
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TextFile<Line> {
    pub(super) format: u64,
    pub(super) lines: Vec<Line>,
}

impl<'a> TextFile<&'a str> {
    /// A text's file is the same in both formats.
    pub(super) fn of(text: &'a str) -> Self {
        let lines = text.split('\n').collect();
        Self { format: 1, lines }
    }
}

pub(super) fn hash(text: &str) -> String {
    let mut digits = format!("{:x}", Sha256::digest(text));
    digits.truncate(HASH_DIGITS);
    digits
}

/// The file of a text, from the principle's folder. None if `hash` is not one.
pub(super) fn text_file(hash: &str) -> Option<String> {
    let is_hash = hash.len() == HASH_DIGITS && hash.bytes().all(|digit| digit.is_ascii_hexdigit());
    is_hash.then(|| format!("{FOLDER}/texts/{hash}.json"))
}

pub(super) fn to_json(value: &impl Serialize) -> String {
    // These types have only text as keys, so this cannot fail.
    serde_json::to_string_pretty(value).unwrap_or_default() + "\n"
}

impl AnswerFile {
    pub(super) fn position(&self) -> Position {
        Position::of(&Finding {
            line: self.line,
            removed: self.removed,
            matched: self.matched.clone(),
            ..Finding::default()
        })
    }

    /// The hashes of the texts that it names.
    pub(super) fn texts(&self) -> Vec<&str> {
        let mut hashes = match &self.event {
            StoredEvent::Write {
                text,
                removed: Some(removed),
                ..
            } => vec![text.as_str(), &removed.text],
            StoredEvent::Write { text, .. }
            | StoredEvent::Read { text, .. }
            | StoredEvent::Delete { text, .. }
            | StoredEvent::Prompt { text }
            | StoredEvent::Command { text }
            | StoredEvent::Output { text, .. }
            | StoredEvent::Tool { text, .. }
            | StoredEvent::Result { text, .. }
            | StoredEvent::Stop { text } => vec![text.as_str()],
        };
        for (_, seen) in self.project.seen.iter().flatten() {
            if let StoredPath::Text(hash) = seen {
                hashes.push(hash);
            }
        }
        hashes
    }

    /// An answer that needs nothing of format 2 stays readable for the whole team.
    pub(super) fn with_lowest_format(mut self) -> Self {
        let is_new_event = matches!(
            self.event,
            StoredEvent::Result { .. } | StoredEvent::Stop { .. }
        );
        let needs_more =
            is_new_event || !self.memory.is_empty() || !self.project.withheld.is_empty();
        self.format = if needs_more { FORMAT } else { 1 };
        self
    }
}

impl StoredEvent {
    /// The file's name, or else the kind of event.
    pub(super) fn subject(&self) -> &str {
        match self {
            Self::Write { path, .. } | Self::Read { path, .. } | Self::Delete { path, .. } => {
                path.rsplit('/').next().unwrap_or_default()
            }
            Self::Prompt { .. } => "prompt",
            Self::Command { .. } => "command",
            Self::Output { .. } => "output",
            Self::Tool { .. } => "tool",
            Self::Result { .. } => "result",
            Self::Stop { .. } => "stop",
        }
    }
}

/// An answer's file, from the principle's folder. Everyone who answers a place gets the same one.
pub(super) fn answer_name(event: &StoredEvent, memory: &Memory, position: &Position) -> String {
    let subject = event.subject().to_ascii_lowercase();
    let words = subject.split(|letter: char| !letter.is_ascii_alphanumeric());
    let mut slug = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    slug.truncate(MAX_SLUG_LENGTH);
    let finding = position.as_finding();
    let mut identity = to_json(&(event, finding.line, finding.removed, &finding.matched));
    if !memory.is_empty() {
        identity += &to_json(memory);
    }
    let line = finding.line.map(|line| line.to_string());
    let mut parts = vec![slug, line.unwrap_or_default(), hash(&identity)];
    parts.retain(|part| !part.is_empty());
    format!("{FOLDER}/{}.json", parts.join("-"))
}

/// Sorted numbers as "1-3,7".
pub(super) fn ranges(numbers: &[usize]) -> String {
    let mut parts = Vec::new();
    for run in numbers.chunk_by(|number, next| number + 1 == *next) {
        match run {
            [only] => parts.push(only.to_string()),
            [first, .., last] => parts.push(format!("{first}-{last}")),
            [] => {}
        }
    }
    parts.join(",")
}

/// The numbers that [`ranges`] wrote. None unless they rise from 1 and there are at most `max`.
pub(super) fn numbers(ranges: &str, max: usize) -> Option<Vec<usize>> {
    let mut numbers: Vec<usize> = Vec::new();
    for part in ranges.split_terminator(',') {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let first: u32 = first.parse().ok()?;
        let last: u32 = last.parse().ok()?;
        let (first, last) = (first as usize, last as usize);
        let rises = first > numbers.last().copied().unwrap_or(0) && first <= last;
        if !rises || numbers.len() + (last - first) >= max {
            return None;
        }
        numbers.extend(first..=last);
    }
    Some(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_numbers_come_back_from_their_ranges() {
        assert_eq!(ranges(&[1, 2, 3, 7, 9, 10]), "1-3,7,9-10");
        assert_eq!(numbers("1-3,7,9-10", 6), Some(vec![1, 2, 3, 7, 9, 10]));
        assert_eq!(numbers("", 0), Some(Vec::new()));
    }

    #[test]
    fn ranges_that_wa_never_writes_are_refused() {
        for damaged in ["0", "3,2", "5-4", "1-3,3", "a", "1-7", "1-99999999999"] {
            assert_eq!(numbers(damaged, 6), None, "{damaged}");
        }
    }
}
