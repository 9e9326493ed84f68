//! Where text goes, and how it looks there. Results go to standard output, and all else to standard
//! error.
#![expect(
    clippy::disallowed_methods,
    reason = "this is the one module that prints"
)]

mod bar;
mod escape;
mod excerpt;
mod paint;
mod table;
pub mod terminal;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crossterm::terminal::{Clear, ClearType};
use crossterm::{cursor, execute, style};
use serde::Serialize;
use wa_operations::{OperationError, Result};

pub use bar::DelayedBar;
pub use escape::{safe, safe_json, safe_line};
pub use paint::{Painter, indented};
pub use table::aligned;

pub struct Ui {
    /// The absolute working folder.
    pub cwd: PathBuf,
    /// The painter for text that goes to standard output.
    pub out: Painter,
    /// The painter for text that goes to standard error.
    pub err: Painter,
    /// Why standard output took no more text.
    write_error: OnceLock<io::Error>,
}

impl Ui {
    pub fn new(cwd: PathBuf) -> Self {
        let wants_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let painter = |is_terminal: bool| Painter {
            colour: wants_colour && is_terminal && terminal::understands_colour(),
            cwd: cwd.clone(),
        };
        Self {
            out: painter(io::stdout().is_terminal()),
            err: painter(io::stderr().is_terminal()),
            cwd,
            write_error: OnceLock::new(),
        }
    }

    /// Writes to standard output, with no newline added.
    pub fn write(&self, bytes: &[u8]) {
        let mut out = io::stdout().lock();
        if !self.is_closed()
            && let Err(error) = out.write_all(bytes).and_then(|()| out.flush())
        {
            self.write_error.get_or_init(|| error);
        }
    }

    /// Prints a result and a newline. Text of users and servers must have been through [`safe`].
    pub fn say(&self, text: impl AsRef<str>) {
        self.write(format!("{}\n", text.as_ref()).as_bytes());
    }

    /// Prints a result that must reach a pipe or a file byte for byte. A terminal gets it escaped.
    pub fn say_exactly(&self, text: &str) {
        if io::stdout().is_terminal() {
            self.say(safe(text));
        } else {
            self.say(text);
        }
    }

    /// Replaces what a terminal in raw mode shows.
    pub fn draw_screen(&self, text: &str) {
        // In raw mode a newline does not return to the first column.
        let text = text.replace('\n', "\r\n");
        let mut frame = Vec::new();
        let clear = Clear(ClearType::FromCursorDown);
        if execute!(frame, cursor::MoveTo(0, 0), clear, style::Print(text)).is_ok() {
            self.write(&frame);
        }
    }

    pub fn clear_scrollback(&self) {
        let mut codes = Vec::new();
        if execute!(codes, Clear(ClearType::Purge)).is_ok() {
            self.write(&codes);
        }
    }

    pub fn say_json(&self, value: &impl Serialize) {
        self.say(safe_json(value));
    }

    /// Prints progress, a warning or an error.
    pub fn tell(&self, text: impl AsRef<str>) {
        // There is nowhere left to report that this failed.
        let _ = io::stderr().write_all(format!("{}\n", text.as_ref()).as_bytes());
    }

    /// Fails if a result was lost. A reader that has closed its pipe, as `head` does, has all that
    /// it wants.
    pub fn check_output(&self) -> Result<()> {
        match self.write_error.get() {
            Some(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(OperationError::cannot_write(Path::new("the output"), error))
            }
            _ => Ok(()),
        }
    }

    /// Whether standard output takes no more text.
    pub fn is_closed(&self) -> bool {
        self.write_error.get().is_some()
    }

    /// Whether a person can be asked a question on standard error.
    pub fn can_ask(&self) -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    /// Whether a screen can be drawn and keys can be read.
    pub fn is_interactive(&self) -> bool {
        io::stdin().is_terminal() && io::stdout().is_terminal()
    }

    /// An absolute path as the user would type it.
    pub fn shown(&self, path: &Path) -> String {
        self.out.shown(path)
    }
}
