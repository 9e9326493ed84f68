//! Finds the findings that have no answer yet.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use wa_activity::Occurrence;
use wa_common::Diagnostic;
use wa_runtime::{Excerpt, Finding, Verdict};
use wa_test_harness::answers::{Label, Spot};

use super::format::StoredEvent;
use super::keep::Texts;
use super::{AnswerBook, SavedAnswer, TriageReport};
use crate::probe::RecordedWork;
use crate::replay::{JudgedEvent, Replayed, Run, Source, replay};
use crate::{Observer, Progress, Result, codes};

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

/// Runs the principles on every event of `source`, and adds what has no answer to `report`.
pub(super) fn ask(
    books: &[Arc<AnswerBook>],
    source: &Source,
    cwd: &Path,
    report: &mut TriageReport,
    observer: &mut dyn Observer<()>,
) -> Result<()> {
    let open_source = source.open(cwd)?;
    observer.progress(open_source.started());
    let principles: Vec<_> = books.iter().map(|book| book.loaded.clone()).collect();
    let mut asked = HashSet::new();
    let mut recorded = RecordedWork::default();
    replay(&principles, open_source, cwd, |replayed| {
        if let Some(progress) = source.progress_of(&replayed) {
            observer.progress(progress);
        }
        match replayed {
            Replayed::Event(judged) => {
                for run in &judged.runs {
                    add_run(&books[run.principle], &judged, run, &mut asked, cwd, report)?;
                }
            }
            Replayed::ParseProblem(problem) => recorded.add_parse_problem(&problem),
            _ => {}
        }
        Ok(())
    })?;
    report.unread = recorded.unread();
    for line in &report.unread {
        observer.progress(Progress::Notice(&Diagnostic::new(codes::NO_EVENT, line)));
    }
    Ok(())
}

/// An agent often repeats a command, so `asked` keeps one place from being asked about twice.
fn add_run(
    book: &Arc<AnswerBook>,
    judged: &JudgedEvent,
    run: &Run,
    asked: &mut HashSet<(usize, StoredEvent, Spot)>,
    cwd: &Path,
    report: &mut TriageReport,
) -> Result<()> {
    let occurrence = &judged.occurrence;
    let counts = &mut report.principles[run.principle];
    counts.selected += 1;
    counts.unknown += usize::from(run.judgement.verdict == Verdict::Unknown);
    if run.judgement.used_files {
        counts.refreshed += book.refresh(occurrence)?;
    }
    if run.judgement.findings.is_empty() {
        return Ok(());
    }
    let answered = book.answered_spots(&occurrence.event);
    let stored = Texts::default().event(&occurrence.event);
    let occurrence = Arc::new(occurrence.with_event(occurrence.event.clone()));
    for finding in &run.judgement.findings {
        counts.findings += 1;
        let spot = Spot::of(finding);
        if answered.contains(&spot) || !asked.insert((run.principle, stored.clone(), spot)) {
            continue;
        }
        counts.unanswered += 1;
        if report.unanswered.len() < MAX_QUESTIONS {
            let question = Question::new(book, &occurrence, finding.clone(), cwd);
            report.unanswered.push(question);
        }
    }
    Ok(())
}
