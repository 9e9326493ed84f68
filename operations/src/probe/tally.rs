//! Counts a probe's results. It keeps a few samples and no texts, so memory does not grow with the
//! repository.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use wa_activity::{Occurrence, ParseProblem, Skipped};
use wa_runtime::{Finding, Judgement, Verdict};

use super::expect::Comparer;
use super::recorded::RecordedTally;
use super::untried::untried;
use super::{
    Changes, EventSource, Overlap, ProbeReport, ProbeRequest, ProbedPrinciple, RunError, Sample,
    Sighting, SightingKind, SkippedFiles, SlowestRun, Spread,
};
use crate::allow::Allowance;
use crate::{BrokenPrinciple, LoadedPrinciple, Observer, Result, RunNotes};

const MAX_SAMPLES: usize = 10;
const MAX_CHANGES: usize = 500;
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

/// The samples of one principle, while they are chosen.
struct Samples {
    found: Spread<Sample>,
    gained: Spread<Sample>,
    lost: Spread<Sample>,
}

impl Samples {
    fn new(keeps_all: bool) -> Self {
        let spread = |most| Spread::new(if keeps_all { usize::MAX } else { most });
        Self {
            found: spread(MAX_SAMPLES),
            gained: spread(MAX_CHANGES),
            lost: spread(MAX_CHANGES),
        }
    }
}

pub(super) struct Tally {
    cwd: PathBuf,
    samples: Vec<Samples>,
    /// Only with `--expect`, which takes one principle.
    comparer: Option<Comparer>,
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
        request: &ProbeRequest,
        cwd: &Path,
        principles: &[Arc<LoadedPrinciple>],
        source: &EventSource,
        comparer: Option<Comparer>,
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
            comparison: None,
            changes: request.against.is_some().then(Changes::default),
            effect: None,
            untried: untried(loaded, source),
            notes: RunNotes::default(),
            slowest_finished: Duration::ZERO,
            findings: 0,
            dropped: None,
            loaded: loaded.clone(),
        };
        Self {
            cwd: cwd.to_owned(),
            samples: principles
                .iter()
                .map(|_| Samples::new(request.all))
                .collect(),
            comparer,
            events: 0,
            principles: principles.iter().map(unprobed).collect(),
            skipped_by_reason: BTreeMap::new(),
            lines: vec![0; principles.len()],
            shared_lines: BTreeMap::new(),
            recorded: source.is_transcripts().then(RecordedTally::default),
            allowance,
        }
    }

    pub(super) fn add(
        &mut self,
        occurrence: &Occurrence,
        all_judged: Vec<Judged>,
        observer: &mut dyn Observer<Sighting>,
    ) {
        if let (Some(recorded), Some(origin)) = (&mut self.recorded, &occurrence.origin) {
            recorded.add(occurrence, origin, &all_judged, &mut self.principles);
            if origin.is_unseen {
                return;
            }
        }
        self.events += 1;
        self.count_lines(&all_judged);
        for judged in all_judged {
            for (kind, findings) in self.add_judged(occurrence, &judged) {
                if findings.is_empty() {
                    continue;
                }
                let samples = &mut self.samples[judged.index];
                let sample = || Sample::new(occurrence, &findings, &self.cwd);
                match kind {
                    SightingKind::Found => samples.found.offer(1, sample),
                    SightingKind::Gained => samples.gained.offer(1, sample),
                    SightingKind::Lost => samples.lost.offer(1, sample),
                    SightingKind::Extra | SightingKind::Missed(_) => {}
                }
                observer.part(&Sighting {
                    loaded: self.principles[judged.index].loaded.clone(),
                    occurrence: occurrence.with_event(occurrence.event.clone()),
                    kind,
                    findings,
                });
            }
        }
    }

    /// Counts one run, and returns its findings by their kind.
    fn add_judged(
        &mut self,
        occurrence: &Occurrence,
        judged: &Judged,
    ) -> Vec<(SightingKind, Vec<Finding>)> {
        let Judged {
            index,
            today,
            earlier,
        } = judged;
        let probed = &mut self.principles[*index];
        let mut all = vec![(SightingKind::Found, today.findings.clone())];
        // An unknown run may have found nothing only for lack of time, so it is not compared.
        if let Some(changes) = &mut probed.changes
            && today.stop.is_none()
            && earlier.stop.is_none()
        {
            let gained = only_in(today, earlier);
            let lost = only_in(earlier, today);
            changes.gained_count += gained.len();
            changes.lost_count += lost.len();
            all.extend([(SightingKind::Gained, gained), (SightingKind::Lost, lost)]);
        }
        if today.verdict == Verdict::Unselected {
            return all;
        }
        add_run(probed, occurrence, today, &self.allowance);
        if let Some(comparer) = &mut self.comparer {
            for (kind, finding) in comparer.add(occurrence, today, &self.cwd) {
                all.push((kind, vec![finding]));
            }
        }
        all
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

    pub(super) fn add_parse_problem(&mut self, parse_problem: ParseProblem) {
        if let Some(recorded) = &mut self.recorded {
            recorded.add_parse_problem(parse_problem);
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

    pub(super) fn finish(mut self, broken: Vec<BrokenPrinciple>) -> Result<ProbeReport> {
        for (probed, samples) in self.principles.iter_mut().zip(self.samples) {
            probed.too_broad =
                probed.selected >= ENOUGH_EVENTS && probed.fired * 2 > probed.selected;
            probed.samples = samples.found.finish();
            if let Some(changes) = &mut probed.changes {
                changes.gained = samples.gained.finish();
                changes.lost = samples.lost.finish();
            }
            if let Some(comparer) = self.comparer.take() {
                probed.comparison = Some(comparer.finish(&probed.id, &self.cwd)?);
            }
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
        Ok(ProbeReport {
            ok: broken.is_empty() && self.principles.iter().all(ProbedPrinciple::is_ok),
            events: self.events,
            principles: self.principles,
            skipped: self.skipped_by_reason.into_values().collect(),
            overlaps,
            recorded,
            broken,
            ..ProbeReport::default()
        })
    }
}

fn add_run(
    probed: &mut ProbedPrinciple,
    occurrence: &Occurrence,
    judgement: &Judgement,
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
        probed.notes = RunNotes::of(&probed.loaded, judgement, &path(), allowance);
    }
    if let (Some(stop), Some(built)) = (&judgement.stop, &probed.loaded.principle.built) {
        probed.unknown += 1;
        if probed.errors.len() < MAX_SAMPLES {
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
}

fn only_in(one: &Judgement, other: &Judgement) -> Vec<Finding> {
    let mut findings = one.findings.clone();
    findings.retain(|finding| !other.findings.contains(finding));
    findings
}
