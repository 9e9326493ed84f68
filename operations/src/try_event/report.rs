//! What `wa try` found, and its JSON.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use wa_activity::{Occurrence, Skipped};
use wa_runtime::{Event, EventKind, Finding, Judgement, Project, Verdict};

use super::WrittenTests;
use crate::allow::Allowance;
use crate::{BrokenPrinciple, LoadedPrinciple, Report, RunNotes};

pub enum TryPart {
    Event(Box<TriedEvent>),
    Skipped(SkippedEvent),
    /// What the agent would read after an action, which is the events since the last message.
    Message(String),
}

#[derive(Default, Serialize, JsonSchema)]
pub struct TryReport {
    pub events: Vec<TriedEvent>,
    pub skipped: Vec<SkippedEvent>,
    pub broken: Vec<BrokenPrinciple>,
    #[serde(skip)]
    pub principles: Vec<Arc<LoadedPrinciple>>,
    #[serde(skip)]
    pub tests: Vec<WrittenTests>,
    /// How many steps the source had, with those that gave no event.
    #[serde(skip)]
    pub steps: usize,
    #[serde(skip)]
    pub(super) has_unknown: bool,
}

impl Report for TryReport {
    fn is_ok(&self) -> bool {
        let tests_are_true = self.tests.iter().all(|tests| tests.differences.is_empty());
        self.broken.is_empty() && !self.has_unknown && tests_are_true
    }
}

/// A file or an output that gives no event.
#[derive(Serialize, JsonSchema)]
pub struct SkippedEvent {
    pub path: String,
    pub reason: String,
}

impl From<Skipped> for SkippedEvent {
    fn from(Skipped { what, why }: Skipped) -> Self {
        Self {
            path: what,
            reason: why.to_string(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct TriedEvent {
    #[serde(rename = "event")]
    pub kind: EventKind,
    pub path: Option<String>,
    /// What the agent would read if this event were an action of its own.
    pub message: Option<String>,
    pub results: Vec<TriedPrinciple>,
    #[serde(skip)]
    pub occurrence: Occurrence,
}

/// What one principle made of one event.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TriedPrinciple {
    pub id: String,
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    /// What the finding checks left out.
    pub dropped: Vec<String>,
    /// Why the verdict is unknown.
    pub error: Option<String>,
    pub ms: f64,
    /// The verdict with its reason.
    pub outcome: String,
    /// The detector's own text, from console.
    pub detector_logged: Vec<String>,
    /// A warning that the same text with LF line ends would get other findings.
    pub line_ends: Option<String>,
    #[serde(flatten)]
    pub notes: RunNotes,
    #[serde(skip)]
    pub judgement: Judgement,
    #[serde(skip)]
    pub loaded: Arc<LoadedPrinciple>,
}

impl TriedPrinciple {
    /// Whether there is more to tell than its findings.
    pub fn has_trouble(&self) -> bool {
        self.error.is_some()
            || !self.dropped.is_empty()
            || self.judgement.logs.calls > 0
            || self.line_ends.is_some()
            || !self.notes.diagnostics.is_empty()
    }

    pub(super) fn judge(
        loaded: &Arc<LoadedPrinciple>,
        occurrence: &Occurrence,
        allowance: &Allowance,
    ) -> Self {
        let event = &occurrence.event;
        let project = occurrence.project();
        let judgement = loaded.judge_in(event, &project);
        let mut outcome = "unselected: it is advice only, without a detector".to_owned();
        let mut error = None;
        if let Some(built) = &loaded.principle.built {
            outcome = wa_test_harness::outcome(&built.detector, event, &judgement);
            error = judgement.stop.as_ref().map(|stop| built.failure(stop));
        }
        Self {
            id: loaded.principle.id.clone(),
            verdict: judgement.verdict,
            findings: judgement.findings.clone(),
            dropped: judgement.dropped.iter().map(ToString::to_string).collect(),
            error,
            ms: judgement.ms(),
            outcome,
            detector_logged: judgement.logs.lines.clone(),
            line_ends: line_ends_warning(loaded, event, &project, &judgement),
            notes: RunNotes::of(loaded, &judgement, "this event", allowance),
            judgement,
            loaded: loaded.clone(),
        }
    }
}

fn line_ends_warning(
    loaded: &LoadedPrinciple,
    event: &Event,
    project: &Project,
    judgement: &Judgement,
) -> Option<String> {
    let has_answer = matches!(judgement.verdict, Verdict::Fired | Verdict::Quiet);
    if !has_answer || !event.text.contains("\r\n") {
        return None;
    }
    let with_lf = loaded.judge_in(&Arc::new(event.with_line_ends(false)), project);
    if with_lf.findings == judgement.findings {
        return None;
    }
    let findings = serde_json::to_string(&with_lf.findings).unwrap_or_default();
    Some(format!(
        "this text has CRLF line ends, and with LF the findings would be {findings}: \
         each line keeps its \\r"
    ))
}
