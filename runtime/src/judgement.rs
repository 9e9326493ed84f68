//! What one principle made of one event.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use crate::findings::MAX_FINDINGS;
use crate::globs::LeftOut;
use crate::isolate::Logs;
use crate::{ApiVersion, Dropped, Event, EventKind, Finding, HandlerMistake, Memory, Stop};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Fired,
    /// The detector ran and found nothing.
    Quiet,
    /// No handler or glob wanted the event.
    Unselected,
    /// The detector threw or passed a limit.
    Unknown,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fired => "fired",
            Self::Quiet => "quiet",
            Self::Unselected => "unselected",
            Self::Unknown => "unknown",
        }
    }
}

/// Why no handler ran.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unselected {
    #[error("the detector has no {} handler", .0.handler())]
    NoHandler(EventKind),
    #[error("version {api} has no {} event: import version {}", kind.name(), kind.since())]
    OlderVersion { kind: EventKind, api: ApiVersion },
    /// One reason for each handler of the event.
    #[error("no handler wants the path: {}", joined(.0))]
    Globs(Vec<LeftOut>),
}

fn joined(reasons: &[LeftOut]) -> String {
    let reasons: Vec<String> = reasons.iter().map(LeftOut::to_string).collect();
    reasons.join("; ")
}

#[derive(Clone, Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    pub dropped: Vec<Dropped>,
    /// Set when the verdict is unknown.
    pub stop: Option<Stop>,
    /// The indexes of the handlers that yielded a finding.
    pub fired: Vec<usize>,
    /// The principle's whole new memory. None when the run left it unchanged, or is unknown.
    pub memory: Option<Memory>,
    /// The indexes of the handlers that changed a memory.
    pub changed_memory: Vec<usize>,
    pub time: Duration,
    /// The counted work, in a run with a limit on it.
    pub work: Duration,
    pub logs: Logs,
    /// The detector asked for project files.
    pub used_files: bool,
    /// A path in the project that the detector found, and that no fixture can hold.
    pub used_hidden_file: Option<String>,
    pub mistakes: Vec<HandlerMistake>,
}

impl Judgement {
    pub fn unselected() -> Self {
        Self {
            verdict: Verdict::Unselected,
            findings: Vec::new(),
            dropped: Vec::new(),
            stop: None,
            fired: Vec::new(),
            memory: None,
            changed_memory: Vec::new(),
            time: Duration::ZERO,
            work: Duration::ZERO,
            logs: Logs::default(),
            used_files: false,
            used_hidden_file: None,
            mistakes: Vec::new(),
        }
    }

    /// Whether the run gave as many findings as it may, so that there may be more.
    pub fn is_at_cap(&self) -> bool {
        self.findings.len() >= MAX_FINDINGS
    }

    /// Whether a finding on `line` may have been cut off. The cap hides only what comes after the
    /// last finding, if the findings are in order.
    pub fn cap_may_hide(&self, event: &Event, line: usize) -> bool {
        if !self.is_at_cap() {
            return false;
        }
        let start = |finding| *event.lines_of(finding).start();
        let starts: Vec<usize> = self.findings.iter().map(start).collect();
        !starts.is_sorted() || starts.last() <= Some(&line)
    }

    /// The time in milliseconds, to the microsecond.
    pub fn ms(&self) -> f64 {
        self.time.as_micros() as f64 / 1000.0
    }
}
