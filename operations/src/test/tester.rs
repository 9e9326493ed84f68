//! Builds and tests one principle. Every operation that needs passing tests does it here.

use std::path::{Path, PathBuf};

use wa_bundler::{Builder, Principle, Scope};
use wa_common::Diagnostic;
use wa_common::files::shown;
use wa_test_harness::{NameFilter, TestOptions, TestRun, coverage};

use super::{Stamp, TestRequest, TestedPrinciple};
use crate::allow::Allowance;
use crate::authoring::is_authors;
use crate::discover::id_of;
use crate::{OperationError, Result, codes};

pub(crate) struct Tester {
    pub(crate) builder: Builder,
    pub(crate) options: TestOptions,
    allowance: Allowance,
    cwd: PathBuf,
    strict: bool,
    coverage: bool,
}

impl Tester {
    pub(crate) fn new(request: &TestRequest, cwd: &Path) -> Result<Self> {
        let options = TestOptions {
            filter: request
                .name_filter
                .as_deref()
                .map(name_filter)
                .transpose()?,
            bail: request.bail,
            forbid_only: std::env::var_os("CI").is_some_and(|value| !value.is_empty()),
            keep_events: false,
        };
        Ok(Self {
            builder: Builder::default(),
            options,
            allowance: Allowance::new(&request.allow)?,
            cwd: cwd.to_owned(),
            strict: request.strict,
            coverage: request.coverage,
        })
    }

    /// Also returns the built principle, if it builds.
    pub(crate) fn test(&self, folder: &Path) -> (TestedPrinciple, Option<Principle>) {
        self.test_with(folder, |principle| {
            wa_test_harness::test(principle, &self.options)
        })
    }

    /// The same, with another way to `run_tests`.
    pub(crate) fn test_with(
        &self,
        folder: &Path,
        run_tests: impl FnOnce(&Principle) -> TestRun,
    ) -> (TestedPrinciple, Option<Principle>) {
        let mut build = self.builder.build(folder, Scope::Whole);
        let stamp = Stamp::of_build(&build);
        let principle = build.principle.take();
        let mut run = principle.as_ref().map(run_tests).unwrap_or_default();

        let mut files_covered = Vec::new();
        if self.coverage
            && let Some(principle) = &principle
        {
            match coverage::measure(principle, &self.options, is_authors) {
                Ok(files) => files_covered = files,
                Err(why) => {
                    let message = format!("coverage could not be measured: {why}");
                    run.diagnostics
                        .push(Diagnostic::new(codes::NO_COVERAGE, message));
                }
            }
        }

        let mut diagnostics = std::mem::take(&mut build.diagnostics);
        for diagnostic in run.diagnostics {
            // An upload is built a second time, which repeats what the first build said.
            if !diagnostics.contains(&diagnostic) {
                diagnostics.push(diagnostic);
            }
        }
        self.allowance.silence(folder, &mut build, &mut diagnostics);
        run.diagnostics = diagnostics;

        let tested = TestedPrinciple {
            id: id_of(folder),
            folder: folder.to_owned(),
            path: shown(&self.cwd, folder),
            ok: run.passes(self.strict),
            strict: self.strict,
            is_filtered: self.options.filter.is_some(),
            is_advice_only: principle
                .as_ref()
                .is_some_and(|principle| principle.built.is_none()),
            stamp: stamp.after(&run),
            run,
            coverage: files_covered,
            inputs: build.inputs,
        };
        (tested, principle)
    }
}

fn name_filter(pattern: &str) -> Result<NameFilter> {
    NameFilter::new(pattern).map_err(|why| {
        OperationError::wrong_call(
            format!("the name filter is not a regular expression: {why}"),
            "put a backslash before ( [ * + or ? to mean the character",
        )
    })
}
