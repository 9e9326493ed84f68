//! What running a principle's tests showed.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use wa_common::text::counted;
use wa_common::{Diagnostic, Place};
use wa_runtime::{Detector, Event, EventKind, Judgement, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TestStatus {
    Passed,
    Failed,
    Skipped,
}

/// One `detect()`, as the host saw it.
#[derive(Clone, Debug)]
pub struct Call {
    pub kind: EventKind,
    pub path: Option<String>,
    pub judgement: Judgement,
    /// Events can be large, so only a failed test's last one is kept, unless the options ask for all.
    pub event: Option<Arc<Event>>,
    /// The `project` option.
    pub fixture: Option<String>,
}

impl Call {
    /// Whether `detect()` returned with this verdict, and did not throw.
    pub fn returned(&self, verdict: Verdict) -> bool {
        self.judgement.verdict == verdict && self.judgement.dropped.is_empty()
    }
}

#[derive(Clone, Debug)]
pub struct TestFailure {
    /// With the test's own line.
    pub diagnostic: Diagnostic,
    /// Expected, then received.
    pub diff: Option<(String, String)>,
    /// The verdict on the test's last event, and why.
    pub outcome: Option<String>,
    /// Where the detector stopped on that event, if it did.
    pub cause: Option<Diagnostic>,
}

impl std::fmt::Display for TestFailure {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.diagnostic.fmt(out)?;
        self.outcome
            .iter()
            .try_for_each(|outcome| write!(out, "\n{outcome}"))
    }
}

#[derive(Clone, Debug)]
pub struct TestResult {
    pub file: String,
    /// With the names of its describe blocks, joined by " > ".
    pub name: String,
    pub status: TestStatus,
    /// Where it is declared.
    pub place: Option<Place>,
    pub failure: Option<TestFailure>,
    pub calls: Vec<Call>,
    pub time: Duration,
    pub called_expect: bool,
}

#[derive(Clone, Debug, Default)]
pub struct TestRun {
    pub tests: Vec<TestResult>,
    pub diagnostics: Vec<Diagnostic>,
}

impl TestRun {
    pub fn passes(&self, strict: bool) -> bool {
        self.count(TestStatus::Failed) == 0 && !self.diagnostics.iter().any(|it| it.fails(strict))
    }

    pub fn count(&self, status: TestStatus) -> usize {
        self.tests.iter().filter(|it| it.status == status).count()
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.tests.iter().flat_map(|it| &it.calls)
    }

    /// The detector's slowest run, and the test that made it.
    pub fn slowest(&self) -> Option<(&TestResult, &Judgement)> {
        let runs = self
            .tests
            .iter()
            .flat_map(|test| test.calls.iter().map(move |call| (test, &call.judgement)));
        runs.filter(|(_, it)| it.verdict != Verdict::Unselected)
            .max_by_key(|(_, it)| it.time)
    }

    /// The `wanted` diagnostics, a text each.
    pub fn texts(&self, wanted: fn(&Diagnostic) -> bool) -> Vec<String> {
        self.diagnostics
            .iter()
            .filter(|it| wanted(it))
            .map(Diagnostic::to_string)
            .collect()
    }

    /// The problems and the failed tests, a text each.
    pub fn failures(&self) -> Vec<String> {
        let tests = self.tests.iter().filter_map(|test| {
            Some(format!(
                "the test \"{}\" failed: {}",
                test.name,
                test.failure.as_ref()?
            ))
        });
        self.texts(Diagnostic::is_problem)
            .into_iter()
            .chain(tests)
            .collect()
    }
}

/// A verdict with its reason: "quiet: the detector ran and found nothing".
pub fn outcome(detector: &Detector, event: &Event, judgement: &Judgement) -> String {
    let why = match judgement.verdict {
        Verdict::Fired | Verdict::Quiet if !judgement.dropped.is_empty() => {
            format!(
                "{}, after the checks left something out",
                counted(judgement.findings.len(), "finding")
            )
        }
        Verdict::Fired => counted(judgement.findings.len(), "finding"),
        Verdict::Quiet => "the detector ran and found nothing".to_owned(),
        Verdict::Unselected => detector
            .why_unselected(event)
            .map(|it| it.to_string())
            .unwrap_or_default(),
        Verdict::Unknown => "the detector did not finish".to_owned(),
    };
    format!("{}: {why}", judgement.verdict.name())
}
