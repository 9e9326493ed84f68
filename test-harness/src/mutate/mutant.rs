//! One small change to a detector's source.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;
use wa_common::text::shorten;
use wa_common::{Place, Source};

/// A comment with this text turns off the mutants of its line, or of the next if it stands alone.
pub const IGNORE_COMMENT: &str = "wa-mutate-ignore";

/// The most characters of code that a hint quotes.
const MAX_QUOTE_LENGTH: usize = 48;

/// What a mutant changes. The kinds whose survivors most often hide a real mistake come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MutantKind {
    Condition,
    WrittenLines,
    Glob,
    /// A word or another entry of a list or a table.
    Entry,
    Statement,
    FindingLine,
    /// An anchor, a lookaround, an alternative, an optional part or a flag.
    Pattern,
    /// `<` for `<=`, or how often a part of a pattern repeats.
    Bound,
    WhiteSpace,
}

/// Why a survivor needs no line of its own in a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Fold {
    NeverRan,
    WhiteSpace,
    /// It lies in a part that no test needs, and the survivor for that part says so.
    InsideAnother,
    /// An anchor, a flag, a count or another part of a pattern that has no word in it.
    PatternDetail,
    /// A check for a missing or empty value, or a shortcut, which may well change nothing.
    Guard,
    /// An earlier survivor is about the same glob, in another handler.
    Repeated,
}

/// What it means when no test notices a change. Hints with the same sentence are merged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    /// It has `{}` where the subject goes.
    pub sentence: &'static str,
    pub subject: String,
}

impl Hint {
    pub(super) fn new(sentence: &'static str, subject: impl Into<String>) -> Self {
        Self {
            sentence,
            subject: subject.into(),
        }
    }

    pub(super) fn unneeded(subject: impl Into<String>) -> Self {
        Self::new("no test needs {}", subject)
    }
}

impl fmt::Display for Hint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.sentence.replacen("{}", &self.subject, 1))
    }
}

/// Code for a hint: short, on one line, and in backticks.
pub(super) fn quote(code: &str) -> String {
    let mut one_line = code.to_owned();
    if code.contains('\n') {
        one_line = code.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    }
    format!("`{}`", shorten(&one_line, MAX_QUOTE_LENGTH))
}

#[derive(Clone, Debug)]
pub struct Mutant {
    pub place: Place,
    /// What takes the place of the original, as people read it. Empty when that was removed.
    pub replacement: String,
    pub kind: MutantKind,
    pub hint: Hint,
    /// The place under whose line it is reported: the start of its list, or else its own.
    pub heading: Place,
    pub fold: Option<Fold>,
    /// How it is folded if it survives, and no wider survivor stands for it.
    pub(super) minor: Option<Fold>,
    /// The bytes that are really replaced, which keeps the syntax whole.
    edited: Range<usize>,
    /// What is really put there.
    code: String,
    /// The bytes of the code that has no effect after the change.
    pub(super) disabled: Range<usize>,
}

impl Mutant {
    pub(super) fn new(kind: MutantKind, place: Place, replacement: &str, hint: Hint) -> Self {
        Self {
            replacement: replacement.to_owned(),
            kind,
            hint,
            heading: place.clone(),
            fold: None,
            minor: None,
            edited: place.bytes.clone(),
            code: replacement.to_owned(),
            disabled: 0..0,
            place,
        }
    }

    /// Takes away what is at `place`. `filler` does nothing, and keeps the syntax whole.
    pub(super) fn removal(kind: MutantKind, place: Place, filler: &str, hint: Hint) -> Self {
        let bytes = place.bytes.clone();
        let mutant = Self::new(kind, place, "", hint);
        mutant.written_as(filler).disabling(bytes)
    }

    /// Puts `code` into the source, while people still read the plain replacement.
    pub(super) fn written_as(mut self, code: &str) -> Self {
        self.code = code.to_owned();
        self
    }

    /// Replaces other bytes than those of its place.
    pub(super) fn written_at(mut self, bytes: Range<usize>) -> Self {
        self.edited = bytes;
        self
    }

    pub(super) fn disabling(mut self, bytes: Range<usize>) -> Self {
        self.disabled = bytes;
        self
    }

    pub(super) fn minor_if(mut self, is_minor: bool, fold: Fold) -> Self {
        self.minor = is_minor.then_some(fold);
        self
    }

    pub(super) fn under(mut self, heading: Place) -> Self {
        self.heading = heading;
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

    pub(super) fn is_ignored(&self) -> bool {
        is_line_ignored(&self.place) || is_line_ignored(&self.heading)
    }

    /// `copy` of the mutant's file, with this change in it.
    pub(super) fn applied_to(&self, copy: &Source) -> Source {
        let mut text = copy.text.to_string();
        text.replace_range(self.edited.clone(), &self.code);
        Source {
            text: text.into(),
            ..copy.clone()
        }
    }
}

fn is_line_ignored(place: &Place) -> bool {
    let lines: Vec<&str> = place.source.text.split('\n').collect();
    let index = place.line() - 1;
    if lines[index].contains(IGNORE_COMMENT) {
        return true;
    }
    let Some(above) = lines[..index].last() else {
        return false;
    };
    let is_comment = above.trim_start().starts_with(['/', '*']);
    is_comment && above.contains(IGNORE_COMMENT)
}
