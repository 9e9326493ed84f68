//! What the hook keeps between its calls, in one folder for each conversation.
//!
//! ```text
//! $WELLACTUALLY_HOME/hook/<hash of the session id>/
//!   shown.json          what each context was shown
//!   <hash of -p>/       a project can register two hooks, and both must see each change
//!     builds            the principles as they were last built
//!     look/             the private index and objects of git
//!     before-<id>.json  the files that a running tool is about to change
//! ```
//!
//! A file is replaced whole or not at all, and the system frees the lock of a killed process. What
//! cannot be read counts as absent, since losing any of this costs little.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use wa_activity::hook::EarlierFiles;
use wa_common::files::{read_capped, write_state};
use wa_runtime::message::Conversation;

/// The version of the JSON files. One of another version counts as absent.
const VERSION: u32 = 1;
const SHOWN: &str = "shown.json";
const LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const MAX_FILE_BYTES: usize = 64 << 20;
/// A call that was suspended keeps its lock, and must not hold up the agent.
const MAX_WAIT: Duration = Duration::from_secs(3);
const WAIT_INTERVAL: Duration = Duration::from_millis(2);

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    content: T,
}

/// The folder that holds the state of all conversations.
pub(super) struct StateRoot(pub PathBuf);

impl StateRoot {
    pub fn in_home(home: &Path) -> Self {
        Self(home.join("hook"))
    }

    /// `chosen` are the paths of the principles, as the hook's command names them.
    pub fn open(&self, session: &str, chosen: &[PathBuf]) -> io::Result<ConversationState> {
        let folder = self.0.join(hashed(session));
        if !folder.is_dir() || has_expired(&folder) {
            remove(&folder);
            self.remove_expired();
        }
        let names: Vec<_> = chosen.iter().map(|path| path.to_string_lossy()).collect();
        let own_folder = folder.join(hashed(&names.join("\0")));
        let is_new = !own_folder.is_dir();
        if is_new {
            // Whatever stands in the folder's place is damage.
            let _ = fs::remove_file(&own_folder);
            create_private_folder(&own_folder)?;
        }
        // Where a folder cannot be opened, each file that is saved in it still renews its time.
        let _ = File::open(&folder).and_then(|opened| opened.set_modified(SystemTime::now()));
        Ok(ConversationState {
            folder,
            own_folder,
            is_new,
        })
    }

    pub fn end(&self, session: &str) {
        remove(&self.0.join(hashed(session)));
    }

    /// Removes the state of conversations that were left without an end.
    pub fn remove_expired(&self) {
        for entry in self.0.read_dir().into_iter().flatten().flatten() {
            if has_expired(&entry.path()) {
                remove(&entry.path());
            }
        }
    }
}

pub(super) struct ConversationState {
    folder: PathBuf,
    own_folder: PathBuf,
    /// No earlier call has left anything.
    pub is_new: bool,
}

impl ConversationState {
    /// Lets `change` work on what was shown, while no other call does. It is called even if the
    /// state fails, and that failure comes beside its result.
    pub fn with_shown<T>(
        &self,
        change: impl FnOnce(&mut Conversation) -> T,
    ) -> (T, io::Result<()>) {
        let lock = lock(&self.folder.join("shown.lock"));
        let path = self.folder.join(SHOWN);
        let before: Conversation = read_json(&path).unwrap_or_default();
        let mut after = before.clone();
        let result = change(&mut after);
        let mut saved = Ok(());
        if after != before {
            saved = write_json(&path, &after);
        }
        (result, saved.and(lock.map(drop)))
    }

    /// Lends git's private store to `work`, while no other call has it.
    pub fn with_look_store<T>(&self, work: impl FnOnce(&Path) -> T) -> io::Result<T> {
        let _lock = lock(&self.own_folder.join("look.lock"))?;
        Ok(work(&self.own_folder.join("look")))
    }

    pub fn builds(&self) -> Vec<u8> {
        read_capped(&self.own_folder.join("builds"), MAX_FILE_BYTES).unwrap_or_default()
    }

    pub fn save_builds(&self, bytes: &[u8]) -> io::Result<()> {
        write_state(&self.own_folder.join("builds"), bytes)
    }

    pub fn save_earlier_files(&self, tool_call: &str, files: &EarlierFiles) -> io::Result<()> {
        write_json(&self.earlier_path(tool_call), files)
    }

    pub fn take_earlier_files(&self, tool_call: &str) -> EarlierFiles {
        let path = self.earlier_path(tool_call);
        let files = read_json(&path).unwrap_or_default();
        remove(&path);
        files
    }

    fn earlier_path(&self, tool_call: &str) -> PathBuf {
        let name = format!("before-{}.json", hashed(tool_call));
        self.own_folder.join(name)
    }
}

/// An id comes from outside and may hold anything, so only its hash names a file.
fn hashed(id: &str) -> String {
    format!("{:.32x}", Sha256::digest(id))
}

fn has_expired(path: &Path) -> bool {
    let Ok(changed) = path.metadata().and_then(|metadata| metadata.modified()) else {
        return false;
    };
    changed.elapsed().is_ok_and(|age| age > LIFETIME)
}

/// Removes a file or a folder. What stays behind is tried again when it has expired.
pub(super) fn remove(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

/// The state holds copies of the project's files, so only its owner may enter.
pub(super) fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// The lock is held until the file is dropped.
fn lock(path: &Path) -> io::Result<File> {
    if path.is_dir() {
        remove(path);
    }
    let mut options = File::options();
    // With `read`, opening does not wait even if the path has become a named pipe.
    options.read(true).write(true).create(true).truncate(false);
    let file = options.open(path)?;
    wait_for_lock(&file)?;
    Ok(file)
}

pub(super) fn wait_for_lock(file: &File) -> io::Result<()> {
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::WouldBlock) if started.elapsed() < MAX_WAIT => {
                thread::sleep(WAIT_INTERVAL);
            }
            Err(TryLockError::WouldBlock) => return Err(io::Error::other("another call holds it")),
            Err(TryLockError::Error(cause)) => return Err(cause),
        }
    }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let bytes = read_capped(path, MAX_FILE_BYTES).ok()?;
    let stored: Versioned<T> = serde_json::from_slice(&bytes).ok()?;
    if stored.version != VERSION {
        return None;
    }
    Some(stored.content)
}

fn write_json(path: &Path, content: &impl Serialize) -> io::Result<()> {
    let stored = Versioned {
        version: VERSION,
        content,
    };
    write_state(path, &serde_json::to_vec(&stored)?)
}
