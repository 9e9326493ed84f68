//! The private folder that holds the latest snapshot of one work tree. Whatever is damaged in it,
//! or of another version, counts as absent.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, DirBuilder, File, Metadata};
use std::hash::{DefaultHasher, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use wa_common::files::{read_capped, real_or_given, write_state};
use wa_runtime::disk;

use super::state::{Content, EarlierSides, Snapshot, stamp_of};
use crate::git::changes::Side;
use crate::git::repository::Repository;
use crate::{ActivityError, Result};

const VERSION: u32 = 1;
const SNAPSHOT_FILE: &str = "snapshot.json";
const MAX_SNAPSHOT_BYTES: usize = 64 << 20;

/// The content of [`SNAPSHOT_FILE`].
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Stored {
    version: u32,
    pub snapshot: Snapshot,
    /// For each running tool, what changed between its start and the snapshot.
    pub pending: BTreeMap<String, EarlierSides>,
}

impl Stored {
    pub fn new(snapshot: Snapshot, pending: BTreeMap<String, EarlierSides>) -> Self {
        Self {
            version: VERSION,
            snapshot,
            pending,
        }
    }
}

#[derive(PartialEq)]
pub(super) struct Store {
    folder: PathBuf,
}

impl Store {
    pub fn of(repository: &Repository, stores: &Path) -> Self {
        let root = real_or_given(&repository.root);
        let folder = stores.join(hash_of(root.as_os_str().as_encoded_bytes()));
        Self { folder }
    }

    pub fn create(&self) -> Result<()> {
        let mut builder = DirBuilder::new();
        // The copies are of the user's own code.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        for folder in [self.folder.clone(), self.objects(), self.copies()] {
            if !folder.is_dir() {
                let _ = fs::remove_file(&folder);
                let created = builder.recursive(true).create(&folder);
                created.map_err(unwritable(&folder))?;
            }
        }
        Ok(())
    }

    pub fn remove(&self) {
        let _ = fs::remove_dir_all(&self.folder);
    }

    /// For the trees that git may write while it refreshes an index.
    pub fn objects(&self) -> PathBuf {
        self.folder.join("objects")
    }

    fn copies(&self) -> PathBuf {
        self.folder.join("copies")
    }

    pub fn copy_path(&self, hash: &str) -> PathBuf {
        self.copies().join(hash)
    }

    /// A copy of the repository's index, which is made anew when that has changed.
    pub fn index(&self, repository: &Repository) -> Result<PathBuf> {
        let copy = self.folder.join("index");
        let stamp_file = self.folder.join("index-stamp");
        // A call that was killed leaves git's lock behind.
        let _ = fs::remove_file(self.folder.join("index.lock"));
        let original = repository.git_folder.join("index");
        let Some(metadata) = original.metadata().ok().filter(Metadata::is_file) else {
            self.forget_index();
            return Ok(copy);
        };
        let stamp = stamp_of(&metadata);
        if copy.is_file() && disk::read_text(&stamp_file).is_ok_and(|known| known == stamp) {
            return Ok(copy);
        }
        self.forget_index();
        let make_copy = || {
            #[expect(
                clippy::disallowed_methods,
                reason = "a large index is streamed, and counts only once its stamp is written"
            )]
            let mut file = File::create(&copy)?;
            io::copy(&mut File::open(&original)?, &mut file)?;
            // Keep the mtime: git rehashes entries that are not older than the index ("racy git").
            file.set_modified(metadata.modified()?)?;
            write_state(&stamp_file, stamp.as_bytes())
        };
        make_copy().map_err(unwritable(&copy))?;
        Ok(copy)
    }

    pub fn forget_index(&self) {
        let _ = fs::remove_file(self.folder.join("index-stamp"));
        let _ = fs::remove_file(self.folder.join("index"));
    }

    pub fn load(&self) -> Option<Stored> {
        let bytes = read_capped(&self.folder.join(SNAPSHOT_FILE), MAX_SNAPSHOT_BYTES).ok()?;
        let stored: Stored = serde_json::from_slice(&bytes).ok()?;
        // The id of `HEAD` becomes an argument of git.
        let is_id = |id: &String| id.bytes().all(|digit| digit.is_ascii_hexdigit());
        let is_valid = stored.version == VERSION && stored.snapshot.git.head.iter().all(is_id);
        is_valid.then_some(stored)
    }

    /// Also removes the copies that `stored` does not need.
    pub fn save(&self, stored: &Stored) -> Result<()> {
        let path = self.folder.join(SNAPSHOT_FILE);
        let write = || write_state(&path, &serde_json::to_vec(stored)?);
        write().map_err(unwritable(&path))?;
        let mut needed = HashSet::new();
        for file in stored.snapshot.files.values() {
            if let Content::Text(hash) = &file.content {
                needed.insert(self.copy_path(hash));
            }
        }
        for side in stored.pending.values().flat_map(BTreeMap::values) {
            if let Side::Copy(path) = side {
                needed.insert(path.clone());
            }
        }
        for entry in fs::read_dir(self.copies()).into_iter().flatten().flatten() {
            if !needed.contains(&entry.path()) {
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(())
    }

    pub fn keep_copy(&self, hash: &str, text: &str) -> Result<()> {
        let path = self.copy_path(hash);
        let is_whole = |metadata: Metadata| metadata.len() == text.len() as u64;
        if !path.metadata().is_ok_and(is_whole) {
            write_state(&path, text.as_bytes()).map_err(unwritable(&path))?;
        }
        Ok(())
    }
}

/// A copy's name is its hash, so a damaged one is noticed.
pub(in crate::git) fn read_copy(path: &Path) -> Option<String> {
    // Each byte that was not UTF-8 takes three in the copy.
    let text = String::from_utf8(read_capped(path, 3 * disk::MAX_FILE_BYTES).ok()?).ok()?;
    Some(text).filter(|text| path.ends_with(hash_of(text.as_bytes())))
}

fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> ActivityError {
    let path = path.to_owned();
    |cause| ActivityError::Unwritable { path, cause }
}

pub(super) fn hash_of(bytes: &[u8]) -> String {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    format!("{:016x}", hasher.finish())
}
