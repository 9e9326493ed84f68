//! Tests that vitest would run and the registry never does: a principle's `*.spec.ts` and the like,
//! and the tests of a workspace package. They are linked apart, so they add nothing to an upload.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use wa_common::{Diagnostic, Place, Source};
use wa_runtime::ApiVersion;
use wa_runtime::message::Advice;

use crate::graph::Linker;
use crate::inputs::{Inputs, names_in};
use crate::names::{
    ADVICE_FILE, SETTINGS_FILE, is_code, is_fixture, is_other_test, is_own_name, is_test,
};
use crate::versions::SdkEntry;
use crate::{
    Builder, Built, Folder, Policy, Principle, PrincipleSettings, codes, json, sdk, syntax,
};

/// The tests' isolate needs a detector beside it, and this one says why `detect()` cannot work.
const NO_DETECTOR: &str = r#"import * as sdk from "@wellactually/sdk/v5";
const { onWrite, onRead, onDelete, onPrompt, onCommand, onOutput, onTool } = sdk;
for (const on of [onWrite, onRead, onDelete, onPrompt, onCommand, onOutput, onTool]) {
  on({ detect() { throw new Error("A package has no detector: call detect() in a principle."); } });
}"#;

#[derive(Default)]
pub struct LocalTests {
    /// For each file that builds, the principle with that file as its only tests.
    pub runnable: Vec<Principle>,
    /// Why the other files do not.
    pub warnings: Vec<Diagnostic>,
    pub inputs: Inputs,
}

impl LocalTests {
    /// Warns of each file that declares tests, and that neither has a test's name nor is imported
    /// by a file that has.
    fn warn_of_misnamed_files(&mut self, principle: &Principle) {
        let mut bundles = Vec::new();
        for tested in self.runnable.iter().chain([principle]) {
            bundles.extend(tested.built.as_ref().and_then(|built| built.tests.as_ref()));
        }
        for (name, text) in principle.files.iter() {
            let may_be_misnamed = is_code(name) && !is_fixture(name) && !is_any_test(name);
            if !may_be_misnamed || bundles.iter().any(|bundle| bundle.contains(name)) {
                continue;
            }
            if let Some(place) = import_of_test(&Source::new(name, text)) {
                let message = format!("{name} was not run: its name is not that of a test file");
                let warning = Diagnostic::new(codes::TESTS_NOT_RUN, message)
                    .at(place)
                    .help("end its name with .test.ts");
                self.warnings.push(warning);
            }
        }
    }
}

/// Where the file imports `test`, `it` or `describe`.
fn import_of_test(source: &Source) -> Option<Place> {
    if !source.text.contains(sdk::VITEST) && !source.text.contains("/test") {
        return None;
    }
    for import in syntax::written_imports(source).ok()? {
        if let Ok(Some(entry)) = SdkEntry::of(source, &import)
            && entry.is_for_tests()
            && ["test", "it", "describe"]
                .iter()
                .any(|name| import.takes(name))
        {
            return Some(source.at(import.at));
        }
    }
    None
}

impl Builder {
    /// The test files that the registry skips, in the `principle` that was built from `path`.
    pub fn other_tests(&self, path: &Path, principle: &Principle) -> LocalTests {
        let mut tests = self.local_tests(path, principle, is_other_test);
        tests.warn_of_misnamed_files(principle);
        tests
    }

