//! What is wrong, where, and how to mend it. Every crate reports to authors in this one form.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

/// A file that a diagnostic can point into.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    /// Its path in an upload: `detector.ts`, or `node_modules/yaml/index.js`.
    pub name: Arc<str>,
    pub text: Arc<str>,
    /// Where a package's file really is.
    pub on_disk: Option<Arc<PathBuf>>,
}

impl Source {
    pub fn new(name: &str, text: &Arc<str>) -> Self {
        Self {
            name: name.into(),
            text: text.clone(),
            on_disk: None,
        }
    }

    /// Whether it is the principle's own, and not a package's.
    pub fn is_own(&self) -> bool {
        crate::package_of(&self.name).is_none()
    }

    pub fn at(&self, bytes: Range<usize>) -> Place {
        let start = self.text.floor_char_boundary(bytes.start);
        Place {
            source: self.clone(),
            bytes: start..self.text.ceil_char_boundary(bytes.end.max(start)),
        }
    }

    /// The first occurrence of `needle`, or else the start.
    pub fn find(&self, needle: &str) -> Place {
        self.at(self
            .text
            .find(needle)
            .map_or(0..0, |at| at..at + needle.len()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub source: Source,
    pub bytes: Range<usize>,
}

impl Place {
    /// Counted from 1.
    pub fn line(&self) -> usize {
        self.source.text[..self.bytes.start].matches('\n').count() + 1
    }

    /// In characters, counted from 1.
    pub fn column(&self) -> usize {
        self.source.text[..self.bytes.start]
            .chars()
            .rev()
            .take_while(|it| *it != '\n')
            .count()
            + 1
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.bytes.clone()]
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{}:{}:{}",
            self.source.name,
            self.line(),
            self.column()
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Fails the principle.
    Problem,
    /// A warning that the registry would refuse, so publishing does too.
    Unportable,
    /// Fails the principle under `--strict`.
    Warning,
    /// Never fails it.
    Note,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub places: Vec<Place>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self {
            severity,
            message: message.into(),
            places: Vec::new(),
            help: None,
        }
    }

    pub fn problem(message: impl Into<String>) -> Self {
        Self::new(Severity::Problem, message)
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message)
    }

    pub fn at(self, place: Place) -> Self {
        self.at_all([place])
    }

    pub fn at_all(mut self, places: impl IntoIterator<Item = Place>) -> Self {
        self.places.extend(places);
        self
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }

    pub fn is_problem(&self) -> bool {
        self.severity == Severity::Problem
    }

    /// As it counts in an upload, where nothing unportable is taken.
    pub fn for_upload(self) -> Self {
        if self.severity == Severity::Unportable {
            Self {
                severity: Severity::Problem,
                ..self
            }
        } else {
            self
        }
    }

    /// Under `strict`, a warning fails a principle too.
    pub fn fails(&self, strict: bool) -> bool {
        self.is_problem() || (strict && self.is_warning())
    }

    pub fn is_warning(&self) -> bool {
        matches!(self.severity, Severity::Unportable | Severity::Warning)
    }
}

/// All of it without a source excerpt, as JSON reports have it.
impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places: Vec<String> = self.places.iter().map(Place::to_string).collect();
        if !places.is_empty() {
            write!(out, "{}: ", places.join(", "))?;
        }
        out.write_str(&self.message)?;
        self.help
            .iter()
            .try_for_each(|help| write!(out, "\nhelp: {help}"))
    }
}

impl std::error::Error for Diagnostic {}
