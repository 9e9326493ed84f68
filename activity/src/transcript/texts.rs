//! Rebuilds the files of one conversation from its records. A text that cannot be known is never
//! guessed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use wa_runtime::disk::{self, MAX_FILE_BYTES, NoEvent};

use super::entry::{RecordedFile, ShownText};
use super::history::History;
use crate::action::{FileEffect, FileTexts, Sign, hunks, replace};

/// Past these limits, the half of the files that was used longest ago is forgotten.
const MAX_BYTES: usize = 24 << 20;
const MAX_FILES: usize = 50_000;

/// What is known of a file that exists.
enum Known {
    Whole(String),
    /// Its first lines, which later reads may continue.
    Start(String),
    Nothing,
}

pub(super) struct KnownTexts {
    /// Each file with the number of its last use.
    files: HashMap<PathBuf, (Known, usize)>,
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
    /// `local_path` is where the file's history is to be found on this machine.
    pub(super) fn after(
        &mut self,
        file: &RecordedFile,
        local_path: &Path,
    ) -> Result<FileTexts, NoEvent> {
        let operation = &file.operation;
        let known = self.take(operation.earlier_path());
        let mut rest = Known::Nothing;
        let texts = if matches!(operation.effect, FileEffect::Read | FileEffect::Delete) {
            match shown(&file.shown, known.unwrap_or(Known::Nothing)) {
                Known::Whole(text) => Ok(FileTexts {
                    text,
                    before: None,
                    is_new: false,
                }),
                _ if matches!(file.shown, ShownText::NoText) => Err(NoEvent::Binary),
                _ if operation.effect == FileEffect::Delete => Err(NoEvent::NotRebuilt),
                part => {
                    rest = part;
                    Err(NoEvent::PartlyRead)
                }
            }
        } else {
            let changed = self.changed(file, known, local_path);
            changed.ok_or(NoEvent::NotRebuilt)
        };
        let texts = texts.and_then(|texts| {
            let before = texts.before.map(|before| disk::text_of(before.as_bytes()));
            Ok(FileTexts {
                text: disk::text_of(texts.text.as_bytes())?,
                before: before.and_then(Result::ok),
                is_new: texts.is_new,
            })
        });
        if operation.effect != FileEffect::Delete {
            let whole = texts.as_ref().map(|texts| Known::Whole(texts.text.clone()));
            self.remember(&operation.path, whole.unwrap_or(rest));
        }
        texts
    }

    /// The file may have changed in a way that the transcript does not show.
    pub(super) fn forget(&mut self, path: &Path) {
        self.take(path);
    }

    pub(super) fn forget_all(&mut self) {
        self.files = HashMap::new();
        self.bytes = 0;
    }

    fn changed(
        &self,
        file: &RecordedFile,
        known: Option<Known>,
        local_path: &Path,
    ) -> Option<FileTexts> {
        // Where the record does not say, a file is new unless the conversation has met it.
        let is_new = file.is_new.unwrap_or(known.is_none());
        let known = match known {
            Some(Known::Whole(text)) => Some(text),
            _ => None,
        };
        let original = file.original.as_ref().map(|it| exact_form(it, &known));
        let (text, before, is_new) = match (&file.operation.effect, &file.shown) {
            (FileEffect::Add { content }, _) => (content.clone(), None, true),
            (FileEffect::Write { content }, _) => {
                let before = original.or(known).filter(|_| !is_new);
                (content.clone(), before, is_new)
            }
            (_, ShownText::Whole(text)) => (text.clone(), original.or(known), false),
            // An agent may make a file by replacing nothing with its text.
            (FileEffect::Edit { replacements }, _)
                if replacements.first().is_some_and(|it| it.old.is_empty()) =>
            {
                (replace::apply("", replacements)?.text, None, true)
            }
            _ => {
                let (before, text) = self.edited(file, original, known, local_path)?;
                (text, Some(before), false)
            }
        };
        Some(FileTexts {
            text,
            before,
            is_new,
        })
    }

    /// The texts before and after an edit or a patch.
    fn edited(
        &self,
        file: &RecordedFile,
        original: Option<String>,
        known: Option<String>,
        local_path: &Path,
    ) -> Option<(String, String)> {
        if let Some(original) = original {
            // The record says that this is the text, so its diff need not agree.
            let text = apply(file, &original).or_else(|| apply_input(file, &original))?;
            return Some((original, text));
        }
        if let Some(known) = known
            && let Some(text) = apply(file, &known)
        {
            return Some((known, text));
        }
        if file.diff.as_ref().is_some_and(|diff| diff.is_empty()) {
            return None;
        }
        self.history.as_ref()?.find(local_path, |version| {
            if has_addition_already(file, version) {
                return None;
            }
            Some((version.to_owned(), apply(file, version)?))
        })
    }

