//! The system's watches. They are on folders, so a file that is saved by a rename is still seen.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use notify::event::ModifyKind;
use notify::{Config, ErrorKind, EventKind, EventKindMask, RecommendedWatcher, Watcher};
use wa_bundler::is_own_name;
use wa_common::files::real_path;
use wa_operations::triage;
use wa_operations::watch::FolderWatcher;

use super::Signal;
use super::strategy::Strategy;

/// This is more folders than a principle that builds can have.
const MAX_OWN_FOLDERS: usize = 500;

pub(super) struct WatchedFolders {
    /// None while polling.
    watcher: Option<RecommendedWatcher>,
    strategy: Strategy,
    /// The folders whose changes matter.
    watched: BTreeSet<PathBuf>,
    /// The folders that the system watches for them.
    system_watches: BTreeSet<PathBuf>,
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
        // Windows does not tell in what way a file was changed.
        EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_) | ModifyKind::Any) => {
            Signal::Written(event.paths)
        }
        _ => Signal::Moved(event.paths),
    }
}

impl WatchedFolders {
    pub(super) fn new(signals: Sender<Signal>, poll: bool, strategy: Strategy) -> Self {
        let mut folders = Self {
            watcher: None,
            strategy,
            watched: BTreeSet::new(),
            system_watches: BTreeSet::new(),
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

    /// Whether `path` is a watched folder or lies right in one. A watch on a whole tree also tells
    /// of what happens deep in `.git` and `node_modules`.
    pub(super) fn cover(&self, path: &Path) -> bool {
        let mut itself_and_parent = path.ancestors().take(2);
        itself_and_parent.any(|folder| self.watched.contains(folder))
    }

    /// A folder that was moved, removed or made anew has lost its watch, as have those below it.
    pub(super) fn forget(&mut self, path: &Path) {
        take_below(&mut self.watched, path);
        for folder in take_below(&mut self.system_watches, path) {
            if let Some(watcher) = &mut self.watcher {
                // The system has dropped the watch of a removed folder already.
                let _ = watcher.unwatch(&folder);
            }
        }
    }
}

impl FolderWatcher for WatchedFolders {
    fn add(&mut self, folder: &Path) -> bool {
        let Some(watcher) = &mut self.watcher else {
            return false;
        };
        if self.watched.contains(folder) {
            return false;
        }
        let (top, mode) = self.strategy.watch_for(folder);
        if self.system_watches.contains(top) {
            return self.watched.insert(folder.to_owned());
        }
        match watcher.watch(top, mode) {
            Ok(()) => {
                self.system_watches.insert(top.to_owned());
                return self.watched.insert(folder.to_owned());
            }
            Err(cause) if matches!(cause.kind, ErrorKind::MaxFilesWatch) => {
                self.start_polling(&cause)
            }
            // The folder has gone again, or may not be read.
            Err(_) => {}
        }
        false
    }

    fn add_if_folder(&mut self, path: &Path) -> bool {
        let is_folder = || {
            path.symlink_metadata()
                .is_ok_and(|metadata| metadata.is_dir())
        };
        !self.watched.contains(path) && is_folder() && self.add(path)
    }

    fn add_around(&mut self, path: &Path) -> bool {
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

    fn add_principle(&mut self, principle: &Path) {
        if self.is_polling() {
            return;
        }
        let mut to_watch = vec![principle.to_owned()];
        for _ in 0..MAX_OWN_FOLDERS {
            let Some(folder) = to_watch.pop() else { return };
            self.add(&folder);
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                let name = entry.file_name();
                if is_folder && (is_own_name(&name.to_string_lossy()) || name == triage::FOLDER) {
                    to_watch.push(entry.path());
                }
            }
        }
    }
}

/// Takes `path` and all that lies below it out of `folders`.
fn take_below(folders: &mut BTreeSet<PathBuf>, path: &Path) -> Vec<PathBuf> {
    let below: Vec<PathBuf> = folders
        .range(path.to_owned()..)
        .take_while(|folder| folder.starts_with(path))
        .cloned()
        .collect();
    for folder in &below {
        folders.remove(folder);
    }
    below
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

    use wa_common::files::write_atomically;

    use super::*;

    #[test]
    fn one_watch_on_a_tree_tells_of_the_folders_in_it_and_lets_them_be_renamed() {
        let scratch = tempfile::tempdir().unwrap();
        let root = real_path(scratch.path()).unwrap();
        let (file, unwatched) = (root.join("a/fixtures/file"), root.join("a/.git/index"));
        write_atomically(&file, b"old").unwrap();
        write_atomically(&unwatched, b"old").unwrap();
        let (signals, queue) = mpsc::channel();
        let mut folders = WatchedFolders::new(signals, false, Strategy::Trees(vec![root.clone()]));
        folders.add_principle(&root.join("a"));
        assert_eq!(Vec::from_iter(&folders.system_watches), [&root]);
        assert!(folders.cover(&file) && !folders.cover(&unwatched));

        write_atomically(&file, b"new").unwrap();
        loop {
            let signal = queue.recv_timeout(Duration::from_secs(60)).unwrap();
            if let Signal::Written(paths) | Signal::Moved(paths) = signal
                && paths.contains(&file)
            {
                break;
            }
        }
        std::fs::rename(root.join("a"), root.join("b")).unwrap();
        folders.forget(&root.join("a"));
        assert!(!folders.cover(&file));
        assert!(folders.add(&root.join("b")));
        assert_eq!(Vec::from_iter(&folders.system_watches), [&root]);
    }
}
