//! Chooses the ways in which the tests' texts are made long.
//!
//! A pattern is slow when it reads a long run, fails at the end, and tries again from the next
//! position. The text that a test has in front of a word is what leads a pattern to that word. So
//! each line, word and character is repeated where it stands, and the run ends in a character that
//! no pattern expects.

use std::collections::HashSet;

use wa_runtime::EventKind;

use super::{Growth, MISMATCH};
use crate::stress::inputs::{EventPart, TestInput};

/// Of a longer text or line, only this many bytes are used.
const MAX_TEXT_LENGTH: usize = 2_000;
/// Lines are repeated whatever the seed. This bound is for tests with very large fixtures.
const MAX_LINE_GROWTHS: usize = 1_000;

// The other ways to grow are too many, so the seed takes a sample of them.
const MAX_SAMPLED_GROWTHS: usize = 300;
const MAX_SAMPLED_INPUTS: usize = 40;
const MAX_SAMPLED_LINES: usize = 12;
const MAX_TOKENS_IN_LINE: usize = 24;
/// The first inputs, and the first growths of each, are in every sample.
const ALWAYS_SAMPLED: usize = 10;

/// Of the growths with the same key, only the first is tried.
#[derive(PartialEq, Eq, Hash)]
struct DedupKey {
    event: EventKind,
    extension: Option<String>,
    part: EventPart,
    /// The text between the last line end and the run.
    line_start: String,
    unit: String,
    has_text_after: bool,
    is_small_edit: bool,
}

fn dedup_key(growth: &Growth<'_>) -> DedupKey {
    let event = &growth.input.event;
    DedupKey {
        event: event.kind(),
        extension: event.path().map(|path| after_last('.', path)),
        part: growth.input.part.clone(),
        line_start: after_last('\n', &growth.start),
        unit: growth.unit.clone(),
        has_text_after: growth.end.len() > MISMATCH.len(),
        is_small_edit: growth.is_small_edit,
    }
}

fn after_last(separator: char, text: &str) -> String {
    text.rsplit(separator).next().unwrap_or_default().to_owned()
}

fn cut(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_TEXT_LENGTH)]
}

/// Different growths: those of whole lines, and then a sample of the others.
pub(in crate::stress) fn choose<'a>(
    inputs: &'a [TestInput],
    random: &mut fastrand::Rng,
) -> Vec<Growth<'a>> {
    let mut seen = HashSet::new();
    let mut is_new =
        |growth: &Growth<'_>| !growth.unit.is_empty() && seen.insert(dedup_key(growth));

    let mut of_lines = Vec::new();
    for input in inputs {
        let growths = line_growths(input).filter(&mut is_new);
        of_lines.push(growths.take(MAX_LINE_GROWTHS).collect());
    }

    let mut sampled_inputs = Vec::from_iter(inputs);
    shuffle_all_but_the_first(&mut sampled_inputs, random);
    let mut others = Vec::new();
    for input in sampled_inputs.into_iter().take(MAX_SAMPLED_INPUTS) {
        let mut growths = other_growths(input);
        growths.retain(&mut is_new);
        shuffle_all_but_the_first(&mut growths, random);
        others.push(growths);
    }

    let mut chosen = round_robin(&of_lines, MAX_LINE_GROWTHS);
    chosen.append(&mut round_robin(&others, MAX_SAMPLED_GROWTHS));
    chosen
}

fn shuffle_all_but_the_first<T>(items: &mut [T], random: &mut fastrand::Rng) {
    if let Some(optional) = items.get_mut(ALWAYS_SAMPLED..) {
        random.shuffle(optional);
    }
}

/// At most `max` growths, from every input in turn, so that each input has its share.
fn round_robin<'a>(by_input: &[Vec<Growth<'a>>], max: usize) -> Vec<Growth<'a>> {
    let rounds = by_input.iter().map(Vec::len).max().unwrap_or(0);
    let in_round = |round| {
        by_input
            .iter()
            .filter_map(move |growths| growths.get(round))
    };
    (0..rounds).flat_map(in_round).take(max).cloned().collect()
}

