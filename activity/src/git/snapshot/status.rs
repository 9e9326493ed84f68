//! Asks git, in one process, for `HEAD` and the files that differ from it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::MAX_UNCOMMITTED_FILES;
use super::store::Store;
use crate::git::changes::Side;
use crate::git::command::{path_of, records};
use crate::git::repository::Repository;
use crate::{ActivityError, Result};

#[derive(Default)]
pub(super) struct Status {
    /// None before the first commit.
    pub head: Option<String>,
    /// The files that may differ from `HEAD`.
    pub entries: BTreeMap<PathBuf, Entry>,
    /// The ignored files and folders, and the repositories inside this one.
    pub hidden: Vec<PathBuf>,
}

pub(super) struct Entry {
    pub kind: Kind,
    /// What `HEAD` has at the path.
    pub committed: Side,
    /// What the index has there, if that differs.
    pub staged: Option<Side>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Kind {
    Tracked,
    Untracked,
    /// It has a conflict.
    Unmerged,
}

impl Status {
    /// It leaves out the files below `excluded`.
    pub fn of(repository: &Repository, store: &Store, excluded: &Path) -> Result<Self> {
        let printed = match ask(repository, store) {
            // The private index may be damaged.
            Err(ActivityError::GitFailed(_)) => {
                store.forget_index();
                ask(repository, store)?
            }
            answer => answer?,
        };
        let mut status = Self::default();
        for record in records(&printed) {
            status.add(repository, record, excluded);
            if status.entries.len() > MAX_UNCOMMITTED_FILES {
                return Err(ActivityError::TooManyFiles);
            }
        }
        Ok(status)
    }

    /// For a work tree that has no earlier snapshot: what `HEAD` has for each uncommitted file that
    /// was written after `start`.
    pub fn modified_since(&self, start: SystemTime) -> BTreeMap<PathBuf, Option<Side>> {
        let mut differences = BTreeMap::new();
        for (path, entry) in &self.entries {
            let modified = path.symlink_metadata().and_then(|it| it.modified());
            if entry.kind != Kind::Unmerged && modified.is_ok_and(|time| time > start) {
                let before = entry.staged.as_ref().unwrap_or(&entry.committed);
                differences.insert(path.clone(), Some(before.clone()));
            }
        }
        differences
    }

    fn add(&mut self, repository: &Repository, record: &[u8], excluded: &Path) {
        // The first letter tells how many words come before the path.
        let count = match record.first() {
            Some(b'?' | b'!') => 1,
            Some(b'#') => 2,
            Some(b'1') => 8,
            Some(b'u') => 10,
            _ => return,
        };
        let mut parts = record.splitn(count + 1, |byte| *byte == b' ');
        let mut words = Vec::new();
        for word in parts.by_ref().take(count) {
            words.push(str::from_utf8(word).unwrap_or_default());
        }
        let rest = parts.next().unwrap_or_default();
        let path = repository.root.join(path_of(rest));
        // A sparse checkout leaves files out that git still counts as there.
        let is_left_out = |mode| mode != "000000" && repository.on_disk(&path) == Side::Absent;
        let (kind, committed, staged) = match words[..] {
            ["#", "branch.oid"] if rest != b"(initial)" => {
                self.head = Some(String::from_utf8_lossy(rest).into_owned());
                return;
            }
            _ if path.starts_with(excluded) => return,
            // The only folders that git lists as untracked are other repositories.
            [sign] if sign == "!" || rest.ends_with(b"/") => return self.hidden.push(path),
            ["?"] => (Kind::Untracked, Side::Absent, None),
            ["1", _, _, mode, index_mode, disk_mode, id, index_id] if !is_left_out(disk_mode) => {
                let staged = (id != index_id).then(|| Side::recorded(index_mode, index_id));
                (Kind::Tracked, Side::recorded(mode, id), staged)
            }
            ["u", _, _, _, mode, _, disk_mode, _, id, _] if !is_left_out(disk_mode) => {
                (Kind::Unmerged, Side::recorded(mode, id), None)
            }
            _ => return,
        };
        // A file that has only left the index comes twice: first as deleted, then as untracked.
        self.entries.entry(path).or_insert(Entry {
            kind,
            committed,
            staged,
        });
    }
}

/// Git may refresh the private index, so that it hashes a touched file only once.
fn ask(repository: &Repository, store: &Store) -> Result<Vec<u8>> {
    let mut command = repository.git_with_private(&store.index(repository)?, &store.objects());
    command.args(["status", "--porcelain=v2", "-z", "--branch"]);
    command.args(["--no-ahead-behind", "--no-renames", "--ignored=matching"]);
    command.args(["--untracked-files=all", "--ignore-submodules=all"]);
    repository.run(&mut command, &[])
}
