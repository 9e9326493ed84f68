//! Rebuilds the files of one conversation from its records. A text that cannot be known is never
//! guessed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use wa_runtime::disk::{self, NoEvent};

use super::diff::is_same_line;
use super::entry::{RecordedFile, ShownText};
use super::history::History;
use super::replace;
use crate::action::{FileEffect, FileTexts};

/// Past these limits, the half of the files that was used longest ago is forgotten.
const MAX_BYTES: usize = 24 << 20;
const MAX_FILES: usize = 50_000;

struct KnownFile {
    /// None for a file of which it is only known that it exists.
    text: Option<String>,
    last_use: usize,
}

pub(super) struct KnownTexts {
    files: HashMap<PathBuf, KnownFile>,
    bytes: usize,
    uses: usize,
    history: Option<Arc<History>>,
}

impl KnownTexts {
    pub(super) fn new(history: Option<Arc<History>>) -> Self {
        Self {
            files: HashMap::new(),
            bytes: 0,
            uses: 0,
            history,
        }
    }

    /// The texts of an operation, whose paths are absolute. The result is remembered for the next.
    pub(super) fn after(&mut self, file: &RecordedFile) -> Result<FileTexts, NoEvent> {
        let operation = &file.operation;
        let known = self.take(operation.earlier_path());
        let texts = self.rebuild(file, known).and_then(|texts| {
            Ok(FileTexts {
                text: disk::text_of(texts.text.as_bytes())?,
                before: texts
                    .before
                    .and_then(|before| disk::text_of(before.as_bytes()).ok()),
                is_new: texts.is_new,
            })
        });
        if operation.effect != FileEffect::Delete {
            let text = texts.as_ref().ok().map(|texts| texts.text.clone());
            self.remember(&operation.path, text);
        }
        texts
    }

    /// The file may have changed in a way that the transcript does not show.
    pub(super) fn forget(&mut self, path: &Path) {
        self.take(path);
    }

    fn rebuild(&self, file: &RecordedFile, known: Option<KnownFile>) -> Result<FileTexts, NoEvent> {
        // Where the record does not say, a file is new unless the conversation has met it.
        let is_new = file.is_new.unwrap_or(known.is_none());
        let known = known.and_then(|known| known.text);
        let unchanged = |text: String| {
            Ok(FileTexts {
                text,
                before: None,
                is_new: false,
            })
        };
        match (&file.operation.effect, &file.shown) {
            (FileEffect::Write { content }, _)
            | (FileEffect::Patch { .. }, ShownText::Whole(content)) => Ok(FileTexts {
                text: content.clone(),
                before: if is_new {
                    None
                } else {
                    file.original.clone().or(known)
                },
                is_new,
            }),
            (FileEffect::Edit { .. } | FileEffect::Patch { .. }, _) => {
                self.edited(file, known).ok_or(NoEvent::NotRebuilt)
            }
            (FileEffect::Read | FileEffect::Delete, shown) => match (shown, known) {
                (ShownText::Whole(text), _) => unchanged(text.clone()),
                (ShownText::NoText, _) => Err(NoEvent::Binary),
                (ShownText::Part(part), Some(text)) if has_part(&text, part) => unchanged(text),
                (ShownText::Nothing, Some(text)) => unchanged(text),
                (ShownText::Part(_) | ShownText::Nothing, _) => Err(NoEvent::PartlyRead),
            },
        }
    }

    fn edited(&self, file: &RecordedFile, known: Option<String>) -> Option<FileTexts> {
        let edit = |before: String| {
            Some(FileTexts {
                text: apply(file, &before)?,
                before: Some(before),
                is_new: false,
            })
        };
        let replacements = match &file.operation.effect {
            FileEffect::Edit { replacements } => &replacements[..],
            _ => &[],
        };
        // Claude Code makes a file by replacing nothing with its text.
        if replacements
            .first()
            .is_some_and(|first| first.old.is_empty())
        {
            let text = replace::apply("", replacements)?;
            return Some(FileTexts {
                text,
                before: None,
                is_new: true,
            });
        }
        if let Some(original) = &file.original {
            // The record says that this is the text, so its diff need not agree.
            let text = apply(file, original).or_else(|| replace::apply(original, replacements))?;
            return Some(FileTexts {
                text,
                before: Some(original.clone()),
                is_new: false,
            });
        }
        if let Some(texts) = known.and_then(edit) {
            return Some(texts);
        }
        if file.diff.as_ref().is_some_and(|diff| diff.is_empty()) {
            return None;
        }
        // An edit that only adds would apply once more to a version that has it already.
        let has_it_already = |version: &str| {
            let mut additions = replacements
                .iter()
                .filter(|pair| pair.new.contains(&pair.old));
            additions.any(|pair| version.contains(&pair.new))
        };
        let history = self.history.as_ref()?;
        history.find(file.operation.earlier_path(), |version| {
            if has_it_already(version) {
                None
            } else {
                edit(version.to_owned())
            }
        })
    }

    fn take(&mut self, path: &Path) -> Option<KnownFile> {
        let known = self.files.remove(path)?;
        self.bytes -= size(path, &known);
        Some(known)
    }

    fn remember(&mut self, path: &Path, text: Option<String>) {
        self.take(path);
        self.uses += 1;
        let known = KnownFile {
            text,
            last_use: self.uses,
        };
        self.bytes += size(path, &known);
        self.files.insert(path.to_owned(), known);
        if self.bytes > MAX_BYTES || self.files.len() > MAX_FILES {
            let mut uses: Vec<usize> = self.files.values().map(|file| file.last_use).collect();
            uses.sort_unstable();
            let middle = uses[uses.len() / 2];
            self.files.retain(|_, file| file.last_use >= middle);
            self.bytes = self.files.iter().map(|(path, file)| size(path, file)).sum();
        }
    }
}

fn size(path: &Path, file: &KnownFile) -> usize {
    path.as_os_str().len() + file.text.as_ref().map_or(0, String::len)
}

/// An agent may show a file's lines without their carriage returns.
fn has_part(text: &str, part: &str) -> bool {
    text.contains(part) || text.replace("\r\n", "\n").contains(part)
}

/// The text after an edit or a patch, if the record fits `before`.
fn apply(file: &RecordedFile, before: &str) -> Option<String> {
    let replaced = match &file.operation.effect {
        FileEffect::Edit { replacements } => replace::apply(before, replacements),
        _ => None,
    };
    let Some(diff) = &file.diff else {
        return replaced;
    };
    let by_diff = diff.apply(before)?;
    // The strings keep tabs and line ends, but only the diff shows what a lenient match replaced.
    match replaced {
        Some(replaced) if has_same_lines(&replaced, &by_diff) => Some(replaced),
        _ => Some(by_diff),
    }
}

fn has_same_lines(real: &str, recorded: &str) -> bool {
    let mut pairs = real.lines().zip(recorded.lines());
    real.lines().count() == recorded.lines().count()
        && pairs.all(|(real, recorded)| is_same_line(real, recorded))
}
