//! Reads a principle's answers. A file that cannot be used is named, and the others still count.

use std::collections::{BTreeMap, HashMap};
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use wa_bundler::inputs::stamp_of;
use wa_common::files::read_capped;
use wa_common::text::without_bom;
use wa_common::{Diagnostic, Source};
use wa_runtime::{Detail, Event, EventFile, Memory, RemovedLine, SeenPath, SeenPaths};
use wa_test_harness::answers::{Answer, AnsweredEvent, KeptEvent};

use super::format::{
    AnswerFile, FOLDER, FORMAT, FormatOnly, StoredEvent, StoredPath, StoredProject, StoredRemoval,
    TextFile, numbers, text_file,
};
use crate::codes;

/// Far above the JSON of the largest text that an event can have.
const MAX_FILE_BYTES: usize = 32 << 20;

type Read<T> = Result<T, Diagnostic>;

#[derive(Default)]
pub(crate) struct StoredAnswers {
    pub(crate) events: Vec<AnsweredEvent>,
    /// The content of each usable answer, by its file.
    pub(super) files: BTreeMap<String, AnswerFile>,
    pub(crate) problems: Vec<Diagnostic>,
}

impl StoredAnswers {
    pub(crate) fn read(principle: &Path) -> Self {
        let mut stored = Self::default();
        let names = answer_files(principle).unwrap_or_else(|problem| {
            stored.problems.push(problem);
            Vec::new()
        });
        let mut reader = Reader {
            principle,
            texts: HashMap::new(),
        };
        let mut indexes = HashMap::new();
        for name in names {
            if let Err(problem) = stored.add(name, &mut reader, &mut indexes)
                && !stored.problems.contains(&problem)
            {
                stored.problems.push(problem);
            }
        }
        stored
    }

    /// `indexes` tells where in `events` each event is, so that its answers share one run.
    fn add(
        &mut self,
        name: String,
        reader: &mut Reader<'_>,
        indexes: &mut HashMap<(StoredEvent, StoredProject, Memory), usize>,
    ) -> Read<()> {
        let file: AnswerFile = parse(reader.principle, &name)?;
        let key = (
            file.event.clone(),
            file.project.clone(),
            file.memory.clone(),
        );
        let index = match indexes.get(&key) {
            Some(index) => *index,
            None => {
                self.events.push(AnsweredEvent {
                    kept: reader.event(&name, &file)?,
                    answers: Vec::new(),
                });
                indexes.insert(key, self.events.len() - 1);
                self.events.len() - 1
            }
        };
        let answered = &mut self.events[index];
        if let Some(line) = file.line
            && answered.kept.event.line(line, file.removed).is_none()
        {
            return Err(damaged(&name, &format!("its event has no line {line}")));
        }
        answered.answers.push(Answer {
            file: name.clone(),
            place: file.place.clone(),
            position: file.position(),
            label: file.answer,
            is_accepted: file.accepted,
        });
        self.files.insert(name, file);
        Ok(())
    }
}

/// A number that changes when the answers of the principle do.
pub(crate) fn stamp(principle: &Path) -> u64 {
    let answers = principle.join(FOLDER);
    let mut files = BTreeMap::new();
    for folder in [answers.join("texts"), answers] {
        let Ok(entries) = folder.read_dir() else {
            continue;
        };
        for entry in entries.flatten() {
            if entry.path().extension() == Some("json".as_ref()) {
                let metadata = entry.path().metadata().ok();
                let state = metadata.map(|file| (file.len(), file.modified().ok()));
                files.insert(entry.path(), state);
            }
        }
    }
    stamp_of(&files)
}

pub(super) fn answer_files(principle: &Path) -> Read<Vec<String>> {
    let entries = match principle.join(FOLDER).read_dir() {
        Ok(entries) => entries,
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        Err(cause) => return Err(damaged(FOLDER, &cause.to_string())),
    };
    let mut names = Vec::new();
    for entry in entries.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".json") && !name.starts_with('.') {
            names.push(format!("{FOLDER}/{name}"));
        }
    }
    names.sort();
    Ok(names)
}

fn damaged(name: &str, why: &str) -> Diagnostic {
    Diagnostic::new(codes::ANSWER_DAMAGED, format!("{name} is damaged: {why}"))
        .help("restore it from git, or delete it and answer again")
}

pub(super) fn parse<T: DeserializeOwned>(principle: &Path, name: &str) -> Read<T> {
    let bytes = read_capped(&principle.join(name), MAX_FILE_BYTES);
    let bytes = bytes.map_err(|why| damaged(name, &why.to_string()))?;
    let text = String::from_utf8_lossy(&bytes);
    let text = without_bom(&text);
    let unparsed = |cause: serde_json::Error| {
        let source = Source::new(name, &text.into());
        let mut line_start = 0;
        for line in text.split_inclusive('\n') {
            if line.starts_with("<<<<<<<") {
                let message = format!("{name} has a merge conflict");
                return Diagnostic::new(codes::ANSWER_DAMAGED, message)
                    .at(source.at(line_start..line_start + line.trim_end().len()))
                    .help("keep the answer that you agree on, and remove the markers");
            }
            line_start += line.len();
        }
        damaged(name, &cause.to_string())
    };
    let FormatOnly { format } = serde_json::from_str(text).map_err(unparsed)?;
    if format > FORMAT {
        let message =
            format!("{name} has the newer format {format}, and this wa reads up to {FORMAT}");
        return Err(Diagnostic::new(codes::ANSWER_TOO_NEW, message).help("update wa"));
    }
    serde_json::from_str(text).map_err(unparsed)
}

