//! What changed in a work tree or between commits. A rename is a delete and a new file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wa_runtime::disk::MAX_FILE_BYTES;

use super::blobs::Blobs;
use super::command::{path_of, records};
use super::conversion::Conversion;
use super::repository::Repository;
use super::unreadable::UnreadableChange;
use crate::Result;

pub(super) const RAW_FORMAT: [&str; 4] = ["--raw", "-z", "--no-renames", "--no-abbrev"];

/// What stands at a path before or after a change.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Side {
    Absent,
    Blob(String),
    WorkTree,
    /// A snapshot's copy of a text that was in the work tree earlier.
    Copy(PathBuf),
    /// A link that git has stored, with its id.
    Link(String),
    SubmoduleOrLink,
    Unknown(UnreadableChange),
}

impl Side {
    pub(super) fn recorded(mode: &str, id: &str) -> Self {
        let is_stored = id.bytes().any(|digit| digit != b'0');
        if mode == "000000" {
            Self::Absent
        } else if mode == "120000" && is_stored {
            Self::Link(id.to_owned())
        } else if !mode.starts_with("100") {
            Self::SubmoduleOrLink
        } else if !is_stored {
            Self::WorkTree
        } else {
            Self::Blob(id.to_owned())
        }
    }
}

/// One absolute path that may have changed.
pub(super) struct Change {
    pub(super) path: PathBuf,
    pub(super) before: Side,
    pub(super) after: Side,
    /// What git does to the file in the work tree when it stores it.
    pub(super) conversion: Conversion,
    pub(super) commit: Option<Arc<str>>,
}

impl Change {
    pub(super) fn new(path: PathBuf, before: Side, after: Side) -> Self {
        Self {
            path,
            before,
            after,
            conversion: Conversion::default(),
            commit: None,
        }
    }
}

/// Parses git's raw format, in which ":mode mode id id status" and the path take turns.
pub(super) fn parse_raw(root: &Path, raw: &[u8]) -> Vec<Change> {
    let mut fields = records(raw);
    let mut changes = Vec::new();
    while let (Some(facts), Some(path)) = (fields.next(), fields.next()) {
        let facts = String::from_utf8_lossy(facts);
        let facts: Vec<&str> = facts.trim_start_matches(':').split(' ').collect();
        if let [old_mode, new_mode, old_id, new_id, _status] = facts[..] {
            changes.push(Change::new(
                root.join(path_of(path)),
                Side::recorded(old_mode, old_id),
                Side::recorded(new_mode, new_id),
            ));
        }
    }
    changes
}

pub(super) fn writes_before_deletes(mut changes: Vec<Change>) -> Vec<Change> {
    changes.retain(|change| change.before != change.after || change.after == Side::SubmoduleOrLink);
    changes.sort_by_key(|change| change.after == Side::Absent);
    changes
}

impl Repository {
    /// The work tree against `commit`, untracked files included. Without one, every file is new.
    pub(super) fn changes_since(&self, commit: Option<&str>) -> Result<Vec<Change>> {
        let earlier = self.or_empty_tree(commit)?;
        // Unlike `git diff`, this never refreshes the index. It may list a touched file.
        let raw = self.output(&[&["diff-index"], &RAW_FORMAT[..], &[&earlier, "--"]].concat())?;
        let blobs = Blobs::of(self);
        let mut by_path = BTreeMap::new();
        for mut change in parse_raw(&self.root, &raw) {
            // A file that has only left the index was not deleted.
            if change.after == Side::Absent && self.on_disk(&change.path) == Side::WorkTree {
                change.after = Side::WorkTree;
            }
            // Git also lists a link that was only made anew.
            if let Side::Link(id) = &change.before
                && let Ok(goal) = change.path.read_link()
                && change.after != Side::Absent
                && blobs
                    .bytes(id, MAX_FILE_BYTES)
                    .is_ok_and(|old| path_of(&old) == goal)
            {
                continue;
            }
            by_path.insert(change.path.clone(), change);
        }
        let untracked = self.output(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        for name in records(&untracked) {
            let path = self.root.join(path_of(name));
            let after = match self.on_disk(&path) {
                Side::WorkTree => Side::WorkTree,
                // The only folders that git lists are other repositories.
                _ => Side::SubmoduleOrLink,
            };
            let change = Change::new(path.clone(), Side::Absent, after);
            by_path.entry(path).or_insert(change);
        }
        let mut changes: Vec<Change> = by_path.into_values().collect();
        self.compare_with_disk(&mut changes)?;
        Ok(writes_before_deletes(changes))
    }

    /// The changes from one commit to another. None stands for the time before the first commit.
    pub(super) fn changes_between(
        &self,
        old: Option<&str>,
        new: Option<&str>,
    ) -> Result<Vec<Change>> {
        let old = self.or_empty_tree(old)?;
        let new = self.or_empty_tree(new)?;
        let arguments = [&["diff-tree", "-r"], &RAW_FORMAT[..], &[&old, &new, "--"]].concat();
        Ok(parse_raw(&self.root, &self.output(&arguments)?))
    }

    fn or_empty_tree(&self, commit: Option<&str>) -> Result<String> {
        match commit {
            Some(commit) => Ok(commit.to_owned()),
            None => Ok(self
                .lines(&["hash-object", "-t", "tree", "--stdin"])?
                .concat()),
        }
    }

    /// What the work tree has at `path`. A folder is no file.
    pub(super) fn on_disk(&self, path: &Path) -> Side {
        match path.symlink_metadata() {
            Ok(metadata) if metadata.is_dir() || self.is_behind_link(path) => Side::Absent,
            Ok(metadata) if metadata.is_symlink() => Side::SubmoduleOrLink,
            Ok(_) => Side::WorkTree,
            Err(_) => Side::Absent,
        }
    }
}
