//! The files that a detector can read through `node:fs`, and how much of them in one run.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use crate::disk::{self};
use crate::event::{Detail, Event};
use crate::{TEST_ROOT, Value};
use wa_common::files::{absolute, slashed};

const MOST_CALLS: usize = 500;
const MOST_BYTES: usize = 4 << 20;

/// Texts by their slash-separated relative paths.
pub type Files = BTreeMap<String, Arc<str>>;

/// What surrounds an event. The file of a write or a read is always there too, with the event's text.
#[derive(Clone, Debug, Default)]
pub enum Project {
    #[default]
    Empty,
    /// The `files` below `folder` appear under the tests' project root.
    Fixture {
        files: Arc<Files>,
        folder: String,
    },
    Disk,
}

impl Project {
    /// None when `folder` holds none of `files`. The empty folder holds them all.
    pub fn fixture(files: &Arc<Files>, folder: &str) -> Option<Self> {
        below(files, folder).next().map(|_| Self::Fixture {
            files: files.clone(),
            folder: folder.to_owned(),
        })
    }
}

/// The paths inside `folder`, from there.
fn below<'a>(files: &'a Files, folder: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let prefix = if folder.is_empty() {
        String::new()
    } else {
        format!("{folder}/")
    };
    files
        .range(prefix.clone()..)
        .map_while(move |(path, _)| path.strip_prefix(&prefix))
}

/// In the order of the SDK's list of failures.
#[derive(Clone, Copy, PartialEq)]
enum Failure {
    Missing,
    NotFolder,
    IsFolder,
    TooManyCalls,
    TooMuchRead,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    File,
    Folder,
    Link,
    Other,
}

impl From<fs::FileType> for Kind {
    fn from(kind: fs::FileType) -> Self {
        match kind {
            _ if kind.is_file() => Self::File,
            _ if kind.is_dir() => Self::Folder,
            _ if kind.is_symlink() => Self::Link,
            _ => Self::Other,
        }
    }
}

/// One run's view of the project.
pub(crate) struct View {
    project: Project,
    pub event: Arc<Event>,
    pub calls: usize,
    bytes: usize,
}

impl View {
    pub fn new(project: &Project, event: &Arc<Event>) -> Self {
        Self {
            project: project.clone(),
            event: event.clone(),
            calls: 0,
            bytes: 0,
        }
    }

    pub fn root(&self) -> &str {
        self.event.project.as_deref().unwrap_or("/")
    }

    pub fn resolve(&self, path: &str) -> String {
        slashed(&absolute(Path::new(self.root()), Path::new(path)))
    }

    /// For the host's own checks: it counts against no limit.
    pub fn exists(&self, resolved: &str) -> bool {
        self.stat(resolved, true).is_ok()
    }

    /// Text or JSON, or the number of a failure.
    pub fn answer(&mut self, call: &str, path: &str) -> Value {
        self.calls += 1;
        let resolved = self.resolve(path);
        let json = |it: serde_json::Value| Arc::from(it.to_string());
        let answer = match call {
            _ if self.calls > MOST_CALLS => Err(Failure::TooManyCalls),
            _ if path.is_empty() => Err(Failure::Missing),
            "open" => self.read(&resolved).and_then(|text| {
                self.bytes += text.len();
                if self.bytes > MOST_BYTES {
                    Err(Failure::TooMuchRead)
                } else {
                    Ok(text)
                }
            }),
            "scandir" => self.list(&resolved).map(|it| json(serde_json::json!(it))),
            _ => self
                .stat(&resolved, call != "lstat")
                .map(|it| json(serde_json::json!(it))),
        };
        answer.map_or_else(
            |failure| Value::Number(f64::from(failure as u8)),
            Value::Text,
        )
    }

    fn event_file(&self) -> Option<&str> {
        match &self.event.detail {
            Detail::Write { file, .. } | Detail::Read(file) => Some(&file.path),
            _ => None,
        }
    }

    /// The fixture's files, and the key that `path` has among them.
    fn in_fixture(&self, path: &str) -> Option<(&Files, String)> {
        let Project::Fixture { files, folder } = &self.project else {
            return None;
        };
        let inner = if path == TEST_ROOT {
            ""
        } else {
            path.strip_prefix(TEST_ROOT)?.strip_prefix('/')?
        };
        Some((
            files,
            format!("{folder}/{inner}").trim_matches('/').to_owned(),
        ))
    }

    fn text_in_memory(&self, path: &str) -> Option<Arc<str>> {
        if self.event_file() == Some(path) {
            return Some(self.event.text.clone());
        }
        self.in_fixture(path)
            .and_then(|(files, key)| files.get(&key).cloned())
    }

    /// The files in memory below the folder `path`, from there.
    fn paths_in_memory(&self, path: &str) -> impl Iterator<Item = &str> {
        // As in the registry, what lies above the tests' root does not exist.
        let visible = matches!(self.project, Project::Disk) || path.starts_with(TEST_ROOT);
        let own = self
            .event_file()
            .and_then(|it| it.strip_prefix(path)?.strip_prefix('/'))
            .filter(|_| visible);
        self.in_fixture(path)
            .into_iter()
            .flat_map(|(files, key)| below(files, &key))
            .chain(own)
    }

    fn stat(&self, path: &str, follow_links: bool) -> Result<(Kind, u64), Failure> {
        if let Some(text) = self.text_in_memory(path) {
            return Ok((Kind::File, text.len() as u64));
        }
        if matches!(self.project, Project::Disk) {
            match if follow_links {
                fs::metadata(path)
            } else {
                fs::symlink_metadata(path)
            } {
                Ok(metadata) => return Ok((metadata.file_type().into(), metadata.len())),
                Err(error) if error.kind() == std::io::ErrorKind::NotADirectory => {
                    return Err(Failure::NotFolder);
                }
                Err(_) => {}
            }
        }
        if self.event.project.as_deref() == Some(path)
            || self.paths_in_memory(path).next().is_some()
        {
            return Ok((Kind::Folder, 0));
        }
        let under_a_file = path
            .match_indices('/')
            .take(64)
            .any(|(at, _)| self.text_in_memory(&path[..at]).is_some());
        Err(if under_a_file {
            Failure::NotFolder
        } else {
            Failure::Missing
        })
    }

    fn read(&self, path: &str) -> Result<Arc<str>, Failure> {
        match (self.text_in_memory(path), self.stat(path, true)?.0) {
            (Some(text), _) => Ok(text),
            (None, Kind::Folder) => Err(Failure::IsFolder),
            (None, _) => disk::read_text(Path::new(path))
                .map(Arc::from)
                .map_err(|_| Failure::Missing),
        }
    }

    fn list(&self, path: &str) -> Result<Vec<(String, Kind)>, Failure> {
        if self.stat(path, true)?.0 != Kind::Folder {
            return Err(Failure::NotFolder);
        }
        let mut entries = BTreeMap::new();
        for inner in self.paths_in_memory(path) {
            let (name, kind) = inner
                .split_once('/')
                .map_or((inner, Kind::File), |(name, _)| (name, Kind::Folder));
            entries.insert(name.to_owned(), kind);
        }
        if matches!(self.project, Project::Disk) {
            for entry in fs::read_dir(path).into_iter().flatten().flatten() {
                let kind = entry.file_type().map_or(Kind::Other, Kind::from);
                entries.insert(entry.file_name().to_string_lossy().into_owned(), kind);
            }
        }
        Ok(entries.into_iter().collect())
    }
}
