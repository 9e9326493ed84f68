//! The earlier versions of a project's files, on one of which a recorded edit may apply.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::git::Repository;

const MAX_VERSIONS: usize = 50;
/// Past this size, the cache starts anew.
const MAX_BYTES: usize = 8 << 20;

pub(super) struct History {
    /// None when the folder is not in git.
    repository: Option<Repository>,
    /// Asking git takes several processes, and conversations keep editing the same files.
    cache: Mutex<VersionCache>,
}

#[derive(Default)]
struct VersionCache {
    by_path: HashMap<PathBuf, Vec<String>>,
    bytes: usize,
}

impl History {
    pub(super) fn of(folder: &Path) -> Self {
        Self {
            repository: Repository::around(folder).ok(),
            cache: Mutex::default(),
        }
    }

    /// What `attempt` makes of the newest version of the file at `path` for which it succeeds.
    pub(super) fn find<T>(&self, path: &Path, attempt: impl Fn(&str) -> Option<T>) -> Option<T> {
        let repository = self.repository.as_ref()?;
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if !cache.by_path.contains_key(path) {
            if cache.bytes > MAX_BYTES {
                *cache = VersionCache::default();
            }
            // If git fails, the edit is counted as one that cannot be rebuilt.
            let versions = repository
                .versions_of(path, MAX_VERSIONS)
                .unwrap_or_default();
            cache.bytes += path.as_os_str().len() + versions.iter().map(String::len).sum::<usize>();
            cache.by_path.insert(path.to_owned(), versions);
        }
        cache.by_path[path]
            .iter()
            .find_map(|version| attempt(version))
    }
}
