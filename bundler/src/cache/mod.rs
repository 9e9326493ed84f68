//! The cache of builds, which all commands and conversations share.
//!
//! ```text
//! $WELLACTUALLY_HOME/cache/
//!   <key>    one entry: its parts, each after its length, and then a checksum
//!   size     one byte for each block of the entries, so that nobody has to add them up
//!   swept    its time is that of the last search for old entries
//! ```
//!
//! A key is the hash of what the entry was made from, and of the running binary's identity. So an
//! entry never goes stale, and needs no version. [`modules`] and [`principles`] say what is kept.
//!
//! The engine trusts bytecode, so an entry is read only from a folder that nobody else can write
//! to, and only if its checksum fits. That is also all that calls at the same time need: an entry
//! that is half written is missing, and is built again. Nothing here can fail a build.

mod modules;
mod principles;
mod private;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use sha2::{Digest, Sha256};

use crate::inputs::stamp_of;
pub(crate) use modules::SharedModules;
pub use principles::RunnablePrinciple;

/// Above this, the oldest entries go until half of it is left.
const MAX_BYTES: u64 = 128 << 20;
const MAX_ENTRY_BYTES: u64 = 32 << 20;
/// The least room that a file takes on most disks.
const BLOCK_BYTES: u64 = 4096;
const SIZE_FILE: &str = "size";
/// Entries hold the text of tests, which must not outlast its deletion for long.
const MAX_AGE: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const SWEEP_INTERVAL: Duration = Duration::from_secs(24 * 60 * 60);
const SWEPT_FILE: &str = "swept";
/// A key is this many hex digits of a SHA-256.
const KEY_LENGTH: usize = 40;

/// The name of an entry's file.
type Key = String;

pub struct BuildCache {
    folder: PathBuf,
    /// Changes with the binary, whose compiler, SDK and engine the entries depend on.
    binary: u64,
    /// The size file, open for appending. None if it cannot be, and then nothing is written.
    size_file: OnceLock<Option<File>>,
}

/// The parts of an entry whose checksum fits.
struct Entry(Vec<u8>);

impl Entry {
    fn parts<const COUNT: usize>(&self) -> Option<[&[u8]; COUNT]> {
        let mut rest = &self.0[..];
        let mut parts = [rest; COUNT];
        for part in &mut parts {
            let (length, after) = rest.split_first_chunk()?;
            (*part, rest) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        }
        Some(parts)
    }
}

impl BuildCache {
    /// The cache in `home`, which is `wa`'s folder for this user.
    pub fn open(home: &Path) -> io::Result<Self> {
        let folder = home.join("cache");
        if private::provide_folder(&folder)? {
            // Some users keep their home folder in git.
            let ignore_all = |mut file: File| file.write_all(b"*\n");
            let _ = private::create(&folder.join(".gitignore")).and_then(ignore_all);
        }
        let binary = std::env::current_exe()?;
        let identity = private::identity(&binary.metadata()?)?;
        Ok(Self {
            folder,
            binary: stamp_of(&(binary, identity, env!("CARGO_PKG_VERSION"))),
            size_file: OnceLock::new(),
        })
    }

    /// Whether the flag `name` is set. It may be lost like any entry, so it can only be a hint.
    pub fn has_flag(&self, name: &str) -> bool {
        self.read(&self.key(&["flag", name])).is_some()
    }

    pub fn set_flag(&self, name: &str, is_set: bool) {
        let key = self.key(&["flag", name]);
        match (is_set, self.has_flag(name)) {
            (true, false) => self.write(&key, &[]),
            (false, true) => remove(&self.folder.join(key)),
            _ => {}
        }
    }

    fn key(&self, made_from: &[&str]) -> Key {
        let mut hasher = Sha256::new_with_prefix(self.binary.to_le_bytes());
        for part in made_from {
            hasher.update(part.len().to_le_bytes());
            hasher.update(part);
        }
        format!("{:.KEY_LENGTH$x}", hasher.finalize())
    }

