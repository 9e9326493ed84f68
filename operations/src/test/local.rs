//! Runs the tests that the registry never sees: a principle's `*.spec.ts` and the like, and those
//! of workspace packages. A failure counts, but the gates and the registry's limits do not apply.

use std::path::PathBuf;

use wa_bundler::{Builder, LocalTests, has_tests};
use wa_common::{Diagnostic, Severity};
use wa_test_harness::{TestOptions, TestRun};

use crate::discover::{self, ChosenPackage};

pub(super) fn without_gates(options: &TestOptions) -> TestOptions {
    TestOptions {
        skip_gates: true,
        ..options.clone()
    }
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

impl ChosenPackage {
    /// The packages with a test file that `roots` cover, beside their sorted `principles`.
    pub fn with_tests(roots: &[PathBuf], principles: &[PathBuf]) -> Vec<Self> {
        let mut packages = discover::packages(&Builder::default(), roots, principles);
        packages.retain(|package| has_tests(&package.folder));
        packages
    }

    /// A repository may hold packages that have nothing to do with its principles, with tests for
    /// the whole of vitest. The failures of such a package become one warning.
    pub(super) fn warn_only_if_unrelated(&self, run: &mut TestRun) {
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