/// The whole text many times, and each line many times: at the end of a text, and where it stands.
fn line_growths(input: &TestInput) -> impl Iterator<Item = Growth<'_>> {
    let text = &input.text;
    let as_line = |text: &str| format!("{}\n", cut(text.trim_end_matches('\n')));
    let whole = Growth::new(input, "", &as_line(text), "");
    let mut line_start = 0;
    let of_lines = text.split_inclusive('\n').flat_map(move |line| {
        let above = last_lines(&text[..line_start]);
        line_start += line.len();
        let unit = as_line(line);
        ["", cut(&text[line_start..])].map(|below| Growth::new(input, above, &unit, below))
    });
    let edit = whole.as_small_edit();
    std::iter::once(whole).chain(edit).chain(of_lines)
}

/// The whole lines at the end of `text` that fit [`MAX_TEXT_LENGTH`].
fn last_lines(text: &str) -> &str {
    if text.len() <= MAX_TEXT_LENGTH {
        return text;
    }
    let end = &text[text.ceil_char_boundary(text.len() - MAX_TEXT_LENGTH)..];
    end.split_once('\n').map_or("", |(_, lines)| lines)
}

/// Every way to make one line of an input long, with the likeliest to be slow first.
fn other_growths(input: &TestInput) -> Vec<Growth<'_>> {
    let text = cut(&input.text);
    // This ending keeps the words that a detector looks for before it starts its real work.
    let mismatch_then_text = format!("{MISMATCH}\n{text}");
    let growth = |start: &str, unit: &str, end: &str| Growth::new(input, start, unit, end);
    let joined = |start: &str, unit: &str| Growth {
        joins_lines: true,
        ..growth(start, unit, MISMATCH)
    };

    let mut growths = vec![joined("", &format!("{} ", text.replace('\n', " ")))];
    // Runs that many patterns consume, whatever the test's text is.
    for unit in ["a", "1", " ", "\n", "a "] {
        growths.push(growth("", unit, &mismatch_then_text));
    }

    let mut line_start = 0;
    for line in text.split('\n').take(MAX_SAMPLED_LINES) {
        let lines_above = &text[..line_start];
        growths.push(joined(lines_above, line));

        let mut token_start = line_start;
        for (index, token) in tokens(line).into_iter().enumerate() {
            let token_end = token_start + token.len();
            let before_token = &text[..token_start];
            let first_character = &token[..token.ceil_char_boundary(1)];

            // The line up to the token, the token alone, and its first character. The endings take
            // turns, which tries both without doubling the runs.
            let ending = if index % 2 == 0 {
                MISMATCH
            } else {
                &mismatch_then_text
            };
            growths.push(growth(lines_above, &text[line_start..token_end], ending));
            growths.push(growth(before_token, token, MISMATCH));
            growths.push(growth(before_token, first_character, &mismatch_then_text));

            // A long word in a text that still matches, for what a detector does with the match.
            if token.starts_with(char::is_alphanumeric) {
                let (start, end) = text.split_at(token_start + first_character.len());
                growths.push(growth(start, first_character, end));
            }
            // The spaces after the token.
            if token.ends_with(' ') && token.len() > 1 {
                growths.push(growth(&text[..token_end], " ", MISMATCH));
            }
            token_start = token_end;
        }
        line_start += line.len() + 1;
    }
    growths
}

/// The first tokens of a line. A token is a word or any other character, with the spaces after it.
fn tokens(line: &str) -> Vec<&str> {
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut tokens = Vec::new();
    let mut rest = line;
    while !rest.is_empty() && tokens.len() < MAX_TOKENS_IN_LINE {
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
        assert_eq!(tokens(&"a ".repeat(100)).len(), MAX_TOKENS_IN_LINE);
    }
}
