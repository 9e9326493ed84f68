//! Measures principles whose tests pass, for `wa mutate`.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use wa_bundler::Principle;
use wa_common::Diagnostic;
use wa_test_harness::TestRun;

use crate::load::texts;
use crate::test::{TestRequest, TestedPrinciple, Tester};
use crate::{Observer, Progress, Report, Result, discover};

/// What was found out about one principle. The default stands for one that was not measured.
pub trait Measurement: Default {
    fn is_ok(&self) -> bool;
}

#[derive(Serialize, JsonSchema)]
pub struct MeasuredPrinciple<M> {
    pub id: String,
    /// Why the principle could not be measured.
    pub errors: Vec<String>,
    pub notes: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
    #[serde(flatten)]
    pub measurement: M,
    #[serde(skip)]
    pub tested: TestedPrinciple,
}

#[derive(Serialize, JsonSchema)]
pub struct MeasureReport<M> {
    pub ok: bool,
    pub principles: Vec<MeasuredPrinciple<M>>,
}

impl<M> Report for MeasureReport<M> {
    fn is_ok(&self) -> bool {
        self.ok
    }
}

/// Tests and measures one principle after another, so each measurement has the cores to itself.
pub(crate) fn measure_folders<M: Measurement>(
    tester: &Tester,
    folders: &[PathBuf],
    observer: &mut dyn Observer<MeasuredPrinciple<M>>,
    measure: impl Fn(&Principle, &TestedPrinciple) -> Result<M>,
) -> Result<MeasureReport<M>> {
    observer.progress(Progress::Started {
        total: folders.len(),
        noun: "principles",
    });

    let mut report = MeasureReport {
        ok: true,
        principles: Vec::new(),
    };
    for folder in folders {
        let (mut tested, principle) = tester.test(folder);
        let measurement = match principle {
            Some(principle) if tested.ok && !tested.is_advice_only => measure(&principle, &tested)?,
            _ => M::default(),
        };
        report.ok &= tested.ok && measurement.is_ok();
        if tested.ok {
            // The tests' events can be large, and only a failure is shown.
            tested.run.tests.clear();
        }
        let measured = MeasuredPrinciple {
            id: tested.id.clone(),
            errors: tested.run.failures(),
            notes: texts(&tested.run.diagnostics, Diagnostic::is_note),
            diagnostics: tested.run.diagnostics.clone(),
            measurement,
            tested,
        };
        observer.part(&measured);
        observer.progress(Progress::Advanced);
        report.principles.push(measured);
    }
    Ok(report)
}
