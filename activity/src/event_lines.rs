//! A conversation that is written as one JSON event a line.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use wa_common::files::{absolute, slashed};
use wa_common::text::{self, BOM};
use wa_runtime::disk::{self, NoEvent};
use wa_runtime::{Detail, Event, Stop};

use crate::{
    Activity, ActivityError, EventMaker, Occurrence, PendingStep, Result, Step, WrittenLines, json,
};

pub const LARGEST_CONVERSATION: usize = 64 << 20;
const MOST_BAD_LINES: usize = 10;
const LONGEST_REASON: usize = 300;

#[derive(Deserialize, Serialize)]
#[serde(expecting = "an object such as {\"event\": \"prompt\", \"text\": \"…\"}")]
struct EventLine {
    #[serde(flatten)]
    event: GivenEvent,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cwd: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(
    tag = "event",
    rename_all = "lowercase",
    rename_all_fields = "camelCase"
)]
enum GivenEvent {
    Write {
        path: String,
        content: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        before: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        is_new: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        written: Option<Vec<usize>>,
    },
    Read {
        path: String,
        content: String,
    },
    Delete {
        path: String,
        content: String,
    },
    Prompt {
        text: String,
    },
    Command {
        text: String,
    },
    Output {
        command: String,
        text: String,
    },
    Tool {
        server: String,
        tool: String,
        input: Option<Map<String, Value>>,
    },
    Compact {},
}

#[derive(Debug, thiserror::Error)]
enum BadLine {
    #[error("{}", .0.to_string().replace(" at line 1 column", " at column"))]
    Json(#[from] serde_json::Error),
    #[error("the path is empty")]
    EmptyPath,
    #[error("written has line {line}, and the content has lines 1 to {last}")]
    NoSuchLine { line: usize, last: usize },
    #[error("reading the input {0}")]
    ToolInput(#[from] Stop),
}

/// The events of `text`, which messages call `name`. No event is played unless every line is good,
/// so the text is read twice: to check it, and then a line at a time as the steps are needed.
pub fn parse(cwd: &Path, name: &str, text: String) -> Result<Activity> {
    let mut lines = EventLines {
        cwd: cwd.to_owned(),
        maker: EventMaker::new(cwd),
        name: name.to_owned(),
        text,
        offset: 0,
        number: 0,
    };
    lines.check()?;
    lines.offset = 0;
    lines.number = 0;
    Ok(Activity::new(lines.flatten().map(PendingStep::ready)))
}

struct EventLines {
    cwd: PathBuf,
    maker: EventMaker,
    name: String,
    text: String,
    /// Where the next line starts.
    offset: usize,
    /// The number of the line that was read last.
    number: usize,
}

impl Iterator for EventLines {
    type Item = std::result::Result<Step, BadLine>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let line = self.text[self.offset..].split_inclusive('\n').next()?;
            self.offset += line.len();
            self.number += 1;
            if !text::trim(line).is_empty() {
                // A byte order mark can start any line of files that were joined.
                let json = line.trim_start_matches(BOM).trim_end_matches(['\r', '\n']);
                return Some(self.step(json));
            }
        }
    }
}

impl EventLines {
    fn check(&mut self) -> Result<()> {
        let mut has_line = false;
        let mut bad_lines = Vec::new();
        while bad_lines.len() < MOST_BAD_LINES
            && let Some(step) = self.next()
        {
            has_line = true;
            if let Err(why) = step {
                let why = text::shorten(&why.to_string(), LONGEST_REASON);
                bad_lines.push(format!("{}: {why}", self.place()));
            }
        }
        if !has_line {
            return Err(ActivityError::NoEvents {
                name: self.name.clone(),
            });
        }
        if !bad_lines.is_empty() {
            return Err(ActivityError::BadLines(bad_lines));
        }
        Ok(())
    }

    fn place(&self) -> String {
        format!("{}, line {}", self.name, self.number)
    }

