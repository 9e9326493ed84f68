//! Counts a probe's results. It keeps a few samples and no texts, so memory does not grow with the
//! repository.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use wa_activity::{Flaw, Occurrence, Skipped};
use wa_runtime::{Finding, Judgement, Verdict};

use super::recorded::RecordedTally;
use super::untried::untried;
use super::{
    Changes, EventSource, Overlap, ProbeReport, ProbedPrinciple, RunError, Sample, SkippedFiles,
    SlowestRun,
};
use crate::allow::Allowance;
use crate::{BrokenPrinciple, LoadedPrinciple, RunNotes};

const MOST_SAMPLES: usize = 10;
const MOST_CHANGES: usize = 500;
/// A principle is judged too broad only on at least this many selected events.
const ENOUGH_EVENTS: usize = 10;
/// Two principles overlap when they share this many lines, and half the lines of one.
const ENOUGH_SHARED: usize = 3;

/// One principle on one event, today and at the earlier revision.
pub(super) struct Judged {
    /// The principle's place in the list of all.
    pub(super) index: usize,
    pub(super) today: Judgement,
    pub(super) earlier: Judgement,
}

pub(super) struct Tally {
    events: usize,
    principles: Vec<ProbedPrinciple>,
    skipped_by_reason: BTreeMap<String, SkippedFiles>,
    /// On how many lines each principle fired.
    lines: Vec<usize>,
    /// On how many lines both principles of a pair fired.
    shared_lines: BTreeMap<(usize, usize), usize>,
    /// Only for transcripts.
    recorded: Option<RecordedTally>,
    allowance: Allowance,
}

impl Tally {
    pub(super) fn new(
        principles: &[Arc<LoadedPrinciple>],
        source: &EventSource,
        compares: bool,
        allowance: Allowance,
    ) -> Self {
        let unprobed = |loaded: &Arc<LoadedPrinciple>| ProbedPrinciple {
            id: loaded.principle.id.clone(),
            selected: 0,
            fired: 0,
            unknown: 0,
            samples: Vec::new(),
            too_broad: false,
            slowest: None,
            errors: Vec::new(),
            changes: compares.then(Changes::default),
            effect: None,
            untried: untried(loaded, source),
            notes: RunNotes::default(),
            slowest_finished: Duration::ZERO,
            findings: 0,
            dropped: None,
            loaded: loaded.clone(),
        };
        Self {
            events: 0,
            principles: principles.iter().map(unprobed).collect(),
            skipped_by_reason: BTreeMap::new(),
            lines: vec![0; principles.len()],
            shared_lines: BTreeMap::new(),
            recorded: source.is_transcripts().then(RecordedTally::default),
            allowance,
        }
    }

    pub(super) fn add(&mut self, occurrence: &Occurrence, all_judged: Vec<Judged>) {
        if let (Some(recorded), Some(origin)) = (&mut self.recorded, &occurrence.origin) {
            recorded.add(occurrence, origin, &all_judged, &mut self.principles);
            if origin.is_unseen {
                return;
            }
        }
        self.events += 1;
        self.count_lines(&all_judged);
        for Judged {
            index,
            today,
            earlier,
        } in all_judged
        {
            let probed = &mut self.principles[index];
            if let Some(changes) = &mut probed.changes {
                add_changes(changes, occurrence, &today, &earlier);
            }
            if today.verdict != Verdict::Unselected {
                add_run(probed, occurrence, today, &self.allowance);
            }
        }
    }

    pub(super) fn conversations(&self) -> usize {
        self.recorded
            .as_ref()
            .map_or(0, RecordedTally::conversations)
    }

    pub(super) fn compact(&mut self) {
        if let Some(recorded) = &mut self.recorded {
            recorded.compact();
        }
    }

    pub(super) fn add_flaw(&mut self, flaw: Flaw) {
        if let Some(recorded) = &mut self.recorded {
            recorded.add_flaw(flaw);
        }
    }

    fn count_lines(&mut self, all_judged: &[Judged]) {
        let mut principles_by_line: BTreeMap<(usize, bool), Vec<usize>> = BTreeMap::new();
        for Judged { index, today, .. } in all_judged {
            for finding in &today.findings {
                let Some(line) = finding.line else { continue };
                let others = principles_by_line
                    .entry((line, finding.removed))
                    .or_default();
                if others.contains(index) {
                    continue;
                }
                for other in others.iter() {
                    *self.shared_lines.entry((*other, *index)).or_default() += 1;
                }
                others.push(*index);
                self.lines[*index] += 1;
            }
        }
    }

