//! What the hook keeps between its calls, in one folder for each conversation.
//!
//! ```text
//! $WELLACTUALLY_HOME/hook/<hash of the session id>/
//!   shown.json          what each context was shown, and the findings that are followed
//!   memory-<id>.json    what one principle remembers
//!   <hash of -p>/       a project can register two hooks, and both must see each change
//!     before-<id>.json  the files that a running tool is about to change
//!     …                 the snapshots of git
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
use wa_runtime::Memory;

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

    /// `principles` names those that this hook runs.
    pub fn open(&self, session: &str, principles: &str) -> io::Result<StateFolder> {
        let folder = self.0.join(hashed(session));
        if !folder.is_dir() || has_expired(&folder) {
            remove(&folder);
            remove_expired(&self.0);
        }
        let own_folder = folder.join(hashed(principles));
        if !own_folder.is_dir() {
            // Whatever stands in the folder's place is damage.
            let _ = fs::remove_file(&own_folder);
            create_private_folder(&own_folder)?;
        }
        renew(&folder);
        Ok(StateFolder { folder, own_folder })
    }

    /// Removes the copies of the project's files. The rest stays, since the user may resume.
    pub fn end(&self, session: &str) {
        let folder = self.0.join(hashed(session));
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            if entry.path().is_dir() {
                remove(&entry.path());
            }
        }
    }
}

/// The state of one conversation.
pub(super) struct StateFolder {
    folder: PathBuf,
    /// What belongs to this setting alone.
    pub own_folder: PathBuf,
}

/// A file of memory is there, and cannot be read.
pub(super) struct DamagedMemory;

impl StateFolder {
    /// No other call changes the progress or a memory while the result is held.
    pub fn lock(&self) -> io::Result<File> {
        lock(&self.folder.join("shown.lock"))
    }

    pub fn progress<T: DeserializeOwned + Default>(&self) -> T {
        read_json(&self.folder.join(SHOWN)).unwrap_or_default()
    }

    pub fn save_progress(&self, progress: &impl Serialize) -> io::Result<()> {
        write_json(&self.folder.join(SHOWN), progress)
    }

    /// A damaged file is removed, so that it is reported once.
    pub fn memory(&self, id: &str) -> Result<Memory, DamagedMemory> {
        let path = self.memory_path(id);
        if let Some(memory) = read_json(&path) {
            return Ok(memory);
        }
        if path.symlink_metadata().is_err() {
            return Ok(Memory::default());
        }
        remove(&path);
        Err(DamagedMemory)
    }

    pub fn save_memory(&self, id: &str, memory: &Memory) -> io::Result<()> {
        write_json(&self.memory_path(id), memory)
    }

    /// The id of a principle that builds is safe in a file's name.
    fn memory_path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("memory-{id}.json"))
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
pub(super) fn hashed(id: &str) -> String {
    format!("{:.32x}", Sha256::digest(id))
}

/// Removes the entries of `folder` that no call has used for a week.
pub(super) fn remove_expired(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if has_expired(&entry.path()) {
            remove(&entry.path());
        }
    }
}

/// Where a folder cannot be opened, each file that is saved in it still renews its time.
fn renew(folder: &Path) {
    let _ = File::open(folder).and_then(|opened| opened.set_modified(SystemTime::now()));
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
pub(super) fn lock(path: &Path) -> io::Result<File> {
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

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let bytes = read_capped(path, MAX_FILE_BYTES).ok()?;
    let stored: Versioned<T> = serde_json::from_slice(&bytes).ok()?;
    if stored.version != VERSION {
        return None;
    }
    Some(stored.content)
}

pub(super) fn write_json(path: &Path, content: &impl Serialize) -> io::Result<()> {
    let stored = Versioned {
        version: VERSION,
        content,
    };
    write_state(path, &serde_json::to_vec(&stored)?)
}
