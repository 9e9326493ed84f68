//! The hook's principles, from builds that all conversations share.
//!
//! ```text
//! $WELLACTUALLY_HOME/cache/<hash of the paths of -p>/
//!   builds          the principles as they were last built
//!   handles-files   exists if one of them handled written or deleted files
//! ```

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use wa_bundler::BuildCache;
use wa_common::files::{absolute, read_capped, write_state};
use wa_runtime::EventKind;

use super::state::{self, MAX_FILE_BYTES};
use crate::replay::LoadedPrinciples;
use crate::{Observer, Progress, discover};

const BUILDS: &str = "builds";
const HANDLES_FILES: &str = "handles-files";

pub(super) struct HookBuilds<'a> {
    /// The folder from which the `chosen` paths start.
    start: &'a Path,
    chosen: &'a [PathBuf],
    cache_root: PathBuf,
    folder: PathBuf,
}

impl<'a> HookBuilds<'a> {
    pub fn new(home: &Path, start: &'a Path, chosen: &'a [PathBuf]) -> Self {
        let mut paths: Vec<PathBuf> = chosen.iter().map(|path| absolute(start, path)).collect();
        if paths.is_empty() {
            paths.push(start.to_owned());
        }
        let cache_root = home.join("cache");
        Self {
            start,
            chosen,
            folder: cache_root.join(state::hashed(&format!("{paths:?}"))),
            cache_root,
        }
    }

    /// The paths of `-p` as the command has them, which stay the same wherever the agent works.
    pub fn name(&self) -> String {
        format!("{:?}", self.chosen)
    }

    /// Whether a principle handled files at the last call. It tells that without loading any.
    pub fn handled_files(&self) -> bool {
        self.folder.join(HANDLES_FILES).exists()
    }

    /// The principles as they are now. The second result says whether their builds were kept.
    pub fn load(&self, observer: &mut dyn Observer<()>) -> (LoadedPrinciples, io::Result<()>) {
        // The engine starts while the principles' files are read.
        wa_runtime::isolate::warm_up(None);
        let search = discover::for_hook(self.start, self.chosen);
        if search.principles.is_empty() {
            observer.progress(Progress::Notice(&super::no_principles(self.chosen)));
        }
        let saved = read_capped(&self.folder.join(BUILDS), MAX_FILE_BYTES).unwrap_or_default();
        let cache = Arc::new(BuildCache::from_bytes(&saved));
        let mut loaded = LoadedPrinciples::from_cache(search.principles.clone(), &cache, observer);
        loaded.remark = search.notice();
        let kept = self.keep(cache.changed_bytes(&search.principles), &loaded);
        (loaded, kept)
    }

    fn keep(&self, builds: Option<Vec<u8>>, loaded: &LoadedPrinciples) -> io::Result<()> {
        if let Some(bytes) = builds {
            state::remove_expired(&self.cache_root);
            if !self.folder.is_dir() {
                state::remove(&self.folder);
                state::create_private_folder(&self.folder)?;
            }
            write_state(&self.folder.join(BUILDS), &bytes)?;
        }
        state::renew(&self.folder);
        match (handles_files(loaded), self.handled_files()) {
            (true, false) => write_state(&self.folder.join(HANDLES_FILES), b"")?,
            (false, true) => state::remove(&self.folder.join(HANDLES_FILES)),
            _ => {}
        }
        Ok(())
    }
}

/// Whether some principle wants to hear of the files that a command changes.
pub(super) fn handles_files(loaded: &LoadedPrinciples) -> bool {
    let mut principles = loaded.principles.iter();
    principles.any(|one| one.handles(EventKind::Write) || one.handles(EventKind::Delete))
}