    fn read(&self, key: &str) -> Option<Entry> {
        let (mut file, length) = private::open(&self.folder.join(key))?;
        if length > MAX_ENTRY_BYTES {
            return None;
        }
        let mut bytes = vec![0; length as usize];
        file.read_exact(&mut bytes).ok()?;
        let (parts, stated) = bytes.split_last_chunk()?;
        (checksum(key, parts) == *stated).then_some(Entry(bytes))
    }

    fn write(&self, key: &str, parts: &[&[u8]]) {
        let mut bytes = Vec::new();
        for part in parts {
            bytes.extend((part.len() as u32).to_le_bytes());
            bytes.extend_from_slice(part);
        }
        bytes.extend(checksum(key, &bytes));
        if bytes.len() as u64 > MAX_ENTRY_BYTES || self.make_room(bytes.len() as u64).is_none() {
            return;
        }
        let path = self.folder.join(key);
        let created = private::create(&path).or_else(|_| {
            remove(&path);
            private::create(&path)
        });
        let _ = created.and_then(|mut file| file.write_all(&bytes));
    }

    /// Counts `bytes` more, and removes old entries if that passes the limit.
    fn make_room(&self, bytes: u64) -> Option<()> {
        let path = self.folder.join(SIZE_FILE);
        let open = || {
            if !path.symlink_metadata().is_ok_and(|found| found.is_file()) {
                remove(&path);
            }
            let file = File::options().append(true).create(true).open(&path).ok()?;
            if self.take_sweep() || file.metadata().ok()?.len() == 0 {
                let writable = File::options().write(true).open(&path).ok()?;
                writable.set_len(self.remove_expired()).ok()?;
            }
            Some(file)
        };
        let mut size_file = self.size_file.get_or_init(open).as_ref()?;
        let blocks = bytes.div_ceil(BLOCK_BYTES);
        size_file.write_all(&vec![0; blocks as usize]).ok()?;
        if size_file.metadata().ok()?.len() > MAX_BYTES / BLOCK_BYTES {
            let blocks_left = self.remove_oldest() + blocks;
            let writable = File::options().write(true).open(&path).ok()?;
            writable.set_len(blocks_left).ok()?;
        }
        Some(())
    }

    /// Whether the search for old entries is due. It then counts as done.
    fn take_sweep(&self) -> bool {
        let path = self.folder.join(SWEPT_FILE);
        let last = path.metadata().and_then(|metadata| metadata.modified());
        if last.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < SWEEP_INTERVAL)) {
            return false;
        }
        remove(&path);
        private::create(&path).is_ok()
    }

    /// Returns how many blocks the other entries take.
    fn remove_expired(&self) -> u64 {
        let mut total = 0;
        for (written, blocks, path) in self.entries() {
            match written.elapsed() {
                Ok(age) if age > MAX_AGE => remove(&path),
                _ => total += blocks,
            }
        }
        total
    }

    /// The time, the blocks and the path of each entry, the oldest first.
    fn entries(&self) -> Vec<(SystemTime, u64, PathBuf)> {
        let mut entries = Vec::new();
        for entry in self.folder.read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name().into_encoded_bytes();
            if name.len() == KEY_LENGTH
                && name.iter().all(u8::is_ascii_hexdigit)
                && let Ok(metadata) = entry.metadata()
                && let Ok(written) = metadata.modified()
            {
                entries.push((written, metadata.len().div_ceil(BLOCK_BYTES), entry.path()));
            }
        }
        entries.sort();
        entries
    }

    /// Leaves the newest entries that fit half the limit, and returns how many blocks they take.
    fn remove_oldest(&self) -> u64 {
        let entries = self.entries();
        let mut total: u64 = entries.iter().map(|(_, blocks, _)| blocks).sum();
        for (_, blocks, path) in entries {
            if total <= MAX_BYTES / BLOCK_BYTES / 2 {
                break;
            }
            remove(&path);
            total -= blocks;
        }
        total
    }
}

/// The key counts, so that an entry under another's name does not pass.
fn checksum(key: &str, parts: &[u8]) -> [u8; 8] {
    stamp_of(&(key, parts)).to_le_bytes()
}

/// Removes whatever stands at `path`.
fn remove(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}
