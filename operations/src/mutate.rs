//! `wa mutate`: which small changes to a detector no test notices.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wa_common::Place;
use wa_test_harness::mutate::{self, Mutant};

use crate::authoring::is_authors;
use crate::measure::{MeasureReport, MeasuredPrinciple, Measurement, measure_each};
use crate::operation::one_or_many;
use crate::{Observer, Operation, OperationError, Result};

/// List the small changes to a detector that no test notices.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct MutateRequest {
    /// Principles' ids or folders, or folders above many. The default is the working folder.
    #[serde(deserialize_with = "one_or_many")]
    pub paths: Vec<PathBuf>,
    /// Fail below this share of noticed changes, in percent.
    pub min_score: Option<f64>,
    /// The codes of warnings and notes to silence.
    pub allow: Vec<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct MutationScore {
    /// How many changes some test noticed.
    pub killed: usize,
    pub survived: Vec<Survivor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excused: Option<usize>,
    /// The share of noticed changes, in percent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// The least score that was asked for, if the principle is below it.
    #[serde(skip)]
    pub missed_score: Option<f64>,
}

impl Measurement for MutationScore {
    fn is_ok(&self) -> bool {
        self.missed_score.is_none()
    }
}

/// A change that no test noticed.
#[derive(Serialize, JsonSchema)]
pub struct Survivor {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub original: String,
    pub replacement: String,
    pub hint: String,
    #[serde(skip)]
    pub place: Place,
}

impl From<Mutant> for Survivor {
    fn from(
        Mutant {
            place,
            replacement,
            hint,
            ..
        }: Mutant,
    ) -> Self {
        Self {
            file: place.source.name.to_string(),
            line: place.line(),
            column: place.column(),
            original: place.text().to_owned(),
            replacement,
            hint,
            place,
        }
    }
}

impl Operation for MutateRequest {
    type Part = MeasuredPrinciple<MutationScore>;
    type Report = MeasureReport<MutationScore>;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<Self::Part>) -> Result<Self::Report> {
        if self
            .min_score
            .is_some_and(|least| !(0.0..=100.0).contains(&least))
        {
            return Err(OperationError::wrong_call(
                "the least score must be a number from 0 to 100",
                "give it in percent, such as 90",
            ));
        }
        measure_each(cwd, &self.paths, &self.allow, observer, |principle, _| {
            let mutation = mutate::run(principle, is_authors)?;
            let score = mutation.score();
            Ok(MutationScore {
                killed: mutation.killed,
                survived: mutation.survived.into_iter().map(Survivor::from).collect(),
                excused: Some(mutation.excused),
                score: Some(score),
                missed_score: self.min_score.filter(|least| score < *least),
            })
        })
    }
}
