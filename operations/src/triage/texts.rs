//! Turns a kept event into its stored form, in which a hash stands for each text.

use std::collections::BTreeMap;
use std::sync::Arc;

use wa_runtime::{Detail, Event, RemovedLine, SeenPath, SeenPaths};
use wa_test_harness::answers::KeptEvent;

use super::format::{StoredEvent, StoredPath, StoredProject, StoredRemoval, hash, ranges};
use super::keep::own_path;

/// The texts that stored values name, by their hashes.
#[derive(Default)]
pub(super) struct Texts(pub(super) BTreeMap<String, Arc<str>>);

impl Texts {
    fn add(&mut self, text: &Arc<str>) -> String {
        let name = hash(text);
        self.0.insert(name.clone(), text.clone());
        name
    }

    pub(super) fn event(&mut self, event: &Event) -> StoredEvent {
        let text = self.add(&event.text);
        let path = event.path().unwrap_or_default().to_owned();
        match &event.detail {
            Detail::Write {
                file,
                written,
                removed,
            } => StoredEvent::Write {
                path,
                text,
                is_new: file.is_new,
                written: written.as_deref().map(ranges),
                removed: self.removal(removed),
            },
            Detail::Read(_) => StoredEvent::Read { path, text },
            Detail::Delete(_) => StoredEvent::Delete { path, text },
            Detail::Prompt { .. } => StoredEvent::Prompt { text },
            Detail::Command { .. } => StoredEvent::Command { text },
            Detail::Output { command, .. } => StoredEvent::Output {
                command: command.clone(),
                text,
            },
            Detail::Result {
                command, status, ..
            } => StoredEvent::Result {
                command: command.clone(),
                status: *status,
                text,
            },
            Detail::Stop { .. } => StoredEvent::Stop { text },
            Detail::Tool { server, tool, .. } => StoredEvent::Tool {
                server: server.clone(),
                tool: tool.clone(),
                text,
            },
        }
    }

    fn removal(&mut self, removed: &[RemovedLine]) -> Option<StoredRemoval> {
        if removed.is_empty() {
            return None;
        }
        let mut numbers = Vec::new();
        let mut lines = Vec::new();
        for RemovedLine(number, text) in removed {
            numbers.push(*number);
            lines.push(text.as_str());
        }
        Some(StoredRemoval {
            lines: ranges(&numbers),
            text: self.add(&lines.join("\n").into()),
        })
    }

    pub(super) fn project(&mut self, kept: &KeptEvent) -> StoredProject {
        StoredProject {
            root: kept.event.project.clone(),
            path: own_path(&mut kept.event.detail.clone()).clone(),
            seen: kept.seen.as_deref().map(|seen| self.paths(seen)),
            withheld: kept.withheld.clone(),
        }
    }

    fn paths(&mut self, seen: &SeenPaths) -> BTreeMap<String, StoredPath> {
        let mut all = BTreeMap::new();
        for (path, what) in seen {
            let stored = match what {
                SeenPath::Missing => StoredPath::Missing,
                SeenPath::Other => StoredPath::Other,
                SeenPath::Folder => StoredPath::Folder,
                SeenPath::ListedFolder => StoredPath::ListedFolder,
                SeenPath::ListedFile => StoredPath::ListedFile,
                SeenPath::File(size) => StoredPath::Size(*size),
                SeenPath::Unreadable(size) => StoredPath::Unreadable(*size),
                SeenPath::Text(text) => StoredPath::Text(self.add(text)),
            };
            all.insert(path.clone(), stored);
        }
        all
    }
}
