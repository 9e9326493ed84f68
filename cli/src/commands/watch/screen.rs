//! What watch mode shows: one compact screen on a terminal, and otherwise round after round.

use std::io::Write;
use std::path::PathBuf;

use crossterm::{cursor, execute, style, terminal};
use serde_json::{Value, json};
use wa_common::text::counted;

use super::Session;
use super::keys::{Filter, HELP};
use super::round::Ran;
use crate::ui::safe_line;

/// After a round of at most this many principles, the passing ones are shown too.
const FEW: usize = 5;
const NOTHING: &str = "No principle yet. Make one with `wa new my-principle`.";

impl Session<'_> {
    /// Without a terminal: what ran and what went, then the totals for the whole repository.
    pub(super) fn print_round(&self, results: &[&Ran]) {
        let (ui, totals) = (self.ui, self.tracker.totals());
        let gone: Vec<String> = self.gone.iter().map(|it| ui.shown(it)).collect();
        if self.json {
            let ok = results.iter().all(|it| it.totals.is_ok());
            let principles: Vec<&Value> = results.iter().map(|it| &it.json).collect();
            let whole =
                json!({ "passed": totals.principles_passed, "failed": totals.principles_failed });
            return ui.say_json(&json!({ "ok": ok, "principles": principles, "removed": gone, "repository": whole }));
        }
        results
            .iter()
            .filter(|it| !it.text.is_empty())
            .for_each(|it| ui.say(&it.text));
        gone.iter()
            .for_each(|it| ui.say(format!("- {} is gone", safe_line(it))));
        let summary = if self.tracker.principles.is_empty() {
            NOTHING.to_owned()
        } else {
            totals.summary(&ui.out, self.round_time)
        };
        ui.say(format!("\n{summary}\nWaiting for changes.\n"));
    }

    pub(super) fn draw(&self) {
        let painter = &self.ui.out;
        let is_recent =
            |folder: &PathBuf| self.last_round.len() <= FEW && self.last_round.contains(folder);
        let shown = self
            .tracker
            .runs()
            .filter(|it| !it.totals.is_ok() || it.totals.warnings > 0 || is_recent(&it.folder));
        let (recent, older): (Vec<_>, Vec<_>) = shown
            .filter(|it| !it.text.is_empty())
            .partition(|it| self.last_round.contains(&it.folder));
        // What just ran comes last, where it stays in view.
        let mut lines: Vec<String> = older
            .iter()
            .chain(&recent)
            .map(|it| it.text.clone())
            .collect();
        lines.push(String::new());
        lines.push(if self.tracker.principles.is_empty() {
            NOTHING.to_owned()
        } else {
            self.tracker.totals().summary(painter, self.round_time)
        });
        for (name, filter) in [
            ("Name filter", &self.settings.filter),
            ("Path filter", &self.path_filter),
        ] {
            lines.extend(
                filter.iter().map(|it| {
                    format!("{} {}", painter.faint(&format!("{name:12}")), safe_line(it))
                }),
            );
        }
        lines.extend(self.notice.iter().map(|it| painter.wary(&safe_line(it))));
        lines.push(String::new());
        lines.extend(self.keys.shows_help.then(|| format!("  {HELP}\n")));
        lines.push(match (&self.keys.typing, self.running) {
            (Some((Filter::Name, text)), _) => {
                format!(
                    "Test name (a regular expression, empty for all): {}",
                    safe_line(text)
                )
            }
            (Some((Filter::Path, text)), _) => {
                format!("Part of a path (empty for all): {}", safe_line(text))
            }
            (None, Some(_)) => format!("Running {}…", counted(self.last_round.len(), "principle")),
            (None, None) => format!(
                "Waiting for changes. {}",
                painter.faint("Press h for the keys, q to quit.")
            ),
        });
        // In raw mode a newline does not return to the first column.
        let text = lines.join("\n").replace('\n', "\r\n");
        let mut frame = Vec::new();
        let drawn = execute!(
            frame,
            cursor::MoveTo(0, 0),
            terminal::Clear(terminal::ClearType::FromCursorDown),
            style::Print(text)
        );
        // A terminal that has gone ends the session through its keys.
        let _ = drawn
            .and_then(|()| std::io::stdout().write_all(&frame))
            .and_then(|()| std::io::stdout().flush());
    }
}
