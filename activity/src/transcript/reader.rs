//! Reads one transcript, a record at a time.

use std::sync::Arc;

use super::claude::ClaudeReader;
use super::codex::CodexReader;
use super::entry::{Actor, Entry};
use super::head::TranscriptFormat;
use super::pi::PiReader;
use super::record::Record;
use crate::input::Rewindable;
use crate::lines::Lines;
use crate::{BadLine, json};

enum RecordReader {
    ClaudeCode(ClaudeReader),
    Codex(CodexReader),
    Pi(PiReader),
    EventLines,
}

pub(super) struct TranscriptReader {
    pub(super) name: Arc<str>,
    /// The number and the time of the record that was read last, and who acted in it.
    pub(super) line: usize,
    pub(super) time: String,
    pub(super) actor: Actor,
    /// What that record says, until it is taken.
    pub(super) entries: Vec<Entry>,
    pub(super) has_action: bool,
    /// None once reading has failed.
    lines: Option<Lines<Box<dyn Rewindable>>>,
    records: RecordReader,
}

impl TranscriptReader {
    pub(super) fn new(
        name: Arc<str>,
        format: TranscriptFormat,
        content: Box<dyn Rewindable>,
    ) -> Self {
        Self {
            name,
            line: 0,
            time: String::new(),
            actor: Actor::default(),
            entries: Vec::new(),
            has_action: false,
            lines: Some(Lines::new(content)),
            records: match format {
                TranscriptFormat::ClaudeCode => RecordReader::ClaudeCode(ClaudeReader::default()),
                TranscriptFormat::Codex => RecordReader::Codex(CodexReader::default()),
                TranscriptFormat::Pi => RecordReader::Pi(PiReader::default()),
                TranscriptFormat::EventLines => RecordReader::EventLines,
            },
        }
    }

    /// Reads on until there are `entries`. False at the end of the transcript.
    pub(super) fn advance(&mut self) -> bool {
        while self.entries.is_empty() {
            match self.next_entries() {
                Ok(Some(entries)) => self.entries = entries,
                Ok(None) => return false,
                Err(why) => self.entries = vec![Entry::BadLine(why)],
            }
        }
        true
    }

    fn next_entries(&mut self) -> Result<Option<Vec<Entry>>, BadLine> {
        let Some(lines) = &mut self.lines else {
            return Ok(None);
        };
        let line = match lines.next_line() {
            Ok(Some(line)) => line,
            Ok(None) => return Ok(None),
            Err(cause) => {
                self.lines = None;
                self.line += 1;
                return Err(BadLine::Unreadable(cause));
            }
        };
        self.line = line.number;
        let text = line.text?;
        let record = Record::parse(&text)?;
        let entries = match &mut self.records {
            RecordReader::ClaudeCode(reader) => reader.read(&record, &mut self.actor),
            RecordReader::Codex(reader) => reader.read(&record, &mut self.actor),
            RecordReader::Pi(reader) => reader.read(&record, &mut self.actor),
            RecordReader::EventLines => vec![Entry::EventLine(json::parse(&text)?)],
        };
        if !entries.is_empty() {
            record.tag("timestamp").clone_into(&mut self.time);
        }
        Ok(Some(entries))
    }
}
