//! Reads keys from the terminal, and leaves it as it was found on every way out.

use std::io::{self, IsTerminal};
use std::thread;
use std::time::Duration;

use crossterm::event::{self, KeyEvent};
use crossterm::terminal;
use unicode_width::UnicodeWidthStr;

use crate::exit::Exit;

const LOOK_FOR_TERMINAL_EVERY: Duration = Duration::from_millis(200);

/// The columns and rows of a terminal that does not tell its size.
const USUAL_SIZE: (usize, usize) = (80, 24);
const TAB: &str = "        ";

/// Keys arrive one by one until this is dropped.
pub struct RawMode;

impl RawMode {
    pub fn enter() -> Option<Self> {
        terminal::enable_raw_mode().ok().map(|()| Self)
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        restore();
    }
}

/// Hands each key to `take`, on a thread of its own. When the terminal goes away, the process ends
/// as if it were interrupted.
pub fn listen_for_keys(take: impl Fn(KeyEvent) + Send + 'static) {
    thread::spawn(move || {
        while let Ok(event) = event::read() {
            if let Some(key) = event.as_key_press_event() {
                take(key);
            }
        }
        Exit::Interrupted.now()
    });
    // A terminal can go without a signal, and crossterm then reads for ever without an error.
    thread::spawn(|| {
        while io::stdin().is_terminal() {
            thread::sleep(LOOK_FOR_TERMINAL_EVERY);
        }
        Exit::Interrupted.now()
    });
}

/// Whether `text` can be shown without scrolling. Its colours count as text, which errs on the safe
/// side.
pub fn fits(text: &str) -> bool {
    let (columns, rows) = match terminal::size() {
        Ok((columns @ 1.., rows @ 1..)) => (usize::from(columns), usize::from(rows)),
        _ => USUAL_SIZE,
    };
    let mut needed = 0;
    for line in text.lines() {
        let width = line.replace('\t', TAB).width();
        needed += width.div_ceil(columns).max(1);
    }
    needed <= rows
}

pub fn restore() {
    // This does nothing outside raw mode, and a terminal that has gone needs no restoring.
    let _ = terminal::disable_raw_mode();
}

/// A Windows console prints colour codes as text until it is asked to obey them, which this does.
/// One that is too old refuses.
#[cfg(windows)]
pub fn understands_colour() -> bool {
    crossterm::ansi_support::supports_ansi()
}

#[cfg(not(windows))]
pub fn understands_colour() -> bool {
    true
}

pub fn exit_on_signals() {
    // If the handler cannot be set, a signal still ends the process.
    let _ = ctrlc::set_handler(|| Exit::Interrupted.now());
}
