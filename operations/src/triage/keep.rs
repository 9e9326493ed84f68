//! Takes a real event out of its repository, so that it can be replayed anywhere.

use std::collections::BTreeMap;
use std::sync::Arc;

use wa_activity::Occurrence;
use wa_bundler::Built;
use wa_runtime::{Detail, Event, Project, Recording, RemovedLine, SeenPath, SeenPaths, TEST_ROOT};
use wa_test_harness::answers::KeptEvent;

use super::format::{StoredEvent, StoredPath, StoredProject, StoredRemoval, hash, ranges};

/// Runs the detector on the event, and keeps what it saw. None when a run on what was kept gives
/// other findings.
pub(super) fn keep(built: &Built, occurrence: &Occurrence) -> Option<KeptEvent> {
    let event = occurrence.event.clone();
    let recording = Arc::new(Recording::default());
    let has_files = matches!(occurrence.project(), Project::Disk);
    let project = if has_files {
        Project::Recording(recording.clone())
    } else {
        Project::Empty
    };
    let real = built.detector.judge(&event, &project);
    let in_place = KeptEvent {
        event,
        seen: has_files.then(|| Arc::new(recording.take())),
    };
    // The paths of this machine are stored only when the findings depend on them.
    let mut candidates = [moved_to_test_root(&in_place), in_place].into_iter();
    candidates.find(|kept| kept.judge(built).0.findings == real.findings)
}

fn moved_to_test_root(kept: &KeptEvent) -> KeptEvent {
    let mut event = Event::clone(&kept.event);
    let own_path = own_path(&mut event.detail);
    let root = match (&kept.event.project, kept.event.path()) {
        (Some(project), _) => project.clone(),
        (None, Some(relative)) => own_path.strip_suffix(relative).unwrap_or("/").to_owned(),
        (None, None) => own_path.clone(),
    };
    let moved = |path: &str| match path.strip_prefix(root.trim_end_matches('/')) {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("{TEST_ROOT}{rest}"),
        _ => path.to_owned(),
    };
    *own_path = moved(own_path);
    event.project = event.project.as_deref().map(moved);

    let move_all = |seen: &Arc<SeenPaths>| {
        let mut all = SeenPaths::new();
        for (path, what) in seen.iter() {
            let new_path = moved(path);
            // A search upward looks into folders that the moved project does not lie in.
            if new_path.starts_with(TEST_ROOT)
                || *what != SeenPath::Missing
                || !is_above(path, &root)
            {
                all.insert(new_path, what.clone());
            }
        }
        Arc::new(all)
    };
    KeptEvent {
        event: Arc::new(event),
        seen: kept.seen.as_ref().map(move_all),
    }
}

/// Whether `path` is an entry of a folder above `root`, other than the top one.
fn is_above(path: &str, root: &str) -> bool {
    let (folder, _) = path.rsplit_once('/').unwrap_or_default();
    !folder.is_empty() && root.starts_with(&format!("{folder}/"))
}

/// The absolute path of the event's file, or else of the working folder.
fn own_path(detail: &mut Detail) -> &mut String {
    match detail {
        Detail::Write { file, .. } | Detail::Read(file) | Detail::Delete(file) => &mut file.path,
        Detail::Prompt { cwd }
        | Detail::Command { cwd }
        | Detail::Output { cwd, .. }
        | Detail::Tool { cwd, .. }
        | Detail::Result { cwd, .. }
        | Detail::Stop { cwd } => cwd,
    }
}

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
