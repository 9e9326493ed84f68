//! Counts a probe's results. It keeps a few samples and no texts, so memory does not grow with the
//! repository.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use wa_activity::{Occurrence, Skipped};
use wa_runtime::{Finding, Judgement, Verdict};

use super::expect::Comparer;
use super::generated::is_generated;
use super::recorded::RecordedTally;
use super::untried::untried;
use super::{
    BatchKind, Changes, FindingBatch, Overlap, ProbeReport, ProbeRequest, ProbedPrinciple,
    RunError, Sample, SkippedFiles, SlowestRun, Spread,
};
use crate::allow::AllowList;
use crate::replay::{JudgedEvent, Replayed, Run, Source};
use crate::{BrokenPrinciple, LoadedPrinciple, Observer, Result, RunNotes, codes};

const MAX_SAMPLES: usize = 10;
const MAX_CHANGES: usize = 500;
/// A principle is judged too broad only on at least this many selected events.
const ENOUGH_EVENTS: usize = 10;
/// Two principles overlap when they share this many lines, and half the lines of one.
const ENOUGH_SHARED: usize = 3;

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
    loaded: Vec<Arc<LoadedPrinciple>>,
    principles: Vec<ProbedPrinciple>,
    /// For each principle, the index under which its version at `--against` runs.
    earlier_indexes: Vec<Option<usize>>,
    /// The time of each principle's slowest run that finished.
    slowest_finished: Vec<Duration>,
    skipped_by_reason: BTreeMap<String, SkippedFiles>,
    /// On how many lines each principle fired.
    lines: Vec<usize>,
    /// On how many lines both principles of a pair fired.
    shared_lines: BTreeMap<(usize, usize), usize>,
    /// Only for transcripts.
    recorded: Option<RecordedTally>,
    allow_list: AllowList,
}

impl Tally {
    pub(super) fn new(
        request: &ProbeRequest,
        cwd: &Path,
        principles: &[Arc<LoadedPrinciple>],
        source: &Source,
        comparer: Option<Comparer>,
        allow_list: AllowList,
    ) -> Self {
        let unprobed = |loaded: &Arc<LoadedPrinciple>| ProbedPrinciple {
            id: loaded.id().to_owned(),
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
            findings: 0,
            generated_findings: 0,
            dropped: None,
            principle: loaded.info.clone(),
        };
        Self {
            cwd: cwd.to_owned(),
            samples: principles
                .iter()
                .map(|_| Samples::new(request.all))
                .collect(),
            comparer,
            events: 0,
            loaded: principles.to_vec(),
            principles: principles.iter().map(unprobed).collect(),
            earlier_indexes: vec![None; principles.len()],
            slowest_finished: vec![Duration::ZERO; principles.len()],
            skipped_by_reason: BTreeMap::new(),
            lines: vec![0; principles.len()],
            shared_lines: BTreeMap::new(),
            recorded: source
                .is_transcripts()
                .then(|| RecordedTally::new(principles)),
            allow_list,
        }
    }

    pub(super) fn compare_with(&mut self, earlier_indexes: Vec<Option<usize>>) {
        self.earlier_indexes = earlier_indexes;
    }

    pub(super) fn add(&mut self, replayed: Replayed, observer: &mut dyn Observer<FindingBatch>) {
        if let Some(recorded) = &mut self.recorded {
            recorded.add(&replayed);
        }
        match replayed {
            Replayed::Event(judged) => self.add_event(&judged, observer),
            Replayed::Skipped(skipped) => self.skip(skipped),
            _ => {}
        }
    }

