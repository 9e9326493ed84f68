//! What `wa review` found, and its JSON.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use wa_activity::Occurrence;
use wa_runtime::Finding;

use super::waiver::Waivers;
use crate::replay::PrincipleInfo;
use crate::try_event::SkippedEvent;
use crate::{BrokenPrinciple, LoadedPrinciple, Report};

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewReport {
    /// Every finding is a pointer or waived, every verdict is known, and every principle builds.
    pub ok: bool,
    /// The branch that was compared with.
    pub base: String,
    /// The commit at which this branch left it.
    pub merge_base: String,
    /// How many changed files were judged.
    pub files: usize,
    /// The findings that are not waived.
    pub findings: Vec<ReviewFinding>,
    /// The findings that a `wa-ignore` comment waives.
    pub waived: Vec<ReviewFinding>,
    pub unknown: Vec<UnknownVerdict>,
    /// The files in which a principle has more findings than one run reports.
    pub cut_off: Vec<CutOffFile>,
    /// The changed files that give no event, such as binary ones.
    pub skipped: Vec<SkippedEvent>,
    pub broken: Vec<BrokenPrinciple>,
    /// The principles that ran.
    #[serde(skip)]
    pub principles: Vec<Arc<PrincipleInfo>>,
}

impl Report for ReviewReport {
    fn is_ok(&self) -> bool {
        self.ok
    }
}

#[derive(Serialize, JsonSchema)]
pub struct ReviewFinding {
    pub id: String,
    /// From the top of the repository.
    pub path: String,
    #[serde(flatten)]
    pub finding: Finding,
    /// What the finding points at, on one short line.
    pub quote: String,
    /// A pointer is only a hint, and does not fail the review.
    pub pointer: bool,
    /// Why the finding is waived.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip)]
    pub principle: Arc<PrincipleInfo>,
    #[serde(skip)]
    pub occurrence: Occurrence,
}

impl ReviewFinding {
    pub(super) fn new(
        principle: &LoadedPrinciple,
        occurrence: &Occurrence,
        finding: &Finding,
        waivers: &Waivers,
    ) -> Self {
        Self {
            id: principle.id().to_owned(),
            path: occurrence.path_in_repository().unwrap_or_default(),
            finding: finding.clone(),
            quote: occurrence.event.quote(finding),
            pointer: finding.is_pointer(),
            reason: waivers.reason_for(finding).map(str::to_owned),
            principle: principle.info.clone(),
            // The earlier text is not needed any more, and would be copied for each finding.
            occurrence: occurrence.with_event(occurrence.event.clone()),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct CutOffFile {
    pub id: String,
    pub path: String,
}

/// A file on which a detector did not finish.
#[derive(Serialize, JsonSchema)]
pub struct UnknownVerdict {
    pub id: String,
    pub path: String,
    pub error: String,
}

impl UnknownVerdict {
    pub(super) fn new(principle: &LoadedPrinciple, occurrence: &Occurrence, error: String) -> Self {
        Self {
            id: principle.id().to_owned(),
            path: occurrence.path_in_repository().unwrap_or_default(),
            error,
        }
    }
}
