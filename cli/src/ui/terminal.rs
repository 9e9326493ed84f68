//! Leaves the terminal as it was found, on every way out.

use crossterm::terminal;

use crate::error::Exit;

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

fn restore() {
    // It does nothing outside raw mode, and a terminal that has gone needs no restoring.
    let _ = terminal::disable_raw_mode();
}

pub fn exit_on_signals() {
    // Without the handler, the signal still ends the process.
    let _ = ctrlc::set_handler(|| {
        restore();
        std::process::exit(Exit::Interrupted as i32);
    });
}
