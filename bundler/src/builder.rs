//! The steps from files to a built principle, in order. A step that fails does not hide the problems of the others.

use crate::codes;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use wa_runtime::ApiVersion;

use wa_common::text::quoted;
use wa_runtime::Files;
use wa_runtime::message::Advice;

use crate::folder::is_fixture;
use crate::graph::{Linker, SharedModules};
use crate::inputs::{Disk, Inputs};
use crate::packages::{Carried, Installed, Store, spec};
use crate::versions::Versions;
use crate::{ADVICE_FILE, Built, DETECTOR_FILES, Folder, Principle, PrincipleSettings};
use crate::{advice, advice_warnings, check_id, is_code, is_test, syntax};
use wa_common::{Diagnostic, Source};

const LARGEST_BUNDLE: usize = 1 << 20;
const MEANT_AS_GLOBS: [&str; 6] = ["glob", "globs", "globes", "files", "include", "patterns"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Enough to run on events, even while the tests are broken.
    Detector,
    /// What the registry builds.
    Whole,
}

#[derive(Default)]
pub struct Build {
    /// None when some diagnostic is a problem.
    pub principle: Option<Principle>,
    pub diagnostics: Vec<Diagnostic>,
    /// The files as they were read, if they could be.
    pub files: Option<Arc<Files>>,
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

/// Builds principles, on any number of threads. It reads and transforms a shared package once, so it does not
/// see later changes on the disk.
#[derive(Default)]
pub struct Builder {
    installed: Installed,
    shared: SharedModules,
}

impl Builder {
    /// `path` is absolute.
    pub fn build(&self, path: &Path, scope: Scope) -> Build {
        self.build_on_disk(path, None, scope)
    }

    /// Builds the detector of a `copy` in which nothing is installed, with the packages that `original` finds.
    pub fn build_copy(&self, copy: &Path, original: &Path) -> Build {
        self.build_on_disk(copy, Some(original), Scope::Detector)
    }

    fn build_on_disk(&self, path: &Path, fallback: Option<&Path>, scope: Scope) -> Build {
        let refuse = |problem| {
            let text = Disk::default().text(&path.join("package.json"), &mut Inputs::new());
            refused(problem, text.as_ref())
        };
        Folder::read(path).map_or_else(refuse, |files| {
            let folder = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            self.build_from(
                &files,
                Store::Disk {
                    installed: &self.installed,
                    folder,
                    fallback,
                    inputs: Inputs::new(),
                },
                scope,
            )
        })
    }

    /// Builds as the registry does: from the files of an upload, and nothing else.
    pub fn build_upload(&self, id: &str, upload: &Files) -> Build {
        let own = upload
            .iter()
            .filter(|(path, _)| crate::package_of(path).is_none());
        let folder = Folder::new(
            id,
            own.map(|(path, text)| (path.clone(), text.clone()))
                .collect(),
        );
        let refuse = |problem| refused(problem, upload.get("package.json"));
        folder.map_or_else(refuse, |folder| {
            self.build_from(&folder, Store::Upload(upload), Scope::Whole)
        })
    }

