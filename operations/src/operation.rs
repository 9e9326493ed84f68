//! The one shape that all operations have.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer};
use wa_common::Diagnostic;

use crate::{BrokenPrinciple, OperationError, Result};

/// A request, and the function that answers it.
///
/// A report's `Serialize` is the JSON of `--json`, which scripts rely on. What only people need,
/// such as the source around a place, is in fields that serde skips. The doc comments of a request
/// and a report become the descriptions in the schemas of the MCP tools.
pub trait Operation {
    /// A piece of the result that is worth showing before the rest is done, such as one principle.
    type Part;
    type Report: Report;

    /// `cwd` is the absolute folder from which the request's paths start. A failed test is a
    /// report. An error means that the operation could not be carried out.
    fn run(&self, cwd: &Path, observer: &mut dyn Observer<Self::Part>) -> Result<Self::Report>;
}

pub trait Report {
    fn is_ok(&self) -> bool {
        true
    }

    /// What the user has to be told after the report, such as that a filter chose no test.
    fn error(&self) -> Option<OperationError> {
        None
    }
}

/// What any operation may tell while it runs.
pub enum Progress<'a> {
    /// The work has this many pieces, which are called `noun`.
    Started {
        total: usize,
        noun: &'static str,
    },
    /// One more piece is done.
    Advanced,
    /// A principle does not build, and the operation goes on without it.
    Broken(&'a BrokenPrinciple),
    Notice(&'a Diagnostic),
}

/// The front end's side of a running operation.
pub trait Observer<Part> {
    fn progress(&mut self, _progress: Progress<'_>) {}

    fn part(&mut self, _part: &Part) {}

    /// Asks the user a question to which the answer is yes or no.
    fn confirm(&mut self, _question: &str) -> bool {
        false
    }
}

/// The observer of a caller that wants only the report.
pub struct Unobserved;

impl<Part> Observer<Part> for Unobserved {}

/// Reads a list of paths in a request. One path alone stands for a list of one.
pub(crate) fn one_or_many<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<Vec<PathBuf>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "it must be a list of paths")]
    enum GivenPaths {
        One(PathBuf),
        Many(Vec<PathBuf>),
    }
    let paths = match GivenPaths::deserialize(deserializer)? {
        GivenPaths::One(path) => vec![path],
        GivenPaths::Many(paths) => paths,
    };
    // An empty path would stand for the working folder, which nobody means by it.
    if paths.iter().any(|path| path.as_os_str().is_empty()) {
        return Err(serde::de::Error::custom("a path cannot be empty"));
    }
    Ok(paths)
}
