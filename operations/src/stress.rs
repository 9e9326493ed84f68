//! `wa stress`: inputs that make a detector slow, throw or change its findings.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wa_common::{Code, Diagnostic, parallel};
use wa_test_harness::stress::{self, Stress, StressProblem};

use crate::operation::one_or_many;
use crate::test::{TestRequest, TestedPrinciple, Tester};
use crate::{Measured, Observer, Operation, Progress, Report, Result, codes, discover};

pub const DEFAULT_SEED: u64 = 1;

/// Look for inputs that make a detector slow, throw or change its findings.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StressRequest {
    /// Principles' ids or folders, or folders above many. The default is the working folder.
    #[serde(deserialize_with = "one_or_many")]
    pub paths: Vec<PathBuf>,
    /// Another seed tries other inputs.
    pub seed: Option<u64>,
    /// The codes of problems to allow, and of warnings and notes to silence.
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
    pub ok: bool,
    /// Why the principle could not be measured.
    pub errors: Vec<String>,
    /// The problem with the likeliest input comes first. One on a rare input leaves `ok` true.
    pub problems: Vec<StressProblem>,
    /// How many more problems were found, and have a code that is allowed.
    #[serde(rename = "waived")]
    pub allowed: usize,
    /// What is worth knowing, and fails nothing.
    pub notes: Vec<StressNote>,
    pub diagnostics: Vec<Diagnostic>,
    /// The size up to which the tests' own text, repeated, fits the limits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub largest_bytes: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct StressNote {
    /// The note's code, such as lookalike.
    pub kind: &'static str,
    #[serde(flatten)]
    pub diagnostic: Diagnostic,
    /// A test that fails for as long as the note holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
}

impl StressNote {
    fn new(diagnostic: Diagnostic, test: Option<String>) -> Self {
        Self {
            kind: diagnostic.code.name,
            diagnostic,
            test,
        }
    }
}

impl Operation for StressRequest {
    type Part = Measured<StressedPrinciple>;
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
        parallel::for_each(&folders, stress, |(tested, result)| {
            let measured = Measured {
                tested,
                result,
                total: folders.len(),
            };
            observer.part(&measured);
            observer.progress(Progress::Advanced);
            principles.push(measured.result);
            ControlFlow::Continue(())
        });
        Ok(StressReport {
            ok: principles.iter().all(|stressed| stressed.ok),
            principles,
        })
    }
}

impl StressRequest {
    fn stress(&self, tester: &Tester, folder: &Path) -> (TestedPrinciple, StressedPrinciple) {
        let (mut tested, principle) = tester.test(folder);
        let mut found = Stress::default();
        if let Some(principle) = principle
            && tested.ok
        {
            found = stress::run(&principle, &tested.run, self.seed.unwrap_or(DEFAULT_SEED));
            // The tests' events can be large, and only a failure is shown.
            tested.run.tests.clear();
        }
        let is_allowed = |code: &Code| tester.allow_list.allows_in(folder, code);

        let mut notes = Vec::new();
        let mut diagnostics = tested.run.diagnostics.clone();
        for note in diagnostics.iter().filter(|diagnostic| diagnostic.is_note()) {
            notes.push(StressNote::new(note.clone(), None));
        }
        let mut problems = Vec::new();
        let mut allowed = 0;
        for problem in found.problems {
            if is_allowed(problem.diagnostic.code) || is_allowed(codes::STRESS_PROBLEM) {
                allowed += 1;
            } else {
                diagnostics.push(problem.diagnostic.clone());
                problems.push(problem);
            }
        }
        for lookalike in found.lookalikes {
            if !is_allowed(lookalike.diagnostic.code) {
                diagnostics.push(lookalike.diagnostic.clone());
                notes.push(StressNote::new(lookalike.diagnostic, Some(lookalike.test)));
            }
        }
        let stressed = StressedPrinciple {
            id: tested.id.clone(),
            ok: tested.ok && !problems.iter().any(StressProblem::fails_the_run),
            errors: tested.run.failures(),
            problems,
            allowed,
            notes,
            diagnostics,
            largest_bytes: found.largest_bytes,
        };
        (tested, stressed)
    }
}
