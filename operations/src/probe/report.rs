//! What a probe found, and its JSON.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use wa_activity::transcript::{ShortNames, where_to_find};
use wa_runtime::EventKind;

use super::{Comparison, NeededFlag, RecordedEffect, RecordedWork, Sample, Untried};
use crate::replay::PrincipleInfo;
use crate::{BrokenPrinciple, OperationError, Report, Result, RunNotes};

#[derive(Default, Serialize, JsonSchema)]
pub struct ProbeReport {
    pub events: usize,
    pub principles: Vec<ProbedPrinciple>,
    pub skipped: Vec<SkippedFiles>,
    pub overlaps: Vec<Overlap>,
    pub broken: Vec<BrokenPrinciple>,
    pub ok: bool,
    #[serde(flatten)]
    pub recorded: Option<RecordedWork>,
    /// The name of the probed folder.
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub against: Option<String>,
    #[serde(skip)]
    pub time: Duration,
    /// The short names of the transcripts in the samples and of the worst conversations.
    #[serde(skip)]
    pub(super) short_names: HashMap<Arc<str>, String>,
}

impl ProbeReport {
    /// A transcript's name for people. `wa try` and `wa triage` take it in a place.
    pub fn short_name<'a>(&'a self, transcript: &'a str) -> &'a str {
        let short = self.short_names.get(transcript);
        short.map_or(transcript, String::as_str)
    }

    pub(super) fn shorten_names(&mut self, names: &ShortNames) {
        for probed in &self.principles {
            let changes = probed.changes.iter();
            let changed = changes.flat_map(|changes| changes.gained.iter().chain(&changes.lost));
            let samples = probed.samples.iter().chain(changed);
            let places = samples.flat_map(|sample| &sample.recorded);
            let worst = probed.effect.iter().flat_map(|one| &one.worst_conversation);
            let of_places = places.map(|place| &place.transcript);
            for name in of_places.chain(worst.map(|worst| &worst.transcript)) {
                if !self.short_names.contains_key(name) {
                    let short = names.of(name).unwrap_or_else(|| name.to_string());
                    self.short_names.insert(name.clone(), short);
                }
            }
        }
    }

    /// What could not be read in the transcripts, in a few lines.
    pub fn unread(&self) -> Vec<String> {
        self.recorded
            .iter()
            .flat_map(RecordedWork::unread)
            .collect()
    }

    /// Transcripts without a single event are most likely the wrong files.
    pub(super) fn check_for_events(&self) -> Result<()> {
        if self.recorded.is_none() || self.events > 0 {
            return Ok(());
        }
        let mut lines = vec!["no event was found in the transcripts".to_owned()];
        lines.extend(self.unread());
        for SkippedFiles { first, reason, .. } in &self.skipped {
            lines.push(format!("{first} gives no event: {reason}"));
        }
        Err(OperationError::usage(lines.join("\n"), where_to_find()))
    }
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
    /// How many findings there are in all.
    pub findings: usize,
    /// How many of them are in files that look generated.
    pub generated_findings: usize,
    /// The findings of some events, spread over all that fired.
    pub samples: Vec<Sample>,
    #[serde(flatten)]
    pub comparison: Option<Comparison>,
    /// It fires on so many events that it is probably too broad, and too-broad is not allowed.
    pub too_broad: bool,
    pub slowest: Option<SlowestRun>,
    /// The first runs whose verdict was unknown.
    pub errors: Vec<RunError>,
    #[serde(flatten)]
    pub changes: Option<Changes>,
    #[serde(flatten)]
    pub effect: Option<RecordedEffect>,
    /// What did not run, because the probe had no event for it.
    pub untried: Vec<Untried>,
    /// About the slowest run that finished.
    #[serde(flatten)]
    pub notes: RunNotes,
    /// The first run in which the finding checks left something out.
    #[serde(skip)]
    pub dropped: Option<RunError>,
    #[serde(skip)]
    pub principle: Arc<PrincipleInfo>,
}

impl ProbedPrinciple {
    pub fn is_ok(&self) -> bool {
        let comparison = self.comparison.as_ref();
        let falls_short = comparison.is_some_and(|one| !one.disagreements.shortfalls.is_empty());
        self.unknown == 0 && !self.too_broad && !falls_short
    }

    /// The share of the selected events on which it fired. None when 0% would only mean that it
    /// had no chance to fire.
    pub fn percent(&self) -> Option<f64> {
        let needs_commits = |untried: &Untried| untried.needs == NeededFlag::Commits;
        if self.selected == 0 || (self.fired == 0 && self.untried.iter().any(needs_commits)) {
            return None;
        }
        Some(100.0 * self.fired as f64 / self.selected as f64)
    }

    /// Whether a probe of files can make its detector run.
    pub fn takes_files(&self) -> bool {
        self.principle.handles(EventKind::Write) || self.principle.handles(EventKind::Read)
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

/// The files or actions that gave no event for one reason.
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
