//! The inputs that stress derives from the tests' own events.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;
use wa_common::text::BOM;
use wa_runtime::{Detail, Event, Project};

use crate::as_test::{event_code, literal};

/// Ends a grown run, so that a pattern which has consumed it must give up.
const SPOILER: &str = "\u{a7}";
/// A repetition counts as at least this many bytes. Denser text is slow for any detector, and nobody writes it.
const LEAST_BYTES: usize = 8;
const MOST_TOKENS: usize = 24;
const MOST_LINES: usize = 12;
const LONGEST_SEED: usize = 2_000;

/// Which text of an event is varied.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Slot {
    Text,
    /// The command of an output.
    Command,
    /// The string at this JSON pointer of a tool's input, which must stay JSON.
    Input(String),
}

/// One text of an event that a test used.
pub struct Seed {
    pub event: Arc<Event>,
    pub project: Project,
    pub fixture: Option<String>,
    pub text: String,
    slot: Slot,
}

impl Seed {
    pub fn all_of(event: &Arc<Event>, project: &Project, fixture: Option<&str>) -> Vec<Self> {
        let mut slots = vec![(Slot::Text, event.text.to_string())];
        match &event.detail {
            Detail::Output { command, .. } => slots.push((Slot::Command, command.clone())),
            Detail::Tool { .. } => {
                slots = strings(
                    &serde_json::from_str(&event.text).unwrap_or_default(),
                    String::new(),
                )
            }
            _ => {}
        }
        let seed = |(slot, text)| Self {
            event: event.clone(),
            project: project.clone(),
            fixture: fixture.map(String::from),
            text,
            slot,
        };
        slots.into_iter().map(seed).collect()
    }

    /// Whether it varies the event's own text.
    pub fn is_main(&self) -> bool {
        self.slot != Slot::Command
    }

    /// The event with `text` in this slot. In a write, every line counts as written.
    pub fn with(&self, text: &str) -> Event {
        let mut event = self.event.with_text(if self.slot == Slot::Text {
            text.into()
        } else {
            self.event.text.clone()
        });
        match (&mut event.detail, &self.slot) {
            (Detail::Write { written, .. }, _) => *written = None,
            (Detail::Output { command, .. }, Slot::Command) => *command = text.to_owned(),
            (_, Slot::Input(pointer)) => {
                let mut input: Value = serde_json::from_str(&event.text).unwrap_or_default();
                input
                    .pointer_mut(pointer)
                    .into_iter()
                    .for_each(|it| *it = text.into());
                event.text = format!("{input:#}").into();
            }
            _ => {}
        }
        event
    }

    /// The text as people and tools also save it, each with what was done to it.
    pub fn variants(&self) -> Vec<(&'static str, String)> {
        let text = &self.text;
        let cut = |quarters: usize| {
            text[..text.floor_char_boundary(text.len() * quarters / 4)].to_owned()
        };
        let mut variants = vec![
            (
                "CRLF line ends",
                format!("{}\n", text.replace("\r\n", "\n").trim_end_matches('\n'))
                    .replace('\n', "\r\n"),
            ),
            ("a byte order mark", format!("{BOM}{text}")),
            ("empty text", String::new()),
            (
                "accents and emoji",
                text.replace('e', "é").replace('a', "😀"),
            ),
            (
                "accents and emoji",
                format!("İé😀 {}", text.replace('\n', " İß😀\nİ😀 ")),
            ),
            (
                "cut-off text",
                text[..text.floor_char_boundary(text.trim_end().len().saturating_sub(1))]
                    .to_owned(),
            ),
        ];
        variants.extend((1..4).map(|quarters| ("cut-off text", cut(quarters))));
        variants
    }
}

fn strings(value: &Value, pointer: String) -> Vec<(Slot, String)> {
    let below = |key: &str| format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
    match value {
        Value::String(text) => vec![(Slot::Input(pointer), text.clone())],
        Value::Array(items) => items
            .iter()
            .enumerate()
            .flat_map(|(at, it)| strings(it, below(&at.to_string())))
            .collect(),
        Value::Object(members) => members
            .iter()
            .flat_map(|(key, it)| strings(it, below(key)))
            .collect(),
        _ => Vec::new(),
    }
}

/// A text that grows: `start`, then `unit` many times, then `end`.
#[derive(Clone)]
pub struct Growth<'a> {
    pub seed: &'a Seed,
    start: String,
    pub unit: String,
    end: String,
}

impl<'a> Growth<'a> {
    fn new(seed: &'a Seed, start: &str, unit: impl Into<String>, end: &str) -> Self {
        Self {
            seed,
            start: start.to_owned(),
            unit: unit.into(),
            end: end.to_owned(),
        }
    }

