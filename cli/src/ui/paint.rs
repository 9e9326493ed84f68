//! Turns results into text for one stream: colour, escaping, diagnostics and diffs.

use std::path::{Path, PathBuf};

use anstyle::{AnsiColor, Style};
use similar::{ChangeTag, TextDiff};
use wa_common::text::shorten;
use wa_common::{Diagnostic, Place, Severity};
use wa_runtime::{Event, Finding};

use super::excerpt::{self, Mark};

const MOST_DIFF_LINES: usize = 60;

fn is_hidden(character: char) -> bool {
    matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
        || (character.is_control() && !matches!(character, '\n' | '\t'))
}

pub(super) fn escape_hidden(text: &str, escape: fn(char) -> String) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if is_hidden(character) {
            escaped += &escape(character)
        } else {
            escaped.push(character)
        }
    }
    escaped
}

/// Text that cannot move a terminal's cursor, colour it or reorder a line. Line ends and tabs stay.
pub fn safe(text: &str) -> String {
    escape_hidden(&text.replace("\r\n", "\n"), |it| {
        it.escape_default().to_string()
    })
}

/// The same on one line.
pub fn safe_line(text: &str) -> String {
    safe(text).replace('\n', "\\n")
}

pub fn indented(text: &str, spaces: usize) -> String {
    let indent = |line: &str| {
        if line.is_empty() {
            String::new()
        } else {
            format!("{:spaces$}{line}", "")
        }
    };
    text.lines().map(indent).collect::<Vec<_>>().join("\n")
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

    pub fn wary(&self, text: &str) -> String {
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
        format!(
            "{sign} {}  {}",
            self.strong(&safe_line(name)),
            self.faint(&safe_line(detail))
        )
        .trim_end()
        .to_owned()
    }

    pub fn shown(&self, path: &Path) -> String {
        super::relative(&self.cwd, path)
    }

    /// The file of `place`, for a principle in `folder`.
    pub fn file_of(&self, place: &Place, folder: &Path) -> String {
        self.shown(
            &place
                .source
                .on_disk
                .as_deref()
                .cloned()
                .unwrap_or_else(|| folder.join(&*place.source.name)),
        )
    }

    /// The message, an excerpt for each place, and the help. `folder` is the principle's.
    pub fn diagnostic(&self, diagnostic: &Diagnostic, folder: &Path) -> String {
        let sign = match diagnostic.severity {
            Severity::Problem => self.bad("error:"),
            Severity::Unportable | Severity::Warning => self.wary("warning:"),
            Severity::Note => self.faint("note:"),
        };
        let mut parts = vec![format!(
            "{sign} {}",
            indented(&safe(&diagnostic.message), 2).trim_start()
        )];
        for places in diagnostic
            .places
            .chunk_by(|a, b| a.source.name == b.source.name)
        {
            parts.push(self.places(places.iter().map(|it| (it, "")), folder));
        }
        parts.extend(diagnostic.help.iter().map(|help| {
            format!(
                "  {} {}",
                self.good("help:"),
                indented(&safe(help), 8).trim_start()
            )
        }));
        parts.join("\n")
    }

    /// One excerpt for labelled places in one file.
    pub fn places<'a>(
        &self,
        places: impl IntoIterator<Item = (&'a Place, &'a str)>,
        folder: &Path,
    ) -> String {
        let places: Vec<_> = places.into_iter().collect();
        let marks: Vec<_> = places
            .iter()
            .map(|(place, label)| Mark {
                bytes: place.bytes.clone(),
                label: (*label).to_owned(),
            })
            .collect();
        places
            .first()
            .map(|(it, _)| {
                excerpt::render(
                    &self.file_of(it, folder),
                    &it.source.text,
                    &marks,
                    self.colour,
                )
            })
            .unwrap_or_default()
    }

    /// The event's text with the findings marked. Without one that has a place there, its first lines.
    pub fn event(&self, event: &Event, findings: &[Finding]) -> String {
        let label = |index: usize, finding: &Finding| {
            format!("finding {}: {}", index + 1, serde_json::json!(finding))
        };
        let (mut marks, mut elsewhere) = (Vec::new(), Vec::new());
        for (index, finding) in findings.iter().enumerate() {
            match excerpt::bytes_of(event, finding) {
                Some(bytes) => marks.push(Mark {
                    bytes,
                    label: label(index, finding),
                }),
                None => {
                    let removed = finding
                        .line
                        .and_then(|it| event.line(it, true))
                        .map(|it| format!(" on: {}", shorten(it.trim(), 120)));
                    elsewhere.push(format!(
                        "  {}",
                        safe_line(&(label(index, finding) + &removed.unwrap_or_default()))
                    ));
                }
            }
        }
        let name = event.path().unwrap_or(event.kind().name());
        let text = if marks.is_empty() {
            excerpt::opening(&event.text)
        } else {
            excerpt::render(name, &event.text, &marks, self.colour)
        };
        [text]
            .into_iter()
            .chain(elsewhere)
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub fn diff(&self, expected: &str, received: &str) -> String {
        let (expected, received) = (format!("{expected}\n"), format!("{received}\n"));
        let diff = TextDiff::from_lines(&expected, &received);
        let mut lines = vec![format!(
            "{}  {}",
            self.good("- expected"),
            self.bad("+ received")
        )];
        for change in diff
            .grouped_ops(5)
            .iter()
            .flatten()
            .flat_map(|it| diff.iter_changes(it))
        {
            let line = safe(&shorten(change.value().trim_end_matches('\n'), 200));
            lines.push(match change.tag() {
                ChangeTag::Delete => self.good(&format!("- {line}")),
                ChangeTag::Insert => self.bad(&format!("+ {line}")),
                ChangeTag::Equal => self.faint(&format!("  {line}")),
            });
        }
        if lines.len() > MOST_DIFF_LINES {
            lines.truncate(MOST_DIFF_LINES);
            lines.push("…".to_owned());
        }
        lines.join("\n")
    }
}
