//! A *growth* is a text that can have any size, because a part of it is repeated.

mod choice;

use wa_common::text::{counted, quoted, shorten};
use wa_runtime::disk::{MAX_FILE_BYTES, MAX_OUTPUT_LENGTH};
use wa_runtime::{Detail, Event, EventKind};

use super::inputs::TestInput;
use super::problem::Likelihood;
use super::runner::{Run, Runner};
use crate::as_test::code::{event_code, literal};
use crate::shrink;
pub(super) use choice::choose;

/// Ends a run, so that a pattern which has consumed the run must give up.
const MISMATCH: &str = "§";
/// A repetition counts as at least this many bytes. Denser text is slow for any detector, and
/// nobody writes it.
const MIN_UNIT_BYTES: usize = 8;
/// At four times the text, a linear cost is 4 times as high and a quadratic one 16 times.
const SUPERLINEAR_FACTOR: u32 = 6;

/// `start`, then `unit` many times, then `end`.
#[derive(Clone)]
pub(super) struct Growth<'a> {
    pub input: &'a TestInput,
    start: String,
    unit: String,
    end: String,
    /// The unit is a whole line without its line end, so the text is like minified code.
    joins_lines: bool,
    has_removed_lines: bool,
    /// Only the last repeat is written. Otherwise the cap of 20 findings ends many runs early.
    is_small_edit: bool,
}

