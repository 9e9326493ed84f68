//! Principles that are linked and loaded already, for the hook, which starts anew for every event.
//!
//! An entry is found by the principle's folder and files. It is used only after each path that was
//! looked at to find its packages has been read again and found equal. Times of files play no part,
//! so an edit always counts. A build that failed is kept only if it was slow.

use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};
use wa_common::Diagnostic;
use wa_common::files::real_path;
use wa_runtime::isolate::Program;
use wa_runtime::message::Advice;
use wa_runtime::{ApiVersion, Detector, Handler, Script};

use super::{BuildCache, Key, modules};
use crate::inputs::{stamp, stamp_of};
use crate::sdk::SdkSelection;
use crate::{Build, Builder, Built, Folder, Policy, Scope, codes, hash_of};

/// A failure that took longer is remembered, such as that of a detector that hangs while loading.
/// A quicker one is built again, which gives its diagnostics with their source.
const SLOW_FAILURE: Duration = Duration::from_secs(1);
/// A slow failure may have been the machine's fault, and a detector may register its handlers by
/// the date. So a principle is loaded again after this long.
const LIFETIME: Duration = Duration::from_secs(30 * 60);

/// What it takes to run a principle on events.
#[derive(Serialize, Deserialize)]
pub struct RunnablePrinciple {
    pub id: String,
    /// The hash of the principle's upload.
    pub hash: String,
    #[serde(with = "SavedAdvice")]
    pub advice: Advice,
    pub policy: Policy,
    /// None when the principle is advice only.
    #[serde(skip)]
    pub detector: Option<Detector>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Advice")]
struct SavedAdvice {
    title: String,
    summary: String,
    text: String,
}

/// The first part of an entry. The second is the bytecode of [`SavedDetector::start`].
#[derive(Serialize, Deserialize)]
struct SavedBuild {
    time: SystemTime,
    /// The paths that the build read outside the principle's folder, with their stamps.
    inputs: Vec<(String, u64)>,
    result: Result<RunnablePrinciple, SlowFailure>,
    detector: Option<SavedDetector>,
}

#[derive(Serialize, Deserialize)]
struct SlowFailure {
    /// The code and the text of each problem.
    problems: Vec<(String, String)>,
}

impl SlowFailure {
    fn of(diagnostics: &[Diagnostic]) -> Self {
        let problems = diagnostics.iter().filter(|one| one.is_problem());
        Self {
            problems: problems
                .map(|problem| (problem.code.name.to_owned(), problem.to_string()))
                .collect(),
        }
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        let restore = |(name, text): &(String, String)| {
            let code = codes::ALL.iter().find(|code| code.name == name)?;
            Some(Diagnostic::new(code, text))
        };
        self.problems.iter().filter_map(restore).collect()
    }
}

#[derive(Serialize, Deserialize)]
struct SavedDetector {
    api: u8,
    handlers: Vec<Handler>,
    uses_memory: bool,
    /// The names of the SDK's modules in the prelude.
    sdk: Vec<String>,
    /// The code of the script that hands the modules to the linker.
    start: String,
    modules: Vec<Key>,
}

impl SavedDetector {
    /// Also gives the bytecode of the start script.
    fn of<'a>(built: &'a Built, cache: &BuildCache) -> Option<(Self, &'a [u8])> {
        let program = built.detector.program();
        let start = program.scripts().first()?;
        let sdk = program.prelude().iter();
        let sdk = sdk.filter_map(|script| script.name().strip_prefix("wa:"));
        let sources = built.bundle.sources();
        let saved = Self {
            api: built.detector.api().number(),
            handlers: built.detector.handlers().cloned().collect(),
            uses_memory: built.detector.uses_memory(),
            sdk: sdk.map(str::to_owned).collect(),
            start: start.source().to_owned(),
            modules: sources.map(|file| modules::key_of(cache, file)).collect(),
        };
        Some((saved, &start.compiled()?.bytes))
    }
}

type RunnableResult = Result<RunnablePrinciple, Vec<Diagnostic>>;