    fn step(&self, json: &str) -> std::result::Result<Step, BadLine> {
        let EventLine { event, agent, cwd } = json::parse(json)?;
        let elsewhere = cwd.map(|cwd| EventMaker::new(&absolute(&self.cwd, Path::new(&cwd))));
        let maker = elsewhere.as_ref().unwrap_or(&self.maker);
        let mut earlier_text = None;
        let made: std::result::Result<Event, NoEvent> = match event {
            GivenEvent::Write {
                path,
                content,
                before,
                is_new,
                written,
            } => {
                let path = file_path(&path)?;
                let is_new = is_new.unwrap_or(false);
                earlier_text = before;
                let before = earlier_text.as_deref();
                let written = match written {
                    Some(numbers) => Some(written_lines(numbers, &content)?),
                    None => None,
                };
                disk::text_of(content.as_bytes()).map(|text| match written {
                    Some(lines) => maker.write_lines(&path, &text, lines, before, is_new),
                    None => maker.write(&path, &text, before, is_new),
                })
            }
            GivenEvent::Read { path, content } => {
                let path = file_path(&path)?;
                disk::text_of(content.as_bytes()).map(|text| maker.read(&path, &text))
            }
            GivenEvent::Delete { path, content } => {
                let path = file_path(&path)?;
                disk::text_of(content.as_bytes()).map(|text| maker.delete(&path, &text))
            }
            GivenEvent::Prompt { text } => Ok(maker.prompt(&text)),
            GivenEvent::Command { text } => Ok(maker.command(&text)),
            GivenEvent::Output { command, text } => maker.output(&command, &text),
            GivenEvent::Tool {
                server,
                tool,
                input,
            } => Ok(maker.tool(&server, &tool, input.unwrap_or_default())?),
            GivenEvent::Compact {} => return Ok(Step::Compact { agent }),
        };
        let made = made.map(|event| Occurrence {
            before: earlier_text,
            agent,
            ..Occurrence::new(event)
        });
        Ok(Step::of(|| self.place(), made))
    }
}

fn file_path(given: &str) -> std::result::Result<PathBuf, BadLine> {
    if given.is_empty() {
        return Err(BadLine::EmptyPath);
    }
    Ok(given.replace('\\', "/").into())
}

fn written_lines(
    mut numbers: Vec<usize>,
    content: &str,
) -> std::result::Result<WrittenLines, BadLine> {
    let last = content.matches('\n').count() + 1;
    if let Some(&line) = numbers.iter().find(|line| !(1..=last).contains(*line)) {
        return Err(BadLine::NoSuchLine { line, last });
    }
    numbers.sort_unstable();
    numbers.dedup();
    Ok(WrittenLines::These(numbers))
}

/// The line, with its newline, from which [`parse`] makes `occurrence` again. `cwd` is the folder
/// that the agent worked in.
pub fn line_of(occurrence: &Occurrence, cwd: &Path) -> String {
    let event = &occurrence.event;
    let text = event.text.to_string();
    let given = match event.detail.clone() {
        Detail::Write { file, written, .. } => {
            let before = occurrence.before.clone();
            // Beside an earlier text, a line without `written` stands for the changed lines.
            let every_line = before.as_ref().map(|_| (1..=event.line_count()).collect());
            GivenEvent::Write {
                path: file.path,
                content: text,
                before,
                is_new: Some(file.is_new),
                written: written.or(every_line),
            }
        }
        Detail::Read(file) => GivenEvent::Read {
            path: file.path,
            content: text,
        },
        Detail::Delete(file) => GivenEvent::Delete {
            path: file.path,
            content: text,
        },
        Detail::Prompt { .. } => GivenEvent::Prompt { text },
        Detail::Command { .. } => GivenEvent::Command { text },
        Detail::Output { command, .. } => GivenEvent::Output { command, text },
        Detail::Tool { server, tool, .. } => GivenEvent::Tool {
            server,
            tool,
            input: json::parse(&text).ok(),
        },
    };
    serialized(&EventLine {
        event: given,
        agent: occurrence.agent.clone(),
        cwd: Some(slashed(cwd)),
    })
}

/// The line, with its newline, that stands for a compaction.
pub fn compact_line(agent: Option<&str>) -> String {
    serialized(&EventLine {
        event: GivenEvent::Compact {},
        agent: agent.map(str::to_owned),
        cwd: None,
    })
}

fn serialized(line: &EventLine) -> String {
    // Strings, numbers and JSON values always serialise.
    serde_json::to_string(line).unwrap_or_default() + "\n"
}
