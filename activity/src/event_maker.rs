//! Makes events as the plugin does for an agent that works in one folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde_json::{Map, Value};
use wa_common::files::{absolute, slashed};
use wa_common::text;
use wa_runtime::disk::{MAX_OUTPUT_LENGTH, NoEvent};
use wa_runtime::{CommandStatus, Detail, Event, EventFile, Stop, change, isolate};

use crate::git;

/// The nearest folder from `start` upwards with `.wellactually.json`, else with `.git`. The home
/// folder and `/` are never a project.
pub(crate) fn project_root(start: &Path) -> Option<PathBuf> {
    let is_marked = |folder: &&Path| folder.join(".wellactually.json").exists();
    let marked = start.ancestors().find(is_marked);
    let root = marked.or_else(|| git::repository_top(start))?;
    (!git::is_home_or_root(root)).then(|| root.to_owned())
}

/// The lines that an agent's own tool marks as written, whether they changed or not.
pub enum WrittenLines {
    Every,
    /// Sorted line numbers.
    These(Vec<usize>),
}

pub struct EventMaker {
    cwd: PathBuf,
    /// The project root of each folder so far. Finding one looks into every folder above, twice.
    roots: Mutex<HashMap<PathBuf, Option<PathBuf>>>,
    /// The project roots of an agent that worked elsewhere. The disk is then never asked.
    absent_roots: Option<Vec<PathBuf>>,
}

impl EventMaker {
    /// `cwd` is the absolute folder that the agent works in.
    pub fn new(cwd: &Path) -> Self {
        Self {
            cwd: cwd.to_owned(),
            roots: Mutex::default(),
            absent_roots: None,
        }
    }

    /// For an agent whose folders are not at hand. A folder's project is the first of `roots` that
    /// holds it.
    pub(crate) fn without_disk(cwd: &Path, roots: Vec<PathBuf>) -> Self {
        Self {
            absent_roots: Some(roots),
            ..Self::new(cwd)
        }
    }

    pub(crate) fn absolute(&self, path: &Path) -> PathBuf {
        absolute(&self.cwd, path)
    }

    /// A write that changed the file from `before`. Without that text, every line is written.
    pub fn write(&self, path: &Path, text: &str, before: Option<&str>, is_new: bool) -> Event {
        self.on_file(path, text, |file| {
            change::write(EventFile { is_new, ..file }, before, text)
        })
    }

    /// A write of the given `lines`. Only the removed lines come from comparing with `before`.
    pub fn write_lines(
        &self,
        path: &Path,
        text: &str,
        lines: WrittenLines,
        before: Option<&str>,
        is_new: bool,
    ) -> Event {
        let mut event = self.write(path, text, before, is_new);
        if let Detail::Write { written, .. } = &mut event.detail {
            *written = match lines {
                WrittenLines::Every => None,
                WrittenLines::These(numbers) => Some(numbers),
            };
        }
        event
    }

    pub fn read(&self, path: &Path, text: &str) -> Event {
        self.on_file(path, text, Detail::Read)
    }

    pub fn delete(&self, path: &Path, text: &str) -> Event {
        self.on_file(path, text, Detail::Delete)
    }

    pub fn prompt(&self, text: &str) -> Event {
        self.on_text(text, |cwd| Detail::Prompt { cwd })
    }

    pub fn command(&self, text: &str) -> Event {
        self.on_text(text, |cwd| Detail::Command { cwd })
    }

    pub fn output(&self, command: &str, printed: &str) -> Result<Event, NoEvent> {
        let printed = text::first_units(printed, MAX_OUTPUT_LENGTH);
        if text::trim(printed).is_empty() {
            return Err(NoEvent::Blank);
        }
        let command = command.to_owned();
        Ok(self.on_text(printed, |cwd| Detail::Output { cwd, command }))
    }

    pub fn result(&self, command: &str, printed: &str, status: CommandStatus) -> Event {
        let printed = text::first_units(printed, MAX_OUTPUT_LENGTH);
        let command = command.to_owned();
        self.on_text(printed, |cwd| Detail::Result {
            cwd,
            command,
            status,
        })
    }

    pub fn stop(&self, last_message: &str) -> Event {
        self.on_text(last_message, |cwd| Detail::Stop { cwd })
    }

    pub fn tool(&self, server: &str, tool: &str, input: Map<String, Value>) -> Result<Event, Stop> {
        // JavaScript orders keys and spells numbers in its own way.
        let indent = "(json) => JSON.stringify(JSON.parse(json), null, 2)";
        let text = isolate::apply(indent, &Value::Object(input).to_string())?;
        Ok(self.on_text(&text, |cwd| Detail::Tool {
            cwd,
            server: server.to_owned(),
            tool: tool.to_owned(),
        }))
    }

    fn root_of(&self, folder: &Path) -> Option<PathBuf> {
        if let Some(roots) = &self.absent_roots {
            let holds_it = |root: &&PathBuf| folder.starts_with(root) && root.parent().is_some();
            return roots.iter().find(holds_it).cloned();
        }
        let mut roots = self.roots.lock().unwrap_or_else(PoisonError::into_inner);
        let root = roots
            .entry(folder.to_owned())
            .or_insert_with(|| project_root(folder));
        root.clone()
    }

    /// An event about the file at `path`, which need not exist.
    fn on_file(&self, path: &Path, text: &str, detail: impl FnOnce(EventFile) -> Detail) -> Event {
        let path = self.absolute(path);
        let root = path.parent().and_then(|folder| self.root_of(folder));
        let name = Path::new(path.file_name().unwrap_or_default());
        let start = root.as_ref().unwrap_or(&self.cwd);
        let file = EventFile {
            path: slashed(&path),
            relative_path: slashed(path.strip_prefix(start).unwrap_or(name)),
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
}