    /// The roots of the workspaces around `folders`.
    pub fn workspace_roots<'a>(
        &self,
        folders: impl Iterator<Item = &'a Path>,
    ) -> BTreeSet<PathBuf> {
        let mut roots: BTreeSet<&Path> = folders.flat_map(Path::ancestors).collect();
        roots.retain(|root| !self.installed.members(root, &mut Inputs::new()).is_empty());
        roots.into_iter().map(Path::to_owned).collect()
    }

    /// The folders of the packages in the workspaces around `folders`.
    pub fn workspace_packages<'a>(
        &self,
        folders: impl Iterator<Item = &'a Path>,
    ) -> BTreeSet<PathBuf> {
        let mut packages = BTreeSet::new();
        for root in &self.workspace_roots(folders) {
            let members = self.installed.members(root, &mut Inputs::new());
            packages.extend(members.values().cloned());
        }
        packages
    }

    pub fn package_tests(&self, path: &Path) -> LocalTests {
        match self.as_principle(path) {
            Ok(package) => self.local_tests(path, &package, is_any_test),
            Err(problem) => LocalTests {
                warnings: vec![not_run("the package's tests were", problem)],
                ..LocalTests::default()
            },
        }
    }

    /// The file that each import of another package leads to, from the TypeScript of the package
    /// at `path`. An import that cannot be followed is left out.
    pub fn package_entries(&self, path: &Path) -> BTreeMap<String, PathBuf> {
        let Ok(package) = self.as_principle(path) else {
            return BTreeMap::new();
        };
        let folder = folder_of(&package);
        let store = self.disk_store(path, None);
        let mut linker = Linker::new(&folder, &package.settings, store, &self.shared);
        if let Some(built) = &package.built {
            let sources = folder.sources(|name| name.ends_with(".ts") && !is_fixture(name));
            linker.bundle_tests(&Vec::from_iter(sources), &built.bundle);
        }
        linker.package_entries
    }

    fn as_principle(&self, path: &Path) -> Result<Principle, Diagnostic> {
        let folder = Folder::read(path)?;
        let mut settings = PrincipleSettings::default();
        if let Some(source) = folder.source(SETTINGS_FILE) {
            for name in importable_names(&json::parse(&source)?) {
                settings.dependencies.insert(name, "*".to_owned());
            }
        }
        let mut linker = Linker::new(
            &folder,
            &settings,
            self.disk_store(path, None),
            &self.shared,
        );
        let Some(bundle) =
            linker.bundle_detector(&Source::new("(package).js", &NO_DETECTOR.into()))
        else {
            return Err(first_problem(linker.diagnostics));
        };
        Ok(Principle {
            built: Some(Built::load(bundle, None, ApiVersion::V5, None)?),
            id: folder.id,
            files: folder.files,
            advice: Advice {
                title: String::new(),
                summary: String::new(),
                text: String::new(),
            },
            settings,
            policy: Policy::default(),
            vendored: Arc::default(),
        })
    }

    fn local_tests(
        &self,
        path: &Path,
        principle: &Principle,
        is_wanted: fn(&str) -> bool,
    ) -> LocalTests {
        let folder = folder_of(principle);
        let mut tests = LocalTests::default();
        for source in folder.sources(is_wanted) {
            let subject = format!("{} was", source.name);
            let Some(built) = &principle.built else {
                let why = Diagnostic::new(codes::NO_DETECTOR, "the principle has no detector");
                tests
                    .warnings
                    .push(not_run(&subject, why.at(source.at(0..0))));
                continue;
            };
            let store = self.disk_store(path, None);
            let mut linker = Linker::new(&folder, &principle.settings, store, &self.shared);
            match linker.bundle_tests(&[source], &built.bundle) {
                Some(bundle) => {
                    let mut built = built.clone();
                    built.tests = Some(bundle);
                    tests.runnable.push(Principle {
                        built: Some(built),
                        ..principle.clone()
                    });
                }
                None => {
                    let problem = first_problem(linker.diagnostics);
                    tests.warnings.push(not_run(&subject, problem));
                }
            }
            tests.inputs.extend(linker.store.into_inputs());
        }
        tests
    }
}

fn folder_of(principle: &Principle) -> Folder {
    Folder {
        left_out: Vec::new(),
        id: principle.id.clone(),
        files: principle.files.clone(),
        warnings: Vec::new(),
    }
}

fn is_any_test(path: &str) -> bool {
    is_test(path) || is_other_test(path)
}

/// Links are not followed, and a principle's tests are its own.
pub fn has_tests(folder: &Path) -> bool {
    let names = names_in(folder);
    if names.iter().any(|name| name == ADVICE_FILE) {
        return false;
    }
    names.iter().filter(|name| is_own_name(name)).any(|name| {
        let path = folder.join(name);
        let is_folder = path.symlink_metadata().is_ok_and(|entry| entry.is_dir());
        is_any_test(name) || (is_folder && name != "fixtures" && has_tests(&path))
    })
}

/// The package's own name, and those of all its kinds of dependencies.
fn importable_names(manifest: &Value) -> Vec<String> {
    let mut names = Vec::new();
    if let Some(name) = manifest["name"].as_str() {
        names.push(name.to_owned());
    }
    for key in ["dependencies", "devDependencies", "peerDependencies"] {
        if let Some(listed) = manifest[key].as_object() {
            names.extend(listed.keys().cloned());
        }
    }
    names
}

fn first_problem(diagnostics: Vec<Diagnostic>) -> Diagnostic {
    let problem = diagnostics.into_iter().find(Diagnostic::is_problem);
    problem.unwrap_or_else(|| Diagnostic::new(codes::BUNDLER_FAILED, "it cannot be linked"))
}

fn not_run(subject: &str, why: Diagnostic) -> Diagnostic {
    Diagnostic::new(
        codes::TESTS_NOT_RUN,
        format!("{subject} not run: {}", why.message),
    )
    .at_all(why.places)
    .help("fix that, or run such tests with vitest itself and allow tests-not-run")
}
