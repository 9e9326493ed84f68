//! The system's watches. Each folder has one of its own, so `node_modules` and `.git` cost none, and a file that is
//! saved by rename is still seen.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use notify::event::ModifyKind;
use notify::{
    Config, ErrorKind, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher,
};
use wa_bundler::is_own_name;

use super::Signal;

/// More folders than a principle that builds can have.
const MOST_OWN_FOLDERS: usize = 500;

pub struct Folders {
    /// None while polling.
    watcher: Option<RecommendedWatcher>,
    watched: BTreeSet<PathBuf>,
    /// Why polling began, until it has been told.
    pub trouble: Option<String>,
}

impl Folders {
    pub fn new(signals: Sender<Signal>, poll: bool) -> Self {
        let forward = move |event: notify::Result<notify::Event>| {
            let signal = match event {
                Ok(it) if it.need_rescan() => Signal::Anything,
                Ok(it) => Signal::Paths {
                    moved: !matches!(
                        it.kind,
                        EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_))
                    ),
                    paths: it.paths,
                },
                Err(_) => Signal::Anything,
            };
            // Nobody listens once the watcher has quit.
            let _ = signals.send(signal);
        };
        let mut folders = Self {
            watcher: None,
            watched: BTreeSet::new(),
            trouble: None,
        };
        // Opening a file is an event too, unless it is masked.
        match (!poll)
            .then(|| {
                RecommendedWatcher::new(
                    forward,
                    Config::default().with_event_kinds(EventKindMask::CORE),
                )
            })
            .transpose()
        {
            Ok(watcher) => folders.watcher = watcher,
            Err(cause) => folders.give_up(&cause),
        }
        folders
    }

    pub fn is_polling(&self) -> bool {
        self.watcher.is_none()
    }

    fn give_up(&mut self, cause: &notify::Error) {
        self.watcher = None;
        self.trouble = Some(format!(
            "the system's watch limit is reached ({cause}), so wa will poll. On Linux, raise fs.inotify.max_user_watches and max_user_instances"
        ));
    }

    /// Returns whether the folder was not watched before, so that a change in it may have been missed.
    pub fn add(&mut self, folder: &Path) -> bool {
        let Some(watcher) = self
            .watcher
            .as_mut()
            .filter(|_| !self.watched.contains(folder))
        else {
            return false;
        };
        match watcher.watch(folder, RecursiveMode::NonRecursive) {
            Ok(()) => return self.watched.insert(folder.to_owned()),
            Err(cause) if matches!(cause.kind, ErrorKind::MaxFilesWatch) => self.give_up(&cause),
            // It has gone again, or may not be read.
            Err(_) => {}
        }
        false
    }

    /// Watches where `path` is, or where it would appear.
    pub fn add_around(&mut self, path: &Path) -> bool {
        // By its real name: the system has one watch for a folder, however it is reached.
        let nearest = path
            .ancestors()
            .find(|it| self.watched.contains(*it) || it.is_dir());
        let nearest = nearest
            .filter(|it| !self.watched.contains(*it))
            .and_then(|it| it.canonicalize().ok());
        nearest.is_some_and(|it| self.add(&it))
    }

    /// Watches a principle's folder and those inside it.
    pub fn add_principle(&mut self, folder: &Path) {
        let mut pending = vec![folder.to_owned()];
        for _ in 0..MOST_OWN_FOLDERS {
            let Some(next) = pending.pop().filter(|_| !self.is_polling()) else {
                return;
            };
            self.add(&next);
            let entries = next.read_dir().into_iter().flatten().flatten();
            let inner = entries.filter(|it| {
                it.file_type().is_ok_and(|it| it.is_dir())
                    && is_own_name(&it.file_name().to_string_lossy())
            });
            pending.extend(inner.map(|it| it.path()));
        }
    }

    /// A folder that was moved, removed or made anew has lost its watch, and so have those below it.
    pub fn forget(&mut self, path: &Path) {
        let below: Vec<PathBuf> = self
            .watched
            .range(path.to_owned()..)
            .take_while(|it| it.starts_with(path))
            .cloned()
            .collect();
        for folder in below {
            // The system has dropped the watch of a removed folder already.
            let _ = self.watcher.as_mut().map(|it| it.unwatch(&folder));
            self.watched.remove(&folder);
        }
    }
}
