//! What a probe found, and its JSON.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use wa_runtime::EventKind;

use super::Sample;
use crate::{BrokenPrinciple, LoadedPrinciple, Report};

#[derive(Default, Serialize, JsonSchema)]
pub struct ProbeReport {
    pub events: usize,
    pub principles: Vec<ProbedPrinciple>,
    pub skipped: Vec<SkippedFiles>,
    pub overlaps: Vec<Overlap>,
    pub broken: Vec<BrokenPrinciple>,
    pub ok: bool,
    /// The name of the probed folder.
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub against: Option<String>,
    #[serde(skip)]
    pub time: Duration,
}

impl Report for ProbeReport {
    fn is_ok(&self) -> bool {
        self.ok
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProbedPrinciple {
    pub id: String,
    /// On how many events the detector ran.
    pub selected: usize,
    pub fired: usize,
    pub unknown: usize,
    pub samples: Vec<Sample>,
    /// It fires on so many files that it is probably too broad.
    pub too_broad: bool,
    pub slowest: Option<SlowestRun>,
    /// The first runs whose verdict was unknown.
    pub errors: Vec<RunError>,
    #[serde(flatten)]
    pub changes: Option<Changes>,
    /// How many findings there are in all.
    #[serde(skip)]
    pub findings: usize,
    /// The first run in which the finding checks left something out.
    #[serde(skip)]
    pub dropped: Option<RunError>,
    #[serde(skip)]
    pub loaded: Arc<LoadedPrinciple>,
}

impl ProbedPrinciple {
    pub fn is_ok(&self) -> bool {
        self.unknown == 0 && !self.too_broad
    }

    /// The share of the selected events on which it fired.
    pub fn percent(&self) -> f64 {
        100.0 * self.fired as f64 / self.selected.max(1) as f64
    }

    /// Whether a probe of files can make its detector run.
    pub fn takes_files(&self) -> bool {
        self.loaded.handles(EventKind::Write) || self.loaded.handles(EventKind::Read)
    }
}

/// The findings that were gained and lost since an earlier revision of the principle.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    pub gained: Vec<Sample>,
    pub gained_count: usize,
    pub lost: Vec<Sample>,
    pub lost_count: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct SlowestRun {
    pub path: String,
    pub ms: f64,
}

#[derive(Serialize, JsonSchema)]
pub struct RunError {
    pub path: String,
    pub error: String,
}

/// The files that gave no event for one reason.
#[derive(Serialize, JsonSchema)]
pub struct SkippedFiles {
    pub reason: String,
    pub count: usize,
    pub first: String,
}

/// Two principles that keep firing on the same lines.
#[derive(Serialize, JsonSchema)]
pub struct Overlap {
    pub ids: Vec<String>,
    pub lines: usize,
}
