//! `wa mutate`: which small changes to a detector no test notices.

mod hints;
mod report;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use wa_test_harness::mutate;

use crate::operation::one_or_many;
use crate::test::{MeasuredCode, TestRequest, Tester};
use crate::{Measured, Observer, Operation, OperationError, Progress, Result, discover};
pub use hints::LineHints;
pub use report::{
    MutateReport, MutatedPackage, MutatedPrinciple, MutationScore, MutationTotals, Survivor,
};

/// List the small changes to a detector that no test notices.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct MutateRequest {
    /// Principles' ids or folders, workspace packages, or folders above many. The default is the
    /// working folder.
    #[serde(deserialize_with = "one_or_many")]
    pub paths: Vec<PathBuf>,
    /// Fail below this share of noticed changes, in percent.
    pub min_score: Option<f64>,
    /// Give every survivor a hint of its own, also those that are folded.
    pub all: bool,
    /// The codes of warnings and notes to silence.
    pub allow: Vec<String>,
}

impl MutateRequest {
    fn mutate(&self, code: &MeasuredCode) -> Result<MutationScore> {
        let mutation = mutate::run(&code.files, &code.importers, &code.suites)?;
        let score = mutate::score(mutation.killed, mutation.survived.len());
        Ok(MutationScore {
            killed: mutation.killed,
            hints: hints::of(&mutation.survived, self.all),
            survived: mutation.survived.iter().map(Survivor::from).collect(),
            ignored: Some(mutation.ignored),
            score: Some(score),
            missed_score: self.min_score.filter(|min| score < *min),
        })
    }
}

impl Operation for MutateRequest {
    type Part = Measured<MutatedPrinciple>;
    type Report = MutateReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<Self::Part>) -> Result<Self::Report> {
        if self
            .min_score
            .is_some_and(|min| !(0.0..=100.0).contains(&min))
        {
            return Err(OperationError::usage(
                "the minimum score must be a number from 0 to 100",
                "give it in percent, such as 90",
            ));
        }
        let roots = discover::roots(cwd, &self.paths)?;
        // A package's folder has no principle, which is an error only if none uses it either.
        let (folders, no_principle) = match discover::principles(cwd, &self.paths, observer) {
            Ok(folders) => (folders, None),
            Err(error) => (Vec::new(), Some(error)),
        };
        let request = TestRequest {
            allow: self.allow.clone(),
            ..TestRequest::default()
        };
        let tester = Tester::new(&request, cwd)?;
        // One failed test is enough to kill a mutant.
        let mut bailing = Tester::new(&request, cwd)?;
        bailing.options.bail = true;
        let packages = bailing.packages(&roots, &folders);
        if let Some(error) = no_principle
            && packages.chosen.is_empty()
        {
            return Err(error);
        }

        let total = folders.len() + packages.chosen.len();
        let mut report = MutateReport {
            ok: true,
            principles: Vec::new(),
            packages: Vec::new(),
            packages_left_out: packages.left_out,
        };
        observer.progress(Progress::Started {
            total: folders.len(),
            noun: "principles",
        });
        // One principle after another, since its mutants keep all cores busy.
        for folder in &folders {
            let (tested, principle) = tester.test_with_answers(folder);
            let mut measurement = MutationScore::default();
            if let Some(principle) = principle
                && tested.ok
                && !tested.is_advice_only
            {
                measurement = self.mutate(&bailing.own_code(folder, &principle))?;
            }
            report.ok &= tested.ok && measurement.is_ok();
            let measured = Measured {
                result: MutatedPrinciple::new(&tested, measurement),
                tested,
                total,
            };
            observer.part(&measured);
            observer.progress(Progress::Advanced);
            report.principles.push(measured.result);
        }
        for package in packages.chosen {
            let measurement = self.mutate(&package.code)?;
            report.ok &= measurement.is_ok();
            report.packages.push(MutatedPackage {
                id: package.name,
                path: package.path,
                used_by: package.used_by,
                measurement,
            });
        }
        Ok(report)
    }
}
