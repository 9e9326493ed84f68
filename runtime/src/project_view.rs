//! Answers the `node:fs` calls of one run. Files in memory, which are the event's own file and a
//! test's fixture, hide those on disk. Links are always followed, as in the plugin.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use wa_common::files::{absolute, slashed};

use crate::project::{MAX_BYTES_READ, MAX_FILE_CALLS, paths_below};
use crate::protocol::{Answer, EntryKind, FileCall, FileError, FileStats, FolderEntry};
use crate::{Detail, Event, Files, Playback, Project, Recording, SeenPath, disk};

/// A detector chooses its paths, so the search for a file among a path's folders must end early.
const MAX_PARENTS: usize = 64;

pub(crate) struct ProjectView {
    project: Project,
    pub event: Arc<Event>,
    calls: usize,
    bytes_read: usize,
}

impl ProjectView {
    pub fn new(project: &Project, event: &Arc<Event>) -> Self {
        Self {
            project: project.clone(),
            event: event.clone(),
            calls: 0,
            bytes_read: 0,
        }
    }

    pub fn was_used(&self) -> bool {
        self.calls > 0
    }

    pub fn root(&self) -> &str {
        self.event.project.as_deref().unwrap_or("/")
    }

    pub fn resolve(&self, path: &str) -> String {
        if self.is_on_disk() {
            return slashed(&absolute(Path::new(self.root()), Path::new(path)));
        }
        resolve_in_memory(self.root(), path)
    }

    /// For the host's own checks, so the call counts against no limit.
    pub fn exists(&self, resolved: &str) -> bool {
        self.stat(resolved).is_ok()
    }

    pub fn answer(&mut self, call: FileCall, path: &str) -> Result<Answer, FileError> {
        self.calls += 1;
        if self.calls > MAX_FILE_CALLS {
            return Err(FileError::TooManyCalls);
        }
        if path.is_empty() {
            return Err(FileError::Missing);
        }
        let path = self.resolve(path);
        match call {
            FileCall::Open => {
                let text = self.read(&path)?;
                self.bytes_read += text.len();
                if self.bytes_read > MAX_BYTES_READ {
                    return Err(FileError::TooMuchRead);
                }
                Ok(Answer::Text(text))
            }
            FileCall::Scandir => self.list(&path).map(Answer::FolderEntries),
            FileCall::Stat | FileCall::Lstat => self.stat(&path).map(Answer::FileStats),
        }
    }

    fn is_on_disk(&self) -> bool {
        matches!(self.project, Project::Disk | Project::Recording(_))
    }

    fn playback(&self) -> Option<&Playback> {
        match &self.project {
            Project::Playback(playback) => Some(playback),
            _ => None,
        }
    }

    /// None also for the event's own file, which is kept with the event.
    fn recording_for(&self, path: &str) -> Option<&Recording> {
        match &self.project {
            Project::Recording(recording) if self.event_file() != Some(path) => Some(recording),
            _ => None,
        }
    }

    /// The path of the file whose content is the event's text.
    fn event_file(&self) -> Option<&str> {
        match &self.event.detail {
            Detail::Write { file, .. } | Detail::Read(file) => Some(&file.path),
            Detail::Delete(_)
            | Detail::Prompt { .. }
            | Detail::Command { .. }
            | Detail::Output { .. }
            | Detail::Tool { .. }
            | Detail::Result { .. }
            | Detail::Stop { .. } => None,
        }
    }

    /// The fixture's files, and the key that `path` has among them.
    fn in_fixture(&self, path: &str) -> Option<(&Files, String)> {
        let Project::Fixture { files, folder } = &self.project else {
            return None;
        };
        let inner = if path == self.root() {
            ""
        } else {
            inside(self.root(), path)?
        };
        let key = format!("{folder}/{inner}").trim_matches('/').to_owned();
        Some((files, key))
    }

    fn text_in_memory(&self, path: &str) -> Option<Arc<str>> {
        if self.event_file() == Some(path) {
            return Some(self.event.text.clone());
        }
        let (files, key) = self.in_fixture(path)?;
        files.get(&key).cloned()
    }

    /// The paths of the files in memory inside `folder`, relative to it.
    fn paths_in_memory(&self, folder: &str) -> Vec<&str> {
        let mut paths = Vec::new();
        if let Some((files, key)) = self.in_fixture(folder) {
            paths.extend(paths_below(files, &key));
        }
        // As in the registry, what lies above the tests' root does not exist.
        let is_visible =
            self.is_on_disk() || self.playback().is_some() || folder.starts_with(self.root());
        if is_visible
            && let Some(file) = self.event_file()
            && let Some(path) = inside(folder, file)
        {
            paths.push(path);
        }
        paths
    }

    fn stat(&self, path: &str) -> Result<FileStats, FileError> {
        let stats = self.find_stats(path);
        if let Some(recording) = self.recording_for(path) {
            recording.note_stats(path, stats.as_ref().ok());
        }
        stats
    }

