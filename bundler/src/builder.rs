//! The steps from files to a built principle, in order. A step that fails does not hide the
//! problems of the others.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use wa_common::files::real_or_given;
use wa_common::{Diagnostic, Source};
use wa_runtime::Files;
use wa_runtime::message::Advice;

use crate::cache::{BuildCache, SharedModules};
use crate::graph::Linker;
use crate::inputs::{DiskCache, Inputs};
use crate::memo::Memo;
use crate::names::{ADVICE_FILE, SETTINGS_FILE, check_id, package_of};
use crate::packages::{DiskStore, InstalledPackages, PackageStore};
use crate::{Folder, Policy, Principle, PrincipleSettings};
use crate::{advice, advice_warnings, allowed_codes, codes, compile, policy};

/// How much of a principle's code to build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Enough to run on events, even while the tests are broken.
    Detector,
    /// What the registry builds.
    Whole,
}

/// The result of building one principle, whether or not that worked.
#[derive(Default)]
pub struct Build {
    /// None when some diagnostic is a problem.
    pub principle: Option<Principle>,
    pub diagnostics: Vec<Diagnostic>,
    /// The files as they were read, if they could be.
    pub files: Option<Arc<Files>>,
    /// Those of the diagnostics that come from reading the folder.
    pub folder_warnings: Vec<Diagnostic>,
    /// See [`Folder::left_out`].
    pub left_out: Vec<String>,
    /// What the build read outside the principle's folder.
    pub inputs: Inputs,
    /// The file on the disk that each import of a package led to.
    pub entries: BTreeMap<String, PathBuf>,
    /// The codes that the principle's `package.json` allows, even when the build fails. The
    /// diagnostics are not filtered by them.
    pub allow: Vec<String>,
}

impl From<Diagnostic> for Build {
    fn from(problem: Diagnostic) -> Self {
        Self {
            diagnostics: vec![problem],
            ..Self::default()
        }
    }
}

/// Builds principles, on any number of threads. It reads a shared package once, so it does not see
/// later changes on the disk. The default one has no cache, and builds all from the source.
#[derive(Default)]
pub struct Builder {
    pub(crate) installed: InstalledPackages,
    pub(crate) shared: SharedModules,
    /// The present stamp of each path that a cached principle depends on.
    pub(crate) stamps: Memo<String, u64>,
}

impl Builder {
    /// With the user's cache, unless that cannot be opened.
    pub fn cached() -> Self {
        // Without a home folder, the path would lead into the working folder.
        let home = Some(wa_common::home::folder()).filter(|home| home.is_absolute());
        let cache = home.and_then(|home| BuildCache::open(&home).ok());
        Self::with_cache(cache.map(Arc::new))
    }

    pub fn with_cache(cache: Option<Arc<BuildCache>>) -> Self {
        Self {
            shared: SharedModules::new(cache),
            ..Self::default()
        }
    }

    /// Builds the principle in the folder `path`, which is absolute.
    pub fn build(&self, path: &Path, scope: Scope) -> Build {
        self.build_on_disk(path, Folder::read(path), None, scope)
    }

    /// Builds it whole, as if the files and folders whose real path `is_ignored` were not there.
    pub fn build_without(&self, path: &Path, is_ignored: &dyn Fn(&Path) -> bool) -> Build {
        let read = Folder::read_without(path, is_ignored);
        self.build_on_disk(path, read, None, Scope::Whole)
    }

    /// Builds the detector of a `copy` in which nothing is installed, with the packages that
    /// `original` finds.
    pub fn build_copy(&self, copy: &Path, original: &Path) -> Build {
        self.build_on_disk(copy, Folder::read(copy), Some(original), Scope::Detector)
    }

    /// Builds as the registry does: from the files of an upload, and nothing else.
    pub fn build_upload(&self, id: &str, upload: &Files) -> Build {
        let mut own_files = upload.clone();
        own_files.retain(|path, _| package_of(path).is_none());
        match Folder::new(id, own_files) {
            Ok(folder) => self.build_folder(&folder, PackageStore::Upload(upload), Scope::Whole),
            Err(problem) => refused(problem, upload.get(SETTINGS_FILE)),
        }
    }

    /// The folder of the workspace package that a principle at `path` can import as `name`.
    pub fn workspace_package(&self, name: &str, path: &Path) -> Option<PathBuf> {
        self.installed
            .workspace_member(name, path, &mut Inputs::new())
    }

    pub(crate) fn build_on_disk(
        &self,
        path: &Path,
        read: Result<Folder, Diagnostic>,
        fallback: Option<&Path>,
        scope: Scope,
    ) -> Build {
        let folder = match read {
            Ok(folder) => folder,
            Err(problem) => {
                let settings_path = path.join(SETTINGS_FILE);
                let settings_text = DiskCache::default().text(&settings_path, &mut Inputs::new());
                return refused(problem, settings_text.as_ref());
            }
        };
        self.build_folder(&folder, self.disk_store(path, fallback), scope)
    }

