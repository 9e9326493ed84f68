//! What changed in a work tree or in a commit, as events. A rename is a delete and a new file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wa_runtime::disk::{self, NoEvent, Session};
use wa_runtime::{Detail, Event, EventFile, change};

use super::{Blobs, Repository, output};
use crate::error::Result;

#[derive(Clone, PartialEq)]
enum Side {
    Absent,
    Blob(String),
    WorkTree,
    /// A submodule or a link.
    NoFile,
}

impl Side {
    fn recorded(mode: &str, id: &str) -> Self {
        match mode {
            "000000" => Self::Absent,
            _ if mode.starts_with("100") => Self::Blob(id.to_owned()),
            _ => Self::NoFile,
        }
    }
}

/// One path that may have changed.
pub struct Change {
    /// Absolute.
    pub path: PathBuf,
    before: Side,
    after: Side,
}

pub struct Changed {
    pub event: Event,
    /// The text before an edit.
    pub before: Option<String>,
}

/// Parses `--raw -z`: ":mode mode id id status", then the path.
fn parse(root: &Path, raw: &str) -> Vec<Change> {
    let fields: Vec<&str> = raw.split_terminator('\0').collect();
    let change = |entry: &[&str]| {
        let facts: Vec<&str> = entry[0].trim_start_matches(':').split(' ').collect();
        let [old_mode, new_mode, old, new, _] = facts[..] else {
            return None;
        };
        Some(Change {
            path: root.join(entry[1]),
            before: Side::recorded(old_mode, old),
            after: Side::recorded(new_mode, new),
        })
    };
    fields.chunks_exact(2).filter_map(change).collect()
}

fn writes_first(mut changes: Vec<Change>) -> Vec<Change> {
    changes.retain(|it| it.before != it.after || it.after == Side::NoFile);
    changes.sort_by_key(|it| it.after == Side::Absent);
    changes
}

impl Repository {
    /// The work tree against `commit`, untracked files included. Without a commit, every file is new.
    pub fn changes_since(&self, commit: Option<&str>) -> Result<Vec<Change>> {
        let mut before: BTreeMap<PathBuf, Side> = BTreeMap::new();
        let mut listing = vec!["ls-files", "-z", "--others", "--exclude-standard"];
        match commit {
            // Unlike `git diff`, this never refreshes the index. It may list a file that was only touched.
            Some(commit) => {
                let raw = output(
                    &self.root,
                    [
                        "diff-index",
                        "--raw",
                        "-z",
                        "--no-renames",
                        "--no-abbrev",
                        commit,
                        "--",
                    ],
                )?;
                before.extend(
                    parse(&self.root, &raw)
                        .into_iter()
                        .map(|it| (it.path, it.before)),
                );
            }
            None => listing.push("--cached"),
        }
        for path in output(&self.root, listing)?.split_terminator('\0') {
            before.entry(self.root.join(path)).or_insert(Side::Absent);
        }
        let changes = before.into_iter().map(|(path, before)| {
            let after = match path.symlink_metadata() {
                Ok(it) if it.is_file() => Side::WorkTree,
                Ok(it) if it.is_symlink() || !matches!(before, Side::Blob(_)) => Side::NoFile,
                _ => Side::Absent,
            };
            Change {
                path,
                before,
                after,
            }
        });
        Ok(writes_first(changes.collect()))
    }

    /// What `commit` changed below `folder`.
    pub fn changes_of(&self, commit: &str, folder: &Path) -> Result<Vec<Change>> {
        let arguments = [
            "diff-tree",
            "-r",
            "--root",
            "--raw",
            "-z",
            "--no-renames",
            "--no-abbrev",
            "--no-commit-id",
            commit,
            "--",
            ".",
        ];
        Ok(writes_first(parse(&self.root, &output(folder, arguments)?)))
    }

    /// Whether git changes the file's bytes when it stores them, as it does for `core.autocrlf`.
    fn converts(&self, path: &Path) -> bool {
        let hash = |flag: &str| {
            output(
                &self.root,
                [
                    "hash-object".as_ref(),
                    flag.as_ref(),
                    "--".as_ref(),
                    path.as_os_str(),
                ],
            )
            .ok()
        };
        hash("--filters") != hash("--no-filters")
    }
}

impl Change {
    /// None when the text is the same after all.
    pub fn event(
        &self,
        repository: &Repository,
        blobs: &Blobs,
        session: &Session,
    ) -> std::result::Result<Option<Changed>, NoEvent> {
        let read = |side: &Side| match side {
            Side::Blob(id) => blobs.text(id),
            Side::WorkTree => disk::read_text(&self.path),
            Side::Absent | Side::NoFile => Err(NoEvent::SubmoduleOrLink),
        };
        if self.after == Side::Absent {
            return Ok(Some(Changed {
                event: session.on_file(&self.path, &read(&self.before)?, Detail::Delete),
                before: None,
            }));
        }
        let (after, mut before) = (read(&self.after)?, read(&self.before).ok());
        if let Some(stored) = before.as_mut().filter(|it| {
            self.after == Side::WorkTree && after.contains("\r\n") && !it.contains('\r')
        }) && repository.converts(&self.path)
        {
            *stored = stored.replace('\n', "\r\n");
        }
        if before.as_ref() == Some(&after) {
            return Ok(None);
        }
        let is_new = self.before == Side::Absent;
        let event = session.on_file(&self.path, &after, |file| {
            change::write(EventFile { is_new, ..file }, before.as_deref(), &after)
        });
        Ok(Some(Changed { event, before }))
    }
}
