//! One principle built and tested, for every command that needs that.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wa_bundler::{Build, Builder, Scope};
use wa_common::parallel;
use wa_common::{Diagnostic, Severity};
use wa_test_harness::coverage::{self, FileCoverage};
use wa_test_harness::{Call, NameFilter, TestOptions, TestResult, TestRun, TestStatus};

use crate::commands::add::is_authors;
use crate::discover;
use crate::error::{Error, Result};
use crate::ui::Painter;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Settings {
    pub filter: Option<String>,
    pub strict: bool,
    pub bail: bool,
    pub coverage: bool,
}

impl Settings {
    pub fn options(&self) -> Result<TestOptions> {
        let filter = self
            .filter
            .as_deref()
            .map(NameFilter::new)
            .transpose()
            .map_err(|stop| {
                let why = stop.to_string().replace("threw SyntaxError: ", "");
                Error::usage(
                    format!("the name filter is not a regular expression: {why}"),
                    "put a backslash before ( [ * + or ? to mean the character",
                )
            })?;
        let forbid_only = std::env::var_os("CI").is_some_and(|it| !it.is_empty());
        Ok(TestOptions {
            filter,
            bail: self.bail,
            forbid_only,
            keep_events: false,
        })
    }

    /// Tests the principles in parallel, and hands them to `take` in order.
    pub fn run_all(
        &self,
        folders: &[PathBuf],
        options: &TestOptions,
        take: impl FnMut(Outcome) -> ControlFlow<()>,
    ) {
        wa_bundler::warm_up();
        let builder = Builder::default();
        let test = |folder: &PathBuf| {
            let mut outcome = self.test(folder, builder.build(folder, Scope::Whole), options);
            // Its code is large, and no report needs it.
            outcome.build.principle = None;
            outcome
        };
        parallel::for_each(folders, test, take);
    }

    /// Tests what was built from `folder`.
    pub fn test(&self, folder: &Path, mut build: Build, options: &TestOptions) -> Outcome {
        let principle = build.principle.as_ref();
        let mut report = principle
            .map(|it| wa_test_harness::test(it, options))
            .unwrap_or_default();
        let measured = principle
            .filter(|_| self.coverage)
            .map_or(Ok(Vec::new()), |it| {
                coverage::measure(it, options, is_authors)
            });
        let coverage = measured.unwrap_or_else(|problem| {
            report.diagnostics.push(Diagnostic::new(
                wa_bundler::codes::ADVICE_LINKS,
                format!("coverage could not be measured: {problem}"),
            ));
            Vec::new()
        });
        report
            .diagnostics
            .splice(0..0, std::mem::take(&mut build.diagnostics));
        Outcome {
            id: discover::id_of(folder),
            folder: folder.to_owned(),
            ok: report.passes(self.strict),
            strict: self.strict,
            filtered: self.filter.is_some(),
            advice_only: principle.is_some_and(|it| it.built.is_none()),
            report,
            coverage,
            build,
        }
    }
}

pub struct Outcome {
    pub id: String,
    pub folder: PathBuf,
    pub ok: bool,
    pub strict: bool,
    filtered: bool,
    pub advice_only: bool,
    /// With the diagnostics of the build.
    pub report: TestRun,
    pub coverage: Vec<FileCoverage>,
    pub build: Build,
}

impl Outcome {
    /// A name filter chose none of its tests.
    pub fn is_passed_over(&self) -> bool {
        self.filtered && self.ok && self.report.count(TestStatus::Passed) == 0
    }

    /// Whether `diagnostic` is one of the reasons that it failed.
    pub fn fails_on(&self, diagnostic: &Diagnostic) -> bool {
        diagnostic.fails(self.strict)
    }

    pub fn json(&self, painter: &Painter) -> Value {
        let mut entry = json!({
            "id": self.id,
            "path": painter.shown(&self.folder),
            "ok": self.ok,
            "problems": self.report.texts(Diagnostic::is_problem),
            "warnings": self.report.texts(Diagnostic::is_warning),
            "notes": self.report.texts(|it| it.severity == Severity::Note),
        });
        entry["tests"] = self.report.tests.iter().map(test_json).collect();
        if !self.coverage.is_empty() {
            entry["coverage"] = self.coverage.iter().map(super::coverage::json).collect();
        }
        entry
    }
}

fn test_json(test: &TestResult) -> Value {
    let call = |Call {
                    kind,
                    path,
                    judgement,
                    ..
                }: &Call| json!({ "event": kind, "path": path, "verdict": judgement.verdict, "findings": judgement.findings, "ms": judgement.ms() });
    let message = test.failure.as_ref().map(ToString::to_string);
    let mut entry =
        json!({ "file": test.file, "name": test.name, "status": test.status, "message": message });
    entry["calls"] = test.calls.iter().map(call).collect();
    entry
}
