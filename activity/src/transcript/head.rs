//! Tells from its first records what a file is.

use std::io::Read;

use super::record::Record;
use crate::Eventless;
use crate::input::{Rewindable, first_two_bytes, is_utf16};
use crate::lines::{Lines, MAX_LINE_LENGTH};

/// A transcript shows what it is within a few lines. These limits end the look at any other file.
const MAX_LINES: usize = 1000;
const MAX_BYTES: u64 = 2 * MAX_LINE_LENGTH as u64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TranscriptFormat {
    ClaudeCode,
    Codex,
    Pi,
    EventLines,
}

pub(crate) struct Head {
    pub(super) format: TranscriptFormat,
    /// The id that a conversation shares with its subagents.
    pub(super) session: Option<String>,
    pub(super) is_subagent: bool,
    /// The time of the first record. All agents write times that sort as text.
    pub(super) started: String,
}

impl Head {
    /// Leaves `content` at its start.
    pub(crate) fn of(content: &mut dyn Rewindable) -> Result<Self, Eventless> {
        if is_utf16(&first_two_bytes(content)?) {
            return Err(Eventless::Utf16);
        }
        let mut head = None;
        let mut lines = Lines::new(Read::take(&mut *content, MAX_BYTES));
        while head.is_none()
            && let Some(line) = lines.next_line()?
            && line.number <= MAX_LINES
        {
            if let Ok(text) = &line.text
                && let Ok(record) = Record::parse(text)
            {
                head = Self::of_record(&record);
            }
        }
        content.rewind()?;
        head.ok_or(Eventless::UnknownFormat)
    }

    pub(crate) fn is_of_an_agent(&self) -> bool {
        self.format != TranscriptFormat::EventLines
    }

    fn of_record(record: &Record<'_>) -> Option<Self> {
        let head = |format, session, is_subagent| Self {
            format,
            session,
            is_subagent,
            started: record.tag("timestamp").to_owned(),
        };
        if !record.tag("event").is_empty() {
            return Some(head(TranscriptFormat::EventLines, None, false));
        }
        match record.tag("type") {
            "user" | "assistant" if record.has("message") => {
                let is_subagent = record.is_true("isSidechain");
                Some(head(
                    TranscriptFormat::ClaudeCode,
                    record.text("sessionId"),
                    is_subagent,
                ))
            }
            "session_meta" => {
                let meta = record.object("payload");
                let parent = meta.text("parent_thread_id");
                let is_subagent = parent.is_some();
                let session = meta.text("session_id").or(parent).or(meta.text("id"));
                Some(head(TranscriptFormat::Codex, session, is_subagent))
            }
            "event_msg" if record.has("payload") => {
                Some(head(TranscriptFormat::Codex, None, false))
            }
            "session" if record.has("cwd") => Some(head(TranscriptFormat::Pi, None, false)),
            "message" if record.has("message") => Some(head(TranscriptFormat::Pi, None, false)),
            _ => None,
        }
    }
}
