//! Finds the findings that have no answer yet.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use wa_activity::{Occurrence, PendingStep, Step};
use wa_common::parallel;
use wa_runtime::{Excerpt, Finding, Judgement, Verdict};
use wa_test_harness::answers::{Label, Spot};

use super::format::StoredEvent;
use super::keep::Texts;
use super::{AnswerBook, SavedAnswer, TriageReport};
use crate::probe::{EventSource, OpenSource};
use crate::{Observer, Progress, Result};

/// Each question keeps its event in memory, so one run takes no more than this many.
const MAX_QUESTIONS: usize = 1_000;
const LINES_AROUND: usize = 3;

/// A finding that has no answer yet.
#[derive(Serialize, JsonSchema)]
pub struct Question {
    pub id: String,
    /// Give this to right or wrong.
    pub place: String,
    pub quote: String,
    /// The lines around the finding, each after its number. The finding's own start with `>`.
    pub source: Vec<String>,
    pub finding: Finding,
    #[serde(skip)]
    pub book: Arc<AnswerBook>,
    #[serde(skip)]
    occurrence: Arc<Occurrence>,
}

impl Question {
    fn new(
        book: &Arc<AnswerBook>,
        occurrence: &Arc<Occurrence>,
        finding: Finding,
        cwd: &Path,
    ) -> Self {
        let mut source = Vec::new();
        for line in occurrence.event.excerpt(&finding, LINES_AROUND).lines {
            let mark = if line.is_found { '>' } else { ' ' };
            source.push(format!("{mark}{} {}", line.number, line.text));
        }
        Self {
            id: book.id().to_owned(),
            place: occurrence.place_of(&finding, cwd),
            quote: occurrence.event.quote(&finding),
            source,
            finding,
            book: book.clone(),
            occurrence: occurrence.clone(),
        }
    }

    /// "write src/a.ts", or "prompt".
    pub fn event_title(&self) -> String {
        self.occurrence.event.title()
    }

    pub fn excerpt(&self, lines_around: usize) -> Excerpt {
        self.occurrence.event.excerpt(&self.finding, lines_around)
    }

    pub fn answer(&self, opinion: Label, accepted: bool) -> Result<SavedAnswer> {
        let book = &self.book;
        book.save(book.draft(&self.occurrence, &self.finding, opinion, accepted)?)
    }
}

/// One principle on one event.
struct Run {
    /// The principle's place among the books.
    index: usize,
    occurrence: Occurrence,
    judgement: Judgement,
}

/// Runs the principles on every event of `source`, and adds what has no answer to `report`.
pub(super) fn ask(
    books: &[Arc<AnswerBook>],
    source: &EventSource,
    cwd: &Path,
    report: &mut TriageReport,
    observer: &mut dyn Observer<()>,
) -> Result<()> {
    let OpenSource {
        activity,
        total,
        noun,
    } = source.open(cwd)?;
    if !source.is_transcripts() {
        observer.progress(Progress::Started { total, noun });
    }
    let mut asked = HashSet::new();
    let mut result = Ok(());
    let judge_step = |pending| judge(books, pending);
    parallel::for_each(activity, judge_step, |runs| {
        for run in runs {
            result = add_run(&books[run.index], run, &mut asked, cwd, report);
            if result.is_err() {
                return ControlFlow::Break(());
            }
        }
        observer.progress(Progress::Advanced);
        ControlFlow::Continue(())
    });
    result
}

fn judge(books: &[Arc<AnswerBook>], pending: PendingStep) -> Vec<Run> {
    let mut runs = Vec::new();
    let Some(Step::Event(occurrence)) = pending.load() else {
        return runs;
    };
    if occurrence.is_unseen() {
        return runs;
    }
    for (index, book) in books.iter().enumerate() {
        let event = book.loaded.event_in_probe(&occurrence);
        let judgement = book.loaded.judge_in(&event, &occurrence.project());
        if judgement.verdict != Verdict::Unselected {
            runs.push(Run {
                index,
                occurrence: occurrence.with_event(event),
                judgement,
            });
        }
    }
    runs
}

/// An agent often repeats a command, so `asked` keeps one place from being asked about twice.
fn add_run(
    book: &Arc<AnswerBook>,
    run: Run,
    asked: &mut HashSet<(usize, StoredEvent, Spot)>,
    cwd: &Path,
    report: &mut TriageReport,
) -> Result<()> {
    let counts = &mut report.principles[run.index];
    counts.selected += 1;
    counts.unknown += usize::from(run.judgement.verdict == Verdict::Unknown);
    if run.judgement.used_files {
        counts.refreshed += book.refresh(&run.occurrence)?;
    }
    if run.judgement.findings.is_empty() {
        return Ok(());
    }
    let answered = book.answered_spots(&run.occurrence.event);
    let stored = Texts::default().event(&run.occurrence.event);
    let occurrence = Arc::new(run.occurrence);
    for finding in run.judgement.findings {
        counts.findings += 1;
        let spot = Spot::of(&finding);
        if answered.contains(&spot) || !asked.insert((run.index, stored.clone(), spot)) {
            continue;
        }
        counts.unanswered += 1;
        if report.unanswered.len() < MAX_QUESTIONS {
            let question = Question::new(book, &occurrence, finding, cwd);
            report.unanswered.push(question);
        }
    }
    Ok(())
}
