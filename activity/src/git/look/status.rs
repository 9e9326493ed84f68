//! Asks git, in one process, for `HEAD` and the files that differ from it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::store::LookStore;
use crate::git::changes::Side;
use crate::git::command::{path_of, quoted, records};
use crate::git::repository::Repository;
use crate::{ActivityError, Result};

#[derive(Default)]
pub(super) struct Status {
    /// None before the first commit.
    pub(super) head: Option<String>,
    /// What `HEAD` has for each file that may differ from it.
    pub(super) committed: BTreeMap<PathBuf, Side>,
}

impl Status {
    pub(super) fn of(repository: &Repository, store: &LookStore) -> Result<Self> {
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
            status.add(repository, record);
        }
        Ok(status)
    }

    fn add(&mut self, repository: &Repository, record: &[u8]) {
        // The first letter tells how many words come before the path.
        let count = match record.first() {
            Some(b'?') => 1,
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
        match words[..] {
            ["#", "branch.oid"] if rest != b"(initial)" => {
                self.head = Some(String::from_utf8_lossy(rest).into_owned());
            }
            ["?"] => {
                self.committed.entry(path).or_insert(Side::Absent);
            }
            ["1", _, _, mode, _, disk_mode, id, _]
            | ["u", _, _, _, mode, _, disk_mode, _, id, _] => {
                // A sparse checkout leaves files out that git still counts as there.
                if disk_mode != "000000" && repository.on_disk(&path) == Side::Absent {
                    return;
                }
                self.committed.insert(path, Side::recorded(mode, id));
            }
            _ => {}
        }
    }
}

/// Git may refresh the private index, so that it hashes a touched file only once.
fn ask(repository: &Repository, store: &LookStore) -> Result<Vec<u8>> {
    let objects = repository.common_folder().join("objects");
    let mut command = repository.git();
    command
        .env("GIT_INDEX_FILE", store.index(repository)?)
        .env("GIT_OBJECT_DIRECTORY", store.objects())
        .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted(&objects))
        .env("GIT_OPTIONAL_LOCKS", "1");
    // One part of a split index would be written into the repository.
    command.args(["-c", "core.splitIndex=false"]);
    command.args(["status", "--porcelain=v2", "-z", "--branch"]);
    command.args(["--no-ahead-behind", "--no-renames"]);
    command.args(["--untracked-files=all", "--ignore-submodules=all"]);
    repository.run(&mut command, &[])
}
