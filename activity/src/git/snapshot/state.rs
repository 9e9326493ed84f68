//! What a snapshot holds, and how it is taken.

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use wa_common::files::real_or_given;
use wa_runtime::disk::{self, MAX_FILE_BYTES};

use super::status::{Kind, Status};
use super::store::{Store, hash_of};
use crate::Result;
use crate::git::changes::Side;
use crate::git::command::path_of;
use crate::git::repository::Repository;

/// The limits on the copies of one work tree. Of a file past them, only the stamp is kept.
const MAX_COPIES: usize = 2_000;
const MAX_COPIED_BYTES: u64 = 16 << 20;
/// A file above this size is more likely data than source, so it is copied last.
const LARGE_FILE_BYTES: u64 = 64 << 10;
/// Some disks keep times so coarsely that a file this young can change and keep its stamp.
const SETTLING_TIME: Duration = Duration::from_secs(2);
pub(super) const REFLOG: &str = "logs/HEAD";
const MAX_STASHES: usize = 10;
/// What git leaves in its folder while a merge, cherry-pick, revert or rebase is not committed.
const OPERATION_FILES: [&str; 7] = [
    "CHERRY_PICK_HEAD",
    "MERGE_HEAD",
    "MERGE_MSG",
    "REBASE_HEAD",
    "REVERT_HEAD",
    "SQUASH_MSG",
    "rebase-apply",
];

/// What stood at each changed path before the change.
pub(super) type EarlierSides = BTreeMap<StoredPath, Side>;

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Snapshot {
    pub git: GitState,
    /// The files that differ from `HEAD`.
    pub files: BTreeMap<StoredPath, FileState>,
    /// The ignored files and folders, and the repositories inside this one.
    pub hidden: BTreeSet<StoredPath>,
    pub lacks_copies: bool,
}

/// What changes when a git command works on the work tree.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct GitState {
    /// None before the first commit.
    pub head: Option<String>,
    pub index: Option<String>,
    /// The length of the file with the reflog of `HEAD`.
    pub reflog_bytes: u64,
    /// The stamp of `AUTO_MERGE`, which names the tree that the last merge wrote to the disk.
    pub auto_merge: Option<String>,
    /// The stamps of the [`OPERATION_FILES`] that exist.
    pub operation: BTreeSet<String>,
    /// The commits of the latest stashes.
    pub stashes: Vec<String>,
    pub stash_log: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct FileState {
    pub content: Content,
    pub kind: Kind,
    /// What the index has, if that differs from `HEAD`.
    pub staged: Option<Side>,
    stamp: Option<String>,
    /// Whether the same stamp proves the same content.
    is_settled: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Content {
    Absent,
    Link,
    /// The hash of the text, which names its copy.
    Text(String),
    /// It is binary, too large or unreadable.
    NoText,
    /// It was past the limits on copies.
    NotCopied,
}

impl Snapshot {
    pub fn take(
        repository: &Repository,
        store: &Store,
        status: &Status,
        earlier: Option<&Self>,
    ) -> Result<Self> {
        let mut found = Vec::new();
        for (path, entry) in &status.entries {
            found.push((path, entry.kind, path.symlink_metadata().ok()));
        }
        // The files that the agent is most likely to edit get their copies first.
        found.sort_by_cached_key(|(_, kind, metadata)| {
            let metadata = metadata.as_ref();
            let is_large = metadata.is_some_and(|it| it.len() > LARGE_FILE_BYTES);
            let modified = metadata.and_then(|it| it.modified().ok());
            (*kind == Kind::Untracked, is_large, Reverse(modified))
        });
        let mut snapshot = Self {
            git: GitState::read(repository, status.head.clone()),
            files: BTreeMap::new(),
            hidden: status.hidden.iter().cloned().map(StoredPath).collect(),
            lacks_copies: false,
        };
        let (mut copies, mut copied_bytes) = (0, 0);
        for (path, kind, metadata) in found {
            let size = metadata.as_ref().map_or(0, Metadata::len);
            let stamp = metadata.as_ref().map(stamp_of);
            let known = earlier.and_then(|earlier| earlier.files.get(path.as_path()));
            let known = known.filter(|known| known.is_settled && known.stamp == stamp);
            let content = match known.map(|known| &known.content) {
                _ if metadata.is_none() => Content::Absent,
                Some(Content::NoText) => Content::NoText,
                _ if size > MAX_FILE_BYTES as u64 => Content::NoText,
                _ if copies == MAX_COPIES || copied_bytes + size > MAX_COPIED_BYTES => {
                    snapshot.lacks_copies = true;
                    Content::NotCopied
                }
                None | Some(Content::NotCopied) => {
                    let (content, text) = Content::read(repository, path);
                    if let Content::Text(hash) = &content {
                        store.keep_copy(hash, &text)?;
                    }
                    content
                }
                Some(content) => content.clone(),
            };
            if matches!(content, Content::Text(_)) {
                copies += 1;
                copied_bytes += size;
            }
            let age = metadata.and_then(|it| it.modified().ok()?.elapsed().ok());
            let file = FileState {
                content,
                kind,
                staged: status.entries[path].staged.clone(),
                stamp,
                is_settled: age.is_some_and(|age| age > SETTLING_TIME),
            };
            snapshot.files.insert(StoredPath(path.clone()), file);
        }
        Ok(snapshot)
    }

    /// Whether git would not have listed a file at `path`.
    pub fn hides(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.hidden.contains(above))
    }
}