    fn add_event(&mut self, judged: &JudgedEvent, observer: &mut dyn Observer<FindingBatch>) {
        let occurrence = &judged.occurrence;
        let is_counted = self
            .recorded
            .as_ref()
            .is_none_or(|recorded| recorded.counts(judged));
        self.events += usize::from(is_counted && !judged.is_second_view);
        if judged.runs.is_empty() {
            return;
        }
        self.count_lines(&judged.runs);
        let run_of = |index: usize| judged.runs.iter().find(|run| run.principle == index);
        for index in 0..self.principles.len() {
            let (today, earlier) = (run_of(index), self.earlier_indexes[index].and_then(run_of));
            let Some(either) = today.or(earlier) else {
                continue;
            };
            for (kind, findings) in self.add_runs(index, occurrence, today, earlier) {
                if findings.is_empty() {
                    continue;
                }
                let samples = &mut self.samples[index];
                let sample = || Sample::new(occurrence, &findings, &self.cwd);
                match kind {
                    BatchKind::Found => samples.found.offer(1, sample),
                    BatchKind::Gained => samples.gained.offer(1, sample),
                    BatchKind::Lost => samples.lost.offer(1, sample),
                    BatchKind::Extra | BatchKind::Missed(_) => {}
                }
                observer.part(&FindingBatch {
                    principle: self.principles[index].principle.clone(),
                    lead_up: judged.lead_up_of(either),
                    occurrence: occurrence.with_event(occurrence.event.clone()),
                    kind,
                    findings,
                });
            }
        }
    }

    /// Counts one principle's runs on an event, today and at `--against`, and returns the findings
    /// by their kind.
    fn add_runs(
        &mut self,
        index: usize,
        occurrence: &Occurrence,
        today: Option<&Run>,
        earlier: Option<&Run>,
    ) -> Vec<(BatchKind, Vec<Finding>)> {
        let unselected = Judgement::unselected();
        let [today, earlier] =
            [today, earlier].map(|run| run.map_or(&unselected, |run| &run.judgement));
        let mut all = vec![(BatchKind::Found, today.findings.clone())];
        // An unknown run may have found nothing only for lack of time, so it is not compared.
        if let Some(changes) = &mut self.principles[index].changes
            && today.stop.is_none()
            && earlier.stop.is_none()
        {
            let gained = only_in(today, earlier);
            let lost = only_in(earlier, today);
            changes.gained_count += gained.len();
            changes.lost_count += lost.len();
            all.extend([(BatchKind::Gained, gained), (BatchKind::Lost, lost)]);
        }
        if today.verdict == Verdict::Unselected {
            return all;
        }
        self.count_run(index, occurrence, today);
        if let Some(comparer) = &mut self.comparer {
            for (kind, finding) in comparer.add(occurrence, today, &self.cwd) {
                all.push((kind, vec![finding]));
            }
        }
        all
    }

    fn count_run(&mut self, index: usize, occurrence: &Occurrence, judgement: &Judgement) {
        let (probed, loaded) = (&mut self.principles[index], &self.loaded[index]);
        let path = || match (&occurrence.origin, &occurrence.commit) {
            (None, None) => occurrence.event.path().unwrap_or_default().to_owned(),
            _ => occurrence.place(&self.cwd),
        };
        probed.selected += 1;
        probed.fired += usize::from(judgement.verdict == Verdict::Fired);
        probed.findings += judgement.findings.len();
        if !judgement.findings.is_empty() && is_generated(&occurrence.event) {
            probed.generated_findings += judgement.findings.len();
        }
        let ms = judgement.ms();
        if probed.slowest.as_ref().is_none_or(|run| ms > run.ms) {
            probed.slowest = Some(SlowestRun { path: path(), ms });
        }
        if judgement.stop.is_none() && judgement.time > self.slowest_finished[index] {
            self.slowest_finished[index] = judgement.time;
            probed.notes = RunNotes::of(loaded, judgement, &path(), &self.allow_list);
        }
        if let Some(stop) = &judgement.stop {
            probed.unknown += 1;
            if probed.errors.len() < MAX_SAMPLES {
                probed.errors.push(RunError {
                    path: path(),
                    error: loaded.failure(stop),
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

    fn count_lines(&mut self, runs: &[Run]) {
        let mut principles_by_line: BTreeMap<(usize, bool), Vec<usize>> = BTreeMap::new();
        for run in runs
            .iter()
            .filter(|run| run.principle < self.principles.len())
        {
            let index = &run.principle;
            for finding in &run.judgement.findings {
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

    fn skip(&mut self, Skipped { what, why, .. }: Skipped) {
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
            probed.too_broad = probed.selected >= ENOUGH_EVENTS
                && probed.fired * 2 > probed.selected
                && !self
                    .allow_list
                    .allows_in(&probed.principle.folder, codes::TOO_BROAD);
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

fn only_in(one: &Judgement, other: &Judgement) -> Vec<Finding> {
    let mut findings = one.findings.clone();
    findings.retain(|finding| !other.findings.contains(finding));
    findings
}
