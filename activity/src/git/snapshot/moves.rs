//! Reads from the reflog which files were committed here, and which came with a move of `HEAD`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::PathBuf;

use super::compare::Comparison;
use super::squash::Squash;
use super::state::{GitState, REFLOG};
use crate::Result;
use crate::git::changes::{Change, Side};
use crate::git::repository::Repository;

/// How the reflog names the actions that record the work tree and leave it as it is.
const COMMIT_ACTIONS: [&str; 3] = ["commit", "commit (amend)", "commit (initial)"];
/// These record the work tree too, if the operation that they conclude had stopped earlier.
const CONCLUDING_ACTIONS: [&str; 3] = ["(merge)", "(cherry-pick)", "(continue)"];
const MAX_MOVES: usize = 100;

/// What happened to `HEAD` between two snapshots.
#[derive(Default)]
pub(super) struct Moves {
    pub changes: Vec<Change>,
    /// What a checkout, pull, reset or the like put at each path, before any commit of it.
    pub brought: BTreeMap<PathBuf, Side>,
    /// The paths whose content in `HEAD` was committed here.
    pub committed: BTreeSet<PathBuf>,
    /// The commits that `HEAD` has been at.
    pub visited: Vec<String>,
}

struct ReflogEntry {
    /// Where `HEAD` was afterwards.
    id: String,
    is_commit: bool,
}

impl Moves {
    pub fn of(comparison: &Comparison, squashes: &[Squash]) -> Result<Self> {
        let repository = comparison.repository;
        let (earlier, now) = (&comparison.earlier.git, &comparison.now.git);
        let (old, new) = (earlier.head.as_deref(), now.head.as_deref());
        let mut moves = Self::default();
        if old == new {
            return Ok(moves);
        }
        moves.changes = repository.changes_between(old, new)?;
        // Without a reflog, nothing is known to have been committed here.
        let entries = reflog_between(repository, earlier, now).unwrap_or_else(|| {
            let (id, is_commit) = (new.unwrap_or_default().to_owned(), false);
            vec![ReflogEntry { id, is_commit }]
        });
        // For each path: what its last commit made of it, and what had been brought until then.
        let mut commits: BTreeMap<PathBuf, (Side, Option<Side>)> = BTreeMap::new();
        let mut from = old;
        for run in entries.chunk_by(|left, right| left.is_commit == right.is_commit) {
            let to = run.last().map(|entry| entry.id.as_str());
            let changes = if run.len() == entries.len() {
                &moves.changes
            } else {
                &repository.changes_between(from, to)?
            };
            if let Some(ours) = from.filter(|_| run[0].is_commit) {
                let merge = |it: &Squash| it.changes(repository, comparison.store, ours).ok();
                for Change { path, after, .. } in squashes.iter().filter_map(merge).flatten() {
                    if commits.get(&path).is_none_or(|(made, _)| *made != after) {
                        moves.brought.insert(path, after);
                    }
                }
            }
            for Change { path, after, .. } in changes {
                if run[0].is_commit {
                    let brought = moves.brought.get(path).cloned();
                    commits.insert(path.clone(), (after.clone(), brought));
                } else {
                    moves.brought.insert(path.clone(), after.clone());
                }
            }
            from = to;
        }
        // A commit stays the agent's work when it comes back, as in a merge of its branch.
        for Change { path, after, .. } in &moves.changes {
            if let Some((_, brought)) = commits.remove(path).filter(|(made, _)| made == after) {
                moves.brought.remove(path);
                moves.brought.extend(brought.map(|it| (path.clone(), it)));
                moves.committed.insert(path.clone());
            }
        }
        moves.visited = entries.into_iter().map(|entry| entry.id).collect();
        Ok(moves)
    }
}

/// The moves from `earlier` to `now`, oldest first. None when the reflog does not have them all.
fn reflog_between(
    repository: &Repository,
    earlier: &GitState,
    now: &GitState,
) -> Option<Vec<ReflogEntry>> {
    let (old, new) = (earlier.head.as_deref(), now.head.as_deref());
    let has_concluded = !earlier.operation.is_subset(&now.operation);
    let max_count = format!("--max-count={MAX_MOVES}");
    let command = ["log", "--walk-reflogs", "--no-show-signature", &max_count];
    let arguments = [&command[..], &["--format=%H %gs", "HEAD", "--"]].concat();
    let mut entries = Vec::new();
    let mut has_start = false;
    // `HEAD` may have come back to where it was in between.
    let known_moves = count_reflog_lines(repository, earlier.reflog_bytes).unwrap_or(0);
    for line in repository.lines(&arguments).ok()? {
        let (id, subject) = line.split_once(' ')?;
        if Some(id) == old && entries.len() >= known_moves {
            has_start = true;
            break;
        }
        let action = subject.split(':').next()?;
        let concludes = CONCLUDING_ACTIONS.iter().any(|end| action.ends_with(end));
        entries.push(ReflogEntry {
            id: id.to_owned(),
            is_commit: COMMIT_ACTIONS.contains(&action) || (concludes && has_concluded),
        });
    }
    let is_whole = has_start || (old.is_none() && entries.len() < MAX_MOVES);
    if !is_whole || Some(entries.first()?.id.as_str()) != new {
        return None;
    }
    entries.reverse();
    Some(entries)
}

fn count_reflog_lines(repository: &Repository, after_bytes: u64) -> io::Result<usize> {
    let mut file = File::open(repository.git_folder.join(REFLOG))?;
    file.seek(SeekFrom::Start(after_bytes))?;
    Ok(BufReader::new(file).split(b'\n').take(MAX_MOVES).count())
}
