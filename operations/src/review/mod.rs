//! `wa review`: the rules for files, run on what a branch has changed.

mod report;
mod waiver;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use wa_activity::Occurrence;
use wa_activity::git::Repository;
use wa_bundler::ADVICE_FILE;
use wa_common::Diagnostic;
use wa_runtime::{Detail, Dropped, Event, EventKind, Judgement};

use crate::replay::{LoadedPrinciples, Replayed, Run, Runner, Source, replay};
use crate::{Observer, Operation, Progress, Result, codes, discover};
pub use report::{CutOffFile, ReviewFinding, ReviewReport, UnknownVerdict};
use waiver::Waivers;

pub struct ReviewRequest {
    /// The branch that this one is to be merged into. The default is the remote's default branch.
    pub base: Option<String>,
    pub principles: Vec<PathBuf>,
}

impl Operation for ReviewRequest {
    type Part = ();
    type Report = ReviewReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<()>) -> Result<ReviewReport> {
        let base = Repository::around(cwd)?.merge_base(self.base.as_deref())?;
        let source = Source::Branch(base.commit.clone()).open(cwd)?;
        let LoadedPrinciples {
            principles, broken, ..
        } = self.load(cwd, observer)?;
        let mut report = ReviewReport {
            base: base.revision,
            merge_base: base.commit,
            broken,
            principles: principles.iter().map(|one| one.info.clone()).collect(),
            ..ReviewReport::default()
        };
        observer.progress(source.started());
        replay(&principles, source, cwd, |replayed| {
            observer.progress(Progress::Advanced);
            match replayed {
                Replayed::Event(judged) => {
                    report.files += 1;
                    for run in judged.runs {
                        report.add(Runner::new(&principles), &judged.occurrence, run);
                    }
                }
                Replayed::Skipped(skipped) => report.skipped.push(skipped.into()),
                _ => {}
            }
            Ok(())
        })?;
        report.ok = report.broken.is_empty()
            && report.unknown.is_empty()
            && report.findings.iter().all(|found| found.pointer);
        Ok(report)
    }
}

impl ReviewRequest {
    /// The chosen principles that can judge a change by itself.
    fn load(&self, cwd: &Path, observer: &mut dyn Observer<()>) -> Result<LoadedPrinciples> {
        let mut folders = discover::principles(cwd, &self.principles, observer)?;
        // An application may have a `detector.ts` of its own, which must not fail every review.
        let has_advice = |folder: &PathBuf| folder.join(ADVICE_FILE).exists();
        if self.principles.is_empty() && folders.iter().any(has_advice) {
            folders.retain(has_advice);
        }
        let mut loaded = LoadedPrinciples::load(cwd, &folders, observer)?;
        loaded.principles.retain(|principle| {
            let is_file_rule =
                principle.handles(EventKind::Write) || principle.handles(EventKind::Delete);
            if is_file_rule && principle.uses_memory() {
                let id = principle.id();
                let message = format!("{id} is left out: it needs the memory of a conversation");
                let note = Diagnostic::new(codes::NOT_REVIEWED, message);
                observer.progress(Progress::Notice(&note));
            }
            is_file_rule && !principle.uses_memory()
        });
        Ok(loaded)
    }
}

impl ReviewReport {
    fn add(&mut self, runner: Runner<'_>, occurrence: &Occurrence, first: Run) {
        let principle = &runner.principles[first.principle];
        let waivers = Waivers::new(&occurrence.event, principle.id());
        let mut event = occurrence.event.clone();
        let mut judgement = first.judgement;
        let mut seen = Vec::new();
        loop {
            if let Some(stop) = &judgement.stop {
                let error = principle.failure(stop);
                return (self.unknown).push(UnknownVerdict::new(principle, occurrence, error));
            }
            let mut has_failure = false;
            let seen_before = seen.len();
            for finding in &judgement.findings {
                if !seen.contains(finding) {
                    seen.push(finding.clone());
                    let found = ReviewFinding::new(principle, occurrence, finding, &waivers);
                    has_failure |= !found.pointer && found.reason.is_none();
                    match found.reason {
                        Some(_) => self.waived.push(found),
                        None => self.findings.push(found),
                    }
                }
            }
            // A run stops at 20 findings. If none of them fails the review, a later one still may.
            let is_cut_off = judgement.dropped.contains(&Dropped::TooMany);
            if !is_cut_off {
                return;
            }
            if has_failure {
                return self.cut_off.push(CutOffFile {
                    id: principle.id().to_owned(),
                    path: occurrence.path_in_repository().unwrap_or_default(),
                });
            }
            if seen.len() == seen_before {
                let error = "it has more findings than a run can report".to_owned();
                return (self.unknown).push(UnknownVerdict::new(principle, occurrence, error));
            }
            event = without_found_lines(&event, &judgement);
            let rest = occurrence.with_event(event.clone());
            let Some(run) = runner.run_again(first.principle, &rest) else {
                return;
            };
            judgement = run.judgement;
        }
    }
}

/// The same change, as if the lines with findings had not been written or removed.
fn without_found_lines(event: &Event, judgement: &Judgement) -> Arc<Event> {
    let mut rest = event.clone();
    if let Detail::Write {
        written, removed, ..
    } = &mut rest.detail
    {
        let is_found = |line: usize, is_removed: bool| {
            let mut findings = judgement.findings.iter();
            findings.any(|it| it.line == Some(line) && it.removed == is_removed)
        };
        if let Some(written) = written {
            written.retain(|line| !is_found(*line, false));
        }
        removed.retain(|line| !is_found(line.0, true));
    }
    Arc::new(rest)
}
