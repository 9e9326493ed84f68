//! Builds that outlive their process, for a caller that starts anew for every event.
//!
//! A build is used again only after everything that it read has been read again and found equal:
//! the principle's files, and each path that was looked at to find its packages. Times of files
//! play no part, so an edit always counts. A build that failed is kept only if it was slow.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};
use wa_common::Diagnostic;
use wa_common::files::real_path;
use wa_runtime::message::Advice;
use wa_runtime::{ApiVersion, Detector, EventKind, Files, Handler};

use crate::inputs::{Inputs, stamp, stamp_of};
use crate::memo::Memo;
use crate::saved_program::{SavedModules, SavedProgram};
use crate::{Build, Builder, Folder, Policy, Scope, codes, hash_of};

/// A failure that took longer is remembered, such as that of a detector that hangs while loading.
/// A quicker one is built again, which gives its diagnostics with their source.
const SLOW_FAILURE: Duration = Duration::from_secs(1);
/// A slow failure may have been the machine's fault, so it gets another try after this long.
const FAILURE_LIFETIME: Duration = Duration::from_secs(30 * 60);

/// What it takes to run a principle on events.
#[derive(Serialize, Deserialize)]
pub struct CachedPrinciple {
    pub id: String,
    /// The hash of the principle's upload.
    pub hash: String,
    #[serde(with = "SavedAdvice")]
    pub advice: Advice,
    pub policy: Policy,
    detector: Option<SavedDetector>,
    sources: Sources,
}

impl CachedPrinciple {
    /// The kind of event of each handler.
    pub fn events(&self) -> Vec<EventKind> {
        let handlers = self.detector.iter().flat_map(|saved| &saved.handlers);
        handlers.map(|handler| handler.event).collect()
    }

    pub fn uses_memory(&self) -> bool {
        self.detector
            .as_ref()
            .is_some_and(|saved| saved.uses_memory)
    }
}

/// The stamps of all that a build read.
#[derive(Serialize, Deserialize)]
struct Sources {
    own_files: u64,
    inputs: Inputs,
}

#[derive(Serialize, Deserialize)]
struct SlowFailure {
    time: SystemTime,
    /// The code and the text of each problem.
    problems: Vec<(String, String)>,
    sources: Sources,
}

