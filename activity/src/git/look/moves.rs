//! Tells the files that a checkout, pull or reset brought from those that were committed here.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::Result;
use crate::git::changes::Change;
use crate::git::repository::Repository;

/// How the reflog names the actions that record the work tree and leave it as it is.
const COMMIT_ACTIONS: [&str; 3] = ["commit", "commit (amend)", "commit (initial)"];
const MAX_MOVES: usize = 100;

/// What happened to `HEAD` between two looks.
#[derive(Default)]
pub(super) struct Moves {
    pub(super) changes: Vec<Change>,
    /// The paths that changed through anything but a commit.
    pub(super) brought: BTreeSet<PathBuf>,
}

struct ReflogEntry {
    /// Where `HEAD` was afterwards.
    id: String,
    is_commit: bool,
}

impl Moves {
    pub(super) fn between(
        repository: &Repository,
        old: Option<&str>,
        new: Option<&str>,
    ) -> Result<Self> {
        if old == new {
            return Ok(Self::default());
        }
        let changes = repository.changes_between(old, new)?;
        let entries = reflog_between(repository, old, new).unwrap_or_default();
        let mut brought = BTreeSet::new();
        if !entries.iter().any(|entry| entry.is_commit) {
            brought.extend(changes.iter().map(|change| change.path.clone()));
            return Ok(Self { changes, brought });
        }
        let mut from = old;
        for run in entries.chunk_by(|left, right| left.is_commit == right.is_commit) {
            let to = run.last().map(|entry| entry.id.as_str());
            if !run[0].is_commit {
                for change in repository.changes_between(from, to)? {
                    brought.insert(change.path);
                }
            }
            from = to;
        }
        Ok(Self { changes, brought })
    }
}

/// The moves from `old` to `new`, oldest first. None when the reflog does not have them all.
fn reflog_between(
    repository: &Repository,
    old: Option<&str>,
    new: Option<&str>,
) -> Option<Vec<ReflogEntry>> {
    let most = format!("--max-count={MAX_MOVES}");
    let command = ["log", "--walk-reflogs", "--no-show-signature", &most];
    let arguments = [&command[..], &["--format=%H %gs", "HEAD", "--"]].concat();
    let mut entries = Vec::new();
    let mut has_start = false;
    for line in repository.lines(&arguments).ok()? {
        let (id, subject) = line.split_once(' ')?;
        if Some(id) == old {
            has_start = true;
            break;
        }
        let action = subject.split(':').next()?;
        entries.push(ReflogEntry {
            id: id.to_owned(),
            is_commit: COMMIT_ACTIONS.contains(&action),
        });
    }
    let is_whole = has_start || (old.is_none() && entries.len() < MAX_MOVES);
    if !is_whole || Some(entries.first()?.id.as_str()) != new {
        return None;
    }
    entries.reverse();
    Some(entries)
}
