//! What the host may answer, and the one place where an answer becomes a value for the isolate.

use std::sync::Arc;

use serde::Serialize;

use crate::project::{MAX_BYTES_READ, MAX_FILE_CALLS};
use crate::{Finding, Value};

#[derive(Debug)]
pub enum Answer {
    Nothing,
    /// Whether the host wants more findings, or more tests.
    WantsMore(bool),
    /// A path, the content of a file, or a memory as JSON.
    Text(Arc<str>),
    FileStats(FileStats),
    FolderEntries(Vec<FolderEntry>),
    FileError(FileError),
    /// The findings that `detect()` returns, or what it throws.
    Detected(Result<Vec<Finding>, DetectError>),
}

#[derive(Debug, Serialize)]
pub struct DetectError {
    pub message: String,
    /// The parts of the message that the registry's message has too.
    pub shared: Vec<String>,
}

impl From<String> for DetectError {
    fn from(message: String) -> Self {
        let shared = Vec::new();
        Self { message, shared }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EntryKind {
    File,
    Folder,
    Link,
    Other,
}

#[derive(Debug, Serialize)]
pub struct FileStats {
    pub kind: EntryKind,
    pub size: u64,
}

#[derive(Debug, Serialize)]
pub struct FolderEntry {
    pub name: String,
    pub kind: EntryKind,
}

/// Why a call of `node:fs` failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FileError {
    #[error("no such file or directory")]
    Missing,
    #[error("not a directory")]
    NotFolder,
    #[error("illegal operation on a directory")]
    IsFolder,
    #[error("more than {MAX_FILE_CALLS} file calls in one run")]
    TooManyCalls,
    #[error("more than {} MiB read in one run", MAX_BYTES_READ >> 20)]
    TooMuchRead,
}

impl FileError {
    /// The `code` of the error that Node would throw.
    fn code(self) -> &'static str {
        match self {
            Self::Missing => "ENOENT",
            Self::NotFolder => "ENOTDIR",
            Self::IsFolder => "EISDIR",
            Self::TooManyCalls => "EMFILE",
            Self::TooMuchRead => "EFBIG",
        }
    }
}

/// `Detected` in `host.d.ts`.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Detected {
    Findings(Vec<Finding>),
    Error(DetectError),
}

impl Answer {
    pub(crate) fn encode(self) -> Value {
        match self {
            Self::Nothing => Value::Undefined,
            Self::WantsMore(wants_more) => Value::Bool(wants_more),
            Self::Text(text) => Value::Text(text),
            Self::FileStats(stats) => json(&stats),
            Self::FolderEntries(entries) => json(&entries),
            // The isolate gets the list `[code, reason]`, which no file's content can be taken for.
            Self::FileError(error) => Value::Lines(format!("{}\n{error}", error.code()).into()),
            Self::Detected(Ok(findings)) => json(&Detected::Findings(findings)),
            Self::Detected(Err(error)) => json(&Detected::Error(error)),
        }
    }
}

/// `Json<T>` in `host.d.ts`.
pub(super) fn json(value: &impl Serialize) -> Value {
    // The protocol's types have no map with odd keys, which is all that could fail here.
    serde_json::to_string(value).unwrap_or_default().into()
}
