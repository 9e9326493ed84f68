//! Turns results into text for one stream: colour, diagnostics, events and diffs.

use std::path::{Path, PathBuf};

use anstyle::{AnsiColor, Style};
use similar::{ChangeTag, TextDiff};
use wa_common::text::shorten;
use wa_common::{Diagnostic, Place, Severity};
use wa_runtime::{Event, Excerpt, Finding};

use super::escape::{safe, safe_json, safe_line};
use super::excerpt::{self, Mark};

const MAX_DIFF_LINES: usize = 60;

pub fn indented(text: &str, spaces: usize) -> String {
    let mut lines = Vec::new();
    for line in text.lines() {
        let spaces = if line.is_empty() { 0 } else { spaces };
        lines.push(format!("{:spaces$}{line}", ""));
    }
    lines.join("\n")
}

#[derive(Clone)]
pub struct Painter {
    pub colour: bool,
    pub cwd: PathBuf,
}

impl Painter {
    fn paint(&self, style: Style, text: &str) -> String {
        if self.colour {
            format!("{style}{text}{style:#}")
        } else {
            text.to_owned()
        }
    }

    pub fn good(&self, text: &str) -> String {
        self.paint(AnsiColor::Green.on_default(), text)
    }

    pub fn bad(&self, text: &str) -> String {
        self.paint(AnsiColor::Red.on_default(), text)
    }

    pub fn warn(&self, text: &str) -> String {
        self.paint(AnsiColor::Yellow.on_default(), text)
    }

    pub fn strong(&self, text: &str) -> String {
        self.paint(Style::new().bold(), text)
    }

    pub fn faint(&self, text: &str) -> String {
        self.paint(Style::new().dimmed(), text)
    }

    /// "✓ name  detail" or "✗ name  detail".
    pub fn status(&self, ok: bool, name: &str, detail: &str) -> String {
        let sign = if ok {
            self.good("✓")
        } else {
            self.bad("✗")
        };
        self.signed(&sign, name, detail)
    }

    /// The same with any other sign.
    pub fn signed(&self, sign: &str, name: &str, detail: &str) -> String {
        let name = self.strong(&safe_line(name));
        let line = format!("{sign} {name}  {}", self.faint(&safe_line(detail)));
        line.trim_end().to_owned()
    }

    pub fn shown(&self, path: &Path) -> String {
        wa_common::files::shown(&self.cwd, path)
    }

    /// The message, an excerpt for each place, and the help. `folder` is the principle's.
    pub fn diagnostic(&self, diagnostic: &Diagnostic, folder: &Path) -> String {
        let mut parts = vec![self.headline(diagnostic)];
        let is_same_file = |one: &Place, other: &Place| one.source.name == other.source.name;
        for places in diagnostic.places.chunk_by(is_same_file) {
            parts.push(self.places(places.iter().map(|place| (place, "")), folder));
        }
        if let Some(help) = &diagnostic.help {
            let help = indented(&safe(help), 8);
            parts.push(format!("  {} {}", self.good("help:"), help.trim_start()));
        }
        parts.join("\n")
    }

    /// The message has its code on its first line, for `--allow`, unless it is a problem that
    /// nothing can allow.
    pub fn headline(&self, diagnostic: &Diagnostic) -> String {
        let sign = match diagnostic.severity {
            Severity::Problem => self.bad("error:"),
            Severity::Unportable | Severity::Warning => self.warn("warning:"),
            Severity::Note => self.faint("note:"),
        };
        let mut message = indented(&safe(&diagnostic.message), 2)
            .trim_start()
            .to_owned();
        if !diagnostic.is_problem() || diagnostic.code.can_be_allowed() {
            let first_line_end = message.find('\n').unwrap_or(message.len());
            let code = self.faint(&format!(" [{}]", diagnostic.code.name));
            message.insert_str(first_line_end, &code);
        }
        format!("{sign} {message}")
    }

    /// One excerpt for labelled places in one file.
    pub fn places<'a>(
        &self,
        places: impl IntoIterator<Item = (&'a Place, &'a str)>,
        folder: &Path,
    ) -> String {
        let mut marks = Vec::new();
        let mut source = None;
        for (place, label) in places {
            source = Some(&place.source);
            marks.push(Mark {
                bytes: place.bytes.clone(),
                label: label.to_owned(),
            });
        }
        let Some(source) = source else {
            return String::new();
        };
        excerpt::render(
            &self.shown(&source.path(folder)),
            &source.text,
            &marks,
            self.colour,
        )
    }

    /// The event's text with the findings marked. If none has a place, its first lines.
    pub fn event(&self, event: &Event, findings: &[Finding]) -> String {
        let mut marks = Vec::new();
        let mut on_removed_lines = Vec::new();
        let mut without_place = Vec::new();
        for (index, finding) in findings.iter().enumerate() {
            let label = format!("finding {}: {}", index + 1, safe_json(finding));
            if let Some(bytes) = excerpt::bytes_of(event, finding) {
                marks.push(Mark { bytes, label });
            } else if finding.removed {
                let lines = self.excerpt(&event.excerpt(finding, 1));
                on_removed_lines.push(format!("{lines}\n  {label}"));
            } else {
                without_place.push(format!("  {label}"));
            }
        }
        let mut parts = Vec::new();
        if !marks.is_empty() {
            let name = event.path().unwrap_or(event.kind().name());
            parts.push(excerpt::render(name, &event.text, &marks, self.colour));
        } else if on_removed_lines.is_empty() {
            parts.push(excerpt::opening(&event.text));
        }
        [parts, on_removed_lines, without_place].concat().join("\n")
    }

    /// Numbered lines, with `>` before those of the finding and `-` before removed ones.
    pub fn excerpt(&self, excerpt: &Excerpt) -> String {
        let Some(last) = excerpt.lines.last() else {
            return "   (no text)".to_owned();
        };
        let width = last.number.to_string().len();
        let rule = if excerpt.is_removed { '-' } else { '│' };
        let mut lines = Vec::new();
        for line in &excerpt.lines {
            let [before, matched, after] = line.parts().map(safe);
            let number = self.faint(&format!("{:width$} {rule}", line.number));
            let shown = if line.is_found {
                let matched = self.paint(Style::new().bold().underline(), &matched);
                let [before, after] = [before, after].map(|part| self.strong(&part));
                format!("{} {number} {before}{matched}{after}", self.warn(">"))
            } else {
                format!("  {number} {after}")
            };
            lines.push(shown.trim_end().to_owned());
        }
        lines.join("\n")
    }

    pub fn diff(&self, expected: &str, received: &str) -> String {
        let expected = format!("{expected}\n");
        let received = format!("{received}\n");
        let diff = TextDiff::from_lines(&expected, &received);
        let mut lines = vec![format!(
            "{}  {}",
            self.good("- expected"),
            self.bad("+ received")
        )];
        for operation in diff.grouped_ops(5).iter().flatten() {
            for change in diff.iter_changes(operation) {
                let line = safe(&shorten(change.value().trim_end_matches('\n'), 200));
                lines.push(match change.tag() {
                    ChangeTag::Delete => self.good(&format!("- {line}")),
                    ChangeTag::Insert => self.bad(&format!("+ {line}")),
                    ChangeTag::Equal => self.faint(&format!("  {line}")),
                });
            }
        }
        if lines.len() > MAX_DIFF_LINES {
            lines.truncate(MAX_DIFF_LINES);
            lines.push("…".to_owned());
        }
        lines.join("\n")
    }
}