/// Something around the repeated part that a fault may not need.
#[derive(Clone, Copy)]
enum Context<'a> {
    Before(&'a str),
    After(&'a str),
    RemovedLines,
}

impl<'a> Growth<'a> {
    fn new(input: &'a TestInput, start: &str, unit: &str, end: &str) -> Self {
        Self {
            input,
            start: start.to_owned(),
            unit: unit.to_owned(),
            end: end.to_owned(),
            joins_lines: false,
            has_removed_lines: !input.event.removed().is_empty(),
            is_small_edit: false,
        }
    }

    /// The whole text, again and again, which is how a real file grows.
    pub fn of_whole_text(input: &'a TestInput) -> Self {
        let unit = format!("{}\n", input.text.trim_end_matches('\n'));
        Self::new(input, "", &unit, "")
    }

    /// The same text as a large file of which an edit wrote the end. None unless it is a write that
    /// fired, since only findings end a run early.
    pub fn as_small_edit(&self) -> Option<Self> {
        if self.event_kind() != EventKind::Write || self.input.findings.is_empty() {
            return None;
        }
        Some(Self {
            is_small_edit: true,
            ..self.clone()
        })
    }

    pub fn event_kind(&self) -> EventKind {
        self.input.event.kind()
    }

    pub fn repeats_lines(&self) -> bool {
        self.unit.ends_with('\n')
    }

    pub fn is_long_word(&self) -> bool {
        self.unit.chars().all(char::is_alphanumeric)
    }

    /// A command line gets long through a long word or a heredoc, and not through many commands.
    fn repeats_commands(&self) -> bool {
        let is_command_line = self.event_kind() == EventKind::Command || !self.input.is_main_text();
        is_command_line && !self.is_long_word() && !self.start.contains("<<")
    }

    /// How likely a text with hundreds of repeats is.
    pub fn likelihood(&self) -> Likelihood {
        let opened = self.unit.matches(['(', '[', '{']).count();
        let closed = self.unit.matches([')', ']', '}']).count();
        if opened != closed || self.unit.trim().is_empty() || self.repeats_commands() {
            Likelihood::Rare
        } else if self.repeats_lines() || self.joins_lines || self.is_long_word() {
            Likelihood::Occasional
        } else {
            Likelihood::Rare
        }
    }

    /// How many repetitions stand for a text of `bytes`. At least one.
    pub fn repeats_for(&self, bytes: usize) -> usize {
        (bytes / self.unit.len().max(MIN_UNIT_BYTES)).max(1)
    }

    /// The most repeats with which the plugin would still hand the whole text to a detector. At
    /// least one.
    pub fn max_repeats(&self) -> usize {
        let largest = if self.event_kind() == EventKind::Output {
            MAX_OUTPUT_LENGTH
        } else {
            MAX_FILE_BYTES
        };
        (largest.saturating_sub(self.bytes(0)) / self.unit.len().max(1)).max(1)
    }

    pub fn bytes(&self, repeats: usize) -> usize {
        self.start.len() + self.unit.len() * repeats + self.end.len()
    }

    fn text(&self, repeats: usize) -> String {
        format!("{}{}{}", self.start, self.unit.repeat(repeats), self.end)
    }

    pub fn event(&self, repeats: usize) -> Event {
        let mut event = self.input.event_with(&self.text(repeats));
        let line_count = event.line_count();
        if let Detail::Write {
            written, removed, ..
        } = &mut event.detail
        {
            if !self.has_removed_lines {
                removed.clear();
            }
            if self.is_small_edit {
                let first = line_count - self.unit.matches('\n').count();
                *written = Some(Vec::from_iter(first..line_count));
            }
        }
        event
    }

    pub fn run(&self, runner: &Runner<'_>, repeats: usize) -> Run {
        runner.run(self.input, &self.event(repeats))
    }

    /// Whether the cost rises faster than the text on the way to `repeats`.
    pub fn is_superlinear(&self, runner: &Runner<'_>, repeats: usize) -> bool {
        let quarter = self.run(runner, repeats.div_ceil(4)).cost;
        self.run(runner, repeats).cost > quarter * SUPERLINEAR_FACTOR
    }

    /// The growth with only those lines, repeated or not, that `holds` needs. It stays as likely
    /// as it is: a block does not lose its closing bracket.
    pub fn with_fewest_lines(&self, max_runs: usize, holds: impl Fn(&Self) -> bool) -> Self {
        let holds = |smaller: &Self| smaller.likelihood() <= self.likelihood() && holds(smaller);
        let mut context = Vec::from_iter(self.start.split_inclusive('\n').map(Context::Before));
        context.extend(self.end.split_inclusive('\n').map(Context::After));
        if self.has_removed_lines {
            context.push(Context::RemovedLines);
        }
        let kept = shrink::fewest(&context, max_runs, |kept| holds(&self.with_context(kept)));
        let growth = self.with_context(&kept);

        let with_unit = |lines: &[&str]| Self {
            unit: lines.concat(),
            ..growth.clone()
        };
        let lines = Vec::from_iter(self.unit.split_inclusive('\n'));
        let kept = shrink::fewest(&lines, max_runs, |kept| {
            !kept.is_empty() && holds(&with_unit(kept))
        });
        with_unit(&kept)
    }

    fn with_context(&self, context: &[Context<'_>]) -> Self {
        let mut growth = Self {
            joins_lines: self.joins_lines,
            has_removed_lines: false,
            is_small_edit: self.is_small_edit,
            ..Self::new(self.input, "", &self.unit, "")
        };
        for piece in context {
            match piece {
                Context::Before(text) => growth.start += text,
                Context::After(text) => growth.end += text,
                Context::RemovedLines => growth.has_removed_lines = true,
            }
        }
        growth
    }

    /// The text in a few words, such as `"(" 512 times`.
    pub fn feature(&self, repeats: usize) -> String {
        if repeats == 1 {
            return format!("the text {}", quoted(&shorten(&self.text(1), 40)));
        }
        if self.is_long_word() {
            let length = self.unit.chars().count() * repeats;
            return format!("a word of {}", counted(length, "character"));
        }
        format!("{} {repeats} times", quoted(&shorten(&self.unit, 40)))
    }

    pub fn title(&self) -> &'static str {
        if self.is_small_edit {
            "a small edit of a large file"
        } else if self.is_long_word() {
            "a long word"
        } else if self.repeats_lines() {
            "many lines"
        } else {
            "a long line"
        }
    }

    /// Why the text has more than its repeated part.
    pub fn explanations(&self) -> Vec<&'static str> {
        let mut sentences = Vec::new();
        let after_filler = self.end.strip_prefix(MISMATCH);
        if after_filler.is_some() {
            sentences.push("\"§\" is filler: it stands for any character that makes a match fail.");
        }
        if after_filler
            .unwrap_or(&self.end)
            .trim_start_matches('\n')
            .len()
            + self.start.len()
            > 0
        {
            sentences.push("The rest of the text is from a test, and leads the detector there.");
        }
        sentences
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
            if text == long_text && repeats > 1 {
                short_code.clone()
            } else {
                literal(text)
            }
        };
        event_code(&self.event(repeats), &spell)
    }
}
