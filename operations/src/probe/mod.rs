//! `wa probe`: how often and where principles fire in a real repository, or in an agent's
//! recorded work.

mod earlier;
mod expect;
mod expected_places;
mod recorded;
mod report;
mod sample;
mod source;
mod spread;
mod tally;
mod untried;

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use schemars::JsonSchema;
use serde::Deserialize;
use wa_activity::{Occurrence, PendingStep, Step};
use wa_bundler::Scope;
use wa_common::parallel;
use wa_runtime::{Judgement, Verdict};

use crate::allow::Allowance;
use crate::load::Selection;
use crate::operation::one_or_many;
use crate::{LoadedPrinciple, Observer, Operation, Progress, Result};
use expect::Comparer;
pub use expect::{Agreement, Comparison, Disagreement, Disagreements};
pub use recorded::{
    KindCounts, RecordedEffect, RecordedWork, UnreadFile, UnreadLine, WorstConversation,
};
pub use report::{
    Changes, Overlap, ProbeReport, ProbedPrinciple, RunError, SkippedFiles, SlowestRun,
};
pub use sample::{MissReason, RecordedPlace, Sample, Sighting, SightingKind};
pub use source::{EventSource, OpenSource};
pub use spread::{Spread, evenly};
use tally::{Judged, Tally};
pub use untried::{NeededFlag, Untried};

/// Measure how often and where principles fire in a real repository, or in an agent's transcripts.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProbeRequest {
    /// The repository. Beside transcripts it is optional, and stands for their working folder.
    pub dir: Option<PathBuf>,
    /// Transcripts of Claude Code, Codex or pi, files of events, or folders of them.
    #[serde(default, deserialize_with = "one_or_many")]
    pub transcripts: Vec<PathBuf>,
    /// Principles' ids or folders, or folders above many. The default is the working folder.
    #[serde(default, deserialize_with = "one_or_many")]
    pub principles: Vec<PathBuf>,
    /// Use the last N commits as edits.
    pub commits: Option<NonZeroUsize>,
    /// List the findings gained and lost since this revision of the principles.
    pub against: Option<String>,
    /// Put every file with a finding into samples, and not only some.
    #[serde(default)]
    pub all: bool,
    /// Compare one principle with this file of a linter: SARIF, or lines that start with path:line.
    pub expect: Option<PathBuf>,
    /// Whether `expect` may be `-`. A server's standard input is taken by its protocol.
    #[serde(skip)]
    pub has_standard_input: bool,
    /// Fail below this percentage of findings that the linter has too.
    #[serde(rename = "minPrecision")]
    pub min_precision: Option<f64>,
    /// Fail below this percentage of the linter's places that are found.
    #[serde(rename = "minRecall")]
    pub min_recall: Option<f64>,
    /// The codes of warnings and notes to silence.
    #[serde(default)]
    pub allow: Vec<String>,
}

/// A principle as it is today, and as it was at the revision of `--against`.
struct Contender {
    today: Arc<LoadedPrinciple>,
    /// None when it did not exist then, or when nothing is compared.
    earlier: Option<LoadedPrinciple>,
}

impl Operation for ProbeRequest {
    type Part = Sighting;
    type Report = ProbeReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<Sighting>) -> Result<ProbeReport> {
        let started = Instant::now();
        let allowance = Allowance::new(&self.allow)?;
        let source =
            EventSource::choose(cwd, self.dir.as_deref(), self.commits, &self.transcripts)?;
        let Selection {
            principles,
            mut broken,
        } = Selection::load(cwd, &self.principles, Scope::Detector, observer)?;
        let comparer = Comparer::of(self, cwd, &source, principles.len() + broken.len())?;
        let mut tally = Tally::new(self, cwd, &principles, &source, comparer, allowance);
        let mut contenders: Vec<Contender> = principles
            .into_iter()
            .map(|today| Contender {
                today,
                earlier: None,
            })
            .collect();
        if let Some(revision) = &self.against {
            broken.extend(earlier::build_all(&mut contenders, revision, observer)?);
        }

        let OpenSource {
            activity,
            total,
            noun,
        } = source.open(cwd)?;
        observer.progress(Progress::Started { total, noun });
        let judge_step = |pending: PendingStep| {
            let step = pending.load();
            let judged = match &step {
                Some(Step::Event(occurrence)) => judge_all(&contenders, occurrence),
                _ => Vec::new(),
            };
            (step, judged)
        };
        parallel::for_each(activity, judge_step, |(step, judged)| {
            let conversations = tally.conversations();
            match step {
                Some(Step::Event(occurrence)) => tally.add(&occurrence, judged, observer),
                Some(Step::Skipped(skipped)) => tally.skip(skipped),
                Some(Step::Compact { .. }) => tally.compact(),
                Some(Step::ParseProblem(parse_problem)) => tally.add_parse_problem(parse_problem),
                None => {}
            }
            if !source.is_transcripts() || tally.conversations() > conversations {
                observer.progress(Progress::Advanced);
            }
            ControlFlow::Continue(())
        });

        let mut report = tally.finish(broken)?;
        report.check_for_events()?;
        report.name = source.name();
        report.against.clone_from(&self.against);
        report.time = started.elapsed();
        Ok(report)
    }
}

/// The judgements of the principles that selected the event, today or earlier.
fn judge_all(contenders: &[Contender], occurrence: &Occurrence) -> Vec<Judged> {
    let mut all = Vec::new();
    for (index, contender) in contenders.iter().enumerate() {
        let today = judge(&contender.today, occurrence);
        let earlier = match &contender.earlier {
            Some(earlier) => judge(earlier, occurrence),
            None => Judgement::unselected(),
        };
        if today.verdict != Verdict::Unselected || earlier.verdict != Verdict::Unselected {
            all.push(Judged {
                index,
                today,
                earlier,
            });
        }
    }
    all
}

fn judge(loaded: &LoadedPrinciple, occurrence: &Occurrence) -> Judgement {
    loaded.judge_in(&loaded.event_in_probe(occurrence), &occurrence.project())
}
