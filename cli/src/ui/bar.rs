//! The progress bar.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A run that is over sooner than this shows no bar.
const QUICK: Duration = Duration::from_millis(300);

/// A bar on standard error, if that is a terminal and the work turns out to be long.
pub struct DelayedBar {
    bar: ProgressBar,
    /// When the work began. None once the bar is shown.
    hidden_since: Option<Instant>,
}

impl DelayedBar {
    pub fn new(total: usize, noun: &'static str) -> Self {
        let bar = ProgressBar::with_draw_target(Some(total as u64), ProgressDrawTarget::hidden());
        if let Ok(style) = ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}") {
            bar.set_style(style);
        }
        Self {
            bar: bar.with_message(noun),
            hidden_since: Some(Instant::now()),
        }
    }

    pub fn advance(&mut self) {
        if self
            .hidden_since
            .is_some_and(|start| start.elapsed() > QUICK)
        {
            self.hidden_since = None;
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(1);
    }

    pub fn hidden_during(&self, print: impl FnOnce()) {
        self.bar.suspend(print);
    }
}

impl Drop for DelayedBar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
