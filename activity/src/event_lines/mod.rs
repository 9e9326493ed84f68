//! A conversation that is written as one JSON event a line.

mod conversations;
mod line;
mod write;

use std::collections::BTreeSet;
use std::io::{Cursor, Read, Seek};
use std::iter;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use wa_common::files::absolute;
use wa_common::text;

use crate::input::Rewindable;
use crate::lines::Lines;
use crate::{
    Activity, ActivityError, BadLine, EventMaker, Input, Origin, ParseProblem, PendingStep, Result,
    Step, json, transcript,
};
pub(crate) use conversations::ConversationLines;
pub(crate) use line::EventLine;
pub use write::{action_lines, compact_line};

const MAX_CONVERSATION_BYTES: usize = 64 << 20;
const MAX_BAD_LINES: usize = 10;
const MAX_UNKNOWN_KEYS: usize = 10;
const MAX_REASON_LENGTH: usize = 300;

/// The conversation in `input`, which holds lines of events or an agent's transcript.
pub fn open(cwd: &Path, input: &Input) -> Result<Activity> {
    let name = input.name();
    let expanded = transcript::short_names::expand_argument(cwd, name.as_ref()).map(Input::File);
    let input = expanded.as_ref().unwrap_or(input);
    let mut content = input.rewindable(MAX_CONVERSATION_BYTES)?;
    if let Ok(header) = transcript::FileHeader::of(&mut content)
        && header.is_of_an_agent()
    {
        return Ok(transcript::single(cwd, &name, header, content));
    }
    input.check_text(&mut content, MAX_CONVERSATION_BYTES)?;
    checked(cwd, &name, content)
}

/// The events of `text`, which messages call `name`.
pub fn parse(cwd: &Path, name: &str, text: String) -> Result<Activity> {
    checked(cwd, name, Box::new(Cursor::new(text)))
}

/// No event is played unless every line is good, so the content is read twice: to check it, and
/// then a line at a time as the steps are needed.
fn checked(cwd: &Path, name: &str, mut content: Box<dyn Rewindable>) -> Result<Activity> {
    let unreadable = |cause| ActivityError::Unreadable {
        name: name.to_owned(),
        cause,
    };
    let (warnings, is_log) = EventLines::new(cwd, name, Lines::new(&mut content)).check()?;
    let mut ranges = None;
    if is_log {
        let conversations = ConversationLines::all_in(&mut content).map_err(unreadable)?;
        ranges = Some(conversations.into_iter().flat_map(|it| it.ranges).collect());
    }
    content.rewind().map_err(unreadable)?;
    let mut lines = EventLines::new(cwd, name, Lines::new(content).only(ranges));
    lines.actions = is_log.then_some(0);
    let steps = iter::from_fn(move || lines.next_step(|_, _, _| {}));
    let all = warnings.into_iter().map(Step::ParseProblem).chain(steps);
    Ok(Activity::new(all.map(PendingStep::ready)))
}

struct EventLines<R> {
    cwd: PathBuf,
    maker: EventMaker,
    name: Arc<str>,
    /// None once reading has failed.
    lines: Option<Lines<R>>,
    /// The number of the line that was read last.
    number: usize,
    /// How many actions a log has had so far. None for a file without conversations and actions,
    /// whose events have no [`Origin`].
    actions: Option<usize>,
}

impl<R: Read + Seek> EventLines<R> {
    fn new(cwd: &Path, name: &str, lines: Lines<R>) -> Self {
        Self {
            cwd: cwd.to_owned(),
            maker: EventMaker::new(cwd),
            name: name.into(),
            lines: Some(lines),
            number: 0,
            actions: None,
        }
    }

    /// Refuses a file with a bad line. Returns a warning for each key that means nothing, and
    /// whether the file groups its lines as a log does.
    fn check(mut self) -> Result<(Vec<ParseProblem>, bool)> {
        let mut is_log = false;
        let name = self.name.clone();
        let mut warnings = Vec::new();
        let mut unknown_keys = BTreeSet::new();
        let mut warn = |line: usize, parsed: &EventLine, json: &str| {
            is_log |= parsed.conversation.is_some() || parsed.is_same_action;
            for key in parsed.unknown_keys(json) {
                let key = text::shorten(&key, MAX_REASON_LENGTH);
                if warnings.len() < MAX_UNKNOWN_KEYS && unknown_keys.insert(key.clone()) {
                    let file = name.clone();
                    warnings.push(ParseProblem::UnknownKey { file, line, key });
                }
            }
        };
        let mut has_line = false;
        let mut bad_lines = Vec::new();
        while bad_lines.len() < MAX_BAD_LINES
            && let Some(step) = self.next_step(&mut warn)
        {
            has_line = true;
            // Like a file that is too large, a line that passes a limit is only skipped.
            if let Step::ParseProblem(ParseProblem::Line { file, line, why }) = step
                && !matches!(why, BadLine::TooLong | BadLine::TooManyValues)
            {
                let why = text::shorten(&why.to_string(), MAX_REASON_LENGTH);
                bad_lines.push(format!("{file}, line {line}: {why}"));
            }
        }
        if !has_line {
            return Err(ActivityError::NoEvents {
                name: name.to_string(),
            });
        }
        if !bad_lines.is_empty() {
            return Err(ActivityError::BadLines(bad_lines));
        }
        Ok((warnings, is_log))
    }

    /// `inspect` is shown the line's number, what was read from it, and its text.
    fn next_step(&mut self, inspect: impl FnOnce(usize, &EventLine, &str)) -> Option<Step> {
        let step = self.next_line(inspect)?.and_then(|line| self.step(line));
        Some(step.unwrap_or_else(|why| {
            Step::ParseProblem(ParseProblem::Line {
                file: self.name.clone(),
                line: self.number,
                why,
            })
        }))
    }

    fn next_line(
        &mut self,
        inspect: impl FnOnce(usize, &EventLine, &str),
    ) -> Option<std::result::Result<EventLine, BadLine>> {
        let line = match self.lines.as_mut()?.next_line() {
            Ok(line) => line?,
            Err(cause) => {
                self.lines = None;
                self.number += 1;
                return Some(Err(BadLine::Unreadable(cause)));
            }
        };
        self.number = line.number;
        let json = match line.text {
            Ok(json) => json,
            Err(why) => return Some(Err(why)),
        };
        let parsed = json::parse(&json).inspect(|parsed| inspect(line.number, parsed, &json));
        Some(parsed.map_err(BadLine::from))
    }

    fn step(&mut self, line: EventLine) -> std::result::Result<Step, BadLine> {
        let folder = line
            .cwd
            .as_ref()
            .map(|cwd| absolute(&self.cwd, Path::new(cwd)));
        let elsewhere = folder.map(|folder| EventMaker::new(&folder));
        let maker = elsewhere.as_ref().unwrap_or(&self.maker);
        let what = || format!("{}, line {}", self.name, self.number);
        let origin = self.actions.as_mut().map(|actions| {
            *actions += usize::from(!line.is_same_action);
            Origin {
                transcript: self.name.clone(),
                line: self.number,
                ordinal: None,
                conversation: conversations::name(&self.name, line.conversation.as_ref()),
                action: *actions,
                is_unseen: false,
                has_project_files: true,
            }
        });
        let step = line.into_step(maker, |path| path.into(), what)?;
        Ok(origin.into_iter().fold(step, Step::with_origin))
    }
}