impl SlowFailure {
    fn diagnostics(&self) -> Vec<Diagnostic> {
        let restore = |(name, text): &(String, String)| {
            let code = codes::ALL.iter().find(|code| code.name == name)?;
            Some(Diagnostic::new(code, text))
        };
        self.problems.iter().filter_map(restore).collect()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Advice")]
struct SavedAdvice {
    title: String,
    summary: String,
    text: String,
}

#[derive(Serialize, Deserialize)]
struct SavedDetector {
    api: u8,
    handlers: Vec<Handler>,
    uses_memory: bool,
    program: SavedProgram,
}

#[derive(Default, Serialize, Deserialize)]
struct SavedBuilds {
    principles: BTreeMap<PathBuf, Arc<CachedPrinciple>>,
    failures: BTreeMap<PathBuf, Arc<SlowFailure>>,
    modules: SavedModules,
    #[serde(skip)]
    has_changed: bool,
}

/// Like a [`Builder`], it serves any number of threads, and reads a shared package only once.
#[derive(Default)]
pub struct BuildCache {
    builder: Builder,
    saved: Mutex<SavedBuilds>,
    stamps: Memo<PathBuf, u64>,
}

impl BuildCache {
    /// The cache that [`Self::changed_bytes`] gave. It is empty if the bytes are damaged, or if
    /// another binary made them.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut cache = Self::default();
        if let Some((json, given_seal)) = bytes.split_last_chunk()
            && seal(json) == Some(*given_seal)
            && let Ok(saved) = serde_json::from_slice(json)
        {
            cache.saved = Mutex::new(saved);
        }
        cache
    }

    /// The builds of the sorted `folders`, or None when nothing was built anew.
    pub fn changed_bytes(&self, folders: &[PathBuf]) -> Option<Vec<u8>> {
        let saved = &mut *self.saved();
        if !saved.has_changed {
            return None;
        }
        let is_wanted = |folder: &PathBuf| folders.binary_search(folder).is_ok();
        saved.principles.retain(|folder, _| is_wanted(folder));
        saved.failures.retain(|folder, _| is_wanted(folder));
        let mut in_use = BTreeSet::<u64>::new();
        for principle in saved.principles.values() {
            if let Some(detector) = &principle.detector {
                in_use.extend(&detector.program.modules);
            }
        }
        saved.modules.retain(|key, _| in_use.contains(key));
        let mut bytes = serde_json::to_vec(saved).ok()?;
        bytes.extend(seal(&bytes)?);
        Some(bytes)
    }

    /// The principle in the absolute `folder` as it is now, or why it does not build.
    pub fn principle(&self, folder: &Path) -> Result<Arc<CachedPrinciple>, Vec<Diagnostic>> {
        let earlier = self.saved().principles.get(folder).cloned();
        if let Some(earlier) = earlier
            && self.is_current(&earlier.sources, folder)
        {
            return Ok(earlier);
        }
        let failure = self.saved().failures.get(folder).cloned();
        if let Some(failure) = failure
            && failure
                .time
                .elapsed()
                .is_ok_and(|age| age < FAILURE_LIFETIME)
            && self.is_current(&failure.sources, folder)
        {
            return Err(failure.diagnostics());
        }
        let started = Instant::now();
        let mut build = self.builder.build(folder, Scope::Detector);
        let Some(principle) = build.principle.take() else {
            if started.elapsed() > SLOW_FAILURE {
                self.keep_failure(folder, &build);
            }
            return Err(build.diagnostics);
        };
        let hash = hash_of(&principle.upload());
        let own_files = own_stamp(folder, &principle.files);
        let saved = &mut *self.saved();
        let detector = principle.built.map(|built| SavedDetector {
            api: built.detector.api().number(),
            handlers: built.detector.handlers().cloned().collect(),
            uses_memory: built.detector.uses_memory(),
            program: SavedProgram::of(built.detector.program(), &mut saved.modules),
        });
        let cached = Arc::new(CachedPrinciple {
            id: principle.id,
            hash,
            advice: principle.advice,
            policy: principle.policy,
            detector,
            sources: Sources {
                own_files,
                inputs: build.inputs,
            },
        });
        saved.principles.insert(folder.to_owned(), cached.clone());
        saved.has_changed = true;
        Ok(cached)
    }

    /// None when the principle is advice only.
    pub fn detector(&self, principle: &CachedPrinciple) -> Option<Detector> {
        let saved = principle.detector.as_ref()?;
        let mut versions = ApiVersion::ALL.into_iter();
        let api = versions.find(|version| version.number() == saved.api)?;
        let program = saved.program.restore(&self.saved().modules)?;
        Some(Detector::with_handlers(
            program,
            api,
            saved.handlers.clone(),
            saved.uses_memory,
        ))
    }

    fn keep_failure(&self, folder: &Path, build: &Build) {
        let Some(files) = &build.files else {
            return;
        };
        let problems = build.diagnostics.iter().filter(|one| one.is_problem());
        let failure = SlowFailure {
            time: SystemTime::now(),
            problems: problems
                .map(|problem| (problem.code.name.to_owned(), problem.to_string()))
                .collect(),
            sources: Sources {
                own_files: own_stamp(folder, files),
                inputs: build.inputs.clone(),
            },
        };
        let saved = &mut *self.saved();
        saved.failures.insert(folder.to_owned(), Arc::new(failure));
        saved.has_changed = true;
    }

    fn is_current(&self, sources: &Sources, folder: &Path) -> bool {
        let Ok(now) = Folder::read(folder) else {
            return false;
        };
        let is_unchanged = |(path, earlier): (&PathBuf, &u64)| {
            self.stamps.get(path.clone(), || stamp(path)) == *earlier
        };
        own_stamp(folder, &now.files) == sources.own_files
            && sources.inputs.iter().all(is_unchanged)
    }

    fn saved(&self) -> MutexGuard<'_, SavedBuilds> {
        self.saved.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The real path counts, since packages are looked for from there.
fn own_stamp(folder: &Path, files: &Files) -> u64 {
    stamp_of(&(real_path(folder).ok(), files))
}

/// Ties `json` to the running binary, whose SDK and compiler the builds depend on.
fn seal(json: &[u8]) -> Option<[u8; 8]> {
    let binary = std::env::current_exe().ok()?;
    let metadata = binary.metadata().ok()?;
    let identity = (&binary, metadata.len(), metadata.modified().ok()?);
    let version = env!("CARGO_PKG_VERSION");
    Some(stamp_of(&(identity, version, json)).to_le_bytes())
}
