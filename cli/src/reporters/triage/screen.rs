//! The screen of `wa triage`: one finding at a time, and one key for its answer.

use std::sync::mpsc;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use wa_common::text::counted;
use wa_operations::Result;
use wa_operations::triage::{Question, SavedAnswer, TriageReport, TriageRequest};
use wa_test_harness::answers::Label;

use super::{describe_score, tell_notice, tell_problems};
use crate::exit::Exit;
use crate::reporters::Reporter;
use crate::ui::terminal::{self, RawMode, listen_for_keys};
use crate::ui::{Ui, safe_line};

const KEYS: &str = "r right   w wrong   a wrong but accepted   s skip   u undo   q quit";
const MAX_LINES_AROUND: usize = 12;

enum Choice {
    Answer { opinion: Label, accepted: bool },
    Skip,
    Undo,
    Quit,
    Redraw,
}

fn choice_of(key: KeyEvent) -> Choice {
    let answer = |opinion, accepted| Choice::Answer { opinion, accepted };
    if key.modifiers.contains(KeyModifiers::CONTROL) {
        return match key.code {
            KeyCode::Char('c') => Exit::Interrupted.now(),
            KeyCode::Char('d') => Choice::Quit,
            _ => Choice::Redraw,
        };
    }
    match key.code {
        KeyCode::Char('r') => answer(Label::Right, false),
        KeyCode::Char('w') => answer(Label::Wrong, false),
        KeyCode::Char('a') => answer(Label::Wrong, true),
        KeyCode::Char('s') => Choice::Skip,
        KeyCode::Char('u') => Choice::Undo,
        KeyCode::Char('q') => Choice::Quit,
        _ => Choice::Redraw,
    }
}

#[derive(Default)]
pub struct TriageScreen {
    /// What became of each question so far. None stands for one that was skipped.
    done: Vec<Option<SavedAnswer>>,
}

impl Reporter<TriageRequest> for TriageScreen {
    fn finish(&mut self, ui: &Ui, report: &TriageReport) -> Result<()> {
        if !report.unanswered.is_empty() {
            self.ask(ui, &report.unanswered)?;
        }
        let saved: Vec<&SavedAnswer> = self.done.iter().flatten().collect();
        for notice in saved.iter().flat_map(|saved| &saved.notice) {
            tell_notice(ui, notice);
        }
        tell_problems(ui, report);
        for triaged in report.principles.iter().filter(|one| one.selected > 0) {
            let answered = saved.iter().filter(|saved| saved.id == triaged.id).count();
            let mut detail = format!(
                "{}, {} without an answer; {}",
                counted(triaged.findings, "finding"),
                triaged.unanswered - answered,
                describe_score(&triaged.book.score())
            );
            if triaged.refreshed > 0 {
                let refreshed = counted(triaged.refreshed, "answer");
                detail += &format!("; {refreshed} took project files that the detector now reads");
            }
            let is_ok = triaged.problems.is_empty() && triaged.unknown == 0;
            ui.say(ui.out.status(is_ok, &triaged.id, &detail));
        }
        Ok(())
    }
}

impl TriageScreen {
    /// After the last answer the screen stays, so that this answer can be undone too.
    fn ask(&mut self, ui: &Ui, questions: &[Question]) -> Result<()> {
        let _raw_mode = RawMode::enter();
        let (sender, keys) = mpsc::channel();
        listen_for_keys(move |key| {
            // Nobody listens once the last question is done.
            let _ = sender.send(key);
        });
        loop {
            let question = questions.get(self.done.len());
            ui.draw_screen(&self.screen(ui, question, questions.len()));
            let choice = keys.recv().map_or(Choice::Quit, choice_of);
            match (choice, question) {
                (Choice::Undo, _) => {
                    if let Some(Some(saved)) = self.done.pop() {
                        saved.undo()?;
                    }
                }
                (Choice::Quit, _) | (_, None) => break,
                (Choice::Answer { opinion, accepted }, Some(question)) => {
                    self.done.push(Some(question.answer(opinion, accepted)?));
                }
                (Choice::Skip, _) => self.done.push(None),
                (Choice::Redraw, _) => {}
            }
        }
        ui.draw_screen("");
        Ok(())
    }

    fn screen(&self, ui: &Ui, question: Option<&Question>, total: usize) -> String {
        let painter = &ui.out;
        let mut below = Vec::new();
        if let Some(Some(saved)) = self.done.last() {
            let accepted = if saved.accepted { ", accepted" } else { "" };
            let text = format!(
                "Saved as {}{accepted}: {}",
                saved.answer.name(),
                saved.place
            );
            below.push(painter.faint(&safe_line(&text)));
            below.extend(
                saved
                    .notice
                    .iter()
                    .map(|text| painter.wary(&safe_line(text))),
            );
        }
        let Some(question) = question else {
            below.push("That was the last one. u undoes it, and any other key ends.".to_owned());
            return below.join("\n");
        };
        below.push(KEYS.to_owned());
        let advice = &question.book.loaded.info.advice;
        let above = [
            format!(
                "{}  {}",
                painter.strong(&question.id),
                painter.faint(&format!("{} of {total}", self.done.len() + 1))
            ),
            safe_line(&format!("{}: {}", advice.title, advice.summary)),
            String::new(),
            painter.strong(&safe_line(&question.place)),
            painter.faint(&safe_line(&question.event_title())),
        ];

        // As many lines are shown as fit, so that the finding never scrolls out of view.
        let mut screen = String::new();
        for lines_around in (0..=MAX_LINES_AROUND).rev() {
            let source = painter.excerpt(&question.excerpt(lines_around));
            screen = format!("{}\n{source}\n\n{}", above.join("\n"), below.join("\n"));
            if terminal::fits(&screen) {
                break;
            }
        }
        screen
    }
}
