//! What a build read outside the principle's folder, so that a watcher can tell whether it has changed.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use wa_common::files::ReadError;
use wa_common::text;

use crate::is_own_name;

/// Larger than any file that an upload can carry, and than npm's lock file of a large repository.
const LARGEST_FILE: usize = 16 << 20;

/// Each path that was looked at, with its [`stamp`] then.
pub type Inputs = BTreeMap<PathBuf, u64>;

/// What stands at a path.
#[derive(Clone, Hash)]
pub(crate) enum Found {
    Nothing,
    TooLarge,
    Text(Arc<str>),
    /// The names of the folders in it, sorted.
    Folder(Arc<[String]>),
}

impl Found {
    fn at(path: &Path) -> Self {
        match wa_common::files::read_capped(path, LARGEST_FILE) {
            Ok(bytes) => Self::Text(text::without_bom(&String::from_utf8_lossy(&bytes)).into()),
            Err(ReadError::TooLarge) => Self::TooLarge,
            Err(ReadError::NotRegular) => {
                let folders = path
                    .read_dir()
                    .into_iter()
                    .flatten()
                    .flatten()
                    .filter(|it| it.path().is_dir());
                let mut names: Vec<String> = folders
                    .filter_map(|it| it.file_name().into_string().ok())
                    .filter(|it| is_own_name(it))
                    .collect();
                names.sort();
                Self::Folder(names.into())
            }
            Err(_) => Self::Nothing,
        }
    }
}

pub fn stamp_of(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A number that changes when what a build would find at `path` does.
pub fn stamp(path: &Path) -> u64 {
    stamp_of(&Found::at(path))
}

/// A map that threads share, and that only grows.
pub(crate) struct Memo<K, V>(Mutex<HashMap<K, Arc<std::sync::OnceLock<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let slot = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_default()
            .clone();
        slot.get_or_init(make).clone()
    }
}

/// Reads each path once for all the principles of a run.
#[derive(Default)]
pub(crate) struct Disk(Memo<PathBuf, (Found, u64)>);

impl Disk {
    pub fn look(&self, path: &Path, inputs: &mut Inputs) -> Found {
        let (found, stamp) = self.0.get(path.to_owned(), || {
            let found = Found::at(path);
            let stamp = stamp_of(&found);
            (found, stamp)
        });
        inputs.insert(path.to_owned(), stamp);
        found
    }

    pub fn text(&self, path: &Path, inputs: &mut Inputs) -> Option<Arc<str>> {
        if let Found::Text(text) = self.look(path, inputs) {
            Some(text)
        } else {
            None
        }
    }
}