    fn find_stats(&self, path: &str) -> Result<FileStats, FileError> {
        if let Some(text) = self.text_in_memory(path) {
            return Ok(FileStats {
                kind: EntryKind::File,
                size: text.len() as u64,
            });
        }
        if let Some(recorded) = self.playback().and_then(|playback| playback.stats(path)) {
            return recorded;
        }
        if self.is_on_disk() {
            match fs::metadata(path) {
                Ok(metadata) => {
                    return Ok(FileStats {
                        kind: kind_of(metadata.file_type()),
                        size: metadata.len(),
                    });
                }
                Err(error) if error.kind() == ErrorKind::NotADirectory => {
                    return Err(FileError::NotFolder);
                }
                // The event's file may lie in a folder that is not on disk yet.
                Err(_) => {}
            }
        }
        let is_root = self.event.project.as_deref() == Some(path);
        if is_root || !self.paths_in_memory(path).is_empty() {
            return Ok(FileStats {
                kind: EntryKind::Folder,
                size: 0,
            });
        }
        for (slash, _) in path.match_indices('/').take(MAX_PARENTS) {
            if self.text_in_memory(&path[..slash]).is_some() {
                return Err(FileError::NotFolder);
            }
        }
        if let Some(playback) = self.playback() {
            playback.lacks(path);
        }
        Err(FileError::Missing)
    }

    fn read(&self, path: &str) -> Result<Arc<str>, FileError> {
        if let Some(text) = self.text_in_memory(path) {
            return Ok(text);
        }
        let stats = self.stat(path)?;
        if stats.kind == EntryKind::Folder {
            return Err(FileError::IsFolder);
        }
        if let Some(playback) = self.playback() {
            return playback.text(path);
        }
        let text = disk::read_text(Path::new(path)).ok().map(Arc::<str>::from);
        if let Some(recording) = self.recording_for(path) {
            let unreadable = SeenPath::Unreadable(stats.size);
            recording.note(path, text.clone().map_or(unreadable, SeenPath::Text));
        }
        text.ok_or(FileError::Missing)
    }

    /// The entries of `folder`, sorted by name.
    fn list(&self, folder: &str) -> Result<Vec<FolderEntry>, FileError> {
        if self.stat(folder)?.kind != EntryKind::Folder {
            return Err(FileError::NotFolder);
        }
        let mut kinds = BTreeMap::new();
        for path in self.paths_in_memory(folder) {
            match path.split_once('/') {
                Some((subfolder, _)) => kinds.insert(subfolder.to_owned(), EntryKind::Folder),
                None => kinds.insert(path.to_owned(), EntryKind::File),
            };
        }
        if self.is_on_disk()
            && let Ok(entries) = fs::read_dir(folder)
        {
            for entry in entries.flatten() {
                if let Some(kind) = kind_of_entry(&entry) {
                    kinds.insert(entry.file_name().to_string_lossy().into_owned(), kind);
                }
            }
        }
        if let Some(playback) = self.playback() {
            kinds.extend(playback.entries(folder));
        }
        let mut entries = Vec::new();
        for (name, kind) in kinds {
            entries.push(FolderEntry { name, kind });
        }
        if let Some(recording) = self.recording_for(folder) {
            recording.note_entries(folder, &entries);
        }
        // JavaScript orders text by UTF-16 units, and Rust by code points.
        entries.sort_by(|one, other| one.name.encode_utf16().cmp(other.name.encode_utf16()));
        Ok(entries)
    }
}

/// `path` from `root`, by the rules of the SDK's `node:path`. Files in memory do not follow this
/// system's rules, or a test that reads `a\b` would pass on Windows and fail in the registry.
fn resolve_in_memory(root: &str, path: &str) -> String {
    let whole = if path.starts_with('/') || !drive_of(path).is_empty() {
        path.to_owned()
    } else {
        format!("{root}/{path}")
    };
    let drive = drive_of(&whole);
    let mut names = Vec::new();
    for name in whole[drive.len()..].split('/') {
        match name {
            "" | "." => {}
            ".." => {
                names.pop();
            }
            _ => names.push(name),
        }
    }
    format!("{drive}/{}", names.join("/"))
}

/// The `C:` of `C:/x`, or nothing.
fn drive_of(path: &str) -> &str {
    match path.as_bytes() {
        [letter, b':', b'/', ..] if letter.is_ascii_alphabetic() => &path[..2],
        _ => "",
    }
}

/// `path` relative to `folder`, if it lies inside.
pub(crate) fn inside<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    path.strip_prefix(folder)?.strip_prefix('/')
}

/// None for a link that leads nowhere.
fn kind_of_entry(entry: &fs::DirEntry) -> Option<EntryKind> {
    let mut file_type = entry.file_type().ok()?;
    if file_type.is_symlink() {
        file_type = fs::metadata(entry.path()).ok()?.file_type();
    }
    Some(kind_of(file_type))
}

fn kind_of(file_type: fs::FileType) -> EntryKind {
    if file_type.is_file() {
        EntryKind::File
    } else if file_type.is_dir() {
        EntryKind::Folder
    } else {
        EntryKind::Other
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_in_memory_mean_the_same_on_every_system() {
        for (root, path, resolved) in [
            ("/project", "./a//b/../c/", "/project/a/c"),
            ("/project", "../../..", "/"),
            ("/project", "//project/a", "/project/a"),
            ("/project", r"a\b", r"/project/a\b"),
            ("/project", "a:b", "/project/a:b"),
            ("/project", "D:/a", "D:/a"),
            ("C:/app", "../../a", "C:/a"),
            ("/", "a", "/a"),
        ] {
            assert_eq!(resolve_in_memory(root, path), resolved, "{path}");
        }
    }
}
