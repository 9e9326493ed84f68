//! Reads one transcript, a record at a time.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use wa_common::text::shorten;

use super::RecordReader;
use super::entry::{Context, Entries, Entry};
use super::header::read_document;
use super::listing::Transcript;
use super::record::Record;
use crate::action::Action;
use crate::input::Rewindable;
use crate::lines::Lines;
use crate::{BadLine, NoEventsReason, ParseProblem, json};

/// Past these limits, the names of unread calls are lumped together or cut.
const MAX_NAMES: usize = 50;
const MAX_NAME_LENGTH: usize = 80;

pub(super) struct TranscriptReader {
    pub(super) name: Arc<str>,
    pub(super) tally: Tally,
    entries: Entries,
    /// [`crate::Origin::ordinal`] for each of the entries, the last first.
    ordinals: Vec<Option<usize>>,
    /// None once all has been read, or reading has failed.
    lines: Option<Lines<Box<dyn Rewindable>>>,
    /// None for a file of events.
    records: Option<Box<dyn RecordReader>>,
}

impl TranscriptReader {
    pub(super) fn open(transcript: Transcript) -> Result<Self, NoEventsReason> {
        let mut content = transcript.content.open()?;
        let mut reader = Self {
            name: transcript.name,
            tally: Tally::default(),
            entries: Entries::default(),
            ordinals: Vec::new(),
            lines: None,
            records: transcript.header.format.map(|format| (format.reader)()),
        };
        if transcript.header.is_document
            && let Some(records) = &mut reader.records
        {
            let text = read_document(&mut content)?;
            let record = Record::parse(&text).map_err(NoEventsReason::BadDocument)?;
            reader.entries.context.line = 1;
            records.read(&record, &mut reader.entries);
            records.finish(&mut reader.entries);
        } else {
            let ranges = transcript.part.map(|part| part.ranges);
            reader.lines = Some(Lines::new(content).only(ranges));
        }
        Ok(reader)
    }

    /// The time of the next entry.
    pub(super) fn time(&self) -> &str {
        let next = self.entries.queue.front();
        next.map_or("", |(context, _)| &context.time)
    }

    /// The next entry and its ordinal, after [`Self::advance`] has found one.
    pub(super) fn pop(&mut self) -> Option<(Context, Entry, Option<usize>)> {
        let (context, entry) = self.entries.queue.pop_front()?;
        Some((context, entry, self.ordinals.pop().flatten()))
    }

    /// Reads on until there is an entry. False at the end of the transcript.
    pub(super) fn advance(&mut self) -> bool {
        while self.entries.queue.is_empty() && self.lines.is_some() {
            if let Err(why) = self.read_line() {
                self.entries.push(Entry::BadLine(why));
            }
            if let (None, Some(records)) = (&self.lines, &mut self.records) {
                records.finish(&mut self.entries);
            }
        }
        if self.ordinals.is_empty() {
            self.number_entries();
        }
        !self.entries.queue.is_empty()
    }

    fn read_line(&mut self) -> Result<(), BadLine> {
        let context = &mut self.entries.context;
        let line = match self.lines.as_mut().map(Lines::next_line) {
            Some(Ok(Some(line))) => line,
            Some(Err(cause)) => {
                self.lines = None;
                context.line += 1;
                return Err(BadLine::Unreadable(cause));
            }
            _ => {
                self.lines = None;
                return Ok(());
            }
        };
        context.line = line.number;
        context.id = None;
        let text = line.text?;
        let record = Record::parse_line(&text)?;
        if record.has("timestamp") {
            record.tag("timestamp").clone_into(&mut context.time);
        }
        match &mut self.records {
            Some(records) => records.read(&record, &mut self.entries),
            None => self.entries.push(Entry::EventLine(json::parse(&text)?)),
        }
        Ok(())
    }

    /// Numbers the entries of a line whose events would otherwise have the same place.
    fn number_entries(&mut self) {
        let key = |(context, entry): &(Context, Entry)| match entry {
            Entry::Action(Action::Output { .. }) => Some((context.line, "output")),
            Entry::Action(_) => Some((context.line, "text")),
            Entry::Files(_) => Some((context.line, "file")),
            _ => None,
        };
        let keys: Vec<_> = self.entries.queue.iter().map(key).collect();
        let mut alike = HashMap::<_, usize>::new();
        let mut in_line = HashMap::<_, usize>::new();
        for key in keys.iter().flatten() {
            *alike.entry(key).or_default() += 1;
        }
        let ordinal = |key: &Option<(usize, &str)>| {
            let key = key.as_ref()?;
            let count = in_line.entry(key.0).or_default();
            *count += 1;
            (alike[key] > 1).then_some(*count)
        };
        self.ordinals = keys.iter().map(ordinal).collect();
        self.ordinals.reverse();
    }
}

/// What came of a transcript's entries.
#[derive(Default)]
pub(super) struct Tally {
    pub(super) actions: usize,
    /// The actions that end a turn. They do not show that the turn's work could be read.
    pub(super) stops: usize,
    pub(super) copied_actions: usize,
    pub(super) bad_lines: usize,
    unread_calls: BTreeMap<String, usize>,
}

impl Tally {
    pub(super) fn add_unread_call(&mut self, name: &str) {
        let mut name = shorten(name, MAX_NAME_LENGTH);
        if name.is_empty() {
            "(no name)".clone_into(&mut name);
        } else if self.unread_calls.len() >= MAX_NAMES && !self.unread_calls.contains_key(&name) {
            "(others)".clone_into(&mut name);
        }
        *self.unread_calls.entry(name).or_default() += 1;
    }

    /// What there is to say about the whole `file`.
    pub(super) fn into_problems(self, file: Arc<str>) -> Vec<ParseProblem> {
        let why = if self.actions > self.stops {
            None
        } else if self.stops > 0 {
            Some(NoEventsReason::OnlyStops)
        } else if !self.unread_calls.is_empty() {
            let names = self.unread_calls.keys().cloned().collect();
            Some(NoEventsReason::OnlyUnreadCalls(names))
        } else if self.copied_actions > 0 {
            Some(NoEventsReason::OnlyCopies)
        } else if self.bad_lines > 0 {
            Some(NoEventsReason::BadLines(self.bad_lines))
        } else {
            Some(NoEventsReason::NoAction)
        };
        let mut problems = Vec::new();
        for (name, count) in self.unread_calls {
            let file = file.clone();
            problems.push(ParseProblem::UnreadCalls { file, name, count });
        }
        problems.extend(why.map(|why| ParseProblem::File { file, why }));
        problems
    }
}
