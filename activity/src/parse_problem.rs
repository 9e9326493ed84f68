//! What is wrong in a transcript or a file of events, without keeping the rest from being read.

use std::io;
use std::sync::Arc;

use wa_common::text::quoted;
use wa_runtime::Stop;

use crate::json::MAX_VALUES;
use crate::lines::MAX_LINE_LENGTH;

#[derive(Debug, thiserror::Error)]
pub enum ParseProblem {
    #[error("{file}, line {line}: {why}")]
    Line {
        file: Arc<str>,
        line: usize,
        why: BadLine,
    },
    #[error("{file} has no event: {why}")]
    File { file: Arc<str>, why: Eventless },
    #[error(
        "{file}, line {line}: {} {}, and is ignored",
        quoted(key),
        why_ignored(key)
    )]
    UnknownKey {
        file: Arc<str>,
        line: usize,
        key: String,
    },
}

fn why_ignored(key: &str) -> &'static str {
    if key == "written" {
        "is not a write's list of line numbers"
    } else {
        "is no key of this event"
    }
}

/// Why a line was passed over.
#[derive(Debug, thiserror::Error)]
pub enum BadLine {
    #[error("it is cut off")]
    CutOff,
    #[error("it is not JSON")]
    NotJson,
    #[error("it is longer than {} MiB", MAX_LINE_LENGTH >> 20)]
    TooLong,
    #[error("it has more than {MAX_VALUES} JSON values")]
    TooManyValues,
    #[error("the file cannot be read from here on: {0}")]
    Unreadable(io::Error),
    #[error("{}", .0.to_string().replace(" at line 1 column", " at column"))]
    NoEventLine(#[from] serde_json::Error),
    #[error("the path is empty")]
    EmptyPath,
    #[error("written has line {line}, and the content has lines 1 to {last}")]
    NoSuchLine { line: usize, last: usize },
    #[error("reading the input {0}")]
    ToolInput(#[from] Stop),
}

/// Why no event was found in a whole file.
#[derive(Debug, thiserror::Error)]
pub enum Eventless {
    #[error("none of its first lines is a JSON record of Claude Code, Codex, pi or --events")]
    UnknownFormat,
    #[error("it records no prompt and no tool call")]
    NoAction,
    #[error("it is UTF-16, and must be UTF-8")]
    Utf16,
    #[error("it cannot be read: {0}")]
    Unreadable(#[from] io::Error),
}