    fn take(&mut self, path: &Path) -> Option<Known> {
        let (known, _) = self.files.remove(path)?;
        self.bytes -= size(path, &known);
        Some(known)
    }

    fn remember(&mut self, path: &Path, known: Known) {
        self.take(path);
        self.uses += 1;
        self.bytes += size(path, &known);
        self.files.insert(path.to_owned(), (known, self.uses));
        if self.bytes > MAX_BYTES || self.files.len() > MAX_FILES {
            let mut uses: Vec<usize> = self.files.values().map(|(_, used)| *used).collect();
            uses.sort_unstable();
            let middle = uses[uses.len() / 2];
            self.files.retain(|_, (_, used)| *used >= middle);
            let sizes = self.files.iter().map(|(path, (file, _))| size(path, file));
            self.bytes = sizes.sum();
        }
    }
}

fn size(path: &Path, known: &Known) -> usize {
    match known {
        Known::Whole(text) | Known::Start(text) => path.as_os_str().len() + text.len(),
        Known::Nothing => path.as_os_str().len(),
    }
}

/// An agent may record a text without its carriage returns, which the `known` one still has.
fn exact_form(recorded: &str, known: &Option<String>) -> String {
    let is_same = |known: &&str| known.contains('\r') && known.replace("\r\n", "\n") == recorded;
    known
        .as_deref()
        .filter(is_same)
        .unwrap_or(recorded)
        .to_owned()
}

/// What is known of a file once a record has `shown` it.
fn shown(shown: &ShownText, known: Known) -> Known {
    let (part, first, has_last) = match (shown, &known) {
        (ShownText::Whole(text), Known::Whole(earlier)) => {
            return Known::Whole(exact_form(text, &Some(earlier.clone())));
        }
        (ShownText::Whole(text), _) => return Known::Whole(text.clone()),
        (ShownText::NoText, _) => return Known::Nothing,
        (ShownText::Nothing, _) => return known,
        (
            ShownText::Lines {
                text,
                first,
                has_last,
            },
            _,
        ) => (text, *first, *has_last),
    };
    let start = match &known {
        Known::Whole(text) if has_lines(text, first, part) => return known,
        Known::Start(start) if !has_last && has_lines(start, first, part) => return known,
        Known::Start(start) => start.as_str(),
        // The file has changed since it was known.
        Known::Whole(_) | Known::Nothing if first == 1 => "",
        Known::Whole(_) | Known::Nothing => return Known::Nothing,
    };
    let mut lines: Vec<&str> = start.split('\n').take(first - 1).collect();
    if lines.len() < first - 1 {
        return known;
    }
    lines.push(part);
    match lines.join("\n") {
        text if has_last => Known::Whole(text),
        text if text.len() <= MAX_FILE_BYTES => Known::Start(text),
        _ => Known::Nothing,
    }
}

/// Whether `text` has the lines of `part` from the number `first` on, whatever their line ends.
fn has_lines(text: &str, first: usize, part: &str) -> bool {
    let mut lines = text.split('\n').skip(first - 1);
    part.split('\n').all(|wanted| {
        let line = lines.next().map(|line| line.trim_end_matches('\r'));
        line == Some(wanted.trim_end_matches('\r'))
    })
}

/// A change that only adds would apply once more to a version that has it already.
fn has_addition_already(file: &RecordedFile, version: &str) -> bool {
    match &file.operation.effect {
        FileEffect::Edit { replacements } => replacements
            .iter()
            .any(|pair| pair.new.contains(&pair.old) && version.contains(&pair.new)),
        FileEffect::Patch { hunks, .. } => {
            let mut lines = hunks.iter().flat_map(|hunk| &hunk.lines);
            lines.all(|(sign, _)| *sign != Sign::Removed)
                && hunks::added_lines_in(version, hunks).is_some()
        }
        _ => false,
    }
}

/// The text after an edit or a patch, by the tool's input alone.
fn apply_input(file: &RecordedFile, before: &str) -> Option<String> {
    let changed = match &file.operation.effect {
        FileEffect::Edit { replacements } => replace::apply(before, replacements),
        FileEffect::Patch { hunks, .. } => hunks::apply(before, hunks),
        _ => None,
    };
    Some(changed?.text)
}

/// The text after an edit or a patch, if the whole record fits `before`.
fn apply(file: &RecordedFile, before: &str) -> Option<String> {
    let Some(diff) = &file.diff else {
        return apply_input(file, before);
    };
    let by_diff = diff.apply(before)?;
    let is_edit = matches!(file.operation.effect, FileEffect::Edit { .. });
    // The strings keep tabs and line ends, but only the diff shows what a lenient match replaced.
    let by_strings = is_edit.then(|| apply_input(file, before)).flatten();
    by_strings
        .filter(|text| diff.is_same_text(text, &by_diff))
        .or((!diff.may_be_dedented).then_some(by_diff))
}
