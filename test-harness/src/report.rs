//! What running a principle's tests showed.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use wa_common::text::counted;
use wa_common::{Diagnostic, Place};
use wa_runtime::{Detector, Event, EventKind, Excerpt, Judgement, Memory, Verdict};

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
    /// Events can be large, so only a failed test's last one is kept, unless the options ask for
    /// all.
    pub event: Option<Arc<Event>>,
    /// What the detector remembered before the event. It is kept as long as the event is.
    pub memory: Memory,
    /// The `project` option of `detect()`.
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
    /// What the test threw, with the test's own line.
    pub diagnostic: Diagnostic,
    /// The expected value, then the received one.
    pub diff: Option<(String, String)>,
    /// The verdict on the test's last event, and why. After a `conversation()`, a line for each
    /// of its events.
    pub outcome: Option<String>,
    /// Where the detector stopped on that event, if it did.
    pub cause: Option<Diagnostic>,
    /// The test threw nothing of its own: it passed on what its last `detect()` threw.
    pub is_from_detect: bool,
    /// The lines that a failed answer is about.
    pub excerpt: Option<Excerpt>,
}

impl std::fmt::Display for TestFailure {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.diagnostic.fmt(out)?;
        if let Some(outcome) = &self.outcome {
            write!(out, "\n{outcome}")?;
        }
        Ok(())
    }
}

#[derive(Clone, Debug)]
pub struct TestResult {
    pub file: String,
    /// The test's name after the names of its describe blocks, joined by " > ".
    pub name: String,
    /// The same as the registry has it, which differs for a row of `each`.
    pub registry_name: String,
    pub status: TestStatus,
    /// Where the test is declared.
    pub place: Option<Place>,
    pub failure: Option<TestFailure>,
    pub calls: Vec<Call>,
    pub time: Duration,
    pub ran_matcher: bool,
}

impl TestResult {
    /// None unless the test failed.
    fn diagnostic(&self) -> Option<Diagnostic> {
        let failure = self.failure.as_ref()?;
        let mut diagnostic = failure.diagnostic.clone();
        diagnostic.message = format!("the test \"{}\" failed: {}", self.name, diagnostic.message);
        if let Some(outcome) = &failure.outcome {
            diagnostic.message += &format!("\n{outcome}");
        }
        Some(diagnostic)
    }
}

#[derive(Clone, Debug, Default)]
pub struct TestRun {
    pub tests: Vec<TestResult>,
    pub diagnostics: Vec<Diagnostic>,
}

impl TestRun {
    pub fn passes(&self, strict: bool) -> bool {
        let mut diagnostics = self.diagnostics.iter();
        self.count(TestStatus::Failed) == 0
            && !diagnostics.any(|diagnostic| diagnostic.fails(strict))
    }

    pub fn count(&self, status: TestStatus) -> usize {
        self.tests
            .iter()
            .filter(|test| test.status == status)
            .count()
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.tests.iter().flat_map(|test| &test.calls)
    }

    /// The detector's slowest run, and the test that made it.
    pub fn slowest(&self) -> Option<(&TestResult, &Judgement)> {
        let mut slowest: Option<(&TestResult, &Judgement)> = None;
        for test in &self.tests {
            for Call { judgement, .. } in &test.calls {
                let has_run = judgement.verdict != Verdict::Unselected;
                if has_run && slowest.is_none_or(|(_, so_far)| judgement.time >= so_far.time) {
                    slowest = Some((test, judgement));
                }
            }
        }
        slowest
    }

    /// The `wanted` diagnostics, a text each.
    pub fn texts(&self, wanted: fn(&Diagnostic) -> bool) -> Vec<String> {
        self.diagnostics
            .iter()
            .filter(|diagnostic| wanted(diagnostic))
            .map(Diagnostic::to_string)
            .collect()
    }

    /// The diagnostics, and after them one for each failed test.
    pub fn diagnostics_with_failed_tests(&self) -> Vec<Diagnostic> {
        let mut diagnostics = self.diagnostics.clone();
        diagnostics.extend(self.tests.iter().filter_map(TestResult::diagnostic));
        diagnostics
    }

    /// The problems and the failed tests, a text each.
    pub fn failures(&self) -> Vec<String> {
        let mut texts = self.texts(Diagnostic::is_problem);
        for test in &self.tests {
            if let Some(failure) = &test.failure {
                texts.push(format!("the test \"{}\" failed: {failure}", test.name));
            }
        }
        texts
    }
}

/// A verdict with its reason: "quiet: the detector ran and found nothing".
pub fn outcome(detector: &Detector, event: &Event, judgement: &Judgement) -> String {
    let findings = counted(judgement.findings.len(), "finding");
    let why = match judgement.verdict {
        Verdict::Fired | Verdict::Quiet if !judgement.dropped.is_empty() => {
            format!("{findings}, after the checks left something out")
        }
        Verdict::Fired => findings,
        Verdict::Quiet => "the detector ran and found nothing".to_owned(),
        Verdict::Unselected => match detector.why_unselected(event) {
            Some(reason) => reason.to_string(),
            None => String::new(),
        },
        Verdict::Unknown => "the detector did not finish".to_owned(),
    };
    format!("{}: {why}", judgement.verdict.name())
}
