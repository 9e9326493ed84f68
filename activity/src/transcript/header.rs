//! Tells from its first records what a file is.

use std::io::Read;

use super::TranscriptFormat;
use super::record::Record;
use crate::NoEventsReason;
use crate::agents::AGENTS;
use crate::input::{Rewindable, is_utf16};
use crate::lines::{Lines, MAX_LINE_LENGTH};

/// A transcript shows what it is within a few lines. These limits end the look at any other file.
const MAX_LINES: usize = 1000;
const MAX_BYTES: u64 = 2 * MAX_LINE_LENGTH as u64;
/// The last line on which a document may start. An exporter may print a line of its own first.
const MAX_DOCUMENT_START: usize = 3;
/// A transcript that is one JSON document has to be in memory as a whole.
pub(crate) const MAX_DOCUMENT_BYTES: usize = 128 << 20;

/// What the start of a transcript says about its conversation.
#[derive(Clone, Default)]
pub(crate) struct Header {
    /// The id that a conversation shares with its subagents.
    pub(crate) session: Option<String>,
    pub(crate) is_subagent: bool,
    /// A time that sorts as text. By default, the first `timestamp` in the file.
    pub(crate) started: String,
}

#[derive(Clone)]
pub(crate) struct FileHeader {
    /// None for a file of events.
    pub(super) format: Option<&'static TranscriptFormat>,
    /// The file is one record over many lines, and not a record a line.
    pub(super) is_document: bool,
    pub(super) conversation: Header,
}

impl FileHeader {
    /// Leaves `content` at its start.
    pub(crate) fn of(content: &mut dyn Rewindable) -> Result<Self, NoEventsReason> {
        let header = check_signature(content).and_then(|()| Self::search(content));
        content.rewind()?;
        header
    }

    pub(crate) fn is_of_an_agent(&self) -> bool {
        self.format.is_some()
    }

    fn search(content: &mut dyn Rewindable) -> Result<Self, NoEventsReason> {
        let mut lines = Lines::new(Read::take(&mut *content, MAX_BYTES));
        let mut started = String::new();
        let mut why = NoEventsReason::Empty;
        let mut may_be_document = false;
        while let Some(line) = lines.next_line()?
            && line.number <= MAX_LINES
        {
            // A document on one line may pass the limits of a line.
            let text = line.text.as_deref();
            may_be_document |=
                line.number <= MAX_DOCUMENT_START && text.map_or(true, |it| it.ends_with('{'));
            why = NoEventsReason::UnknownFormat;
            let record = line.text.as_deref().ok().map(Record::parse);
            let Some(Ok(record)) = record else {
                continue;
            };
            if started.is_empty() {
                record.tag("timestamp").clone_into(&mut started);
            }
            if let Some(mut header) = Self::of_record(&record) {
                if header.conversation.started.is_empty() {
                    header.conversation.started = started;
                }
                return Ok(header);
            }
        }
        if !may_be_document {
            return Err(why);
        }
        content.rewind()?;
        let text = read_document(content)?;
        let header = match Record::parse(&text) {
            Ok(record) => Self::of_record(&record),
            // Source code has braces too, but seldom a quote after them.
            Err(problem)
                if text
                    .trim_start_matches(['{', ' ', '\t', '\r', '\n'])
                    .starts_with('"') =>
            {
                return Err(NoEventsReason::BadDocument(problem));
            }
            Err(_) => None,
        };
        Ok(Self {
            is_document: true,
            ..header.filter(Self::is_of_an_agent).ok_or(why)?
        })
    }

    fn of_record(record: &Record<'_>) -> Option<Self> {
        let mut formats = AGENTS.iter().map(|agent| agent.transcripts());
        let (format, conversation) = if record.tag("event").is_empty() {
            formats.find_map(|format| Some((Some(format), (format.recognize)(record)?)))?
        } else {
            (None, Header::default())
        };
        Some(Self {
            format,
            is_document: false,
            conversation,
        })
    }
}

/// Refuses a file whose first bytes show that it is no text in UTF-8. A database may hold
/// credentials, so nothing more of it is read.
fn check_signature(content: &mut dyn Rewindable) -> Result<(), NoEventsReason> {
    let mut start = Vec::new();
    content.rewind()?;
    Read::take(&mut *content, 16).read_to_end(&mut start)?;
    content.rewind()?;
    match start[..] {
        _ if is_utf16(&start) => Err(NoEventsReason::Utf16),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Err(NoEventsReason::Compressed("zstd")),
        [0x1f, 0x8b, ..] => Err(NoEventsReason::Compressed("gzip")),
        // The second is the write-ahead log of such a database.
        [b'S', b'Q', b'L', b'i', b't', b'e', ..] | [0x37, 0x7f, 0x06, ..] => {
            Err(NoEventsReason::Database)
        }
        _ => Ok(()),
    }
}

/// The text from the first brace on, with its lines at their numbers.
pub(super) fn read_document(content: &mut dyn Rewindable) -> Result<String, NoEventsReason> {
    let mut bytes = Vec::new();
    Read::take(content, MAX_DOCUMENT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_DOCUMENT_BYTES {
        return Err(NoEventsReason::DocumentTooLarge);
    }
    let text = String::from_utf8_lossy(&bytes);
    let Some(start) = text.find('{') else {
        return Ok(String::new());
    };
    Ok("\n".repeat(text[..start].matches('\n').count()) + &text[start..])
}
