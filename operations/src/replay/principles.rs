//! Loads the chosen principles, for the operations that run them without their tests.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;
use wa_bundler::{Build, Builder, Policy, Principle, RunnablePrinciple, Scope, hash_of};
use wa_common::files::real_or_given;
use wa_common::{Diagnostic, parallel};
use wa_runtime::message::{Advice, NotRun, PrincipleResult, WhyNotRun};
use wa_runtime::{Detector, EventKind, Judgement, Stop};

use crate::discover::{self, id_of};
use crate::{Observer, Progress, Result, codes};

/// The plugin has nothing to build, so in the hook building has a time limit of its own. What was
/// built by then is cached, and the next call goes on with the rest.
const MAX_HOOK_BUILD_TIME: Duration = Duration::from_secs(5);

/// What a report says about a principle. It is plain data, and cannot be run.
pub struct PrincipleInfo {
    pub id: String,
    pub folder: PathBuf,
    pub advice: Advice,
    pub policy: Policy,
    /// The kind of event of each handler. It is empty when the principle is advice only.
    pub events: Vec<EventKind>,
}

impl PrincipleInfo {
    pub fn handles(&self, kind: EventKind) -> bool {
        self.events.contains(&kind)
    }
}

/// A principle that builds, and is ready to run.
pub struct LoadedPrinciple {
    pub info: Arc<PrincipleInfo>,
    /// The codes that its own `package.json` allows.
    pub(crate) allow: Vec<String>,
    /// It runs only to be compared, so it is no part of any message, and has no outcomes.
    pub(super) is_for_comparison: bool,
    code: Code,
}

enum Code {
    Built {
        principle: Box<Principle>,
        hash: OnceLock<String>,
    },
    /// For the hook, which does without linking and loading while the agent is waiting.
    Runnable {
        detector: Option<Detector>,
        hash: String,
    },
}

impl LoadedPrinciple {
    /// The principle that was built from `folder`, or why there is none.
    pub(crate) fn of(folder: &Path, build: Build) -> std::result::Result<Self, BrokenPrinciple> {
        let Some(principle) = build.principle else {
            return Err(BrokenPrinciple::new(folder.to_owned(), build.diagnostics));
        };
        let detectors = principle.built.iter().map(|built| &built.detector);
        let handlers = detectors.flat_map(Detector::handlers);
        let info = PrincipleInfo {
            id: principle.id.clone(),
            folder: folder.to_owned(),
            advice: principle.advice.clone(),
            policy: principle.policy.clone(),
            events: handlers.map(|handler| handler.event).collect(),
        };
        let hash = OnceLock::new();
        Ok(Self {
            info: Arc::new(info),
            allow: build.allow,
            is_for_comparison: false,
            code: Code::Built {
                principle: Box::new(principle),
                hash,
            },
        })
    }

    fn runnable(folder: &Path, principle: RunnablePrinciple) -> Self {
        let RunnablePrinciple { detector, hash, .. } = principle;
        let handlers = detector.iter().flat_map(Detector::handlers);
        let info = PrincipleInfo {
            id: principle.id,
            folder: folder.to_owned(),
            advice: principle.advice,
            policy: principle.policy,
            events: handlers.map(|handler| handler.event).collect(),
        };
        Self {
            info: Arc::new(info),
            allow: Vec::new(),
            is_for_comparison: false,
            code: Code::Runnable { detector, hash },
        }
    }

    /// The same principle as an earlier version of another. Its id differs, so it has a memory of
    /// its own.
    pub(crate) fn for_comparison(mut self, revision: &str) -> Self {
        if let Some(info) = Arc::get_mut(&mut self.info) {
            info.id += &format!("@{revision}");
        }
        self.is_for_comparison = true;
        self
    }

    pub fn id(&self) -> &str {
        &self.info.id
    }

    pub fn handles(&self, kind: EventKind) -> bool {
        self.info.handles(kind)
    }

    /// The whole build. A principle of the hook has none.
    pub fn principle(&self) -> Option<&Principle> {
        match &self.code {
            Code::Built { principle, .. } => Some(principle),
            Code::Runnable { .. } => None,
        }
    }

    /// None when the principle is advice only.
    pub fn detector(&self) -> Option<&Detector> {
        match &self.code {
            Code::Built { principle, .. } => Some(&principle.built.as_ref()?.detector),
            Code::Runnable { detector, .. } => detector.as_ref(),
        }
    }

    pub(crate) fn uses_memory(&self) -> bool {
        self.detector().is_some_and(Detector::uses_memory)
    }

    /// The hash of the principle's upload.
    pub(crate) fn hash(&self) -> &str {
        match &self.code {
            Code::Built { principle, hash } => hash.get_or_init(|| hash_of(&principle.upload())),
            Code::Runnable { hash, .. } => hash,
        }
    }

    /// Why a run did not finish, and where, on one line.
    pub(crate) fn failure(&self, stop: &Stop) -> String {
        let built = match &self.code {
            Code::Built { principle, .. } => principle.built.clone(),
            // It has no source maps, so finding the place takes a build.
            Code::Runnable { .. } => {
                let build = Builder::cached().build(&self.info.folder, Scope::Detector);
                build.principle.and_then(|principle| principle.built)
            }
        };
        built.map_or_else(
            || format!("the detector {stop}"),
            |built| built.failure(stop),
        )
    }

    /// This principle's part in the agent's message.
    pub(super) fn result<'a>(&'a self, judgement: &'a Judgement) -> PrincipleResult<'a> {
        PrincipleResult {
            id: self.id(),
            hash: self.hash(),
            advice: &self.info.advice,
            judgement,
        }
    }
}

