//! `wa probe`: how often and where principles fire in a real repository, or in an agent's
//! recorded work.

mod earlier;
mod expect;
mod expected_places;
mod generated;
mod recorded;
mod report;
mod sample;
mod spread;
mod tally;
mod untried;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;

use schemars::JsonSchema;
use serde::Deserialize;
use wa_activity::transcript::ShortNames;
use wa_common::files::absolute;

use crate::allow::AllowList;
use crate::discover::id_of;
use crate::operation::one_or_many;
use crate::replay::{LoadedPrinciples, Source, replay};
use crate::{Observer, Operation, Result};
use expect::Comparer;
pub use expect::{Agreement, Comparison, Disagreement, Disagreements};
pub use recorded::{
    KindCounts, OutcomeCounts, RecordedEffect, RecordedWork, UnreadFile, UnreadLine,
    WorstConversation,
};
pub use report::{
    Changes, Overlap, ProbeReport, ProbedPrinciple, RunError, SkippedFiles, SlowestRun,
};
pub use sample::{BatchKind, FindingBatch, MissReason, RecordedPlace, Sample};
pub use spread::{Spread, evenly};
use tally::Tally;
pub use untried::{NeededFlag, Untried};

/// Measure how often and where principles fire in a real repository, or in an agent's transcripts.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProbeRequest {
    /// The repository. Beside transcripts it is optional, and stands for their working folder.
    pub dir: Option<PathBuf>,
    /// An agent's transcripts, files of events, or folders of them.
    #[serde(default, deserialize_with = "one_or_many")]
    pub transcripts: Vec<PathBuf>,
    /// Principles' ids or folders, or folders above many. The default is the working folder.
    #[serde(default, deserialize_with = "one_or_many")]
    pub principles: Vec<PathBuf>,
    /// Use the last N commits as edits.
    pub commits: Option<NonZeroUsize>,
    /// List the findings gained and lost since this git commit of the principles.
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

impl Operation for ProbeRequest {
    type Part = FindingBatch;
    type Report = ProbeReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<FindingBatch>) -> Result<ProbeReport> {
        let started = Instant::now();
        let allow_list = AllowList::new(&self.allow)?;
        let source = Source::of_probe(self.dir.as_deref(), self.commits, &self.transcripts)?;
        let open_source = source.open(cwd)?;
        let loaded = LoadedPrinciples::load(cwd, &self.principles, observer)?;
        let (today, mut broken) = (loaded.principles, loaded.broken);
        let comparer = Comparer::of(self, cwd, &source, today.len() + broken.len())?;

        // The earlier versions run as further principles, after all of today's.
        let mut all = today.clone();
        let mut earlier_indexes = vec![None; today.len()];
        if let Some(revision) = &self.against {
            let versions = earlier::build_all(&today, revision, &mut broken, observer)?;
            for (index, version) in earlier_indexes.iter_mut().zip(versions) {
                *index = version.is_some().then_some(all.len());
                all.extend(version);
            }
        }
        let mut tally = Tally::new(self, cwd, &today, &source, comparer, allow_list);
        tally.compare_with(earlier_indexes);

        observer.progress(open_source.started());
        replay(&all, open_source, cwd, |replayed| {
            if let Some(progress) = source.progress_of(&replayed) {
                observer.progress(progress);
            }
            tally.add(replayed, observer);
            Ok(())
        })?;

        let mut report = tally.finish(broken)?;
        report.check_for_events()?;
        let folder = self.dir.as_ref().map(|dir| id_of(&absolute(cwd, dir)));
        report.name = match folder {
            Some(folder) if source.is_transcripts() => format!("work in {folder}"),
            Some(folder) => folder,
            None => "transcripts".to_owned(),
        };
        report.shorten_names(&ShortNames::below(cwd, &self.transcripts));
        report.against.clone_from(&self.against);
        report.time = started.elapsed();
        Ok(report)
    }
}
