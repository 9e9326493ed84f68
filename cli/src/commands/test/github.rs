//! Annotations for GitHub Actions, at the failing lines.

use wa_common::Diagnostic;

use super::outcome::Outcome;
use crate::ui::{Painter, Ui, safe};

fn data(text: &str) -> String {
    safe(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// The runner takes a line that starts with `::` as a command, and `##[` anywhere. A report's own lines must not be one.
pub fn defused(text: &str) -> String {
    let line = |it: &str| {
        if it.trim_start().starts_with("::") {
            it.replacen("::", ": :", 1)
        } else {
            it.to_owned()
        }
    };
    text.split('\n')
        .map(line)
        .collect::<Vec<_>>()
        .join("\n")
        .replace("##[", "## [")
}

pub fn print(ui: &Ui, outcome: &Outcome) {
    if !outcome.is_passed_over() {
        ui.say(defused(&super::pretty::result(&ui.out, outcome)));
        annotations(outcome, &ui.out)
            .iter()
            .for_each(|it| ui.say(it));
    }
}

fn annotations(outcome: &Outcome, painter: &Painter) -> Vec<String> {
    let annotate = |level: &str, title: &str, diagnostic: &Diagnostic, more: Option<&String>| {
        let place = match diagnostic
            .places
            .iter()
            .find(|it| it.source.is_own())
            .or(diagnostic.places.first())
        {
            Some(it) => format!(
                "file={},line={},col={}",
                property(&painter.file_of(it, &outcome.folder)),
                it.line(),
                it.column()
            ),
            None => format!(
                "file={}",
                property(&painter.shown(&outcome.folder.join(wa_bundler::ADVICE_FILE)))
            ),
        };
        let message: Vec<&str> = [&diagnostic.message]
            .into_iter()
            .chain(more)
            .chain(&diagnostic.help)
            .map(String::as_str)
            .collect();
        format!(
            "::{level} {place},title={}::{}",
            property(title),
            data(&message.join("\n"))
        )
    };
    let diagnostics = outcome
        .report
        .diagnostics
        .iter()
        .filter(|it| it.is_problem() || it.is_warning());
    let general = diagnostics.map(|it| {
        annotate(
            if outcome.fails_on(it) {
                "error"
            } else {
                "warning"
            },
            &outcome.id,
            it,
            None,
        )
    });
    let tests = outcome.report.tests.iter().filter_map(|test| {
        let failure = test.failure.as_ref()?;
        Some(annotate(
            "error",
            &format!("{}: {}", outcome.id, test.name),
            &failure.diagnostic,
            failure.outcome.as_ref(),
        ))
    });
    general.chain(tests).collect()
}
