//! Runs the tests that the registry never sees: a principle's `*.spec.ts` and the like, and those
//! of workspace packages. A failure counts, but the gates and the registry's limits do not apply.

use std::path::{Path, PathBuf};

use wa_bundler::{Builder, LocalTests, is_code};
use wa_common::files::real_or_given;
use wa_common::{Diagnostic, Severity};
use wa_test_harness::{NameFilter, TestOptions, TestRun};

use super::TestedPrinciple;
use crate::discover::is_principle;

pub(super) fn run(tests: &LocalTests, options: &TestOptions) -> TestRun {
    let mut options = options.clone();
    if options.filter.is_none() {
        // A run with a name filter has no gates, and the empty filter chooses every test.
        options.filter = NameFilter::new("").ok();
    }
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

/// A workspace package that a request covers.
pub(super) struct ChosenPackage {
    pub folder: PathBuf,
    /// The request names its folder or something in it, and not only a folder above.
    pub is_named: bool,
}

/// The workspace packages that `roots` cover. A folder with principles in it is none.
pub(super) fn packages(
    builder: &Builder,
    roots: &[PathBuf],
    principles: &[PathBuf],
) -> Vec<ChosenPackage> {
    let mut chosen = Vec::new();
    if roots.iter().all(|root| is_principle(root)) {
        return chosen;
    }
    let parents = principles.iter().filter_map(|folder| folder.parent());
    let starts = roots.iter().map(PathBuf::as_path).chain(parents);
    for folder in builder.workspace_packages(starts) {
        let is_named = roots.iter().any(|root| root.starts_with(&folder));
        let is_covered = is_named || roots.iter().any(|root| folder.starts_with(root));
        // The principles are sorted, so one inside the folder comes right after it.
        let next = principles.get(principles.partition_point(|other| *other < folder));
        if is_covered && !next.is_some_and(|principle| principle.starts_with(&folder)) {
            chosen.push(ChosenPackage { folder, is_named });
        }
    }
    chosen
}

impl ChosenPackage {
    /// A repository may hold packages that have nothing to do with its principles, with tests for
    /// the whole of vitest. The failures of such a package become one warning.
    pub fn excuse_if_unrelated(&self, run: &mut TestRun, principles: &[TestedPrinciple]) {
        if run.passes(false) || self.is_named || is_imported(&self.folder, principles) {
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

fn is_imported(package: &Path, principles: &[TestedPrinciple]) -> bool {
    let real = real_or_given(package);
    let mut read = principles.iter().flat_map(|tested| tested.inputs.keys());
    read.any(|path| path.starts_with(&real) && is_code(&path.to_string_lossy()))
}
