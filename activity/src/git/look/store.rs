//! The private folder that holds the last look at one repository. Whatever is damaged in it, or of
//! another version, counts as not there.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, DirBuilder, File, Metadata};
use std::hash::{DefaultHasher, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use wa_common::files::{read_capped, write_state};
use wa_runtime::disk;

use crate::git::changes::Side;
use crate::git::command::path_of;
use crate::git::repository::Repository;
use crate::{ActivityError, Result};

const VERSION: u32 = 1;
/// Enough for a million files that differ from `HEAD`.
const MAX_LOOK_BYTES: usize = 256 << 20;
/// Some disks keep times so coarsely that a file this young can change and keep its stamp.
const SETTLING_TIME: Duration = Duration::from_secs(2);

#[derive(PartialEq)]
pub(super) struct Look {
    pub(super) head: Option<String>,
    /// The files that differ from `HEAD`, by their absolute paths.
    pub(super) files: BTreeMap<PathBuf, SeenFile>,
}

impl Look {
    pub(super) fn at(head: Option<String>) -> Self {
        Self {
            head,
            files: BTreeMap::new(),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct StoredLook {
    version: u32,
    head: Option<String>,
    /// A key has one character for each byte of the path from the top, which need not be UTF-8.
    files: BTreeMap<String, SeenFile>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct SeenFile {
    pub(super) content: Content,
    /// Whether `HEAD` lacks the file.
    pub(super) is_new: bool,
    stamp: String,
    /// Whether the same stamp proves the same content.
    is_settled: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Content {
    Absent,
    Link,
    NoText,
    /// The name of its copy.
    Text(String),
}

impl SeenFile {
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.content == other.content
            && (self.content != Content::NoText || self.stamp == other.stamp)
    }
}

pub(super) struct LookStore {
    folder: PathBuf,
    root: PathBuf,
}

impl LookStore {
    pub(super) fn open(stores: &Path, repository: &Repository) -> Result<Self> {
        let name = name_of(repository.git_folder.as_os_str().as_encoded_bytes());
        let store = Self {
            folder: stores.join(name),
            root: repository.root.clone(),
        };
        let mut builder = DirBuilder::new();
        // The copies are of the user's own code.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        for folder in [store.folder.clone(), store.objects(), store.texts()] {
            if !folder.is_dir() {
                let _ = fs::remove_file(&folder);
                let created = builder.recursive(true).create(&folder);
                created.map_err(unwritable(&folder))?;
            }
        }
        Ok(store)
    }

    /// For the trees that git may write while it refreshes an index.
    pub(super) fn objects(&self) -> PathBuf {
        self.folder.join("objects")
    }

    fn texts(&self) -> PathBuf {
        self.folder.join("texts")
    }

    /// A copy of the repository's index, which is made anew when that has changed.
    pub(super) fn index(&self, repository: &Repository) -> Result<PathBuf> {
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
            // Git tells by the index's own time which of its entries are too young to trust.
            file.set_modified(metadata.modified()?)?;
            write_state(&stamp_file, stamp.as_bytes())
        };
        make_copy().map_err(unwritable(&copy))?;
        Ok(copy)
    }

    pub(super) fn forget_index(&self) {
        let _ = fs::remove_file(self.folder.join("index-stamp"));
        let _ = fs::remove_file(self.folder.join("index"));
    }

    pub(super) fn load(&self) -> Option<Look> {
        let bytes = read_capped(&self.folder.join("look.json"), MAX_LOOK_BYTES).ok()?;
        let stored: StoredLook = serde_json::from_slice(&bytes).ok()?;
        let is_id = |id: &String| id.bytes().all(|digit| digit.is_ascii_hexdigit());
        if stored.version != VERSION || !stored.head.iter().all(is_id) {
            return None;
        }
        let mut look = Look::at(stored.head);
        for (key, file) in stored.files {
            let bytes: Vec<u8> = key.chars().map(|letter| letter as u8).collect();
            look.files.insert(self.root.join(path_of(&bytes)), file);
        }
        Some(look)
    }

    /// Also removes the copies that `look` does not need.
    pub(super) fn save(&self, look: &Look) -> Result<()> {
        let mut files = BTreeMap::new();
        let mut needed = HashSet::new();
        for (path, file) in &look.files {
            let inside = path.strip_prefix(&self.root).unwrap_or(path);
            let bytes = inside.as_os_str().as_encoded_bytes();
            files.insert(
                bytes.iter().copied().map(char::from).collect(),
                file.clone(),
            );
            if let Content::Text(name) = &file.content {
                needed.insert(self.texts().join(name));
            }
        }
        let stored = StoredLook {
            version: VERSION,
            head: look.head.clone(),
            files,
        };
        let path = self.folder.join("look.json");
        let write = || write_state(&path, &serde_json::to_vec(&stored)?);
        write().map_err(unwritable(&path))?;
        for entry in fs::read_dir(self.texts()).into_iter().flatten().flatten() {
            if !needed.contains(&entry.path()) {
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(())
    }

    /// Sees what is at `path`, and keeps a copy of a text. A `known` file is not read again.
    pub(super) fn keep(
        &self,
        repository: &Repository,
        path: &Path,
        known: Option<&SeenFile>,
    ) -> Result<SeenFile> {
        let mut file = SeenFile {
            content: Content::Absent,
            is_new: false,
            stamp: String::new(),
            is_settled: false,
        };
        let Ok(metadata) = path.symlink_metadata() else {
            return Ok(file);
        };
        file.stamp = stamp_of(&metadata);
        if let Some(known) = known
            && known.is_settled
            && known.stamp == file.stamp
        {
            return Ok(known.clone());
        }
        let age = metadata.modified().map(|time| time.elapsed());
        file.is_settled = matches!(age, Ok(Ok(age)) if age > SETTLING_TIME);
        file.content = match repository.on_disk(path) {
            Side::Absent => Content::Absent,
            Side::SubmoduleOrLink => Content::Link,
            _ => match disk::read_text(path) {
                Ok(text) => Content::Text(self.keep_text(&text)?),
                Err(_) => Content::NoText,
            },
        };
        Ok(file)
    }

    fn keep_text(&self, text: &str) -> Result<String> {
        let name = name_of(text.as_bytes());
        let path = self.texts().join(&name);
        let is_whole = |metadata: Metadata| metadata.len() == text.len() as u64;
        if !path.metadata().is_ok_and(is_whole) {
            write_state(&path, text.as_bytes()).map_err(unwritable(&path))?;
        }
        Ok(name)
    }

    /// A copy's name is its hash, so a damaged one is noticed.
    pub(super) fn text(&self, name: &str) -> Option<String> {
        // Each byte that was not UTF-8 takes three in the copy.
        let bytes = read_capped(&self.texts().join(name), 3 * disk::MAX_FILE_BYTES).ok()?;
        let text = String::from_utf8(bytes).ok()?;
        Some(text).filter(|text| name_of(text.as_bytes()) == name)
    }
}

fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> ActivityError {
    let path = path.to_owned();
    |cause| ActivityError::Unwritable { path, cause }
}

fn name_of(bytes: &[u8]) -> String {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    format!("{:016x}", hasher.finish())
}

/// What changes whenever a file is written, even if its time is set back afterwards.
#[cfg(unix)]
fn stamp_of(metadata: &Metadata) -> String {
    use std::os::unix::fs::MetadataExt;
    let changed = format!("{}.{}", metadata.ctime(), metadata.ctime_nsec());
    format!("{} {} {changed}", metadata.len(), metadata.ino())
}

#[cfg(not(unix))]
fn stamp_of(metadata: &Metadata) -> String {
    format!("{} {:?}", metadata.len(), metadata.modified().ok())
}
