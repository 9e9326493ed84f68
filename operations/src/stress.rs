//! `wa stress`: inputs that make a detector slow, fail or change its mind.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wa_common::Diagnostic;
use wa_runtime::disk::LARGEST_FILE;
use wa_test_harness::stress::{self, ProblemKind, StressProblem};

use crate::measure::{MeasureReport, MeasuredPrinciple, Measurement, measure_each};
use crate::operation::one_or_many;
use crate::{Observer, Operation, Result, codes};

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
    /// The codes of warnings and notes to silence.
    pub allow: Vec<String>,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Endurance {
    pub problems: Vec<Weakness>,
    /// The largest text that was tried and fits the limits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub largest_bytes: Option<usize>,
}

impl Endurance {
    /// Whether the text grew to the size of the largest file. It grows by whole repeats of a test's
    /// text, so it ends a little below that.
    pub fn fits_largest_file(&self) -> bool {
        self.largest_bytes
            .is_some_and(|bytes| bytes > LARGEST_FILE * 3 / 4)
    }
}

impl Measurement for Endurance {
    fn is_ok(&self) -> bool {
        self.problems.is_empty()
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Weakness {
    pub kind: ProblemKind,
    pub message: String,
    /// A test that fails until the problem is fixed.
    pub test: String,
    #[serde(skip)]
    pub diagnostic: Diagnostic,
}

impl From<StressProblem> for Weakness {
    fn from(
        StressProblem {
            kind,
            message,
            test,
            places,
        }: StressProblem,
    ) -> Self {
        let diagnostic =
            Diagnostic::new(codes::STRESS_PROBLEM, format!("{}: {message}", kind.name()));
        Self {
            kind,
            message,
            test,
            diagnostic: diagnostic.at_all(places),
        }
    }
}

impl Operation for StressRequest {
    type Part = MeasuredPrinciple<Endurance>;
    type Report = MeasureReport<Endurance>;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<Self::Part>) -> Result<Self::Report> {
        measure_each(cwd, &self.paths, &self.allow, observer, |principle, run| {
            let result = stress::run(principle, run, self.seed.unwrap_or(DEFAULT_SEED));
            Ok(Endurance {
                problems: result.problems.into_iter().map(Weakness::from).collect(),
                largest_bytes: result.largest_bytes,
            })
        })
    }
}