/// A principle that does not build.
#[derive(Serialize, JsonSchema)]
pub struct BrokenPrinciple {
    pub id: String,
    pub problems: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
    #[serde(skip)]
    pub folder: PathBuf,
    /// The earlier revision at which it was built, if it is not today's code that is broken.
    #[serde(skip)]
    pub revision: Option<String>,
}

impl BrokenPrinciple {
    pub(crate) fn new(folder: PathBuf, diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            id: id_of(&folder),
            problems: texts(&diagnostics, Diagnostic::is_problem),
            diagnostics,
            folder,
            revision: None,
        }
    }
}

/// The `wanted` diagnostics as the texts of a JSON report.
pub(crate) fn texts(diagnostics: &[Diagnostic], wanted: fn(&Diagnostic) -> bool) -> Vec<String> {
    let chosen = diagnostics.iter().filter(|diagnostic| wanted(diagnostic));
    chosen.map(Diagnostic::to_string).collect()
}

/// The chosen principles that can run, each with an id of its own, and those that cannot.
#[derive(Default)]
pub(crate) struct LoadedPrinciples {
    pub(crate) principles: Vec<Arc<LoadedPrinciple>>,
    pub(crate) broken: Vec<BrokenPrinciple>,
    /// The ids of those that are retired.
    pub(crate) retired: Vec<String>,
    /// The ids of those that the hook skipped, though they may build.
    passed_over: Vec<(String, WhyNotRun)>,
    /// What the hook has to tell the user about its search.
    pub(crate) remark: Option<&'static str>,
}

impl LoadedPrinciples {
    /// The principles to run on events, which leaves out those that are retired.
    pub(crate) fn load<Part>(
        cwd: &Path,
        chosen: &[PathBuf],
        observer: &mut dyn Observer<Part>,
    ) -> Result<Self> {
        let loaded = Self::build(cwd, chosen, Scope::Detector, observer)?;
        Ok(loaded.without_retired(observer))
    }

    /// Every chosen principle. Two with one id are a usage error.
    pub(crate) fn build<Part>(
        cwd: &Path,
        chosen: &[PathBuf],
        scope: Scope,
        observer: &mut dyn Observer<Part>,
    ) -> Result<Self> {
        let folders = discover::distinct(cwd, discover::principles(cwd, chosen, observer)?)?;
        let builder = Builder::cached();
        let build = |folder: &PathBuf| LoadedPrinciple::of(folder, builder.build(folder, scope));
        let mut loaded = Self::default();
        for build in parallel::map(&folders, build) {
            loaded.add(build, observer);
        }
        Ok(loaded)
    }

    /// Like [`Self::load`], for the hook, which must not fail and has to be quick. Of two principles
    /// with one id, the first runs.
    pub(crate) fn for_hook<Part>(
        mut folders: Vec<PathBuf>,
        builder: &Builder,
        observer: &mut dyn Observer<Part>,
    ) -> Self {
        let mut loaded = Self::default();
        let mut by_id: BTreeMap<String, PathBuf> = BTreeMap::new();
        folders.retain(|folder| {
            let first = by_id.entry(id_of(folder)).or_insert_with(|| folder.clone());
            if first != folder && real_or_given(first) != real_or_given(folder) {
                let message = format!(
                    "{} does not run, since {} has the same id",
                    folder.display(),
                    first.display()
                );
                let warning = Diagnostic::new(codes::HOOK_SETUP, message).help("rename one folder");
                observer.progress(Progress::Notice(&warning));
                loaded.passed_over.push((id_of(folder), WhyNotRun::SameId));
            }
            first == folder
        });

        let started = Instant::now();
        let builds = parallel::map(&folders, |folder| {
            (started.elapsed() < MAX_HOOK_BUILD_TIME).then(|| builder.runnable(folder))
        });
        for (folder, build) in folders.iter().zip(builds) {
            let Some(build) = build else {
                let id = id_of(folder);
                loaded.passed_over.push((id, WhyNotRun::NotReached));
                continue;
            };
            let build = build
                .map(|principle| LoadedPrinciple::runnable(folder, principle))
                .map_err(|diagnostics| BrokenPrinciple::new(folder.clone(), diagnostics));
            loaded.add(build, observer);
        }
        loaded.without_retired(observer)
    }

    /// What belongs in the agent's notice, whatever the event.
    pub(crate) fn not_run(&self) -> Vec<NotRun<'_>> {
        let broken = self.broken.iter();
        let broken = broken.map(|broken| (&broken.id, WhyNotRun::DoesNotBuild));
        let passed_over = self.passed_over.iter().map(|(id, why)| (id, *why));
        let all = broken.chain(passed_over);
        all.map(|(id, why)| NotRun { id, why }).collect()
    }

    fn add<Part>(
        &mut self,
        build: std::result::Result<LoadedPrinciple, BrokenPrinciple>,
        observer: &mut dyn Observer<Part>,
    ) {
        match build {
            Ok(loaded) => self.principles.push(Arc::new(loaded)),
            Err(broken) => {
                observer.progress(Progress::Broken(&broken));
                self.broken.push(broken);
            }
        }
    }

    fn without_retired<Part>(mut self, observer: &mut dyn Observer<Part>) -> Self {
        self.principles.retain(|loaded| {
            let Some(reason) = &loaded.info.policy.retired else {
                return true;
            };
            let message = format!("{} is retired, and does not run: {reason}", loaded.id());
            observer.progress(Progress::Notice(&Diagnostic::new(codes::RETIRED, message)));
            self.retired.push(loaded.id().to_owned());
            false
        });
        self
    }
}
