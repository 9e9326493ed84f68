//! Ways to make a test's text long by repeating a part of it.
//!
//! A pattern is slow when it reads a long run, fails at the end, and tries again from the next
//! position. The text that a test has in front of a word is what leads a pattern to that word. So
//! each line, word and character is repeated where it stands, and the run ends in a character that
//! no pattern expects.

use std::collections::HashSet;

use wa_runtime::disk::{LARGEST_FILE, LONGEST_OUTPUT};
use wa_runtime::{Event, EventKind};

use super::inputs::{EventPart, TestInput};
use crate::as_test::code::{event_code, literal};

/// Ends a run, so that a pattern which has consumed the run must give up.
const MISMATCH: &str = "§";
/// A repetition counts as at least this many bytes. Denser text is slow for any detector, and
/// nobody writes it.
const LEAST_UNIT_BYTES: usize = 8;
const LONGEST_TEXT: usize = 2_000;
const MOST_LINES: usize = 12;
const MOST_TOKENS_IN_LINE: usize = 24;
/// An input's first growths repeat its whole text and its first tokens, and are always tried.
const ALWAYS_TRIED: usize = 10;

/// A text that can have any size: `start`, then `unit` many times, then `end`.
#[derive(Clone)]
pub(super) struct Growth<'a> {
    pub input: &'a TestInput,
    start: String,
    pub unit: String,
    end: String,
}

/// What makes two growths so alike that only one of them is tried.
#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    event: EventKind,
    extension: Option<String>,
    part: EventPart,
    /// The text between the last line end and the run.
    line_start: String,
    unit: String,
    has_text_after: bool,
}

impl<'a> Growth<'a> {
    fn new(input: &'a TestInput, start: &str, unit: &str, end: &str) -> Self {
        Self {
            input,
            start: start.to_owned(),
            unit: unit.to_owned(),
            end: end.to_owned(),
        }
    }

    /// The whole text, again and again, which is how a real file grows.
    pub fn of_whole_text(input: &'a TestInput) -> Self {
        let unit = format!("{}\n", input.text.trim_end_matches('\n'));
        Self::new(input, "", &unit, "")
    }

    /// How many repetitions stand for a text of `bytes`. At least one.
    pub fn repeats_for(&self, bytes: usize) -> usize {
        let room = bytes.saturating_sub(self.start.len() + self.end.len());
        (room / self.unit.len().max(LEAST_UNIT_BYTES)).max(1)
    }

    pub fn bytes(&self, repeats: usize) -> usize {
        self.start.len() + self.unit.len() * repeats + self.end.len()
    }

    fn text(&self, repeats: usize) -> String {
        format!("{}{}{}", self.start, self.unit.repeat(repeats), self.end)
    }

    pub fn event(&self, repeats: usize) -> Event {
        self.input.event_with(&self.text(repeats))
    }

    /// The event as code, with a call of `repeat` in place of the long text.
    pub fn event_code(&self, repeats: usize) -> String {
        let mut short_code = format!("{}.repeat({repeats})", literal(&self.unit));
        if !self.start.is_empty() {
            short_code = format!("{} + {short_code}", literal(&self.start));
        }
        if !self.end.is_empty() {
            short_code = format!("{short_code} + {}", literal(&self.end));
        }
        let long_text = self.text(repeats);
        let spell = |text: &str| {
            if text == long_text {
                short_code.clone()
            } else {
                literal(text)
            }
        };
        event_code(&self.event(repeats), &spell)
    }

    /// The most repeats with which the plugin would still hand the whole text to a detector.
    pub fn most_repeats(&self) -> usize {
        let largest = if self.input.event.kind() == EventKind::Output {
            LONGEST_OUTPUT
        } else {
            LARGEST_FILE
        };
        largest.saturating_sub(self.bytes(0)) / self.unit.len().max(1)
    }

    fn likeness(&self) -> Likeness {
        let event = &self.input.event;
        Likeness {
            event: event.kind(),
            extension: event.path().map(|path| after_last('.', path)),
            part: self.input.part.clone(),
            line_start: after_last('\n', &self.start),
            unit: self.unit.clone(),
            has_text_after: self.end.len() > MISMATCH.len(),
        }
    }
}

fn after_last(separator: char, text: &str) -> String {
    text.rsplit(separator).next().unwrap_or_default().to_owned()
}

