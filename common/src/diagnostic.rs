//! What is wrong, where, and how to fix it. Every crate reports to authors in this one form.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, Serializer};

use crate::{Code, Place, Severity};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The code decides what a program does with the diagnostic. The message is only for people.
    pub code: &'static Code,
    pub severity: Severity,
    pub message: String,
    pub places: Vec<Place>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(code: &'static Code, message: impl Into<String>) -> Self {
        Self {
            code,
            severity: code.severity,
            message: message.into(),
            places: Vec::new(),
            help: None,
        }
    }

    pub fn at(self, place: Place) -> Self {
        self.at_all([place])
    }

    pub fn at_all(mut self, places: impl IntoIterator<Item = Place>) -> Self {
        self.places.extend(places);
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn is_problem(&self) -> bool {
        self.severity == Severity::Problem
    }

    pub fn is_warning(&self) -> bool {
        matches!(self.severity, Severity::Unportable | Severity::Warning)
    }

    pub fn is_note(&self) -> bool {
        self.severity == Severity::Note
    }

    /// Whether the diagnostic fails its principle. Under `strict`, a warning does too.
    pub fn fails(&self, strict: bool) -> bool {
        self.is_problem() || (strict && self.is_warning())
    }

    /// The diagnostic as it counts in an upload, where nothing unportable is taken.
    pub fn for_upload(mut self) -> Self {
        if self.severity == Severity::Unportable {
            self.severity = Severity::Problem;
        }
        self
    }

    /// The one place to name where there is room for only one: the author's own code comes first.
    pub fn main_place(&self) -> Option<&Place> {
        let own = self.places.iter().find(|place| place.source.is_own());
        own.or(self.places.first())
    }
}

/// The places, the message and the help without a source excerpt, as JSON's text lists have them.
impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.places.is_empty() {
            let places: Vec<String> = self.places.iter().map(Place::to_string).collect();
            write!(out, "{}: ", places.join(", "))?;
        }
        out.write_str(&self.message)?;
        if let Some(help) = &self.help {
            write!(out, "\nhelp: {help}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Diagnostic {}

/// A problem, a warning or a note.
#[derive(Serialize, JsonSchema)]
struct DiagnosticJson<'a> {
    /// A stable name, such as advice-length.
    code: &'a str,
    severity: SeverityJson,
    /// Whether the registry would refuse the principle for it, though wa can run it.
    unportable: bool,
    message: &'a str,
    help: Option<&'a str>,
    /// A path from the principle's folder.
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum SeverityJson {
    Problem,
    Warning,
    Note,
}

impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let place = self.main_place();
        let json = DiagnosticJson {
            code: self.code.name,
            severity: match self.severity {
                Severity::Problem => SeverityJson::Problem,
                Severity::Unportable | Severity::Warning => SeverityJson::Warning,
                Severity::Note => SeverityJson::Note,
            },
            unportable: self.code.severity == Severity::Unportable,
            message: &self.message,
            help: self.help.as_deref(),
            file: place.map(|place| &*place.source.name),
            line: place.map(Place::line),
            column: place.map(Place::column),
        };
        json.serialize(serializer)
    }
}

impl JsonSchema for Diagnostic {
    fn schema_name() -> Cow<'static, str> {
        "Diagnostic".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        DiagnosticJson::json_schema(generator)
    }
}