impl GitState {
    fn read(repository: &Repository, head: Option<String>) -> Self {
        let stamp = |name: &str| stamp_at(&repository.git_folder.join(name));
        let log_path = repository.common_folder().join("logs/refs/stash");
        let log = disk::read_text(&log_path).unwrap_or_default();
        // A line of the log starts with the commit before and the commit after.
        let stashes = log.lines().rev().filter_map(|line| line.split(' ').nth(1));
        Self {
            head,
            index: stamp("index"),
            reflog_bytes: repository
                .git_folder
                .join(REFLOG)
                .metadata()
                .map_or(0, |it| it.len()),
            auto_merge: stamp("AUTO_MERGE"),
            operation: OPERATION_FILES.into_iter().filter_map(stamp).collect(),
            stashes: stashes.take(MAX_STASHES).map(str::to_owned).collect(),
            stash_log: stamp_at(&log_path),
        }
    }
}

impl FileState {
    /// Whether the file at `path` is still the same. `now` is from a later snapshot that has it.
    pub fn is_unchanged(&self, repository: &Repository, path: &Path, now: Option<&Self>) -> bool {
        let stamp = now.map_or_else(|| stamp_at(path), |now| now.stamp.clone());
        match (&self.content, now.map(|now| &now.content)) {
            (Content::NoText | Content::NotCopied, _) => self.stamp == stamp,
            _ if self.is_settled && self.stamp == stamp => true,
            (_, None | Some(Content::NotCopied)) => {
                self.content == Content::read(repository, path).0
            }
            (before, Some(after)) => before == after,
        }
    }
}

impl Content {
    /// What is at `path`, and its text if it has one.
    fn read(repository: &Repository, path: &Path) -> (Self, String) {
        match repository.on_disk(path) {
            Side::Absent => (Self::Absent, String::new()),
            Side::SubmoduleOrLink => (Self::Link, String::new()),
            _ => match disk::read_text(path) {
                Ok(text) => (Self::Text(hash_of(text.as_bytes())), text),
                Err(_) => (Self::NoText, String::new()),
            },
        }
    }
}

/// A file as it is at one moment, without its content.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FileStamp {
    path: StoredPath,
    stamp: Option<String>,
}

impl FileStamp {
    /// `path` is absolute, and need not exist.
    pub fn of(path: &Path) -> Self {
        let folder = real_or_given(path.parent().unwrap_or(path));
        Self {
            path: StoredPath(folder.join(path.file_name().unwrap_or_default())),
            stamp: stamp_at(path),
        }
    }

    /// Whether the file at `path` is this one, and has not been written since.
    pub(super) fn is_of(&self, path: &Path) -> bool {
        self.path.0.file_name() == path.file_name() && *self == Self::of(path)
    }
}

/// An absolute path. In JSON it has one character for each byte, since it need not be UTF-8.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub(super) struct StoredPath(pub PathBuf);

impl From<String> for StoredPath {
    fn from(text: String) -> Self {
        let bytes: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
        Self(path_of(&bytes))
    }
}

impl From<StoredPath> for String {
    fn from(path: StoredPath) -> Self {
        let bytes = path.0.as_os_str().as_encoded_bytes();
        bytes.iter().copied().map(char::from).collect()
    }
}

impl Borrow<Path> for StoredPath {
    fn borrow(&self) -> &Path {
        &self.0
    }
}

fn stamp_at(path: &Path) -> Option<String> {
    path.symlink_metadata().ok().as_ref().map(stamp_of)
}

/// What changes whenever a file is written, even if its time is set back afterwards.
#[cfg(unix)]
pub(super) fn stamp_of(metadata: &Metadata) -> String {
    use std::os::unix::fs::MetadataExt;
    let changed = format!("{}.{}", metadata.ctime(), metadata.ctime_nsec());
    format!("{} {} {changed}", metadata.len(), metadata.ino())
}

#[cfg(not(unix))]
pub(super) fn stamp_of(metadata: &Metadata) -> String {
    format!("{} {:?}", metadata.len(), metadata.modified().ok())
}