    fn build_from(&self, folder: &Folder, store: Store<'_>, scope: Scope) -> Build {
        let mut diagnostics = folder.warnings.clone();
        diagnostics.extend(check_id(&folder.id).err());
        let advice = read_advice(folder, &mut diagnostics);
        let mut build = Build {
            files: Some(folder.files.clone()),
            allow: allowed_by(folder.files.get("package.json")),
            ..Build::default()
        };
        let Some(settings) = read_settings(folder, &mut diagnostics) else {
            return Build {
                diagnostics,
                ..build
            };
        };

        let (shared, carried) = (&self.shared, Carried::default());
        let mut linker = Linker {
            folder,
            settings: &settings,
            store,
            shared,
            carried,
            own: BTreeMap::new(),
            entries: BTreeMap::new(),
            diagnostics,
        };
        let built = build_code(&mut linker, scope);
        let Linker {
            store,
            carried,
            diagnostics,
            entries,
            ..
        } = linker;
        build.entries = entries;
        if let Store::Disk { inputs, .. } = store {
            build.inputs = inputs;
        }
        let principle = advice
            .filter(|_| !diagnostics.iter().any(Diagnostic::is_problem))
            .map(|advice| Principle {
                id: folder.id.clone(),
                files: folder.files.clone(),
                advice,
                settings,
                built,
                carried: Arc::new(carried),
            });
        let notes = principle
            .iter()
            .flat_map(Principle::unapproved)
            .map(|(package, why)| {
                let key = package.key();
                Diagnostic::new(
                    codes::LICENCE_APPROVAL,
                    format!("{key} {why}, so publishing needs --approve {key}"),
                )
            });
        Build {
            diagnostics: diagnostics.into_iter().chain(notes).collect(),
            principle,
            ..build
        }
    }
}

/// The build of a principle whose files cannot all be taken.
fn refused(problem: Diagnostic, package_json: Option<&Arc<str>>) -> Build {
    Build {
        allow: allowed_by(package_json),
        ..Build::from(problem)
    }
}

fn allowed_by(package_json: Option<&Arc<str>>) -> Vec<String> {
    let Some(text) = package_json else {
        return Vec::new();
    };
    crate::allowed_codes(&Source::new("package.json", text)).unwrap_or_default()
}

fn read_advice(folder: &Folder, diagnostics: &mut Vec<Diagnostic>) -> Option<Advice> {
    let Some(source) = folder.source(ADVICE_FILE) else {
        let problem = Diagnostic::new(
            codes::NO_ADVICE,
            format!("the principle has no {ADVICE_FILE}"),
        );
        diagnostics
            .push(problem.help("add one with `# Title`, a one-sentence summary, and the advice"));
        return None;
    };
    let advice = advice::parse(&source)
        .map_err(|problem| diagnostics.push(problem))
        .ok()?;
    diagnostics.extend(advice::length_warning(&advice));
    diagnostics.extend(advice_warnings::check(&source));
    Some(advice)
}

fn read_settings(folder: &Folder, diagnostics: &mut Vec<Diagnostic>) -> Option<PrincipleSettings> {
    let Some(source) = folder.source("package.json") else {
        return Some(PrincipleSettings::default());
    };
    let settings = PrincipleSettings::parse(&source)
        .map_err(|problem| diagnostics.push(problem))
        .ok()?;
    if let Err(warning) = crate::allowed_codes(&source) {
        diagnostics.push(warning);
    }
    for (name, spec) in settings
        .dependencies
        .iter()
        .filter(|(_, it)| !spec::is_portable(it))
    {
        let warning = Diagnostic::new(
            codes::PACKAGE_SPEC,
            format!(
                "unportable: the registry refuses the spec {} of {name}",
                quoted(spec)
            ),
        );
        diagnostics.push(
            warning
                .at(source.find(&quoted(spec)))
                .help("use a version, a range, * or a git repository"),
        );
    }
    Some(settings)
}

/// None for advice only, and after a problem.
fn build_code(linker: &mut Linker<'_>, scope: Scope) -> Option<Built> {
    let folder = linker.folder;
    let test_files: Vec<Source> = folder
        .files
        .keys()
        .filter(|it| is_test(it))
        .filter_map(|it| folder.source(it))
        .collect();
    let Some(entry) = DETECTOR_FILES.iter().find_map(|it| folder.source(it)) else {
        let problem = Diagnostic::new(
            codes::NO_DETECTOR,
            format!("{} has no detector to test", test_files.first()?.name),
        );
        linker
            .report(problem.help("add detector.ts, or remove the tests to keep the advice alone"));
        return None;
    };
    let bundle = linker.bundle(std::slice::from_ref(&entry), None);
    let is_reached = |name: &str| {
        bundle
            .as_ref()
            .is_none_or(|it| it.sources().any(|it| &*it.name == name))
    };
    if let Some(unused) = DETECTOR_FILES
        .iter()
        .find(|it| folder.files.contains_key(**it) && !is_reached(it))
    {
        linker.report(
            Diagnostic::new(
                codes::SECOND_DETECTOR,
                format!("{unused} is ignored, since there is a {}", entry.name),
            )
            .help("remove one of the two"),
        );
    }
    let wants_tests = scope == Scope::Whole && !test_files.is_empty();
    let tests = bundle
        .as_ref()
        .filter(|_| wants_tests)
        .and_then(|it| linker.bundle(&test_files, Some(it)));
    let linked = bundle.is_some() && tests.is_some() == wants_tests;
    let (api, bundle) = api_version(linker, linked).zip(bundle).filter(|_| linked)?;
    if bundle.bytes() > LARGEST_BUNDLE {
        let problem = Diagnostic::new(
            codes::BUNDLE_TOO_LARGE,
            format!(
                "the detector's bundle has {} KiB, and at most 1 MiB is allowed",
                bundle.bytes() >> 10
            ),
        );
        linker.report(
            problem.help("import less of its packages: the bundle is loaded again for every event"),
        );
        return None;
    }
    let built = Built::load(bundle, tests, api, None)
        .map_err(|problem| linker.report(problem))
        .ok()?;
    for handler in built.detector.handlers().filter(|it| it.globs.is_empty()) {
        if let Some(key) = handler
            .keys
            .iter()
            .find(|it| MEANT_AS_GLOBS.contains(&it.to_lowercase().as_str()) && *it != "globs")
        {
            let warning = Diagnostic::new(
                codes::IGNORED_OPTION,
                format!(
                    "{} ignores the option {key}, so it runs on every event",
                    handler.event.handler()
                ),
            );
            linker.report(
                warning
                    .at_all(built.bundle.places(&handler.stack))
                    .help("files are chosen with globs: [\"**/*.ts\"]"),
            );
        }
    }
    Some(built)
}

fn api_version(linker: &mut Linker<'_>, linked: bool) -> Option<ApiVersion> {
    let (folder, mut versions, mut problems) = (linker.folder, Versions::default(), Vec::new());
    for source in folder
        .files
        .keys()
        .filter(|it| is_code(it) && !is_fixture(it))
        .filter_map(|it| folder.source(it))
    {
        match linker.own.get(&source.name) {
            Some(Some(module)) => versions.add(
                &source,
                module.written_imports.iter().chain(&module.imports),
                &mut problems,
            ),
            None if source.text.contains("@wellactually/") => {
                // A file that nothing imports is never built, so its syntax is its own affair.
                versions.add(
                    &source,
                    &syntax::written_imports(&source).unwrap_or_default(),
                    &mut problems,
                );
            }
            _ => {}
        }
    }
    // Without a version because an import failed, that failure is the one to read.
    let explained = versions.is_empty() && !(linked && problems.is_empty());
    let version = versions
        .the_one()
        .map_err(|problem| problems.extend((!explained).then_some(problem)))
        .ok();
    problems.into_iter().for_each(|it| linker.report(it));
    version
}
