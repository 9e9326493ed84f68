//! Finds the findings that have no answer yet.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use schemars::JsonSchema;
use serde::Serialize;
use wa_common::Diagnostic;
use wa_runtime::{Finding, Verdict};

use super::TriageReport;
use super::book::{AnswerStore, Case};
use super::shown::{command_of, shown_command, shown_lines};
use crate::probe::{RecordedWork, Spread, evenly};
use crate::replay::{JudgedEvent, LeadUp, Replayed, Run, Source, replay};
use crate::{Observer, Progress, Result, codes};

/// Each question keeps its event in memory, so one run takes only this many, spread over all.
const MAX_QUESTIONS: usize = 1_000;
/// So many questions come first, from all over the source, for an author who stops early.
const FIRST_QUESTIONS: usize = 10;

/// A finding that has no answer yet.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    pub id: String,
    /// Give this to right or wrong.
    pub place: String,
    pub quote: String,
    /// The lines around the finding, each after its number. The finding's own start with `>`.
    pub source: Vec<String>,
    /// The command that printed those lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// What led to the finding.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lead_up: Option<LeadUp>,
    pub finding: Finding,
}

/// A question, with what it takes to save its answer.
pub(super) struct OpenQuestion {
    pub(super) question: Question,
    /// The principle's place among the books.
    pub(super) principle: usize,
    pub(super) case: Rc<Case>,
}

struct Gatherer<'a> {
    books: &'a [AnswerStore<'a>],
    cwd: &'a Path,
    report: &'a mut TriageReport,
    open: Spread<OpenQuestion>,
    /// The principles and the names of their open answers. An agent often repeats a command, and
    /// one question is enough for it.
    asked: HashSet<(usize, String)>,
}

/// Runs the principles on every event of `source`, and adds their counts to `report`.
pub(super) fn gather(
    books: &[AnswerStore<'_>],
    source: &Source,
    cwd: &Path,
    report: &mut TriageReport,
    observer: &mut dyn Observer<()>,
) -> Result<Vec<OpenQuestion>> {
    let open_source = source.open(cwd)?;
    observer.progress(open_source.started());
    let principles: Vec<_> = books.iter().map(|book| book.loaded.clone()).collect();
    let mut recorded = RecordedWork::default();
    let mut gatherer = Gatherer {
        books,
        cwd,
        report,
        open: Spread::new(MAX_QUESTIONS),
        asked: HashSet::new(),
    };
    replay(&principles, open_source, cwd, |replayed| {
        if let Some(progress) = source.progress_of(&replayed) {
            observer.progress(progress);
        }
        match replayed {
            Replayed::Event(judged) => {
                for run in &judged.runs {
                    gatherer.add(&judged, run)?;
                }
            }
            Replayed::ParseProblem(problem) => recorded.add_parse_problem(&problem),
            _ => {}
        }
        Ok(())
    })?;
    gatherer.report.unread = recorded.unread();
    for line in &gatherer.report.unread {
        observer.progress(Progress::Notice(&Diagnostic::new(codes::NO_EVENT, line)));
    }
    Ok(spread_first(gatherer.open.finish()))
}

fn spread_first(open: Vec<OpenQuestion>) -> Vec<OpenQuestion> {
    if open.len() <= FIRST_QUESTIONS {
        return open;
    }
    let starts_event = |at: &usize| *at == 0 || !Rc::ptr_eq(&open[*at].case, &open[at - 1].case);
    let first = evenly((0..open.len()).filter(starts_event), FIRST_QUESTIONS);
    let mut numbered = Vec::from_iter(open.into_iter().enumerate());
    numbered.sort_by_key(|(at, _)| !first.contains(at));
    numbered.into_iter().map(|(_, open)| open).collect()
}

impl Gatherer<'_> {
    fn add(&mut self, judged: &JudgedEvent, run: &Run) -> Result<()> {
        let book = &self.books[run.principle];
        let event = &judged.occurrence.event;
        let case = Rc::new(Case {
            // This drops the text before an edit, which a question does not need.
            occurrence: judged.occurrence.with_event(event.clone()),
            memory: run.memory.clone().unwrap_or_default(),
        });
        let counts = &mut self.report.principles[run.principle];
        counts.selected += 1;
        counts.unknown += usize::from(run.judgement.verdict == Verdict::Unknown);
        if run.judgement.used_files {
            counts.refreshed += book.refresh(&case)?;
        }
        if run.judgement.findings.is_empty() {
            return Ok(());
        }
        let stored = case.stored_event();
        for finding in &run.judgement.findings {
            counts.findings += 1;
            if book.answer_on(&case, &stored, finding).is_some()
                || !self
                    .asked
                    .insert((run.principle, case.name(&stored, finding)))
            {
                continue;
            }
            counts.unanswered += 1;
            let memory_alone = || LeadUp {
                memory: run.memory.clone(),
                ..LeadUp::default()
            };
            let lead_up = judged.lead_up_of(run);
            let question = Question {
                id: book.id().to_owned(),
                place: case.occurrence.place_of(finding, self.cwd),
                quote: event.quote(finding),
                source: shown_lines(event, finding),
                command: command_of(event).map(shown_command),
                lead_up: lead_up.or_else(|| run.memory.is_some().then(memory_alone)),
                finding: finding.clone(),
            };
            self.open.offer(1, || OpenQuestion {
                question,
                principle: run.principle,
                case: case.clone(),
            });
        }
        Ok(())
    }
}
