//! Walks through folders by git's ignore rules, without starting git.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;

use ignore::{DirEntry, WalkBuilder};

use crate::git::{repository_top, timeout};
use crate::{ActivityError, Result};

/// A walker that skips only what git ignores. Outside a repository it skips nothing.
pub fn walker(folder: &Path) -> WalkBuilder {
    let mut walker = WalkBuilder::new(folder);
    walker.hidden(false).ignore(false);
    // The user's global rules start at the top of the repository.
    walker.current_dir(repository_top(folder).unwrap_or(folder));
    walker
}

/// The entries of a `walker` that starts at `folder`, each folder before what it holds. The walk
/// has a thread of its own, since a named pipe in place of a `.gitignore` blocks it for ever.
pub fn entries(walker: WalkBuilder, folder: &Path) -> Result<Vec<DirEntry>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut entries = walker.build().flatten();
        entries.try_for_each(|entry| sender.send(entry).ok())
    });
    let limit = timeout();
    let mut entries = Vec::new();
    loop {
        match receiver.recv_timeout(limit) {
            Ok(entry) => entries.push(entry),
            Err(RecvTimeoutError::Disconnected) => return Ok(entries),
            Err(RecvTimeoutError::Timeout) => {
                let folder = folder.to_owned();
                return Err(ActivityError::TimedOut { folder, limit });
            }
        }
    }
}