    pub(crate) fn disk_store<'a>(
        &'a self,
        path: &Path,
        fallback: Option<&'a Path>,
    ) -> PackageStore<'a> {
        PackageStore::Disk(DiskStore {
            installed: &self.installed,
            folder: real_or_given(path),
            fallback,
            inputs: Inputs::new(),
        })
    }

    fn build_folder(&self, folder: &Folder, store: PackageStore<'_>, scope: Scope) -> Build {
        let mut build = Build {
            diagnostics: folder.warnings.clone(),
            files: Some(folder.files.clone()),
            folder_warnings: folder.warnings.clone(),
            left_out: folder.left_out.clone(),
            allow: allowed_by(folder.files.get(SETTINGS_FILE)),
            ..Build::default()
        };
        if let Err(problem) = check_id(&folder.id) {
            build.diagnostics.push(problem);
        }
        let advice = read_advice(folder, &mut build.diagnostics);
        let Some(settings) = read_settings(folder, &mut build.diagnostics) else {
            // Without the list of dependencies, every import of a package would be refused.
            return build;
        };

        let policy = match folder.source(SETTINGS_FILE).as_ref().map(Policy::parse) {
            Some(Ok(policy)) => policy,
            Some(Err(problem)) => {
                build.diagnostics.push(problem);
                Policy::default()
            }
            None => Policy::default(),
        };

        let mut linker = Linker::new(folder, &settings, store, &self.shared);
        let built = compile::compile(&mut linker, scope);
        self.shared.save_compiled();
        linker.check_package_names();
        build.diagnostics.append(&mut linker.diagnostics);
        build.entries = linker.package_entries;
        build.inputs = linker.store.into_inputs();
        let vendored = Arc::new(linker.vendored);

        let Some(advice) = advice else {
            return build;
        };
        if build.diagnostics.iter().any(Diagnostic::is_problem) {
            return build;
        }
        let principle = Principle {
            id: folder.id.clone(),
            files: folder.files.clone(),
            advice,
            settings,
            policy,
            built,
            vendored,
        };
        for package in principle.bundled_packages() {
            if let Some(note) = package.licence_note() {
                build.diagnostics.push(note);
            }
        }
        if principle.conversation_import().is_some() {
            // The registry's test runner never gets such a principle.
            build
                .diagnostics
                .retain(|diagnostic| diagnostic.code != codes::VITEST_IMPORT);
        }
        if let Some(source) = folder.source(SETTINGS_FILE) {
            build
                .diagnostics
                .extend(policy::nothing_to_enforce(&principle, &source));
        }
        build.principle = Some(principle);
        build
    }
}

/// The build of a principle whose files cannot all be taken.
fn refused(problem: Diagnostic, settings_text: Option<&Arc<str>>) -> Build {
    Build {
        allow: allowed_by(settings_text),
        ..Build::from(problem)
    }
}

fn allowed_by(settings_text: Option<&Arc<str>>) -> Vec<String> {
    let Some(text) = settings_text else {
        return Vec::new();
    };
    allowed_codes(&Source::new(SETTINGS_FILE, text)).unwrap_or_default()
}

/// None after a problem, which is added to `diagnostics` like the warnings.
fn read_advice(folder: &Folder, diagnostics: &mut Vec<Diagnostic>) -> Option<Advice> {
    let Some(source) = folder.source(ADVICE_FILE) else {
        let message = format!("the principle has no {ADVICE_FILE}");
        let help = "add one with `# Title`, a one-sentence summary, and the advice";
        diagnostics.push(Diagnostic::new(codes::NO_ADVICE, message).help(help));
        return None;
    };
    match advice::parse(&source, diagnostics) {
        Ok(advice) => {
            diagnostics.extend(advice_warnings::check(&source, &advice));
            Some(advice)
        }
        Err(problem) => {
            diagnostics.push(problem);
            None
        }
    }
}

/// None after a problem, which is added to `diagnostics` like the warnings.
fn read_settings(folder: &Folder, diagnostics: &mut Vec<Diagnostic>) -> Option<PrincipleSettings> {
    let Some(source) = folder.source(SETTINGS_FILE) else {
        return Some(PrincipleSettings::default());
    };
    match PrincipleSettings::parse(&source) {
        Ok(settings) => {
            diagnostics.extend(settings.warnings(&source));
            Some(settings)
        }
        Err(problem) => {
            diagnostics.push(problem);
            None
        }
    }
}
