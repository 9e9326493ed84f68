//! Events from a real disk: where the project starts, and which files and outputs give an event.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use wa_common::files::{ReadError, absolute, read_capped, slashed};

use crate::event::{Detail, Event, EventFile};
use crate::{Stop, isolate};
use wa_common::text;

pub const LARGEST_FILE: usize = 512 << 10;
pub const LONGEST_OUTPUT: usize = 200_000;

/// Why a file or an output gives no event.
#[derive(Debug, thiserror::Error)]
pub enum NoEvent {
    #[error("it is larger than 512 KiB")]
    TooLarge,
    #[error("it has a NUL byte, so it is binary or UTF-16")]
    Binary,
    #[error("it is not a regular file")]
    NotRegular,
    #[error("it is a submodule or a link")]
    SubmoduleOrLink,
    #[error("it is a broken link")]
    BrokenLink,
    #[error("it cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    #[error("it is blank")]
    Blank,
}

impl From<ReadError> for NoEvent {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::TooLarge => Self::TooLarge,
            ReadError::NotRegular => Self::NotRegular,
            ReadError::BrokenLink => Self::BrokenLink,
            ReadError::Unreadable(cause) => Self::Unreadable(cause),
        }
    }
}

/// A file's text as the plugin hands it over: line ends and a byte order mark stay.
pub fn text_of(bytes: &[u8]) -> Result<String, NoEvent> {
    match bytes {
        _ if bytes.len() > LARGEST_FILE => Err(NoEvent::TooLarge),
        _ if bytes.contains(&0) => Err(NoEvent::Binary),
        _ => Ok(String::from_utf8_lossy(bytes).into_owned()),
    }
}

pub fn read_text(path: &Path) -> Result<String, NoEvent> {
    text_of(&read_capped(path, LARGEST_FILE)?)
}

/// The nearest folder from `start` upwards with `.wellactually.json`, else with `.git`. Never home or `/`.
pub fn project_root(start: &Path) -> Option<PathBuf> {
    let nearest = |marker: &str| {
        start
            .ancestors()
            .find(|folder| folder.join(marker).exists())
    };
    let root = nearest(".wellactually.json").or_else(|| nearest(".git"))?;
    (root.parent().is_some() && std::env::home_dir().as_deref() != Some(root))
        .then(|| root.to_owned())
}

/// The folder that an agent works in.
pub struct Session {
    cwd: PathBuf,
    /// The project root of each folder so far. Finding one looks into every folder above, twice.
    roots: Mutex<HashMap<PathBuf, Option<PathBuf>>>,
}

impl Session {
    /// `cwd` is absolute.
    pub fn new(cwd: &Path) -> Self {
        Self {
            cwd: cwd.to_owned(),
            roots: Mutex::default(),
        }
    }

    fn root_of(&self, folder: &Path) -> Option<PathBuf> {
        let mut roots = self.roots.lock().unwrap_or_else(PoisonError::into_inner);
        roots
            .entry(folder.to_owned())
            .or_insert_with(|| project_root(folder))
            .clone()
    }

    /// An event about the file at `path`, which need not exist.
    pub fn on_file(
        &self,
        path: &Path,
        text: &str,
        detail: impl FnOnce(EventFile) -> Detail,
    ) -> Event {
        let path = absolute(&self.cwd, path);
        let root = path.parent().and_then(|it| self.root_of(it));
        let name = Path::new(path.file_name().unwrap_or_default());
        let relative_path = slashed(
            path.strip_prefix(root.as_ref().unwrap_or(&self.cwd))
                .unwrap_or(name),
        );
        let file = EventFile {
            path: slashed(&path),
            relative_path,
            is_new: false,
        };
        Event {
            text: text.into(),
            project: root.as_deref().map(slashed),
            detail: detail(file),
        }
    }

    fn on_text(&self, text: &str, detail: impl FnOnce(String) -> Detail) -> Event {
        Event {
            text: text.into(),
            project: self.root_of(&self.cwd).as_deref().map(slashed),
            detail: detail(slashed(&self.cwd)),
        }
    }

    pub fn prompt(&self, text: &str) -> Event {
        self.on_text(text, |cwd| Detail::Prompt { cwd })
    }

    pub fn command(&self, text: &str) -> Event {
        self.on_text(text, |cwd| Detail::Command { cwd })
    }

    pub fn output(&self, command: &str, printed: &str) -> Result<Event, NoEvent> {
        let printed = text::first_units(printed, LONGEST_OUTPUT);
        if text::trim(printed).is_empty() {
            return Err(NoEvent::Blank);
        }
        Ok(self.on_text(printed, |cwd| Detail::Output {
            cwd,
            command: command.to_owned(),
        }))
    }

    pub fn tool(
        &self,
        server: &str,
        tool: &str,
        input: serde_json::Map<String, serde_json::Value>,
    ) -> Result<Event, Stop> {
        // JavaScript orders keys and spells numbers in its own way.
        let text = isolate::apply(
            "(json) => JSON.stringify(JSON.parse(json), null, 2)",
            &serde_json::Value::Object(input).to_string(),
        )?;
        Ok(self.on_text(&text, |cwd| Detail::Tool {
            cwd,
            server: server.to_owned(),
            tool: tool.to_owned(),
        }))
    }
}
