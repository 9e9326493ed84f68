//! The screen of `wa triage`: one finding at a time, and one key for its answer.

use std::cell::RefCell;
use std::path::Path;
use std::sync::mpsc::{self, Receiver};

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use wa_operations::triage::{Choice, CurrentQuestion, LINES_AROUND, Prompt};
use wa_test_harness::answers::Label;

use super::describe_answer;
use crate::exit::Exit;
use crate::ui::terminal::{self, RawMode, listen_for_keys};
use crate::ui::{Ui, safe_line};

const KEYS: &str = "r right  w wrong  a wrong but accepted  e expand  s skip  u undo  q quit";
const MAX_LINES_AROUND: usize = 12;

/// None for a key that means nothing.
fn choice_of(key: KeyEvent) -> Option<Choice> {
    let answer = |label, accepted| Choice::Answer { label, accepted };
    let with_control = key.modifiers.contains(KeyModifiers::CONTROL);
    Some(match key.code {
        KeyCode::Char('c') if with_control => Exit::Interrupted.now(),
        KeyCode::Char('d') if with_control => Choice::Quit,
        _ if with_control => return None,
        KeyCode::Char('r') => answer(Label::Right, false),
        KeyCode::Char('w') => answer(Label::Wrong, false),
        KeyCode::Char('a') => answer(Label::Wrong, true),
        KeyCode::Char('e') => Choice::ShowAll,
        KeyCode::Char('s') => Choice::Skip,
        KeyCode::Char('u') => Choice::Undo,
        KeyCode::Char('q') => Choice::Quit,
        _ => return None,
    })
}

pub struct TriageScreen<'a> {
    ui: &'a Ui,
    /// The keyboard is taken over at the first question, and given back after the last.
    keyboard: RefCell<Option<(Option<RawMode>, Receiver<KeyEvent>)>>,
}

impl<'a> TriageScreen<'a> {
    pub fn new(ui: &'a Ui) -> Self {
        let keyboard = RefCell::new(None);
        Self { ui, keyboard }
    }

    pub fn ask(&self, prompt: &Prompt<'_>) -> Choice {
        let mut keyboard = self.keyboard.borrow_mut();
        let (_, keys) = keyboard.get_or_insert_with(|| {
            let raw_mode = RawMode::enter();
            let (sender, keys) = mpsc::channel();
            listen_for_keys(move |key| {
                // Nobody listens once the last question is done.
                let _ = sender.send(key);
            });
            (raw_mode, keys)
        });
        let choice = loop {
            self.ui.draw_screen(&self.screen(prompt));
            match keys.recv().map_or(Some(Choice::Quit), choice_of) {
                Some(Choice::Undo) => break Choice::Undo,
                _ if prompt.current.is_none() => break Choice::Quit,
                Some(choice) => break choice,
                None => {}
            }
        };
        if matches!(choice, Choice::Quit) {
            self.ui.draw_screen("");
            *keyboard = None;
        }
        choice
    }

    fn screen(&self, prompt: &Prompt<'_>) -> String {
        let painter = &self.ui.out;
        let mut below = Vec::new();
        if let Some(refusal) = prompt.refusal {
            below.push(painter.diagnostic(refusal, Path::new("")));
        } else if let Some(saved) = prompt.saved {
            let place = safe_line(&saved.place);
            below.push(painter.faint(&format!("Saved as {}: {place}", describe_answer(saved))));
            let notice = saved.notice.iter();
            below.extend(notice.map(|text| painter.warn(&safe_line(text))));
        }
        let Some(current) = &prompt.current else {
            below.push("That was the last one. u undoes it, and any other key ends.".to_owned());
            return below.join("\n");
        };
        below.push(KEYS.to_owned());
        let (above, below) = (self.heading(current).join("\n"), below.join("\n"));
        let around = |source: String| format!("{above}\n{source}\n\n{below}");
        if let Some(lines) = &current.whole_text {
            let lines: Vec<String> = lines.iter().map(|line| safe_line(line)).collect();
            return around(lines.join("\n"));
        }

        // As many lines are shown as fit, and at least those that an answer may store.
        let mut screen = String::new();
        for lines_around in (LINES_AROUND..=MAX_LINES_AROUND).rev() {
            let finding = &current.question.finding;
            screen = around(painter.excerpt(&current.event.excerpt(finding, lines_around)));
            if terminal::fits(&screen) {
                break;
            }
        }
        screen
    }

    fn heading(&self, current: &CurrentQuestion<'_>) -> Vec<String> {
        let painter = &self.ui.out;
        let CurrentQuestion {
            question, advice, ..
        } = current;
        let count = format!("{} of {}", current.number, current.total);
        let mut lines = vec![
            format!(
                "{}  {}",
                painter.strong(&question.id),
                painter.faint(&count)
            ),
            safe_line(&format!("{}: {}", advice.title, advice.summary)),
            String::new(),
        ];
        if let Some(lead_up) = &question.lead_up {
            // An answer stores all of the memory, so none of it may be cut here.
            for (label, text) in lead_up.lines_with_whole_memory() {
                let label = painter.faint(&format!("{label}:"));
                lines.push(format!("{label} {}", safe_line(&text)));
            }
        }
        lines.push(painter.strong(&safe_line(&question.place)));
        let mut title = current.event.title();
        if let Some(command) = &question.command {
            title += &format!(" of $ {command}");
        }
        lines.push(painter.faint(&safe_line(&title)));
        lines
    }
}