    /// The whole text, line after line: how a real file grows.
    pub fn plain(seed: &'a Seed) -> Self {
        Self::new(
            seed,
            "",
            format!("{}\n", seed.text.trim_end_matches('\n')),
            "",
        )
    }

    /// How many repetitions stand for `bytes`.
    pub fn times_for(&self, bytes: usize) -> usize {
        (bytes.saturating_sub(self.start.len() + self.end.len()) / self.unit.len().max(LEAST_BYTES))
            .max(1)
    }

    pub fn bytes(&self, times: usize) -> usize {
        self.start.len() + self.unit.len() * times + self.end.len()
    }

    fn text(&self, times: usize) -> String {
        [self.start.as_str(), &self.unit.repeat(times), &self.end].concat()
    }

    pub fn event(&self, times: usize) -> Event {
        self.seed.with(&self.text(times))
    }

    /// The event as code, with `repeat` in place of the long text.
    pub fn code(&self, times: usize) -> String {
        let (text, around) = (self.text(times), |it: &str| {
            (!it.is_empty()).then(|| literal(it))
        });
        let parts = [
            around(&self.start),
            Some(format!("{}.repeat({times})", literal(&self.unit))),
            around(&self.end),
        ];
        let short = parts.into_iter().flatten().collect::<Vec<_>>().join(" + ");
        event_code(&self.event(times), &|it| {
            if it == text {
                short.clone()
            } else {
                literal(it)
            }
        })
    }

    /// Every way to grow the seeds, the likeliest to hurt first within each seed. A way that two share comes once.
    pub fn all(seeds: &'a [Seed]) -> Vec<Vec<Self>> {
        let mut seen = HashSet::new();
        let mut is_new = |it: &Self| {
            let line_start = it.start.rsplit('\n').next().unwrap_or_default().to_owned();
            let event = &it.seed.event;
            let extension = event
                .path()
                .map(|it| it.rsplit('.').next().unwrap_or_default().to_owned());
            !it.unit.is_empty()
                && seen.insert((
                    event.kind(),
                    extension,
                    it.seed.slot.clone(),
                    line_start,
                    it.unit.clone(),
                    it.end.len() > SPOILER.len(),
                ))
        };
        seeds
            .iter()
            .map(|seed| Self::of(seed).into_iter().filter(&mut is_new).collect())
            .collect()
    }

    fn of(seed: &'a Seed) -> Vec<Self> {
        let text = &seed.text[..seed.text.floor_char_boundary(LONGEST_SEED)];
        // The second ending keeps the words that a detector looks for before it starts its real work.
        let endings = [SPOILER.to_owned(), format!("{SPOILER}\n{text}")];
        let mut found = vec![
            Self::new(seed, "", format!("{text}\n"), ""),
            Self::new(seed, "", format!("{} ", text.replace('\n', " ")), SPOILER),
        ];
        let mut line_start = 0;
        for line in text.split('\n').take(MOST_LINES) {
            let above = &text[..line_start];
            found.push(Self::new(seed, above, format!("{line}\n"), ""));
            found.push(Self::new(seed, above, line, SPOILER));
            for (index, (at, token)) in tokens(line).take(MOST_TOKENS).enumerate() {
                let (before, through) = (&text[..line_start + at], &line[..at + token.len()]);
                let character = &token[..token.ceil_char_boundary(1)];
                found.push(Self::new(seed, above, through, &endings[index % 2]));
                found.push(Self::new(seed, before, token, &endings[0]));
                found.push(Self::new(seed, before, character, &endings[1]));
                // Unspoiled too, for what a detector does with a match that is very long.
                if token.starts_with(char::is_alphanumeric) {
                    found.push(Self::new(
                        seed,
                        &text[..before.len() + character.len()],
                        character,
                        &text[before.len() + character.len()..],
                    ));
                }
                if token.ends_with(' ') && token.len() > 1 {
                    found.push(Self::new(
                        seed,
                        &text[..line_start + through.len()],
                        " ",
                        &endings[0],
                    ));
                }
            }
            line_start += line.len() + 1;
        }
        found
            .extend([" ", "\n", "a", "a ", "1"].map(|unit| Self::new(seed, "", unit, &endings[1])));
        found
    }
}

/// Each word or other character with the spaces after it, and its offset.
fn tokens(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = &line[at..];
        let word = rest
            .find(|it: char| !it.is_alphanumeric() && it != '_')
            .unwrap_or(rest.len())
            .max(rest.chars().next()?.len_utf8());
        let length = rest.len() - rest[word..].trim_start_matches(' ').len();
        at += length;
        Some((at - length, &rest[..length]))
    })
}
