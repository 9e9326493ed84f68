//! Puts each line on which the detector fires into a comment and into a string, where it only looks
//! like the code that the principle is about.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use wa_common::Diagnostic;
use wa_runtime::{Event, EventKind, Finding};

use super::inputs::TestInput;
use super::languages::Language;
use super::runner::Runner;
use crate::as_test::code::{event_code, literal, test_source};
use crate::{codes, shrink};

const MAX_RUNS_TO_SHRINK: usize = 60;
/// A word that no detector looks for.
const HARMLESS: &str = "nothing";

/// The detector also fires on text that is no code. Some principles mean to.
#[derive(Clone, Debug)]
pub struct Lookalike {
    pub diagnostic: Diagnostic,
    /// A test that fails until the detector ignores such text.
    pub test: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Wrapping {
    Comment,
    TrailingComment,
    String,
}

impl Wrapping {
    fn name(self) -> &'static str {
        match self {
            Self::Comment => "a comment",
            Self::TrailingComment => "a trailing comment",
            Self::String => "a string",
        }
    }

    fn apply(self, language: &Language, code: &str) -> Option<String> {
        match self {
            Self::Comment => language.in_comment(code),
            Self::TrailingComment => language.in_trailing_comment(code),
            Self::String => language.in_string(code),
        }
    }
}

/// One lookalike for files and one for commands, at most.
pub(super) fn find(runner: &Runner<'_>, inputs: &[TestInput]) -> Vec<Lookalike> {
    // For commands (true) and for files: the first test of each wrapping, and the helper to use.
    let mut found: BTreeMap<bool, BTreeMap<Wrapping, (String, Option<&str>)>> = BTreeMap::new();
    let mut tried = HashSet::new();
    for input in inputs {
        let Some(language) = &Language::of(&input.event) else {
            continue;
        };
        let is_command = input.event.kind() == EventKind::Command;
        // In a heredoc, `#` and quotes are only text.
        if is_command && input.text.contains("<<") {
            continue;
        }
        for finding in &input.findings {
            let firing = FiringLines::of(runner, input, finding);
            if firing.numbers.is_empty()
                || !tried.insert((input.event.path(), firing.texts(&input.event)))
                || firing.needs_more_than(language.without_comments(&input.event.text))
            {
                continue;
            }
            let mut wrappings = vec![Wrapping::Comment, Wrapping::TrailingComment];
            // A detector that reads strings, as for a secret or an import, means to fire in them.
            if is_command
                || !firing.needs_more_than(language.without_comments_and_strings(&input.event.text))
            {
                wrappings.push(Wrapping::String);
            }
            for wrapping in wrappings {
                let tests = found.entry(is_command).or_default();
                if !tests.contains_key(&wrapping)
                    && let Some(test) = firing.test_when_wrapped(language, wrapping)
                {
                    tests.insert(wrapping, (test, language.helper));
                }
            }
        }
    }

    let mut lookalikes = Vec::new();
    for (is_command, mut tests) in found {
        if tests.contains_key(&Wrapping::Comment) {
            tests.remove(&Wrapping::TrailingComment);
        }
        let disguises = Vec::from_iter(tests.keys().map(|wrapping| wrapping.name()));
        let Some((test, helper)) = tests.into_values().next() else {
            continue;
        };
        let subject = if is_command { "a command" } else { "code" };
        let message = format!(
            "the detector also fires on {subject} inside {}",
            disguises.join(" or ")
        );
        let diagnostic = Diagnostic::new(codes::LOOKALIKE, message).help(fix_with(helper));
        lookalikes.push(Lookalike { diagnostic, test });
    }
    lookalikes
}

fn fix_with(helper: Option<&str>) -> &'static str {
    match helper {
        Some("shell") => "unless it should, run `wa add shell` and search commands(event.command)",
        Some(_) => {
            "unless it should, run `wa add written` and search writtenCode(event), or codeOnly of \
             `wa add code`"
        }
        None => {
            "unless it should, blank comments and strings first, as codeOnly of `wa add code` \
             does for other languages"
        }
    }
}

