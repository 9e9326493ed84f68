//! Recognises work that was played already. A fork or a resume copies the records before it.

use std::collections::HashSet;
use std::mem::discriminant;
use std::sync::{Arc, Mutex, PoisonError};

use super::entry::{Context, Entry, RecordedFile, hash_of};
use super::listing::Transcript;
use super::reader::TranscriptReader;
use crate::action::Action;

/// The fingerprints of all entries of a run.
pub(super) type Played = Arc<Mutex<HashSet<u64>>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EntryOrigin {
    New,
    /// The fork continues from its files.
    FromEarlierConversation,
    Repeated,
}

pub(super) struct Copies {
    in_run: Played,
    in_conversation: HashSet<u64>,
}

impl Copies {
    pub(super) fn new(in_run: Played) -> Self {
        Self {
            in_run,
            in_conversation: HashSet::new(),
        }
    }

    /// Says whether the entry was met before, and remembers it.
    pub(super) fn check(&mut self, context: &Context, entry: &Entry) -> EntryOrigin {
        let Some(fingerprint) = fingerprint(context, entry) else {
            return EntryOrigin::New;
        };
        let mut in_run = self.in_run.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.in_conversation.insert(fingerprint) {
            EntryOrigin::Repeated
        } else if !in_run.insert(fingerprint) {
            EntryOrigin::FromEarlierConversation
        } else {
            EntryOrigin::New
        }
    }
}

/// The fingerprint of a transcript's first action, which its forks have too.
pub(super) fn first_action(transcript: &Transcript) -> Option<u64> {
    let mut reader = TranscriptReader::open(transcript.clone()).ok()?;
    while reader.advance() {
        if let (context, entry @ (Entry::Action(_) | Entry::Files(_)), _) = reader.pop()? {
            return fingerprint(&context, &entry);
        }
    }
    None
}

/// Some ids are short, so what was done counts too.
fn fingerprint(context: &Context, entry: &Entry) -> Option<u64> {
    let id = context.id?;
    let subject = match entry {
        Entry::Action(action) => {
            let text = match action {
                Action::Prompt { text } | Action::SubagentTask { text } | Action::Stop { text } => {
                    text
                }
                Action::Command { command } | Action::Output { command, .. } => command,
                Action::Tool { tool, .. } => tool,
                Action::Files(_) => return None,
            };
            hash_of((discriminant(action), text))
        }
        // A copy of a patch may list its files in another order.
        Entry::Files(files) => {
            let hash = |RecordedFile { operation, .. }: &RecordedFile| {
                hash_of((discriminant(&operation.effect), &operation.path))
            };
            files.iter().map(hash).fold(0, u64::wrapping_add)
        }
        Entry::UnreadCall(name) => hash_of(name),
        Entry::Compact => 0,
        _ => return None,
    };
    Some(hash_of((id, subject)))
}
