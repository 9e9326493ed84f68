//! `wa stress`: inputs that make a detector slow, fail or change its mind.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wa_common::{Code, Diagnostic, parallel};
use wa_test_harness::stress::{self, Likelihood, ProblemKind, Stress, StressProblem};

use crate::operation::one_or_many;
use crate::test::{TestRequest, TestedPrinciple, Tester};
use crate::{Observer, Operation, Progress, Report, Result, codes, discover};

pub const DEFAULT_SEED: u64 = 1;

/// Look for inputs that make a detector slow, fail or change its mind.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StressRequest {
    /// Principles' ids or folders, or folders above many. The default is the working folder.
    #[serde(deserialize_with = "one_or_many")]
    pub paths: Vec<PathBuf>,
    /// Another seed tries other inputs.
    pub seed: Option<u64>,
    /// The codes of problems to waive, and of warnings and notes to silence.
    pub allow: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct StressReport {
    pub ok: bool,
    pub principles: Vec<StressedPrinciple>,
}

impl Report for StressReport {
    fn is_ok(&self) -> bool {
        self.ok
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StressedPrinciple {
    pub id: String,
    /// Why the principle could not be measured.
    pub errors: Vec<String>,
    /// The problem with the likeliest input comes first.
    pub problems: Vec<Weakness>,
    /// How many more problems were found, and have a code that is allowed.
    pub waived: usize,
    /// What is worth knowing, and fails nothing.
    pub notes: Vec<StressNote>,
    pub diagnostics: Vec<Diagnostic>,
    /// The size up to which the tests' own text, repeated, fits the limits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub largest_bytes: Option<usize>,
    #[serde(skip)]
    pub tested: TestedPrinciple,
}

impl StressedPrinciple {
    pub fn is_ok(&self) -> bool {
        self.tested.ok && self.problems.is_empty()
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Weakness {
    pub kind: ProblemKind,
    /// Allowing this code waives the problem.
    pub code: &'static str,
    pub likelihood: Likelihood,
    pub message: String,
    pub help: Option<String>,
    /// Where the detector stopped, and then the callers, each as file:line:column.
    pub places: Vec<String>,
    /// A test that fails until the problem is fixed.
    pub test: String,
    /// For a limit: the size up to which the same kind of text stays within it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fits_bytes: Option<usize>,
    #[serde(skip)]
    pub diagnostic: Diagnostic,
}

impl From<StressProblem> for Weakness {
    fn from(problem: StressProblem) -> Self {
        let diagnostic = problem.diagnostic;
        Self {
            kind: problem.kind,
            code: diagnostic.code.name,
            likelihood: problem.likelihood,
            message: diagnostic.message.clone(),
            help: diagnostic.help.clone(),
            places: diagnostic.places.iter().map(ToString::to_string).collect(),
            test: problem.test,
            fits_bytes: problem.fits_bytes,
            diagnostic,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct StressNote {
    /// The note's code, such as lookalike.
    pub kind: &'static str,
    pub message: String,
    pub help: Option<String>,
    /// For a lookalike: a test that fails for as long as the detector fires on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    #[serde(skip)]
    pub diagnostic: Diagnostic,
}

impl StressNote {
    fn new(diagnostic: Diagnostic, test: Option<String>) -> Self {
        Self {
            kind: diagnostic.code.name,
            message: diagnostic.message.clone(),
            help: diagnostic.help.clone(),
            test,
            diagnostic,
        }
    }
}

impl Operation for StressRequest {
    type Part = StressedPrinciple;
    type Report = StressReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<Self::Part>) -> Result<StressReport> {
        let folders = discover::principles(cwd, &self.paths, observer)?;
        let request = TestRequest {
            allow: self.allow.clone(),
            ..TestRequest::default()
        };
        let mut tester = Tester::new(&request, cwd)?;
        tester.options.keep_events = true;
        observer.progress(Progress::Started {
            total: folders.len(),
            noun: "principles",
        });

        // Work is counted, not timed, so principles can share the cores.
        let mut principles = Vec::new();
        let stress = |folder: &PathBuf| self.stress(&tester, folder);
        parallel::for_each(&folders, stress, |stressed| {
            observer.part(&stressed);
            observer.progress(Progress::Advanced);
            principles.push(stressed);
            ControlFlow::Continue(())
        });
        Ok(StressReport {
            ok: principles.iter().all(StressedPrinciple::is_ok),
            principles,
        })
    }
}

impl StressRequest {
    fn stress(&self, tester: &Tester, folder: &Path) -> StressedPrinciple {
        let (mut tested, principle) = tester.test(folder);
        let mut found = Stress::default();
        if let Some(principle) = principle
            && tested.ok
        {
            found = stress::run(&principle, &tested.run, self.seed.unwrap_or(DEFAULT_SEED));
            // The tests' events can be large, and only a failure is shown.
            tested.run.tests.clear();
        }
        let is_allowed = |code: &Code| tester.allowance.allows_in(folder, code);

        let mut notes = Vec::new();
        let mut diagnostics = tested.run.diagnostics.clone();
        for note in diagnostics.iter().filter(|diagnostic| diagnostic.is_note()) {
            notes.push(StressNote::new(note.clone(), None));
        }
        let mut problems = Vec::new();
        let mut waived = 0;
        for problem in found.problems {
            if is_allowed(problem.diagnostic.code) || is_allowed(codes::STRESS_PROBLEM) {
                waived += 1;
            } else {
                diagnostics.push(problem.diagnostic.clone());
                problems.push(Weakness::from(problem));
            }
        }
        for lookalike in found.lookalikes {
            if !is_allowed(lookalike.diagnostic.code) {
                diagnostics.push(lookalike.diagnostic.clone());
                notes.push(StressNote::new(lookalike.diagnostic, Some(lookalike.test)));
            }
        }
        StressedPrinciple {
            id: tested.id.clone(),
            errors: tested.run.failures(),
            problems,
            waived,
            notes,
            diagnostics,
            largest_bytes: found.largest_bytes,
            tested,
        }
    }
}