/// At most `most` different growths. They are taken from every input in turn, so that each input
/// has its share.
pub(super) fn choose<'a>(
    inputs: &'a [TestInput],
    most: usize,
    random: &mut fastrand::Rng,
) -> Vec<Growth<'a>> {
    let mut seen = HashSet::new();
    let mut by_input = Vec::new();
    for input in inputs {
        let mut growths = growths_of(input);
        growths.retain(|growth| !growth.unit.is_empty() && seen.insert(growth.likeness()));
        by_input.push(growths);
    }

    if seen.len() > most {
        for growths in &mut by_input {
            if let Some(optional) = growths.get_mut(ALWAYS_TRIED..) {
                random.shuffle(optional);
            }
        }
    }

    let mut chosen = Vec::new();
    let rounds = by_input.iter().map(Vec::len).max().unwrap_or(0);
    for round in 0..rounds {
        for growths in &by_input {
            if let Some(growth) = growths.get(round) {
                chosen.push(growth.clone());
            }
        }
    }
    chosen.truncate(most);
    chosen
}

/// Every way to grow one input, with the likeliest to be slow first.
fn growths_of(input: &TestInput) -> Vec<Growth<'_>> {
    let text = &input.text[..input.text.floor_char_boundary(LONGEST_TEXT)];
    // This ending keeps the words that a detector looks for before it starts its real work.
    let mismatch_then_text = format!("{MISMATCH}\n{text}");
    let mut growths = Vec::new();
    let mut add = |start: &str, unit: &str, end: &str| {
        growths.push(Growth::new(input, start, unit, end));
    };

    // The whole text, as many lines and as one long line.
    add("", &format!("{text}\n"), "");
    add("", &format!("{} ", text.replace('\n', " ")), MISMATCH);

    let mut line_start = 0;
    for line in text.split('\n').take(MOST_LINES) {
        // One line, as many lines and as one long line.
        let lines_above = &text[..line_start];
        add(lines_above, &format!("{line}\n"), "");
        add(lines_above, line, MISMATCH);

        let mut token_start = line_start;
        for (index, token) in tokens(line).into_iter().enumerate() {
            let token_end = token_start + token.len();
            let first_character = &token[..token.ceil_char_boundary(1)];

            // The line up to the token, the token alone, and its first character. The endings take
            // turns, which tries both without doubling the runs.
            let ending = if index % 2 == 0 {
                MISMATCH
            } else {
                &mismatch_then_text
            };
            add(lines_above, &text[line_start..token_end], ending);
            add(&text[..token_start], token, MISMATCH);
            add(&text[..token_start], first_character, &mismatch_then_text);

            // A long word in a text that still matches, for what a detector does with the match.
            if token.starts_with(char::is_alphanumeric) {
                let (start, end) = text.split_at(token_start + first_character.len());
                add(start, first_character, end);
            }
            // The spaces after the token.
            if token.ends_with(' ') && token.len() > 1 {
                add(&text[..token_end], " ", MISMATCH);
            }
            token_start = token_end;
        }
        line_start += line.len() + 1;
    }

    // Runs that many patterns consume, whatever the test's text is.
    for unit in [" ", "\n", "a", "a ", "1"] {
        add("", unit, &mismatch_then_text);
    }
    growths
}

/// The first tokens of a line. A token is a word or any other character, with the spaces after it.
fn tokens(line: &str) -> Vec<&str> {
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut tokens = Vec::new();
    let mut rest = line;
    while !rest.is_empty() && tokens.len() < MOST_TOKENS_IN_LINE {
        let after_word = if rest.starts_with(is_in_word) {
            rest.trim_start_matches(is_in_word)
        } else {
            &rest[rest.ceil_char_boundary(1)..]
        };
        let after_spaces = after_word.trim_start_matches(' ');
        tokens.push(&rest[..rest.len() - after_spaces.len()]);
        rest = after_spaces;
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_a_word_or_one_character_with_its_spaces() {
        assert_eq!(
            tokens("  my_café  => 😀x1"),
            ["  ", "my_café  ", "=", "> ", "😀", "x1"]
        );
        assert_eq!(tokens(&"a ".repeat(100)).len(), MOST_TOKENS_IN_LINE);
    }
}
