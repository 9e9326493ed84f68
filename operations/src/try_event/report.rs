//! What `wa try` found, and its JSON.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use wa_activity::{Occurrence, Skipped};
use wa_common::Diagnostic;
use wa_runtime::message::Purpose;
use wa_runtime::{Detector, EventKind, Finding, Judgement, Verdict};

use super::{Reason, Why, WrittenTests};
use crate::allow::AllowList;
use crate::replay::{JudgedEvent, LeadUp, PrincipleInfo, Run};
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
    pub principles: Vec<Arc<PrincipleInfo>>,
    #[serde(skip)]
    pub tests: Vec<WrittenTests>,
    /// The source had an event, or something that was skipped.
    #[serde(skip)]
    pub has_steps: bool,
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
    fn from(Skipped { what, why, .. }: Skipped) -> Self {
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
    /// An enforced principle would stop the action, or ask the user about it.
    pub blocked: bool,
    pub results: Vec<TriedPrinciple>,
    #[serde(skip)]
    pub occurrence: Occurrence,
}

impl TriedEvent {
    pub(super) fn of(
        judged: JudgedEvent,
        principles: &[Arc<LoadedPrinciple>],
        allow_list: &AllowList,
        explains: bool,
    ) -> Self {
        let mut results = Vec::new();
        for (index, loaded) in principles.iter().enumerate() {
            let run = judged.runs.iter().find(|run| run.principle == index);
            // The write before has told why the other principles did not run.
            if run.is_some() || !judged.is_second_view {
                results.push(TriedPrinciple {
                    why: explains.then(|| Why::of(loaded, &judged, run)),
                    ..TriedPrinciple::of(loaded, &judged, run, allow_list)
                });
            }
        }
        let event = &judged.occurrence.event;
        Self {
            kind: event.kind(),
            path: event.path().map(str::to_owned),
            message: judged.message,
            blocked: results.iter().any(|result| result.blocked),
            results,
            occurrence: judged.occurrence,
        }
    }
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
    /// It would stop the action, or ask the user about it.
    pub blocked: bool,
    /// What led to the verdict, in a transcript.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lead_up: Option<LeadUp>,
    /// Why it did not fire, if that was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<Why>,
    #[serde(flatten)]
    pub notes: RunNotes,
    #[serde(skip)]
    pub purpose: Purpose,
    /// `error` with its place in the detector.
    #[serde(skip)]
    pub failure: Option<Diagnostic>,
    #[serde(skip)]
    pub console_calls: usize,
    #[serde(skip)]
    pub principle: Arc<PrincipleInfo>,
}

impl TriedPrinciple {
    /// Whether there is more to tell than its findings.
    pub fn has_trouble(&self) -> bool {
        self.error.is_some()
            || self
                .why
                .as_ref()
                .is_some_and(|why| why.reason != Reason::Fired)
            || !self.dropped.is_empty()
            || self.console_calls > 0
            || self.line_ends.is_some()
            || !self.notes.diagnostics.is_empty()
    }

    /// `run` is None when the principle does not select the event.
    fn of(
        loaded: &LoadedPrinciple,
        judged: &JudgedEvent,
        run: Option<&Run>,
        allow_list: &AllowList,
    ) -> Self {
        let occurrence = &judged.occurrence;
        let unselected = Judgement::unselected();
        let judgement = run.map_or(&unselected, |run| &run.judgement);
        let purpose = run.map(|run| run.purpose).unwrap_or_default();
        let built = loaded
            .principle()
            .and_then(|principle| principle.built.as_ref());
        let outcome = match loaded.detector() {
            Some(detector) => wa_test_harness::outcome(detector, &occurrence.event, judgement),
            None => "unselected: it is advice only, without a detector".to_owned(),
        };
        let stop = judgement.stop.as_ref();
        let with_detector = run.zip(loaded.detector());
        Self {
            id: loaded.id().to_owned(),
            verdict: judgement.verdict,
            findings: judgement.findings.clone(),
            dropped: judgement.dropped.iter().map(ToString::to_string).collect(),
            error: stop.map(|stop| loaded.failure(stop)),
            ms: judgement.ms(),
            outcome,
            detector_logged: judgement.logs.lines.clone(),
            line_ends: with_detector
                .and_then(|(run, detector)| line_ends_warning(detector, occurrence, run)),
            blocked: purpose.stops_action(),
            lead_up: run.and_then(|run| judged.lead_up_of(run)),
            why: None,
            notes: RunNotes::of(loaded, judgement, "this event", allow_list),
            purpose,
            failure: built
                .zip(stop)
                .map(|(built, stop)| built.bundle.stopped("the detector", stop)),
            console_calls: judgement.logs.calls,
            principle: loaded.info.clone(),
        }
    }
}

fn line_ends_warning(detector: &Detector, occurrence: &Occurrence, run: &Run) -> Option<String> {
    let event = &occurrence.event;
    if run.judgement.verdict == Verdict::Unknown || !event.text.contains("\r\n") {
        return None;
    }
    let with_lf = Arc::new(event.with_line_ends(false));
    let memory = run.memory.clone().unwrap_or_default();
    let with_lf = detector.judge_with_memory(&with_lf, &occurrence.project(), &memory);
    if with_lf.findings == run.judgement.findings {
        return None;
    }
    let findings = serde_json::to_string(&with_lf.findings).unwrap_or_default();
    Some(format!(
        "this text has CRLF line ends, and with LF the findings would be {findings}: \
         each line keeps its \\r"
    ))
}
