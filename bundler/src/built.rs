//! A principle's code, linked and loaded.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use wa_common::Diagnostic;
use wa_runtime::isolate::{Logs, Program};
use wa_runtime::{ApiVersion, Detector, LoadError, Stop};

use crate::bundle::is_syntax_error;
use crate::syntax::CompiledModule;
use crate::{Bundle, codes};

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

/// Why a bundle gave no detector.
pub struct LoadFailure {
    pub problem: Diagnostic,
    /// A regular expression that is put together from pieces is first parsed when it loads.
    pub is_syntax_error: bool,
}

impl From<LoadFailure> for Diagnostic {
    fn from(failure: LoadFailure) -> Self {
        failure.problem
    }
}

impl Built {
    pub(crate) fn load(
        bundle: Bundle,
        tests: Option<Bundle>,
        api: ApiVersion,
        counters: Option<Arc<[AtomicU32]>>,
    ) -> Result<Self, LoadFailure> {
        let program = program(&bundle, counters.as_ref());
        match Detector::load(program, api) {
            Ok((detector, logs)) => Ok(Self {
                detector,
                bundle,
                logs,
                tests,
                counters,
            }),
            Err(error) => Err(LoadFailure {
                is_syntax_error: matches!(&error, LoadError::Stopped(stop) if is_syntax_error(stop)),
                problem: load_problem(&bundle, &error),
            }),
        }
    }

    /// The same code with some files changed. With `counters`, its runs add to them: see
    /// [`Program::counting`].
    pub fn variant(
        &self,
        changed: &[Arc<CompiledModule>],
        counters: Option<Arc<[AtomicU32]>>,
    ) -> Result<Self, LoadFailure> {
        let bundle = self.bundle.replacing(changed);
        let tests = self.tests.as_ref().map(|tests| tests.replacing(changed));
        Self::load(bundle, tests, self.detector.api(), counters)
    }

    /// Why the detector did not finish, and where, on one line. The line starts with "the
    /// detector", so that a reader does not take a thrown text for `wa`'s own.
    pub fn failure(&self, stop: &Stop) -> String {
        let places = self.bundle.places_of_stop(stop);
        let own = places.iter().find(|place| place.source.is_own());
        match own.or(places.first()) {
            Some(place) => format!("the detector {stop} (at {place})"),
            None => format!("the detector {stop}"),
        }
    }

    pub fn tests_program(&self) -> Option<Program> {
        Some(program(self.tests.as_ref()?, self.counters.as_ref()))
    }
}

fn program(bundle: &Bundle, counters: Option<&Arc<[AtomicU32]>>) -> Program {
    match counters {
        Some(counters) => bundle.program().counting(counters.clone()),
        None => bundle.program(),
    }
}

fn load_problem(bundle: &Bundle, error: &LoadError) -> Diagnostic {
    if let LoadError::Stopped(stop) = error {
        return bundle.stopped("while it was loaded, the detector", stop);
    }
    let mut problem = Diagnostic::new(codes::BAD_HANDLERS, error.to_string());
    if let Some(entry) = bundle.sources().next() {
        problem = problem.at(entry.at(0..0));
    }
    if matches!(error, LoadError::NoHandler) {
        problem = problem.help(
            "call onWrite, onCommand or another handler at the top level of the file, \
             not inside a function",
        );
    }
    problem
}
