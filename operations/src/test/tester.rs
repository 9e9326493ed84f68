//! Builds and tests one principle. Every operation that needs passing tests does it here.

use std::path::{Path, PathBuf};

use wa_bundler::inputs::Inputs;
use wa_bundler::{Build, Builder, Principle, Scope};
use wa_common::Diagnostic;
use wa_common::files::shown;
use wa_test_harness::answers::{self, AnswerScore};
use wa_test_harness::{NameFilter, TestOptions, TestRun, coverage};

use super::local;
use super::{Stamp, TestRequest, TestedPrinciple};
use crate::allow::AllowList;
use crate::discover::{ChosenPackage, id_of, not_searched};
use crate::triage::StoredAnswers;
use crate::{OperationError, Result, codes};

pub(crate) struct Tester {
    pub(crate) builder: Builder,
    pub(crate) options: TestOptions,
    pub(crate) allow_list: AllowList,
    pub(super) cwd: PathBuf,
    strict: bool,
    coverage: bool,
}

impl Tester {
    pub(crate) fn new(request: &TestRequest, cwd: &Path) -> Result<Self> {
        Self::with_builder(request, cwd, Builder::cached())
    }

    /// For a result that must rest on nothing but the source.
    pub(crate) fn without_cache(request: &TestRequest, cwd: &Path) -> Result<Self> {
        Self::with_builder(request, cwd, Builder::default())
    }

    fn with_builder(request: &TestRequest, cwd: &Path, builder: Builder) -> Result<Self> {
        let options = TestOptions {
            filter: request
                .name_filter
                .as_deref()
                .map(name_filter)
                .transpose()?,
            bail: request.bail,
            forbid_only: std::env::var_os("CI").is_some_and(|value| !value.is_empty()),
            ..TestOptions::default()
        };
        Ok(Self {
            builder,
            options,
            allow_list: AllowList::new(&request.allow)?,
            cwd: cwd.to_owned(),
            strict: request.strict,
            coverage: request.coverage,
        })
    }

    /// Also returns the built principle, if it builds.
    pub(crate) fn test(&self, folder: &Path) -> (TestedPrinciple, Option<Principle>) {
        self.test_with(folder, self.build(folder), |principle| {
            wa_test_harness::test(principle, &self.options)
        })
    }

    /// Like `test`, and also replays the answers in `.triage/`.
    pub(crate) fn test_with_answers(&self, folder: &Path) -> (TestedPrinciple, Option<Principle>) {
        self.test_with(folder, self.build(folder), |principle| {
            let mut run = wa_test_harness::test(principle, &self.options);
            self.replay_answers(folder, principle, &mut run);
            run
        })
    }

    /// Like `test`, and also runs the test files that the registry skips.
    pub(super) fn test_all_files(&self, folder: &Path) -> TestedPrinciple {
        if let Some(warning) = not_searched(&self.cwd, folder) {
            return self.unsearched(folder, warning);
        }
        let mut inputs = Inputs::new();
        let mut triage = AnswerScore::default();
        let (mut tested, _) = self.test_with(folder, self.build(folder), |principle| {
            let mut run = wa_test_harness::test(principle, &self.options);
            if self.strict && self.options.filter.is_none() && run.passes(false) {
                run.diagnostics
                    .extend(self.upload_warnings(folder, principle));
            }
            let others = self.builder.other_tests(folder, principle);
            let mut other_run = local::run(&others, &self.options);
            run.tests.append(&mut other_run.tests);
            run.diagnostics.append(&mut other_run.diagnostics);
            inputs = others.inputs;
            triage = self.replay_answers(folder, principle, &mut run);
            run
        });
        tested.triage = triage;
        tested.inputs.append(&mut inputs);
        tested
    }

    /// Adds a test to `run` for each answer in `.triage/`. A name filter chooses none of them.
    fn replay_answers(
        &self,
        folder: &Path,
        principle: &Principle,
        run: &mut TestRun,
    ) -> AnswerScore {
        let has_bailed = self.options.bail && !run.passes(false);
        let Some(built) = &principle.built else {
            return AnswerScore::default();
        };
        if has_bailed || self.options.filter.is_some() {
            return AnswerScore::default();
        }
        let mut stored = StoredAnswers::read(folder);
        run.diagnostics.append(&mut stored.problems);
        answers::replay(built, &stored.events, run)
    }

