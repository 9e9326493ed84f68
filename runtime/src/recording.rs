//! What one run saw of the disk, so that a later run can see the same without that disk.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::project_view::inside;
use crate::protocol::{EntryKind, FileError, FileStats, FolderEntry};

/// What a run learned about one path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SeenPath {
    Missing,
    /// Neither a file nor a folder.
    Other,
    Folder,
    /// A folder whose entries are all recorded too.
    ListedFolder,
    /// A file that was only an entry of a listed folder.
    ListedFile,
    /// A file that was not read, with its size.
    File(u64),
    /// A file that has no text for a detector, with its size.
    Unreadable(u64),
    Text(Arc<str>),
}

impl SeenPath {
    /// Of two things that one run learned about a path, the one with the higher rank says more.
    fn rank(&self) -> u8 {
        match self {
            Self::Missing | Self::Other | Self::Folder | Self::ListedFile => 0,
            Self::ListedFolder | Self::File(_) => 1,
            Self::Unreadable(_) | Self::Text(_) => 2,
        }
    }

    fn stats(&self) -> Result<FileStats, FileError> {
        let (kind, size) = match self {
            Self::Missing => return Err(FileError::Missing),
            Self::Other => (EntryKind::Other, 0),
            Self::Folder | Self::ListedFolder => (EntryKind::Folder, 0),
            Self::ListedFile => (EntryKind::File, 0),
            Self::File(size) | Self::Unreadable(size) => (EntryKind::File, *size),
            Self::Text(text) => (EntryKind::File, text.len() as u64),
        };
        Ok(FileStats { kind, size })
    }
}

/// The keys are absolute paths with forward slashes.
pub type SeenPaths = BTreeMap<String, SeenPath>;

/// Collects what a run sees of the disk.
#[derive(Debug, Default)]
pub struct Recording(Mutex<SeenPaths>);

impl Recording {
    pub fn take(&self) -> SeenPaths {
        std::mem::take(&mut self.lock())
    }

    fn lock(&self) -> MutexGuard<'_, SeenPaths> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn note(&self, path: &str, seen: SeenPath) {
        let mut paths = self.lock();
        if paths.get(path).is_none_or(|old| old.rank() < seen.rank()) {
            paths.insert(path.to_owned(), seen);
        }
    }

    pub(crate) fn note_stats(&self, path: &str, stats: Option<&FileStats>) {
        let seen = match stats {
            None => SeenPath::Missing,
            Some(stats) => match stats.kind {
                EntryKind::File => SeenPath::File(stats.size),
                EntryKind::Folder => SeenPath::Folder,
                EntryKind::Link | EntryKind::Other => SeenPath::Other,
            },
        };
        self.note(path, seen);
    }

    pub(crate) fn note_entries(&self, folder: &str, entries: &[FolderEntry]) {
        self.note(folder, SeenPath::ListedFolder);
        for FolderEntry { name, kind } in entries {
            let seen = match kind {
                EntryKind::File => SeenPath::ListedFile,
                EntryKind::Folder => SeenPath::Folder,
                EntryKind::Link | EntryKind::Other => SeenPath::Other,
            };
            self.note(&format!("{}/{name}", folder.trim_end_matches('/')), seen);
        }
    }
}

/// Stands in for the disk with what was recorded. It serves one run.
#[derive(Debug)]
pub struct Playback {
    paths: Arc<SeenPaths>,
    unrecorded: OnceLock<String>,
}

impl Playback {
    pub fn new(paths: &Arc<SeenPaths>) -> Self {
        Self {
            paths: paths.clone(),
            unrecorded: OnceLock::new(),
        }
    }

    /// The first path about which the run asked more than was recorded. The run was told that
    /// nothing is there, which may be wrong.
    pub fn unrecorded(&self) -> Option<&str> {
        self.unrecorded.get().map(String::as_str)
    }

    pub(crate) fn lacks(&self, path: &str) {
        self.unrecorded.get_or_init(|| path.to_owned());
    }

    /// None when the recording does not tell.
    pub(crate) fn stats(&self, path: &str) -> Option<Result<FileStats, FileError>> {
        if let Some(seen) = self.paths.get(path) {
            return Some(seen.stats());
        }
        if self.below(path).any(|(_, seen)| *seen != SeenPath::Missing) {
            return Some(SeenPath::Folder.stats());
        }
        let (parent, _) = path.rsplit_once('/')?;
        match self.paths.get(parent)? {
            SeenPath::ListedFolder | SeenPath::Missing => Some(Err(FileError::Missing)),
            _ => None,
        }
    }

    pub(crate) fn text(&self, path: &str) -> Result<Arc<str>, FileError> {
        match self.paths.get(path) {
            Some(SeenPath::Text(text)) => return Ok(text.clone()),
            Some(SeenPath::Unreadable(_)) => {}
            _ => self.lacks(path),
        }
        Err(FileError::Missing)
    }

    pub(crate) fn entries(&self, folder: &str) -> Vec<(String, EntryKind)> {
        if self.paths.get(folder) != Some(&SeenPath::ListedFolder) {
            self.lacks(folder);
        }
        let mut entries = Vec::new();
        for (path, seen) in self.below(folder) {
            let Ok(stats) = seen.stats() else { continue };
            entries.push(match path.split_once('/') {
                Some((subfolder, _)) => (subfolder.to_owned(), EntryKind::Folder),
                None => (path.to_owned(), stats.kind),
            });
        }
        entries
    }

    /// What is recorded inside `folder`, by its path from there.
    fn below<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = (&'a str, &'a SeenPath)> {
        let folder = folder.trim_end_matches('/');
        let from_here = self.paths.range(format!("{folder}/")..);
        let below = from_here.map_while(move |(path, seen)| Some((inside(folder, path)?, seen)));
        below.filter(|(path, _)| !path.is_empty())
    }
}
