//! What `wa test` found, and its JSON.

use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};
use wa_bundler::inputs::Inputs;
use wa_common::Diagnostic;
use wa_common::files::shown;
use wa_runtime::{EventKind, Finding, Verdict};
use wa_test_harness::answers::AnswerScore;
use wa_test_harness::coverage::{FileCoverage, Ratio};
use wa_test_harness::{Call, TestResult, TestRun, TestStatus};

use super::{Stamp, Totals, inner_path};
use crate::discover::id_of;
use crate::replay::texts;
use crate::{OperationError, Report};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TestReport {
    pub ok: bool,
    #[schemars(with = "Vec<PrincipleEntry<'static>>")]
    pub principles: Vec<TestedPrinciple>,
    /// With coverage: the author's workspace packages, across all principles that use each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub packages: Vec<CoveredPackage>,
    /// The paths of packages that other principles use too. Name one to have it measured.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub packages_left_out: Vec<String>,
    #[serde(skip)]
    pub totals: Totals,
    #[serde(skip)]
    pub time: Duration,
    /// The name filter, if nothing failed only because it chose no test.
    #[serde(skip)]
    pub unmatched_filter: Option<String>,
}

impl TestReport {
    pub(super) fn new(
        principles: Vec<TestedPrinciple>,
        filter: Option<&str>,
        time: Duration,
    ) -> Self {
        let mut totals = Totals::default();
        for tested in &principles {
            totals.add(&Totals::of(tested));
        }
        let tested_nothing = !principles.is_empty() && totals.is_ok() && totals.passed == 0;
        let unmatched_filter = filter.filter(|_| tested_nothing).map(str::to_owned);
        Self {
            ok: totals.is_ok() && unmatched_filter.is_none(),
            principles,
            packages: Vec::new(),
            packages_left_out: Vec::new(),
            totals,
            time,
            unmatched_filter,
        }
    }
}

impl Report for TestReport {
    fn is_ok(&self) -> bool {
        self.ok
    }