    pub(super) fn skip(&mut self, Skipped { what, why }: Skipped) {
        let reason = why.to_string();
        let entry = self.skipped_by_reason.entry(reason.clone());
        entry
            .or_insert(SkippedFiles {
                reason,
                count: 0,
                first: what,
            })
            .count += 1;
    }

    pub(super) fn finish(mut self, broken: Vec<BrokenPrinciple>) -> ProbeReport {
        for probed in &mut self.principles {
            probed.too_broad =
                probed.selected >= ENOUGH_EVENTS && probed.fired * 2 > probed.selected;
        }
        let recorded = self
            .recorded
            .map(|recorded| recorded.finish(&mut self.principles));
        let mut overlaps = Vec::new();
        for ((first, second), lines) in self.shared_lines {
            let fewest = self.lines[first].min(self.lines[second]);
            if lines >= ENOUGH_SHARED && lines * 2 >= fewest {
                let ids = [first, second].map(|index| self.principles[index].id.clone());
                overlaps.push(Overlap {
                    ids: ids.into(),
                    lines,
                });
            }
        }
        ProbeReport {
            ok: broken.is_empty() && self.principles.iter().all(ProbedPrinciple::is_ok),
            events: self.events,
            principles: self.principles,
            skipped: self.skipped_by_reason.into_values().collect(),
            overlaps,
            recorded,
            broken,
            ..ProbeReport::default()
        }
    }
}

fn add_run(
    probed: &mut ProbedPrinciple,
    occurrence: &Occurrence,
    judgement: Judgement,
    allowance: &Allowance,
) {
    let path = || match &occurrence.origin {
        Some(origin) => format!("{}:{}", origin.transcript, origin.line),
        None => occurrence.event.path().unwrap_or_default().to_owned(),
    };
    probed.selected += 1;
    probed.fired += usize::from(judgement.verdict == Verdict::Fired);
    probed.findings += judgement.findings.len();
    if probed
        .slowest
        .as_ref()
        .is_none_or(|slowest| judgement.ms() > slowest.ms)
    {
        probed.slowest = Some(SlowestRun {
            path: path(),
            ms: judgement.ms(),
        });
    }
    if judgement.stop.is_none() && judgement.time > probed.slowest_finished {
        probed.slowest_finished = judgement.time;
        probed.notes = RunNotes::of(&probed.loaded, &judgement, &path(), allowance);
    }
    if let (Some(stop), Some(built)) = (&judgement.stop, &probed.loaded.principle.built) {
        probed.unknown += 1;
        if probed.errors.len() < MOST_SAMPLES {
            probed.errors.push(RunError {
                path: path(),
                error: built.failure(stop),
            });
        }
    }
    if probed.dropped.is_none()
        && let Some(dropped) = judgement.dropped.first()
    {
        probed.dropped = Some(RunError {
            path: path(),
            error: dropped.to_string(),
        });
    }
    keep_sample(
        &mut probed.samples,
        MOST_SAMPLES,
        occurrence,
        judgement.findings,
    );
}

fn add_changes(
    changes: &mut Changes,
    occurrence: &Occurrence,
    today: &Judgement,
    earlier: &Judgement,
) {
    // An unknown run may have found nothing only for lack of time, so it neither gains nor loses.
    if today.stop.is_some() || earlier.stop.is_some() {
        return;
    }
    let gained = only_in(today, earlier);
    changes.gained_count += gained.len();
    keep_sample(&mut changes.gained, MOST_CHANGES, occurrence, gained);
    let lost = only_in(earlier, today);
    changes.lost_count += lost.len();
    keep_sample(&mut changes.lost, MOST_CHANGES, occurrence, lost);
}

fn only_in(one: &Judgement, other: &Judgement) -> Vec<Finding> {
    let mut findings = one.findings.clone();
    findings.retain(|finding| !other.findings.contains(finding));
    findings
}

fn keep_sample(
    samples: &mut Vec<Sample>,
    most: usize,
    occurrence: &Occurrence,
    findings: Vec<Finding>,
) {
    if !findings.is_empty() && samples.len() < most {
        samples.push(Sample::new(occurrence, findings));
    }
}
