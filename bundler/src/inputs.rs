//! What a build read outside the principle's folder, so that a watcher can tell whether it has
//! changed.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use wa_common::files::{ReadError, read_capped, real_path};
use wa_common::text;

use crate::is_own_name;
use crate::memo::Memo;
use crate::packages::licence::is_licence_file;

/// Larger than any file that an upload can carry, and than npm's lock file of a large repository.
const MAX_FILE_BYTES: usize = 16 << 20;

/// Each path that was looked at, with its [`stamp`] then.
pub type Inputs = BTreeMap<PathBuf, u64>;

/// A number that changes when what a build would find at `path` does.
pub fn stamp(path: &Path) -> u64 {
    StampedContent::read(path).stamp
}

pub fn stamp_of(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// What a build finds at a path.
#[derive(Clone, Hash)]
pub(crate) enum PathContent {
    Nothing,
    TooLarge,
    Text(Arc<str>),
    /// A folder, with the sorted names of the folders in it.
    Folder(Arc<[String]>),
}

impl PathContent {
    fn read(path: &Path) -> Self {
        match read_capped(path, MAX_FILE_BYTES) {
            Ok(bytes) => Self::Text(text::without_bom(&String::from_utf8_lossy(&bytes)).into()),
            Err(ReadError::TooLarge) => Self::TooLarge,
            Err(ReadError::NotRegular) => {
                let mut names = names_in(path);
                names.retain(|name| is_own_name(name) && path.join(name).is_dir());
                names.sort();
                Self::Folder(names.into())
            }
            Err(_) => Self::Nothing,
        }
    }
}

/// The names in a folder, as far as they can be read and are UTF-8.
pub(crate) fn names_in(folder: &Path) -> Vec<String> {
    let Ok(entries) = folder.read_dir() else {
        return Vec::new();
    };
    let names = entries.flatten().map(|entry| entry.file_name());
    names.filter_map(|name| name.into_string().ok()).collect()
}

#[derive(Clone)]
struct StampedContent {
    content: PathContent,
    stamp: u64,
}

impl StampedContent {
    fn read(path: &Path) -> Self {
        let content = PathContent::read(path);
        // A link that is pointed at a file of the same text still leads to other files beside it.
        let real = match content {
            PathContent::Nothing => None,
            _ => real_path(path).ok(),
        };
        // A package's upload takes along whatever licence files its folder has.
        let mut licences = match content {
            PathContent::Folder(_) => names_in(path),
            _ => Vec::new(),
        };
        licences.retain(|name| is_licence_file(name));
        licences.sort();
        let stamp = stamp_of(&(&content, real, licences));
        Self { content, stamp }
    }
}

/// Reads each path once for all the principles of a run.
#[derive(Default)]
pub(crate) struct DiskCache(Memo<PathBuf, StampedContent>);

impl DiskCache {
    /// What is at `path`, which is added to `inputs`.
    pub fn content(&self, path: &Path, inputs: &mut Inputs) -> PathContent {
        let cached = self.0.get(path.to_owned(), || StampedContent::read(path));
        inputs.insert(path.to_owned(), cached.stamp);
        cached.content
    }

    pub fn text(&self, path: &Path, inputs: &mut Inputs) -> Option<Arc<str>> {
        match self.content(path, inputs) {
            PathContent::Text(text) => Some(text),
            _ => None,
        }
    }
}
