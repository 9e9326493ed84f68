//! Runs the tests that the registry never sees: a principle's `*.spec.ts` and the like, and those
//! of workspace packages. A failure counts, but the gates and the registry's limits do not apply.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use wa_bundler::inputs::Inputs;
use wa_bundler::{Builder, LocalTests, is_code};
use wa_common::files::real_or_given;
use wa_common::{Diagnostic, Severity};
use wa_test_harness::{NameFilter, TestOptions, TestRun};

use crate::discover::is_principle;

pub(super) fn without_gates(options: &TestOptions) -> TestOptions {
    let mut options = options.clone();
    if options.filter.is_none() {
        // A run with a name filter has no gates, and the empty filter chooses every test.
        options.filter = NameFilter::new("").ok();
    }
    options
}

pub(super) fn run(tests: &LocalTests, options: &TestOptions) -> TestRun {
    let options = without_gates(options);
    let mut whole = TestRun {
        diagnostics: tests.warnings.clone(),
        ..TestRun::default()
    };
    for principle in &tests.runnable {
        let mut run = wa_test_harness::test(principle, &options);
        run.diagnostics
            .retain(|diagnostic| diagnostic.severity != Severity::Unportable);
        whole.tests.append(&mut run.tests);
        whole.diagnostics.append(&mut run.diagnostics);
    }
    whole
}

/// A workspace package with tests that a request covers.
#[derive(Clone, Serialize, Deserialize)]
pub struct ChosenPackage {
    pub folder: PathBuf,
    /// The folder without links, as a build that imports the package reads it.
    real_folder: PathBuf,
    /// The request names its folder or something in it, and not only a folder above.
    is_named: bool,
    /// Some principle imports it.
    pub is_imported: bool,
}

impl ChosenPackage {
    /// The packages that `roots` cover, beside their sorted `principles`. A folder with principles
    /// in it is none.
    pub fn find(roots: &[PathBuf], principles: &[PathBuf]) -> Vec<Self> {
        let mut chosen = Vec::new();
        if roots.iter().all(|root| is_principle(root)) {
            return chosen;
        }
        let parents = principles.iter().filter_map(|folder| folder.parent());
        let starts = roots.iter().map(PathBuf::as_path).chain(parents);
        for folder in Builder::default().packages_with_tests(starts) {
            let is_named = roots.iter().any(|root| root.starts_with(&folder));
            let is_covered = is_named || roots.iter().any(|root| folder.starts_with(root));
            // The principles are sorted, so one inside the folder comes right after it.
            let next = principles.get(principles.partition_point(|other| *other < folder));
            if is_covered && !next.is_some_and(|principle| principle.starts_with(&folder)) {
                chosen.push(Self {
                    real_folder: real_or_given(&folder),
                    folder,
                    is_named,
                    is_imported: false,
                });
            }
        }
        chosen
    }

    /// Whether a build that read these `inputs` imports the package.
    pub fn is_among(&self, inputs: &Inputs) -> bool {
        let mut paths = inputs.keys();
        paths.any(|path| path.starts_with(&self.real_folder) && is_code(&path.to_string_lossy()))
    }

    /// A repository may hold packages that have nothing to do with its principles, with tests for
    /// the whole of vitest. The failures of such a package become one warning.
    pub(super) fn excuse_if_unrelated(&self, run: &mut TestRun) {
        if run.passes(false) || self.is_named || self.is_imported {
            return;
        }
        let message = "the package's tests do not pass in wa, and no principle imports it";
        let help = "name its folder to see why, or allow tests-not-run";
        *run = TestRun {
            diagnostics: vec![
                Diagnostic::new(wa_bundler::codes::TESTS_NOT_RUN, message).help(help),
            ],
            ..TestRun::default()
        };
    }
}
