//! What `wa mutate` found, and its JSON.

use schemars::JsonSchema;
use serde::Serialize;
use wa_common::Diagnostic;
use wa_test_harness::mutate::{self, Fold, Mutant, MutantKind};

use super::LineHints;
use crate::Report;
use crate::test::{TestedPrinciple, inner_path};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MutateReport {
    pub ok: bool,
    pub principles: Vec<MutatedPrinciple>,
    /// The author's workspace packages, each held against the tests of all principles that use it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub packages: Vec<MutatedPackage>,
    /// The paths of packages that other principles use too. Name one to have it measured.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub packages_left_out: Vec<String>,
}

impl Report for MutateReport {
    fn is_ok(&self) -> bool {
        self.ok
    }
}

#[derive(Serialize, JsonSchema)]
pub struct MutatedPrinciple {
    pub id: String,
    /// Why the principle could not be measured.
    pub errors: Vec<String>,
    pub notes: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
    #[serde(flatten)]
    pub measurement: MutationScore,
}

impl MutatedPrinciple {
    pub(super) fn new(tested: &TestedPrinciple, measurement: MutationScore) -> Self {
        Self {
            id: tested.id.clone(),
            errors: tested.run.failures(),
            notes: tested.run.texts(Diagnostic::is_note),
            diagnostics: tested.run.diagnostics.clone(),
            measurement,
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MutatedPackage {
    /// The package's name.
    pub id: String,
    pub path: String,
    /// The ids of the principles whose tests count.
    pub used_by: Vec<String>,
    #[serde(flatten)]
    pub measurement: MutationScore,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MutationScore {
    /// How many changes some test noticed.
    pub killed: usize,
    /// What to do about the survivors, the most important first.
    pub hints: Vec<LineHints>,
    pub survived: Vec<Survivor>,
    /// How many changes were ignored because of a wa-mutate-ignore comment.
    #[serde(rename = "excused", skip_serializing_if = "Option::is_none")]
    pub ignored: Option<usize>,
    /// The share of noticed changes, in percent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// The minimum score that was asked for, if the score is below it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missed_score: Option<f64>,
}

impl MutationScore {
    pub(super) fn is_ok(&self) -> bool {
        self.missed_score.is_none()
    }
}

/// A change that no test noticed.
#[derive(Serialize, JsonSchema)]
pub struct Survivor {
    /// The path inside the principle or the package.
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub original: String,
    pub replacement: String,
    pub hint: String,
    pub kind: MutantKind,
    /// Why it matters less than those without this key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folded: Option<Fold>,
}

impl From<&Mutant> for Survivor {
    fn from(mutant: &Mutant) -> Self {
        Self {
            file: inner_path(&mutant.place.source).to_owned(),
            line: mutant.place.line(),
            column: mutant.place.column(),
            original: mutant.place.text().to_owned(),
            replacement: mutant.replacement.clone(),
            hint: mutant.hint.to_string(),
            kind: mutant.kind,
            folded: mutant.fold,
        }
    }
}

/// The sums over all principles and packages.
#[derive(Default)]
pub struct MutationTotals {
    /// How many had changes, and noticed them all.
    pub clean: usize,
    pub with_survivors: usize,
    /// How many could not be measured, since their tests fail.
    pub failed: usize,
    pub killed: usize,
    pub survived: usize,
    pub ignored: usize,
}

impl MutationTotals {
    fn add(&mut self, measurement: &MutationScore) {
        if !measurement.survived.is_empty() {
            self.with_survivors += 1;
        } else if measurement.killed > 0 {
            self.clean += 1;
        }
        self.killed += measurement.killed;
        self.survived += measurement.survived.len();
        self.ignored += measurement.ignored.unwrap_or_default();
    }

    pub fn score(&self) -> f64 {
        mutate::score(self.killed, self.survived)
    }
}

impl MutateReport {
    pub fn totals(&self) -> MutationTotals {
        let mut totals = MutationTotals::default();
        for measured in &self.principles {
            totals.add(&measured.measurement);
            totals.failed += usize::from(!measured.errors.is_empty());
        }
        for package in &self.packages {
            totals.add(&package.measurement);
        }
        totals
    }
}
