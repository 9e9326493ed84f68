//! The hook's principles, through the cache of builds.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use wa_bundler::{BuildCache, Builder};
use wa_runtime::EventKind;

use crate::replay::LoadedPrinciples;
use crate::{Observer, Progress, discover};

pub(super) struct HookBuilds<'a> {
    /// The folder from which the `chosen` paths start.
    start: &'a Path,
    chosen: &'a [PathBuf],
    home: PathBuf,
    cache: OnceLock<io::Result<Arc<BuildCache>>>,
}

impl<'a> HookBuilds<'a> {
    pub fn new(home: &Path, start: &'a Path, chosen: &'a [PathBuf]) -> Self {
        Self {
            start,
            chosen,
            home: home.to_owned(),
            cache: OnceLock::new(),
        }
    }

    /// The paths of `-p` as the command has them, which stay the same wherever the agent works.
    pub fn name(&self) -> String {
        format!("{:?}", self.chosen)
    }

    /// Whether a principle had a handler for files at the last call. No principle is loaded for this.
    pub fn handled_files(&self) -> bool {
        self.cache()
            .is_ok_and(|cache| cache.has_flag(&self.files_flag()))
    }

    /// The principles as they are now. The second result says whether their builds are kept.
    pub fn load(&self, observer: &mut dyn Observer<()>) -> (LoadedPrinciples, io::Result<()>) {
        // The engine starts while the principles' files are read.
        wa_runtime::isolate::warm_up(None);
        let search = discover::for_hook(self.start, self.chosen);
        if search.principles.is_empty() {
            observer.progress(Progress::Notice(&super::no_principles(self.chosen)));
        }
        let cache = self.cache();
        let builder = Builder::with_cache(cache.as_ref().ok().cloned());
        let mut loaded = LoadedPrinciples::for_hook(search.principles.clone(), &builder, observer);
        loaded.remark = search.notice();
        let kept = cache.map(|cache| cache.set_flag(&self.files_flag(), handles_files(&loaded)));
        (loaded, kept)
    }

    fn cache(&self) -> io::Result<Arc<BuildCache>> {
        let open = || BuildCache::open(&self.home).map(Arc::new);
        match self.cache.get_or_init(open) {
            Ok(cache) => Ok(cache.clone()),
            Err(cause) => Err(io::Error::new(cause.kind(), cause.to_string())),
        }
    }

    fn files_flag(&self) -> String {
        format!("{:?} handles files", (self.start, self.chosen))
    }
}

/// Whether some principle wants to hear of the files that a command changes. One that does not
/// build may, as soon as it is repaired.
pub(super) fn handles_files(loaded: &LoadedPrinciples) -> bool {
    let mut principles = loaded.principles.iter();
    !loaded.broken.is_empty()
        || principles.any(|one| one.handles(EventKind::Write) || one.handles(EventKind::Delete))
}