/// The lines of a test's event that one finding is about.
struct FiringLines<'a> {
    runner: &'a Runner<'a>,
    input: &'a TestInput,
    finding: &'a Finding,
    /// All lines for a finding that names none, and none for one on a removed line.
    numbers: BTreeSet<usize>,
}

impl<'a> FiringLines<'a> {
    fn of(runner: &'a Runner<'a>, input: &'a TestInput, finding: &'a Finding) -> Self {
        let is_firing = |number: usize, text: &str| match (finding.line, &finding.matched) {
            _ if finding.removed => false,
            (Some(line), _) => (line..=finding.end_line.unwrap_or(line)).contains(&number),
            (None, Some(matched)) => text.contains(matched),
            (None, None) => true,
        };
        let mut numbers = BTreeSet::new();
        for (number, text) in (1..).zip(input.event.text.split('\n')) {
            if !text.trim().is_empty() && is_firing(number, text) {
                numbers.insert(number);
            }
        }
        Self {
            runner,
            input,
            finding,
            numbers,
        }
    }

    fn texts(&self, event: &Event) -> Vec<String> {
        let lines = self.numbers.iter();
        let texts = lines.filter_map(|&number| event.line(number, false));
        texts.map(str::to_owned).collect()
    }

    /// The event with the code of these lines changed. Each keeps its indent and its line end.
    fn rewritten(&self, change: impl Fn(&str) -> Option<String>) -> Option<Event> {
        let mut lines = Vec::new();
        for (number, text) in (1..).zip(self.input.event.text.split('\n')) {
            if self.numbers.contains(&number) {
                lines.push(text.replacen(text.trim(), &change(text.trim())?, 1));
            } else {
                lines.push(text.to_owned());
            }
        }
        Some(self.input.event.with_text(lines.join("\n")))
    }

    /// The first finding like ours that `event` has on one of the lines `texts`.
    fn finding_on(&self, event: &Event, texts: &[String]) -> Option<Finding> {
        let is_ours = |line: &str| texts.iter().any(|text| text == line);
        let findings = self.runner.judge(self.input, event).findings;
        findings.into_iter().find(|found| match found.line {
            Some(line) => !found.removed && event.line(line, false).is_some_and(is_ours),
            None => found == self.finding && event.text.split('\n').any(is_ours),
        })
    }

    fn still_fire(&self, rewritten: &Event) -> bool {
        self.finding_on(rewritten, &self.texts(rewritten)).is_some()
    }

    /// Whether the finding needs what the text `stripped` lacks. A detector that looks for
    /// `// TODO` needs the comments, and so means to fire on them.
    fn needs_more_than(&self, stripped: String) -> bool {
        let event = &self.input.event;
        let bare = event.with_text(stripped);
        self.texts(&bare) != self.texts(event) && !self.still_fire(&bare)
    }

    /// None when the detector stays quiet on the wrapped lines.
    fn test_when_wrapped(&self, language: &Language, wrapping: Wrapping) -> Option<String> {
        let wrapped = self.rewritten(|code| wrapping.apply(language, code))?;
        // A detector that counts lines, say, fires whatever they hold.
        let harmless = self.rewritten(|_| wrapping.apply(language, HARMLESS))?;
        if !self.still_fire(&wrapped) || self.still_fire(&harmless) {
            return None;
        }

        let texts = self.texts(&wrapped);
        let event = shrink::fewest_lines(&wrapped, MAX_RUNS_TO_SHRINK, |smaller| {
            self.finding_on(smaller, &texts).is_some()
        });
        let call = self.input.detect_call();
        let has_other_findings = self.runner.judge(self.input, &event).findings.len() > 1;
        let assertion = match self.finding_on(&event, &texts)?.line {
            Some(line) if has_other_findings => {
                format!("expect({call}.map((finding) => finding.line)).not.toContain({line})")
            }
            _ => format!("expect({call}).toEqual([])"),
        };
        let title = format!("stays quiet inside {}", wrapping.name());
        Some(test_source(
            &title,
            &event_code(&event, &literal),
            &assertion,
        ))
    }
}