impl Builder {
    /// The principle in the absolute folder `path` as it is now, or why it does not build.
    pub fn runnable(&self, path: &Path) -> RunnableResult {
        let read = Folder::read(path);
        let place = self.shared.cache.as_deref().zip(read.as_ref().ok());
        let place = place.map(|(cache, folder)| (cache, key_of(cache, path, folder)));
        if let Some((cache, key)) = &place
            && let Some(earlier) = self.restore(cache, key)
        {
            return earlier;
        }

        let started = Instant::now();
        let mut build = self.build_on_disk(path, read, None, Scope::Detector);
        let (result, built) = match build.principle.take() {
            Some(principle) => {
                let runnable = RunnablePrinciple {
                    hash: hash_of(&principle.upload()),
                    id: principle.id,
                    advice: principle.advice,
                    policy: principle.policy,
                    detector: principle.built.as_ref().map(|built| built.detector.clone()),
                };
                (Ok(runnable), principle.built)
            }
            None if started.elapsed() < SLOW_FAILURE => return Err(build.diagnostics),
            None => (Err(SlowFailure::of(&build.diagnostics)), None),
        };
        let mut saved = SavedBuild {
            time: SystemTime::now(),
            inputs: Vec::new(),
            result,
            detector: None,
        };
        if let Some((cache, key)) = &place {
            saved.write(cache, key, &build, built.as_ref());
        }
        saved.result.map_err(|_| build.diagnostics)
    }

    /// None unless the entry is whole and current, and so is each of its modules.
    fn restore(&self, cache: &BuildCache, key: &Key) -> Option<RunnableResult> {
        let entry = cache.read(key)?;
        let [json, start_bytecode] = entry.parts()?;
        let saved: SavedBuild = serde_json::from_slice(json).ok()?;
        if saved.time.elapsed().ok()? > LIFETIME {
            return None;
        }
        for (path, earlier) in &saved.inputs {
            if self.stamps.get(path.clone(), || stamp(Path::new(path))) != *earlier {
                return None;
            }
        }
        let mut principle = match saved.result {
            Ok(principle) => principle,
            Err(failure) => return Some(Err(failure.diagnostics())),
        };
        let Some(detector) = saved.detector else {
            return Some(Ok(principle));
        };

        // SAFETY: `SavedBuild::write` wrote the code and its bytecode together, in this binary. The
        // key names the binary, the checksum covers both, and no other user can write to the cache.
        let start =
            unsafe { Script::precompiled("start", &detector.start, start_bytecode.to_vec()) };
        let mut scripts = vec![start];
        for module in &detector.modules {
            scripts.push(self.shared.script(module)?);
        }
        let mut sdk = SdkSelection::default();
        detector.sdk.iter().for_each(|name| sdk.add(name));
        let mut versions = ApiVersion::ALL.into_iter();
        principle.detector = Some(Detector::with_handlers(
            Program::on(sdk.prelude(), scripts).starting_early(),
            versions.find(|version| version.number() == detector.api)?,
            detector.handlers,
            detector.uses_memory,
        ));
        Some(Ok(principle))
    }
}

impl SavedBuild {
    /// Fills in what `build` read and its code, and writes the entry. None if it cannot be stored.
    fn write(
        &mut self,
        cache: &BuildCache,
        key: &Key,
        build: &Build,
        built: Option<&Built>,
    ) -> Option<()> {
        for (path, stamp) in &build.inputs {
            self.inputs.push((path.to_str()?.to_owned(), *stamp));
        }
        let mut start_bytecode = &[][..];
        if let Some(built) = built {
            let (detector, bytecode) = SavedDetector::of(built, cache)?;
            (self.detector, start_bytecode) = (Some(detector), bytecode);
        }
        cache.write(key, &[&serde_json::to_vec(self).ok()?, start_bytecode]);
        Some(())
    }
}

/// The real path counts, since packages are looked for from there.
fn key_of(cache: &BuildCache, path: &Path, folder: &Folder) -> Key {
    let own_files = stamp_of(&(real_path(path).ok(), &folder.files)).to_string();
    cache.key(&["principle", &path.to_string_lossy(), &own_files])
}
