//! Asks about one finding at a time, and saves or undoes each answer at once.

use std::path::Path;

use wa_common::Diagnostic;
use wa_runtime::Event;
use wa_runtime::message::Advice;
use wa_test_harness::answers::Label;

use super::book::{AnswerStore, Decision};
use super::questions::OpenQuestion;
use super::shown::whole_text;
use super::{Question, SavedAnswer, TriageReport, TriageRequest};
use crate::{Observer, Operation, Result};

/// A [`TriageRequest`] whose answers come from a person.
pub struct InteractiveTriage<'a> {
    pub request: TriageRequest,
    /// Shows a prompt, and waits for the person's choice.
    pub ask: &'a dyn Fn(&Prompt<'_>) -> Choice,
}

pub enum Choice {
    Answer {
        label: Label,
        accepted: bool,
    },
    /// Show all of the event's text, and let the answer store it.
    ShowAll,
    Skip,
    Undo,
    Quit,
}

pub struct Prompt<'a> {
    /// None after the last question, whose answer can still be undone.
    pub current: Option<CurrentQuestion<'a>>,
    /// What the last choice saved.
    pub saved: Option<&'a SavedAnswer>,
    /// Why the last choice saved nothing.
    pub refusal: Option<&'a Diagnostic>,
}

pub struct CurrentQuestion<'a> {
    pub question: &'a Question,
    /// It counts from 1.
    pub number: usize,
    pub total: usize,
    pub advice: &'a Advice,
    pub event: &'a Event,
    /// The lines to show in place of an excerpt, after [`Choice::ShowAll`].
    pub whole_text: Option<Vec<String>>,
}

impl Operation for InteractiveTriage<'_> {
    type Part = ();
    type Report = TriageReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<()>) -> Result<TriageReport> {
        self.request.run_with(cwd, observer, Some(self))
    }
}

impl InteractiveTriage<'_> {
    /// Adds the answers that stand at the end to `report`.
    pub(super) fn ask_all(
        &self,
        books: &[AnswerStore<'_>],
        open: &[OpenQuestion],
        report: &mut TriageReport,
    ) -> Result<()> {
        // The file and the answer of each question so far. None stands for a skipped one.
        let mut done: Vec<Option<(String, SavedAnswer)>> = Vec::new();
        let mut refusal = None;
        let mut is_whole = self.request.whole;
        loop {
            let next = open.get(done.len());
            let last_saved = done.last().and_then(Option::as_ref);
            let choice = (self.ask)(&Prompt {
                current: next.map(|next| CurrentQuestion {
                    question: &next.question,
                    number: done.len() + 1,
                    total: open.len(),
                    advice: &books[next.principle].loaded.info.advice,
                    event: &next.case.occurrence.event,
                    whole_text: is_whole.then(|| whole_text(&next.case.occurrence.event)),
                }),
                saved: last_saved.map(|(_, saved)| saved),
                refusal: refusal.take().as_ref(),
            });
            match (choice, next) {
                (Choice::Undo, _) => {
                    if let Some(Some((name, _))) = done.pop() {
                        books[open[done.len()].principle].lock().remove(&name)?;
                    }
                }
                (Choice::Quit, _) | (_, None) => break,
                (Choice::Skip, _) => done.push(None),
                (Choice::ShowAll, _) => {
                    is_whole = true;
                    continue;
                }
                (Choice::Answer { label, accepted }, Some(next)) => {
                    let book = &books[next.principle];
                    let decision = Decision {
                        label,
                        accepted,
                        is_whole,
                        names_file: false,
                    };
                    match book.draft(&next.case, &next.question.finding, decision) {
                        Ok(draft) => done.push(Some((draft.name.clone(), book.save(draft)?))),
                        Err(error) => refusal = Some(error.diagnostic),
                    }
                }
            }
            is_whole = self.request.whole;
        }
        for (asked, answered) in open.iter().zip(done) {
            if let Some((_, saved)) = answered {
                report.principles[asked.principle].unanswered -= 1;
                report.saved.push(saved);
            }
        }
        Ok(())
    }
}
