//! `wa probe`: how often and where principles fire in a real repository.

mod earlier;
mod report;
mod sample;
mod tally;

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use schemars::JsonSchema;
use serde::Deserialize;
use wa_activity::{Activity, PendingStep, Step, files, git};
use wa_bundler::Scope;
use wa_common::files::absolute;
use wa_common::parallel;
use wa_runtime::{Detail, Event, EventFile, EventKind, Judgement, Verdict};

use crate::discover::id_of;
use crate::load::Selection;
use crate::operation::one_or_many;
use crate::{LoadedPrinciple, Observer, Operation, OperationError, Progress, Result};
pub use report::{
    Changes, Overlap, ProbeReport, ProbedPrinciple, RunError, SkippedFiles, SlowestRun,
};
pub use sample::{NumberedLine, Sample};
use tally::{Judged, Tally};

/// Measure how often and where principles fire in a real repository.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProbeRequest {
    /// The repository.
    pub dir: PathBuf,
    /// Principles' ids or folders, or folders above many. The default is the working folder.
    #[serde(default, deserialize_with = "one_or_many")]
    pub principles: Vec<PathBuf>,
    /// Use the last N commits as edits.
    pub commits: Option<NonZeroUsize>,
    /// List the findings gained and lost since this revision of the principles.
    pub against: Option<String>,
}

/// A principle as it is today, and as it was at the revision of `--against`.
struct Contender {
    today: Arc<LoadedPrinciple>,
    /// None when it did not exist then, or when nothing is compared.
    earlier: Option<LoadedPrinciple>,
}

impl Operation for ProbeRequest {
    type Part = ();
    type Report = ProbeReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<()>) -> Result<ProbeReport> {
        let started = Instant::now();
        let folder = absolute(cwd, &self.dir);
        if !folder.is_dir() {
            return Err(OperationError::wrong_call(
                format!("{} is not a folder", self.dir.display()),
                "name the repository to probe; `wa try` takes single files",
            ));
        }
        let Selection {
            principles,
            mut broken,
        } = Selection::load(cwd, &self.principles, Scope::Detector, observer)?;
        let mut tally = Tally::new(&principles, self.against.is_some());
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

        let activity = self.activity(&folder)?;
        observer.progress(Progress::Started {
            total: activity.size_hint().0,
            noun: "files",
        });
        let judge_step = |pending: PendingStep| {
            let step = pending.load();
            let judged = match &step {
                Some(Step::Event(occurrence)) => judge_all(&contenders, &occurrence.event),
                _ => Vec::new(),
            };
            (step, judged)
        };
        parallel::for_each(activity, judge_step, |(step, judged)| {
            match step {
                Some(Step::Event(occurrence)) => tally.add(&occurrence, judged),
                Some(Step::Skipped(skipped)) => tally.skip(skipped),
                Some(Step::Compact { .. }) | None => {}
            }
            observer.progress(Progress::Advanced);
            ControlFlow::Continue(())
        });

        let mut report = tally.finish(broken);
        report.name = id_of(&folder);
        report.against.clone_from(&self.against);
        report.time = started.elapsed();
        Ok(report)
    }
}

impl ProbeRequest {
    fn activity(&self, folder: &Path) -> Result<Activity> {
        match self.commits {
            Some(count) => Ok(git::last_commits(folder, count.get())?),
            None => Ok(files::below(folder)),
        }
    }
}

/// The judgements of the principles that selected `event`, today or earlier.
fn judge_all(contenders: &[Contender], event: &Arc<Event>) -> Vec<Judged> {
    let mut all = Vec::new();
    for (index, contender) in contenders.iter().enumerate() {
        let today = judge(&contender.today, event);
        let earlier = match &contender.earlier {
            Some(earlier) => judge(earlier, event),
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

/// A principle that has a read handler and no write handler gets a written file as a read.
fn judge(loaded: &LoadedPrinciple, event: &Arc<Event>) -> Judgement {
    if let Detail::Write { file, .. } = &event.detail
        && !loaded.handles(EventKind::Write)
        && loaded.handles(EventKind::Read)
    {
        let read = Event {
            text: event.text.clone(),
            project: event.project.clone(),
            detail: Detail::Read(EventFile {
                is_new: false,
                ..file.clone()
            }),
        };
        return loaded.judge(&Arc::new(read));
    }
    loaded.judge(event)
}