/// The text need not have the hash in its name any more, since it may have been redacted.
pub(super) fn read_text(principle: &Path, name: &str) -> Read<Arc<str>> {
    let file: TextFile<String> = parse(principle, name)?;
    Ok(file.lines.join("\n").into())
}

struct Reader<'a> {
    principle: &'a Path,
    texts: HashMap<String, Arc<str>>,
}

impl Reader<'_> {
    /// `answer` is the file that names the text.
    fn text(&mut self, answer: &str, wanted: &str) -> Read<Arc<str>> {
        if let Some(text) = self.texts.get(wanted) {
            return Ok(text.clone());
        }
        let name = text_file(wanted).ok_or_else(|| damaged(answer, "a text has a bad name"))?;
        if !self.principle.join(&name).exists() {
            return Err(damaged(answer, &format!("its text {name} is missing")));
        }
        let text = read_text(self.principle, &name)?;
        self.texts.insert(wanted.to_owned(), text.clone());
        Ok(text)
    }

    fn event(&mut self, answer: &str, file: &AnswerFile) -> Read<KeptEvent> {
        let StoredProject {
            root,
            path,
            seen,
            withheld,
        } = file.project.clone();
        let file_at = |relative_path, is_new| EventFile {
            path: path.clone(),
            relative_path,
            is_new,
        };
        let cwd = path.clone();
        let (text, detail) = match file.event.clone() {
            StoredEvent::Write {
                path,
                text,
                is_new,
                written,
                removed,
            } => {
                let detail = Detail::Write {
                    file: file_at(path, is_new),
                    written: self.written(answer, &text, written)?,
                    removed: self.removed(answer, removed)?,
                };
                (text, detail)
            }
            StoredEvent::Read { path, text } => (text, Detail::Read(file_at(path, false))),
            StoredEvent::Delete { path, text } => (text, Detail::Delete(file_at(path, false))),
            StoredEvent::Prompt { text } => (text, Detail::Prompt { cwd }),
            StoredEvent::Command { text } => (text, Detail::Command { cwd }),
            StoredEvent::Output { command, text } => (text, Detail::Output { cwd, command }),
            StoredEvent::Result {
                command,
                status,
                text,
            } => (
                text,
                Detail::Result {
                    cwd,
                    command,
                    status,
                },
            ),
            StoredEvent::Stop { text } => (text, Detail::Stop { cwd }),
            StoredEvent::Tool { server, tool, text } => (text, Detail::Tool { cwd, server, tool }),
        };
        let event = Event {
            text: self.text(answer, &text)?,
            project: root,
            detail,
        };
        Ok(KeptEvent {
            event: Arc::new(event),
            seen: seen.map(|seen| self.paths(answer, seen)).transpose()?,
            withheld,
            memory: file.memory.clone(),
        })
    }

    fn written(
        &mut self,
        answer: &str,
        text: &str,
        ranges: Option<String>,
    ) -> Read<Option<Vec<usize>>> {
        let Some(ranges) = ranges else {
            return Ok(None);
        };
        let line_count = self.text(answer, text)?.split('\n').count();
        match numbers(&ranges, line_count) {
            Some(lines) if lines.last() <= Some(&line_count) => Ok(Some(lines)),
            _ => Err(damaged(answer, "its written lines are not in its text")),
        }
    }

    fn removed(&mut self, answer: &str, removal: Option<StoredRemoval>) -> Read<Vec<RemovedLine>> {
        let Some(removal) = removal else {
            return Ok(Vec::new());
        };
        let text = self.text(answer, &removal.text)?;
        let lines: Vec<&str> = text.split('\n').collect();
        let numbers = numbers(&removal.lines, lines.len()).unwrap_or_default();
        if numbers.len() != lines.len() {
            return Err(damaged(answer, "its removed lines do not fit their text"));
        }
        let mut removed = Vec::new();
        for (number, line) in numbers.into_iter().zip(lines) {
            removed.push(RemovedLine(number, line.to_owned()));
        }
        Ok(removed)
    }

    fn paths(&mut self, answer: &str, all: BTreeMap<String, StoredPath>) -> Read<Arc<SeenPaths>> {
        let mut paths = SeenPaths::new();
        for (path, stored) in all {
            let seen = match stored {
                StoredPath::Missing => SeenPath::Missing,
                StoredPath::Other => SeenPath::Other,
                StoredPath::Folder => SeenPath::Folder,
                StoredPath::ListedFolder => SeenPath::ListedFolder,
                StoredPath::ListedFile => SeenPath::ListedFile,
                StoredPath::Size(size) => SeenPath::File(size),
                StoredPath::Unreadable(size) => SeenPath::Unreadable(size),
                StoredPath::Text(text) => SeenPath::Text(self.text(answer, &text)?),
            };
            paths.insert(path, seen);
        }
        Ok(Arc::new(paths))
    }
}
