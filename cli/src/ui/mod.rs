//! Where text goes, and how it looks there. Results go to standard output, and all else to standard error.

mod excerpt;
mod paint;
pub mod terminal;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use wa_common::files::{absolute, slashed};

pub use paint::{Painter, indented, safe, safe_line};

/// A run that is over sooner than this shows no progress bar.
const QUICK: Duration = Duration::from_millis(300);

pub struct Ui {
    /// Absolute.
    pub cwd: PathBuf,
    /// For text that goes to standard output.
    pub out: Painter,
    /// For text that goes to standard error.
    pub err: Painter,
    closed: AtomicBool,
}

impl Ui {
    pub fn new(cwd: PathBuf) -> Self {
        let allowed = std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty());
        let painter = |is_terminal: bool| Painter {
            colour: allowed && is_terminal,
            cwd: cwd.clone(),
        };
        Self {
            out: painter(io::stdout().is_terminal()),
            err: painter(io::stderr().is_terminal()),
            cwd,
            closed: AtomicBool::new(false),
        }
    }

    /// Prints a result and a newline. Text of users and servers must have been through [`safe`].
    pub fn say(&self, text: impl AsRef<str>) {
        let mut out = io::stdout().lock();
        if out
            .write_all(format!("{}\n", text.as_ref()).as_bytes())
            .and_then(|()| out.flush())
            .is_err()
        {
            self.closed.store(true, Ordering::Relaxed);
        }
    }

    /// Prints a result that must reach a pipe or a file byte for byte. Only a terminal gets it escaped.
    pub fn say_exactly(&self, text: &str) {
        if io::stdout().is_terminal() {
            self.say(safe(text))
        } else {
            self.say(text)
        }
    }

    /// Prints JSON on one line.
    pub fn say_json(&self, value: &serde_json::Value) {
        // JSON escapes only the first 32 control characters by itself.
        self.say(paint::escape_hidden(&value.to_string(), |it| {
            format!("\\u{:04x}", it as u32)
        }));
    }

    /// Prints progress, a warning or an error.
    pub fn tell(&self, text: impl AsRef<str>) {
        // There is nowhere left to report that this failed.
        let _ = io::stderr().write_all(format!("{}\n", text.as_ref()).as_bytes());
    }

    /// Whether the reader of standard output has gone.
    pub fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Relaxed)
    }

    /// A path that the user typed, made absolute.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        absolute(&self.cwd, path)
    }

    /// An absolute path as the user would type it.
    pub fn shown(&self, path: &Path) -> String {
        self.out.shown(path)
    }
}

/// The way from `base` to `path`, or `path` itself when that is far.
fn relative(base: &Path, path: &Path) -> String {
    let found = base.ancestors().take(3).enumerate().find_map(|(up, it)| {
        Some((
            up,
            path.strip_prefix(it)
                .ok()
                .filter(|_| it.parent().is_some())?,
        ))
    });
    let way = found.map_or_else(
        || slashed(path),
        |(up, rest)| "../".repeat(up) + &slashed(rest),
    );
    if way.is_empty() { ".".to_owned() } else { way }
}

/// A bar on standard error, if that is a terminal and the work turns out to be long.
pub struct Progress {
    bar: ProgressBar,
    started: Option<Instant>,
}

impl Progress {
    pub fn new(total: usize, noun: &'static str) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::with_draw_target(Some(total as u64), ProgressDrawTarget::hidden());
        Self {
            bar: bar.with_style(style).with_message(noun),
            started: Some(Instant::now()),
        }
    }

    pub fn step(&mut self) {
        if self.started.take_if(|it| it.elapsed() > QUICK).is_some() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(1);
    }

    /// Takes the bar away while `print` runs.
    pub fn above(&self, print: impl FnOnce()) {
        self.bar.suspend(print);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
