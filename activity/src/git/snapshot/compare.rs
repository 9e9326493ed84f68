//! Which files differ between two snapshots.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::EndedTool;
use super::git_changes::GitChanges;
use super::moves::Moves;
use super::state::{Content, Snapshot, StoredPath};
use super::status::{Kind, Status};
use super::store::Store;
use crate::Result;
use crate::git::changes::Side;
use crate::git::repository::Repository;
use crate::git::unreadable::UnreadableChange;

pub(super) struct Comparison<'a> {
    pub repository: &'a Repository,
    pub store: &'a Store,
    pub earlier: &'a Snapshot,
    pub now: &'a Snapshot,
    /// The status from which `now` was made.
    pub status: &'a Status,
}

impl Comparison<'_> {
    /// The paths that may have changed, each with what the agent's change started from, or with
    /// None if git brought all of it.
    pub fn differences(&self, ended: Option<EndedTool>) -> Result<BTreeMap<PathBuf, Option<Side>>> {
        let revisions = ended.map(|tool| tool.revisions).unwrap_or_default();
        let moves = Moves::of(self, ended.map(|tool| tool.squashes).unwrap_or_default())?;
        let changed = self.earlier_sides(&moves);
        if self.earlier.git == self.now.git || changed.is_empty() {
            let sides = changed.into_iter();
            return Ok(sides.map(|(path, before)| (path, Some(before))).collect());
        }
        GitChanges::new(self, &moves)?.subtract_from(changed, revisions)
    }

    /// What the earlier snapshot had at each path that may differ now.
    fn earlier_sides(&self, moves: &Moves) -> BTreeMap<PathBuf, Side> {
        let repository = self.repository;
        let mut sides = BTreeMap::new();
        for (path, entry) in &self.status.entries {
            sides.insert(path.clone(), entry.committed.clone());
        }
        for change in &moves.changes {
            // A file that a sparse checkout leaves out was not deleted.
            let is_left_out = change.after != Side::Absent
                && !sides.contains_key(&change.path)
                && repository.on_disk(&change.path) == Side::Absent;
            if !is_left_out {
                sides.insert(change.path.clone(), change.before.clone());
            }
        }
        // A file that has only stopped being ignored is not new.
        sides.retain(|path, before| *before != Side::Absent || !self.earlier.hides(path));
        for (StoredPath(path), file) in &self.earlier.files {
            let is_ignored_now = file.kind == Kind::Untracked && self.now.hides(path);
            let now = self.now.files.get(path.as_path());
            if is_ignored_now || file.is_unchanged(repository, path, now) {
                sides.remove(path);
                continue;
            }
            let before = match &file.content {
                Content::Absent => Side::Absent,
                Content::Link => Side::SubmoduleOrLink,
                Content::Text(hash) => Side::Copy(self.store.copy_path(hash)),
                Content::NoText | Content::NotCopied => {
                    Side::Unknown(UnreadableChange::NoEarlierText)
                }
            };
            sides.insert(path.clone(), before);
        }
        sides
    }
}
