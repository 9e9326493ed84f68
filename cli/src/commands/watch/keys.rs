//! The keys that vitest users know, and the line on which a filter is typed.

use std::sync::mpsc::Sender;

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};

use super::Signal;
use crate::error::Exit;

pub const HELP: &str = "\
  a      run all, without filters
  f      run the failed principles
  t      filter by test name
  p      filter by path
  Enter  run again
  q      quit
  h      show or hide these keys";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Filter {
    Name,
    Path,
}

pub enum Action {
    All,
    Failed,
    Again,
    /// None clears it.
    SetFilter(Filter, Option<String>),
    Quit,
    Interrupt,
    Redraw,
}

#[derive(Default)]
pub struct Keys {
    pub typing: Option<(Filter, String)>,
    pub shows_help: bool,
}

impl Keys {
    pub fn press(&mut self, key: KeyEvent) -> Action {
        let control = key.modifiers.contains(KeyModifiers::CONTROL);
        match (key.code, &mut self.typing) {
            (KeyCode::Char('c'), _) if control => return Action::Interrupt,
            (KeyCode::Char('d'), None) if control => return Action::Quit,
            (KeyCode::Enter, _) | (KeyCode::Char('j'), _)
                if control || key.code == KeyCode::Enter =>
            {
                let typed = self.typing.take();
                return typed.map_or(Action::Again, |(filter, text)| {
                    Action::SetFilter(filter, Some(text).filter(|it| !it.is_empty()))
                });
            }
            _ if control => {}
            (KeyCode::Esc, _) => self.typing = None,
            (KeyCode::Backspace, Some((_, text))) => drop(text.pop()),
            (KeyCode::Char(typed), Some((_, text))) => text.push(typed),
            (KeyCode::Char('a'), None) => return Action::All,
            (KeyCode::Char('f'), None) => return Action::Failed,
            (KeyCode::Char('q'), None) => return Action::Quit,
            (KeyCode::Char('t'), None) => self.typing = Some((Filter::Name, String::new())),
            (KeyCode::Char('p'), None) => self.typing = Some((Filter::Path, String::new())),
            (KeyCode::Char('h'), None) => self.shows_help = !self.shows_help,
            _ => {}
        }
        Action::Redraw
    }
}

/// Forwards the terminal's keys from a thread of its own.
pub fn listen(signals: Sender<Signal>) {
    std::thread::spawn(move || {
        loop {
            let signal = match event::read() {
                Ok(Event::Key(key)) if key.is_press() => Signal::Key(key),
                Ok(_) => continue,
                Err(_) => return signals.send(Signal::End(Exit::Interrupted)),
            };
            signals.send(signal)?;
        }
    });
}
