//! What is wrong in a transcript or a file of events, without keeping the rest from being read.

use std::io;
use std::sync::Arc;

use wa_common::text::{counted, quoted};
use wa_runtime::Stop;

use crate::json::MAX_VALUES;
use crate::lines::MAX_LINE_LENGTH;
use crate::transcript::MAX_DOCUMENT_BYTES;

#[derive(Debug, thiserror::Error)]
pub enum ParseProblem {
    #[error("{file}, line {line}: {why}")]
    Line {
        file: Arc<str>,
        line: usize,
        why: BadLine,
    },
    #[error("{file} has no event: {why}")]
    File { file: Arc<str>, why: NoEventsReason },
    /// The calls of one tool in a transcript, whose events are not known.
    #[error("{file} has {} of {name} that wa cannot read", counted(*count, "call"))]
    UnreadCalls {
        file: Arc<str>,
        name: String,
        count: usize,
    },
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

/// Why a line was skipped.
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
pub enum NoEventsReason {
    #[error("it is empty")]
    Empty,
    #[error("none of its first lines is a JSON record of an agent that wa knows, or of --events")]
    UnknownFormat,
    #[error(
        "the records that wa can read have no prompt, command, MCP call or successful file tool"
    )]
    NoAction,
    #[error("wa can read only the ends of its turns")]
    OnlyStops,
    #[error("wa cannot read its calls of {}", .0.join(", "))]
    OnlyUnreadCalls(Vec<String>),
    #[error("all its work was copied from another transcript, and counts there")]
    OnlyCopies,
    #[error("{} of it cannot be read, and the others hold no action", counted(*.0, "line"))]
    BadLines(usize),
    #[error("it starts as one JSON document, but {0}")]
    BadDocument(BadLine),
    #[error("it is one JSON document of more than {} MiB", MAX_DOCUMENT_BYTES >> 20)]
    DocumentTooLarge,
    #[error("it is UTF-16, and must be UTF-8")]
    Utf16,
    /// With the name of the program that unpacks it.
    #[error("it is compressed, so unpack it with `{0} -d`")]
    Compressed(&'static str),
    #[error("it is a database, which wa never reads, so let the agent export the conversation")]
    Database,
    #[error("it cannot be read: {0}")]
    Unreadable(#[from] io::Error),
}