    fn error(&self) -> Option<OperationError> {
        let pattern = self.unmatched_filter.as_ref()?;
        Some(OperationError::usage(
            format!("no test that runs has a name that matches {pattern}"),
            "-t takes a regular expression; `wa test --json` lists the names",
        ))
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CoveredPackage {
    /// The package's name.
    pub id: String,
    pub path: String,
    /// The ids of the principles whose tests count.
    pub used_by: Vec<String>,
    #[serde(serialize_with = "coverage_entries")]
    #[schemars(with = "Vec<CoverageEntry<'static>>")]
    pub coverage: Vec<FileCoverage>,
}

fn coverage_entries<S: Serializer>(files: &[FileCoverage], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(files.iter().map(CoverageEntry::of))
}

/// One principle, built and tested. Its JSON is a [`PrincipleEntry`].
pub struct TestedPrinciple {
    pub id: String,
    pub folder: PathBuf,
    /// The folder as the user would type it.
    pub path: String,
    pub ok: bool,
    pub strict: bool,
    pub(super) is_filtered: bool,
    pub is_advice_only: bool,
    /// It is a workspace package, whose own tests were run.
    pub is_package: bool,
    /// It is no principle, but a folder that could not be searched for them.
    pub(super) is_unsearched: bool,
    /// The tests, with the diagnostics of both the build and the gates.
    pub run: TestRun,
    pub coverage: Vec<FileCoverage>,
    pub triage: AnswerScore,
    /// Its own files as they were read.
    pub stamp: Stamp,
    /// What the build read outside its folder.
    pub inputs: Inputs,
}

impl TestedPrinciple {
    /// A principle whose run gave no result, for the reason in `problem`.
    pub fn lost(cwd: &Path, folder: &Path, problem: Diagnostic) -> Self {
        Self {
            id: id_of(folder),
            folder: folder.to_owned(),
            path: shown(cwd, folder),
            ok: false,
            strict: false,
            is_filtered: false,
            is_advice_only: false,
            is_package: false,
            is_unsearched: false,
            run: TestRun {
                diagnostics: vec![problem],
                ..TestRun::default()
            },
            coverage: Vec::new(),
            triage: AnswerScore::default(),
            stamp: Stamp::of_folder(folder),
            inputs: Inputs::new(),
        }
    }

    /// Whether there is nothing to report: a name filter chose none of its tests, or it is an
    /// unsearched folder whose warning is allowed.
    pub fn is_skipped(&self) -> bool {
        if self.is_unsearched {
            return self.run.diagnostics.is_empty();
        }
        self.is_filtered && self.ok && self.run.count(TestStatus::Passed) == 0
    }

    /// Whether `diagnostic` is one of the reasons that it failed.
    pub fn fails_on(&self, diagnostic: &Diagnostic) -> bool {
        diagnostic.fails(self.strict)
    }
}

impl Serialize for TestedPrinciple {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let diagnostics = &self.run.diagnostics;
        let entry = PrincipleEntry {
            id: &self.id,
            path: &self.path,
            ok: self.ok,
            package: self.is_package,
            problems: texts(diagnostics, Diagnostic::is_problem),
            warnings: texts(diagnostics, Diagnostic::is_warning),
            notes: texts(diagnostics, Diagnostic::is_note),
            diagnostics: self.run.diagnostics_with_failed_tests(),
            tests: self.run.tests.iter().map(TestEntry::of).collect(),
            coverage: self.coverage.iter().map(CoverageEntry::of).collect(),
            triage: (self.triage.answers > 0).then_some(self.triage),
        };
        entry.serialize(serializer)
    }
}

#[derive(Serialize, JsonSchema)]
pub struct PrincipleEntry<'a> {
    id: &'a str,
    path: &'a str,
    ok: bool,
    /// True for a workspace package, whose own tests were run.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    package: bool,
    problems: Vec<String>,
    warnings: Vec<String>,
    notes: Vec<String>,
    /// The problems, warnings and notes again, and the failed tests, with codes and places.
    diagnostics: Vec<Diagnostic>,
    tests: Vec<TestEntry<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    coverage: Vec<CoverageEntry<'a>>,
    /// How the detector does on the answers in .triage/, each of which is among the tests.
    #[serde(skip_serializing_if = "Option::is_none")]
    triage: Option<AnswerScore>,
}

#[derive(Serialize, JsonSchema)]
struct TestEntry<'a> {
    file: &'a str,
    name: &'a str,
    status: TestStatus,
    /// Why the test failed.
    message: Option<String>,
    /// Each call of detect() in the test.
    calls: Vec<CallEntry<'a>>,
}

impl<'a> TestEntry<'a> {
    fn of(test: &'a TestResult) -> Self {
        Self {
            file: &test.file,
            name: &test.name,
            status: test.status,
            message: test.failure.as_ref().map(ToString::to_string),
            calls: test.calls.iter().map(CallEntry::of).collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct CallEntry<'a> {
    event: EventKind,
    path: Option<&'a str>,
    verdict: Verdict,
    findings: &'a [Finding],
    ms: f64,
}

impl<'a> CallEntry<'a> {
    fn of(call: &'a Call) -> Self {
        Self {
            event: call.kind,
            path: call.path.as_deref(),
            verdict: call.judgement.verdict,
            findings: &call.judgement.findings,
            ms: call.judgement.ms(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct CoverageEntry<'a> {
    file: &'a str,
    statements: Ratio,
    branches: Ratio,
    uncovered_lines: Vec<usize>,
}

impl<'a> CoverageEntry<'a> {
    fn of(file: &'a FileCoverage) -> Self {
        let mut uncovered_lines = Vec::new();
        for (line, hits) in file.lines() {
            if hits == 0 {
                uncovered_lines.push(line);
            }
        }
        Self {
            file: inner_path(&file.source),
            statements: file.statements(),
            branches: file.branches(),
            uncovered_lines,
        }
    }
}
