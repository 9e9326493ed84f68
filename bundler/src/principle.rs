//! A principle that was built.

use crate::codes;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use wa_runtime::ApiVersion;

use serde::Serialize;
use sha2::{Digest, Sha256};
use wa_runtime::isolate::{Logs, Program};
use wa_runtime::message::Advice;
use wa_runtime::{Detector, Files, Handler, LoadError, Stop};

use crate::syntax::Module;
use crate::{Bundle, Carried, PrincipleSettings, Unapproved, is_code};
use wa_common::{Diagnostic, Source};

#[derive(Clone)]
pub struct Principle {
    pub id: String,
    /// Its own files.
    pub files: Arc<Files>,
    pub advice: Advice,
    pub settings: PrincipleSettings,
    /// None when it is advice only.
    pub built: Option<Built>,
    pub carried: Arc<Carried>,
}

/// The code of a principle.
#[derive(Clone)]
pub struct Built {
    pub detector: Detector,
    pub bundle: Bundle,
    /// What the detector logged while it was loaded.
    pub logs: Logs,
    /// None without a test file, or when only the detector was built.
    pub tests: Option<Bundle>,
    counters: Option<Arc<[AtomicU32]>>,
}

impl Built {
    pub(crate) fn load(
        bundle: Bundle,
        tests: Option<Bundle>,
        api: ApiVersion,
        counters: Option<Arc<[AtomicU32]>>,
    ) -> Result<Self, Diagnostic> {
        let (detector, logs) =
            Detector::load(program(&bundle, counters.as_ref()), api).map_err(|error| match &error {
                LoadError::Stopped(stop) => bundle.stopped("while it was loaded, the detector", stop),
                LoadError::NoHandler => Diagnostic::new(codes::BAD_HANDLERS, error.to_string()).help(
                    "call onWrite, onCommand or another handler at the top level of the file, not inside a function",
                ),
                _ => Diagnostic::new(codes::BAD_HANDLERS, error.to_string()),
            })?;
        Ok(Self {
            detector,
            bundle,
            logs,
            tests,
            counters,
        })
    }

    /// The same code with some files changed. With `counters`, its runs add to them: see [`Program::counting`].
    pub fn variant(
        &self,
        changed: &[Arc<Module>],
        counters: Option<Arc<[AtomicU32]>>,
    ) -> Result<Self, Diagnostic> {
        let tests = self.tests.as_ref().map(|it| it.replacing(changed));
        Self::load(
            self.bundle.replacing(changed),
            tests,
            self.detector.api(),
            counters,
        )
    }

    /// The principle's own code files that the detector reaches.
    pub fn own_code(&self) -> impl Iterator<Item = &Source> {
        self.bundle
            .sources()
            .filter(|it| it.is_own() && is_code(&it.name))
    }

    /// Why the detector did not finish, and where, on one line. It says whose words a thrown text is.
    pub fn failure(&self, stop: &Stop) -> String {
        let place = self.bundle.places(stop.stack()).pop();
        format!(
            "the detector {stop}{}",
            place.map(|it| format!(" (at {it})")).unwrap_or_default()
        )
    }

    pub fn tests_program(&self) -> Option<Program> {
        self.tests
            .as_ref()
            .map(|it| program(it, self.counters.as_ref()))
    }
}

fn program(bundle: &Bundle, counters: Option<&Arc<[AtomicU32]>>) -> Program {
    counters.map_or_else(
        || bundle.program(),
        |it| bundle.program().counting(it.clone()),
    )
}

#[derive(Serialize)]
pub struct Manifest<'a> {
    pub title: &'a str,
    pub summary: &'a str,
    pub tags: &'a [String],
    pub api: Option<ApiVersion>,
    pub handlers: Vec<&'a Handler>,
    pub packages: Vec<ManifestPackage<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retired: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forkable: Option<bool>,
}

/// A package in the detector's bundle.
#[derive(Serialize)]
pub struct ManifestPackage<'a> {
    pub name: &'a str,
    pub version: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<&'a str>,
}

impl Principle {
    pub fn api(&self) -> Option<ApiVersion> {
        self.built.as_ref().map(|it| it.detector.api())
    }

    fn bundled_packages(&self) -> Vec<&crate::packages::Package> {
        self.carried
            .among(self.built.iter().flat_map(|it| it.bundle.sources()))
    }

    pub fn manifest(&self) -> Manifest<'_> {
        let packages = self.bundled_packages().into_iter();
        Manifest {
            title: &self.advice.title,
            summary: &self.advice.summary,
            tags: &self.settings.tags,
            api: self.api(),
            handlers: self
                .built
                .iter()
                .flat_map(|it| it.detector.handlers())
                .collect(),
            packages: packages
                .map(|it| ManifestPackage {
                    name: &it.name,
                    version: it.version(),
                    from: it.from(),
                })
                .collect(),
            retired: self.settings.retired.as_deref(),
            forkable: self.settings.forkable,
        }
    }

    /// The packages in the detector's bundle whose licence needs approval, each with the reason.
    pub fn unapproved(&self) -> Vec<(Unapproved, String)> {
        self.bundled_packages()
            .into_iter()
            .filter_map(|it| it.unapproved())
            .collect()
    }

    /// All that the registry needs to build it again: its own files, and the packages' under `node_modules/`.
    pub fn upload(&self) -> Files {
        self.files
            .iter()
            .chain(&self.carried.files)
            .map(|(path, text)| (path.clone(), text.clone()))
            .collect()
    }
}

/// SHA-256, in hex, of the paths and texts in order, each after its length in bytes and a colon.
pub fn hash_of(files: &Files) -> String {
    let mut hasher = Sha256::new();
    for part in files.iter().flat_map(|(path, text)| [path.as_str(), text]) {
        hasher.update(format!("{}:", part.len()));
        hasher.update(part);
    }
    format!("{:x}", hasher.finalize())
}
