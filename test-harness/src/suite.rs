//! Tests that coverage and mutation run again, on code that they have changed.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use wa_bundler::syntax::CompiledModule;
use wa_bundler::{Built, LoadFailure, Principle};
use wa_common::Source;

use crate::answers::{self, AnsweredEvent};
use crate::gates::test_code;
use crate::{TestOptions, TestRun};

/// The tests of a principle, or one of the test files that only `wa` runs.
#[derive(Clone)]
pub struct Suite {
    principle: Principle,
    built: Built,
    folder: PathBuf,
    options: TestOptions,
    answers: Arc<[AnsweredEvent]>,
}

impl Suite {
    /// None for advice without a detector. `folder` is where the principle's own files are.
    pub fn new(principle: Principle, folder: PathBuf, options: TestOptions) -> Option<Self> {
        Some(Self {
            built: principle.built.clone()?,
            principle,
            folder,
            options,
            answers: Arc::default(),
        })
    }

    /// Lets the author's answers about real findings count as tests.
    pub fn with_answers(mut self, answers: Vec<AnsweredEvent>) -> Self {
        self.answers = answers.into();
        self
    }

    /// Whether the tests pass on the code as it is.
    pub fn passes(&self) -> bool {
        self.run(&self.built).passes(false)
    }

    /// Runs the tests on `built`. All that counts as a test for coverage and mutation runs here.
    pub(crate) fn run(&self, built: &Built) -> TestRun {
        let mut run = test_code(&self.principle, built, &self.options);
        for answered in self.answers.iter() {
            if self.options.bail && !run.passes(false) {
                break;
            }
            answers::replay(built, std::slice::from_ref(answered), &mut run);
        }
        run
    }

    /// The code as it is.
    pub(crate) fn built(&self) -> &Built {
        &self.built
    }

    /// The code with some modules exchanged. Those that the suite does not have are skipped.
    pub(crate) fn build_with(
        &self,
        modules: &[Arc<CompiledModule>],
        counters: Option<Arc<[AtomicU32]>>,
    ) -> Result<Built, LoadFailure> {
        let mut own_modules = Vec::new();
        for module in modules {
            let is_exchanged = |source: &Source| {
                source.name == module.source.name && source.on_disk == module.source.on_disk
            };
            if self.sources().any(is_exchanged) {
                own_modules.push(module.clone());
            }
        }
        self.built.variant(&own_modules, counters)
    }

    fn sources(&self) -> impl Iterator<Item = &Source> {
        let of_tests = self.built.tests.iter().flat_map(|tests| tests.sources());
        self.built.bundle.sources().chain(of_tests)
    }

    fn is_same_file(&self, source: &Source, file: &Source) -> bool {
        match &file.on_disk {
            Some(path) => source.path(&self.folder) == **path && source.text == file.text,
            None => source == file,
        }
    }
}

/// `file` under each name that it has in `suites`. A package's file is `node_modules/kit/a.ts` to a
/// principle, and `a.ts` to the package's own tests.
pub(crate) fn copies_of<'a>(file: &Source, suites: &'a [Suite]) -> Vec<&'a Source> {
    let mut copies: Vec<&Source> = Vec::new();
    for suite in suites {
        for source in suite.sources() {
            if suite.is_same_file(source, file) && !copies.contains(&source) {
                copies.push(source);
            }
        }
    }
    copies
}
