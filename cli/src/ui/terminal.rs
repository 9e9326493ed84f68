//! Leaves the terminal as it was found, on every way out.

use crossterm::terminal;

use crate::exit::Exit;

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

pub fn restore() {
    // This does nothing outside raw mode, and a terminal that has gone needs no restoring.
    let _ = terminal::disable_raw_mode();
}

pub fn exit_on_signals() {
    // If the handler cannot be set, a signal still ends the process.
    let _ = ctrlc::set_handler(|| Exit::Interrupted.now());
}
