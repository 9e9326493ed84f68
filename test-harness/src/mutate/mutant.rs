//! One small change to a detector's source.

use std::cmp::Ordering;
use std::ops::Range;

use wa_common::{Place, Source};

/// In a comment, this excuses its own line, or the next one when the comment stands alone.
pub const EXCUSE: &str = "wa-mutate-ignore";

#[derive(Clone, Debug)]
pub struct Mutant {
    pub place: Place,
    /// What takes the place of the original, as people read it. Empty when that was removed.
    pub replacement: String,
    /// What it means when no test notices.
    pub hint: String,
    /// The replacement as it must be written to keep the syntax whole.
    code: String,
}

impl Mutant {
    pub(super) fn new(source: &Source, bytes: Range<usize>, replacement: &str, hint: &str) -> Self {
        Self {
            place: source.at(bytes),
            replacement: replacement.to_owned(),
            hint: hint.to_owned(),
            code: replacement.to_owned(),
        }
    }

    /// Puts `code` into the source, while people still read the plain replacement.
    pub(super) fn written_as(mut self, code: &str) -> Self {
        self.code = code.to_owned();
        self
    }

    /// Orders by file and place. Two mutants are equal when they make the same change.
    pub(super) fn compare(&self, other: &Self) -> Ordering {
        self.sort_key().cmp(&other.sort_key())
    }

    fn sort_key(&self) -> (&str, usize, usize, &str) {
        let Place { source, bytes } = &self.place;
        (&source.name, bytes.start, bytes.end, &self.code)
    }

    pub(super) fn is_excused(&self) -> bool {
        let lines: Vec<&str> = self.place.source.text.split('\n').collect();
        let index = self.place.line() - 1;
        if lines[index].contains(EXCUSE) {
            return true;
        }
        let Some(above) = lines[..index].last() else {
            return false;
        };
        let is_comment = above.trim_start().starts_with(['/', '*']);
        is_comment && above.contains(EXCUSE)
    }

    /// The whole file with this change in it.
    pub(super) fn changed_source(&self) -> Source {
        let mut text = self.place.source.text.to_string();
        text.replace_range(self.place.bytes.clone(), &self.code);
        Source {
            text: text.into(),
            ..self.place.source.clone()
        }
    }
}
