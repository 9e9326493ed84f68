//! The system's watches. Each folder has one of its own, so `node_modules` and `.git` cost none,
//! and a file that is saved by a rename is still seen.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use notify::event::ModifyKind;
use notify::{Config, ErrorKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use wa_bundler::is_own_name;
use wa_common::files::real_path;

use super::Signal;

/// This is more folders than a principle that builds can have.
const MOST_OWN_FOLDERS: usize = 500;

pub(super) struct WatchedFolders {
    /// None while polling.
    watcher: Option<RecommendedWatcher>,
    watched: BTreeSet<PathBuf>,
    /// Why polling began, until the user has been told.
    pub(super) why_polling: Option<String>,
}

fn signal_for(event: notify::Result<notify::Event>) -> Signal {
    let Ok(event) = event else {
        return Signal::EventsLost;
    };
    if event.need_rescan() {
        return Signal::EventsLost;
    }
    match event.kind {
        notify::EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_)) => {
            Signal::Written(event.paths)
        }
        _ => Signal::Moved(event.paths),
    }
}

impl WatchedFolders {
    pub(super) fn new(signals: Sender<Signal>, poll: bool) -> Self {
        let mut folders = Self {
            watcher: None,
            watched: BTreeSet::new(),
            why_polling: None,
        };
        if poll {
            return folders;
        }
        let forward = move |event| {
            // Nobody listens once the session has ended.
            let _ = signals.send(signal_for(event));
        };
        // Opening a file is an event too, unless it is masked.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        match RecommendedWatcher::new(forward, config) {
            Ok(watcher) => folders.watcher = Some(watcher),
            Err(cause) => folders.start_polling(&cause),
        }
        folders
    }

    pub(super) fn is_polling(&self) -> bool {
        self.watcher.is_none()
    }

    fn start_polling(&mut self, cause: &notify::Error) {
        self.watcher = None;
        self.why_polling = Some(format!(
            "the system's watch limit is reached ({cause}), so wa will poll. \
             On Linux, raise fs.inotify.max_user_watches and max_user_instances"
        ));
    }

    /// Returns whether the folder was not watched before, so that a change may have been missed.
    pub(super) fn add(&mut self, folder: &Path) -> bool {
        let Some(watcher) = &mut self.watcher else {
            return false;
        };
        if self.watched.contains(folder) {
            return false;
        }
        match watcher.watch(folder, RecursiveMode::NonRecursive) {
            Ok(()) => return self.watched.insert(folder.to_owned()),
            Err(cause) if matches!(cause.kind, ErrorKind::MaxFilesWatch) => {
                self.start_polling(&cause)
            }
            // The folder has gone again, or may not be read.
            Err(_) => {}
        }
        false
    }

    /// The same as `add`, for a path that may be a file, a link or missing.
    pub(super) fn add_if_folder(&mut self, path: &Path) -> bool {
        let is_folder = || {
            path.symlink_metadata()
                .is_ok_and(|metadata| metadata.is_dir())
        };
        !self.watched.contains(path) && is_folder() && self.add(path)
    }

    /// Watches where `path` is, or where it would appear. It returns the same as `add`.
    pub(super) fn add_around(&mut self, path: &Path) -> bool {
        for folder in path.ancestors() {
            if self.watched.contains(folder) {
                return false;
            }
            if folder.is_dir() {
                // The system has one watch for a folder, however it is reached.
                return real_path(folder).is_ok_and(|real| self.add(&real));
            }
        }
        false
    }

    /// Watches a principle's folder and those inside it.
    pub(super) fn add_principle(&mut self, principle: &Path) {
        if self.is_polling() {
            return;
        }
        let mut to_watch = vec![principle.to_owned()];
        for _ in 0..MOST_OWN_FOLDERS {
            let Some(folder) = to_watch.pop() else { return };
            self.add(&folder);
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                if is_folder && is_own_name(&entry.file_name().to_string_lossy()) {
                    to_watch.push(entry.path());
                }
            }
        }
    }

    /// A folder that was moved, removed or made anew has lost its watch, as have those below it.
    pub(super) fn forget(&mut self, path: &Path) {
        let from_here = self.watched.range(path.to_owned()..);
        let below: Vec<PathBuf> = from_here
            .take_while(|folder| folder.starts_with(path))
            .cloned()
            .collect();
        for folder in below {
            if let Some(watcher) = &mut self.watcher {
                // The system has dropped the watch of a removed folder already.
                let _ = watcher.unwatch(&folder);
            }
            self.watched.remove(&folder);
        }
    }
}
