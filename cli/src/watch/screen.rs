//! What watch mode shows: one compact screen on a terminal, and otherwise round after round.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::Value;
use wa_common::text::counted;

use super::keys::{Filter, HELP};
use super::session::WatchSession;
use crate::reporters::test::summary;
use crate::ui::{safe_line, terminal};

/// After a round of at most this many principles, the passing ones are shown too.
const FEW: usize = 5;

/// One round under `--json`: a test report of the principles that ran in it, and two more keys.
#[derive(Serialize)]
struct RoundJson<'a> {
    ok: bool,
    principles: Vec<&'a Value>,
    removed: Vec<String>,
    repository: RepositoryJson,
}

#[derive(Serialize)]
struct RepositoryJson {
    passed: usize,
    failed: usize,
}

impl WatchSession<'_> {
    /// Without a terminal: what ran and what went, then the totals for the whole repository.
    pub(super) fn print_round(&self, folders: &[PathBuf]) {
        let ui = self.ui;
        let results: Vec<_> = folders
            .iter()
            .filter_map(|folder| self.tracker.result_of(folder))
            .collect();
        let removed: Vec<String> = self
            .latest
            .gone
            .iter()
            .map(|folder| ui.shown(folder))
            .collect();
        if self.options.json {
            let totals = self.tracker.totals();
            ui.say_json(&RoundJson {
                ok: results.iter().all(|result| result.totals.is_ok()),
                principles: results.iter().map(|result| &result.json).collect(),
                removed,
                repository: RepositoryJson {
                    passed: totals.principles_passed,
                    failed: totals.principles_failed,
                },
            });
            return;
        }
        for result in results {
            if !result.text.is_empty() {
                ui.say(&result.text);
            }
        }
        for path in removed {
            ui.say(format!("- {} is gone", safe_line(&path)));
        }
        ui.say(format!("\n{}\nWaiting for changes.\n", self.summary()));
    }

    pub(super) fn draw(&self) {
        let painter = &self.ui.out;
        let mut lines = self.results_to_show();
        lines.push(String::new());
        lines.push(self.summary());
        for (name, filter) in [
            ("Name filter", &self.request.name_filter),
            ("Path filter", &self.path_filter),
        ] {
            if let Some(text) = filter {
                lines.push(format!(
                    "{} {}",
                    painter.faint(&format!("{name:12}")),
                    safe_line(text)
                ));
            }
        }
        if let Some(notice) = &self.notice {
            lines.push(painter.warn(&safe_line(notice)));
        }
        lines.push(String::new());
        if self.keyboard.shows_help {
            lines.push(format!("  {HELP}\n"));
        }
        lines.push(self.last_line());
        let screen = lines.join("\n");
        // Failures that scrolled out of view would otherwise outlive their round.
        if self.has_scrolled.replace(!terminal::fits(&screen)) {
            self.ui.clear_scrollback();
        }
        self.ui.draw_screen(&screen);
    }

    /// What needs attention, and a small round whole. What just ran comes last, to stay in view.
    fn results_to_show(&self) -> Vec<String> {
        let is_small_round = self.latest.folders.len() <= FEW;
        let mut older = Vec::new();
        let mut recent = Vec::new();
        for result in self
            .tracker
            .results()
            .filter(|result| !result.text.is_empty())
        {
            let needs_attention = !result.totals.is_ok() || result.totals.warnings > 0;
            let just_ran = self.latest.folders.contains(&result.folder);
            if just_ran && self.latest.running_since.is_some() {
                // It is running again, so this result is out of date.
                continue;
            }
            if just_ran && (needs_attention || is_small_round) {
                recent.push(result.text.clone());
            } else if needs_attention {
                older.push(result.text.clone());
            }
        }
        [older, recent].concat()
    }

    fn summary(&self) -> String {
        if self.tracker.principles.is_empty() {
            return "No principle yet. Make one with `wa new principles/my-principle`.".to_owned();
        }
        summary(&self.ui.out, &self.tracker.totals(), self.latest.time)
    }

    fn last_line(&self) -> String {
        if let Some((filter, text)) = &self.keyboard.typing {
            let question = match filter {
                Filter::TestName => "Test name (a regular expression, empty for all)",
                Filter::Path => "Part of a path (empty for all)",
            };
            return format!("{question}: {}", safe_line(text));
        }
        if self.latest.running_since.is_some() {
            return format!(
                "Running {}…",
                counted(self.latest.folders.len(), "principle")
            );
        }
        let hint = self.ui.out.faint("Press h for the keys, q to quit.");
        format!("Waiting for changes. {hint}")
    }
}
