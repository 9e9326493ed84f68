//! What changed in a work tree or in a commit. A rename is a delete and a new file.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use wa_runtime::disk::{self, NoEvent};

use super::blobs::Blobs;
use super::repository::{Repository, output};
use crate::{EventMaker, Occurrence};

const RAW_FORMAT: [&str; 4] = ["--raw", "-z", "--no-renames", "--no-abbrev"];

/// What stands at a path before or after a change.
#[derive(Clone, PartialEq)]
enum Side {
    Absent,
    Blob(String),
    WorkTree,
    SubmoduleOrLink,
}

impl Side {
    fn recorded(mode: &str, id: &str) -> Self {
        if mode == "000000" {
            Self::Absent
        } else if mode.starts_with("100") {
            Self::Blob(id.to_owned())
        } else {
            Self::SubmoduleOrLink
        }
    }

    fn in_work_tree(path: &Path, before: &Self) -> Self {
        let was_file = matches!(before, Self::Blob(_));
        match path.symlink_metadata() {
            Ok(metadata) if metadata.is_file() => Self::WorkTree,
            Ok(metadata) if metadata.is_symlink() || !was_file => Self::SubmoduleOrLink,
            _ => Self::Absent,
        }
    }
}

/// One absolute path that may have changed.
pub(super) struct Change {
    pub(super) path: PathBuf,
    before: Side,
    after: Side,
    commit: Option<Arc<str>>,
}

/// Parses git's raw format, in which ":mode mode id id status" and the path take turns.
fn parse_raw(root: &Path, raw: &str, commit: Option<&Arc<str>>) -> Vec<Change> {
    let mut fields = raw.split_terminator('\0');
    let mut changes = Vec::new();
    while let (Some(facts), Some(path)) = (fields.next(), fields.next()) {
        let facts: Vec<&str> = facts.trim_start_matches(':').split(' ').collect();
        if let [old_mode, new_mode, old_id, new_id, _status] = facts[..] {
            changes.push(Change {
                path: root.join(path),
                before: Side::recorded(old_mode, old_id),
                after: Side::recorded(new_mode, new_id),
                commit: commit.cloned(),
            });
        }
    }
    changes
}

fn writes_before_deletes(mut changes: Vec<Change>) -> Vec<Change> {
    changes.retain(|change| change.before != change.after || change.after == Side::SubmoduleOrLink);
    changes.sort_by_key(|change| change.after == Side::Absent);
    changes
}

impl Repository {
    /// The work tree against `commit`, untracked files included. Without one, every file is new.
    pub(super) fn changes_since(&self, commit: Option<&str>) -> crate::Result<Vec<Change>> {
        let mut sides_before: BTreeMap<PathBuf, Side> = BTreeMap::new();
        let mut list_new = vec!["ls-files", "-z", "--others", "--exclude-standard"];
        if let Some(commit) = commit {
            // Unlike `git diff`, this never refreshes the index. It may list a touched file.
            let arguments = [&["diff-index"], &RAW_FORMAT[..], &[commit, "--"]].concat();
            for change in parse_raw(&self.root, &output(&self.root, arguments)?, None) {
                sides_before.insert(change.path, change.before);
            }
        } else {
            list_new.push("--cached");
        }
        for path in output(&self.root, list_new)?.split_terminator('\0') {
            sides_before
                .entry(self.root.join(path))
                .or_insert(Side::Absent);
        }
        let mut changes = Vec::new();
        for (path, before) in sides_before {
            let after = Side::in_work_tree(&path, &before);
            changes.push(Change {
                path,
                before,
                after,
                commit: None,
            });
        }
        Ok(writes_before_deletes(changes))
    }

    /// What `commit` changed below `folder`.
    pub(super) fn changes_of(
        &self,
        commit: &Arc<str>,
        folder: &Path,
    ) -> crate::Result<Vec<Change>> {
        let command = ["diff-tree", "-r", "--root", "--no-commit-id"];
        let raw = output(
            folder,
            [&command[..], &RAW_FORMAT, &[commit, "--", "."]].concat(),
        )?;
        Ok(writes_before_deletes(parse_raw(
            &self.root,
            &raw,
            Some(commit),
        )))
    }

    /// Whether git changes the file's bytes when it stores them, as it does for `core.autocrlf`.
    fn converts(&self, path: &Path) -> bool {
        let hash = |flag: &str| {
            let arguments = ["hash-object", flag, "--"].map(OsStr::new);
            output(&self.root, arguments.into_iter().chain([path.as_os_str()])).ok()
        };
        hash("--filters") != hash("--no-filters")
    }
}

/// Reads both texts of a change, and makes its event.
pub(super) struct ChangeReader {
    repository: Repository,
    blobs: Blobs,
    maker: EventMaker,
}

impl ChangeReader {
    pub(super) fn open(repository: Repository, cwd: &Path) -> crate::Result<Self> {
        Ok(Self {
            blobs: Blobs::open(&repository)?,
            repository,
            maker: EventMaker::new(cwd),
        })
    }

    /// None when the text is the same after all.
    pub(super) fn read(&self, change: &Change) -> Result<Option<Occurrence>, NoEvent> {
        let Change { path, commit, .. } = change;
        if change.after == Side::Absent {
            let event = self.maker.delete(path, &self.text(path, &change.before)?);
            return Ok(Some(Occurrence {
                commit: commit.clone(),
                ..Occurrence::new(event)
            }));
        }
        let after = self.text(path, &change.after)?;
        let mut before = self.text(path, &change.before).ok();
        if let Some(stored) = &mut before
            && change.after == Side::WorkTree
            && after.contains("\r\n")
            && !stored.contains('\r')
            && self.repository.converts(path)
        {
            *stored = stored.replace('\n', "\r\n");
        }
        if before.as_ref() == Some(&after) {
            return Ok(None);
        }
        let is_new = change.before == Side::Absent;
        let event = self.maker.write(path, &after, before.as_deref(), is_new);
        Ok(Some(Occurrence {
            before,
            commit: commit.clone(),
            ..Occurrence::new(event)
        }))
    }

    fn text(&self, path: &Path, side: &Side) -> Result<String, NoEvent> {
        match side {
            Side::Blob(id) => self.blobs.text(id),
            Side::WorkTree => disk::read_text(path),
            Side::Absent | Side::SubmoduleOrLink => Err(NoEvent::SubmoduleOrLink),
        }
    }
}