    /// The entry for a folder that could not be searched, so that every report has its warning.
    fn unsearched(&self, folder: &Path, warning: Diagnostic) -> TestedPrinciple {
        let mut tested = TestedPrinciple::lost(&self.cwd, folder, warning);
        let mut build = Build::default();
        self.allow_list
            .silence(folder, &mut build, &mut tested.run.diagnostics);
        TestedPrinciple {
            ok: tested.run.passes(self.strict),
            strict: self.strict,
            is_unsearched: true,
            inputs: build.inputs,
            ..tested
        }
    }

    pub(super) fn test_package(&self, package: &ChosenPackage) -> TestedPrinciple {
        let folder = &package.folder;
        let tests = self.builder.package_tests(folder);
        let mut run = local::run(&tests, &self.options);
        package.warn_only_if_unrelated(&mut run);
        // From inside the folder, the package's own package.json counts as one above.
        let inside = folder.join("package.json");
        self.allow_list
            .silence(&inside, &mut Build::default(), &mut run.diagnostics);
        TestedPrinciple {
            id: id_of(folder),
            folder: folder.clone(),
            path: shown(&self.cwd, folder),
            ok: run.passes(self.strict),
            strict: self.strict,
            is_filtered: self.options.filter.is_some(),
            is_advice_only: false,
            is_package: true,
            is_unsearched: false,
            stamp: Stamp::of_folder(folder),
            run,
            coverage: Vec::new(),
            triage: AnswerScore::default(),
            inputs: tests.inputs,
        }
    }

    fn build(&self, folder: &Path) -> Build {
        self.builder.build(folder, Scope::Whole)
    }

    /// Like `test`, with a given `build` and another way to `run_tests`.
    pub(crate) fn test_with(
        &self,
        folder: &Path,
        mut build: Build,
        run_tests: impl FnOnce(&Principle) -> TestRun,
    ) -> (TestedPrinciple, Option<Principle>) {
        let stamp = Stamp::of_build(&build).with_answers(folder);
        let principle = build.principle.take();
        let mut run = principle.as_ref().map(run_tests).unwrap_or_default();

        let mut files_covered = Vec::new();
        if self.coverage
            && let Some(principle) = &principle
        {
            let code = self.own_code(folder, principle);
            match coverage::measure(&code.files, &code.suites) {
                Ok(files) => files_covered = files,
                Err(why) => run.diagnostics.push(no_coverage(&why)),
            }
        }

        let mut diagnostics = std::mem::take(&mut build.diagnostics);
        let uses_more_of_vitest =
            |diagnostic: &Diagnostic| diagnostic.code == wa_test_harness::codes::UNPORTABLE_TEST;
        if run.diagnostics.iter().any(uses_more_of_vitest) {
            // The warning at the call says more than the one at its import.
            diagnostics.retain(|diagnostic| diagnostic.code != wa_bundler::codes::VITEST_IMPORT);
        }
        for diagnostic in run.diagnostics {
            // An upload is built a second time, which repeats what the first build said.
            if !diagnostics.contains(&diagnostic) {
                diagnostics.push(diagnostic);
            }
        }
        self.allow_list
            .silence(folder, &mut build, &mut diagnostics);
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
            is_package: false,
            is_unsearched: false,
            stamp: stamp.after(&run),
            run,
            coverage: files_covered,
            triage: AnswerScore::default(),
            inputs: build.inputs,
        };
        (tested, principle)
    }
}

pub(super) fn no_coverage(why: &Diagnostic) -> Diagnostic {
    let message = format!("coverage could not be measured: {why}");
    Diagnostic::new(codes::NO_COVERAGE, message)
}

fn name_filter(pattern: &str) -> Result<NameFilter> {
    NameFilter::new(pattern).map_err(|why| {
        OperationError::usage(
            format!("the name filter is not a regular expression: {why}"),
            "put a backslash before ( [ * + or ? to mean the character",
        )
    })
}
