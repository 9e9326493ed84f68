//! The findings of one principle on one event, with their places.

use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use wa_activity::Occurrence;
use wa_runtime::{EventKind, Finding};

use crate::replay::{LeadUp, PrincipleInfo};

#[derive(Serialize, JsonSchema)]
pub struct Sample {
    /// The path from the project's root. Null for an event that is not about a file.
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    #[serde(flatten)]
    pub recorded: Option<RecordedPlace>,
    pub findings: Vec<Finding>,
    /// For each finding, its place as try and triage take it.
    pub places: Vec<String>,
    /// For each finding, the start of what it points at.
    pub quotes: Vec<String>,
}

/// Where a transcript records an event.
#[derive(Serialize, JsonSchema)]
pub struct RecordedPlace {
    pub transcript: Arc<str>,
    pub line: usize,
    pub event: EventKind,
}

impl Sample {
    pub(super) fn new(occurrence: &Occurrence, findings: &[Finding], cwd: &Path) -> Self {
        let event = &occurrence.event;
        let place_of = |finding| occurrence.place_of(finding, cwd);
        Self {
            path: event.path().map(str::to_owned),
            recorded: occurrence.origin.as_ref().map(|origin| RecordedPlace {
                transcript: origin.transcript.clone(),
                line: origin.line,
                event: event.kind(),
            }),
            commit: occurrence.short_commit().map(str::to_owned),
            places: findings.iter().map(place_of).collect(),
            quotes: findings.iter().map(|one| event.quote(one)).collect(),
            findings: findings.to_vec(),
        }
    }
}

/// Findings that are told while a probe runs, with their whole event. The report keeps no texts.
pub struct FindingBatch {
    pub principle: Arc<PrincipleInfo>,
    pub lead_up: Option<LeadUp>,
    pub occurrence: Occurrence,
    pub kind: BatchKind,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BatchKind {
    Found,
    /// Today's detector finds it, and the one at `--against` does not.
    Gained,
    Lost,
    /// The detector finds it, and `--expect` does not have it.
    Extra,
    /// `--expect` has these lines, and the detector does not find them.
    Missed(MissReason),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MissReason {
    /// The detector ran to its end without finding it.
    Overlooked,
    /// The file already had as many findings as one run may give.
    Cap,
    /// The run did not finish.
    Unknown,
}
