//! `wa try --why`: why a detector did not fire on a line, or on a whole event.
//!
//! The detector runs twice more, with its conditions counted: once with only that line written, and
//! once without the line. What the first run has more of is what the line caused.

use schemars::JsonSchema;
use serde::Serialize;
use wa_bundler::Built;
use wa_common::text::{counted, shorten};
use wa_runtime::{Detail, Dropped, Event, Judgement, Verdict};
use wa_templates::CopyState;
use wa_test_harness::coverage::conditions::{ConditionKind, Outcome, Traced};

use crate::LoadedPrinciple;
use crate::replay::{JudgedEvent, Run};
use crate::test::authors_code;

/// Only the last conditions are listed, since the last one decided.
const MAX_CONDITIONS: usize = 8;
const MAX_CODE_LENGTH: usize = 80;

#[derive(Serialize, JsonSchema)]
pub struct Why {
    /// The line of the event that is explained. Without one, it is the whole event.
    pub line: Option<usize>,
    pub reason: Reason,
    /// The reason in a sentence.
    pub message: String,
    /// The detector's conditions in the order in which it came to them.
    pub conditions: Vec<EvaluatedCondition>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Fired,
    /// No handler wants the event or its file.
    NotSelected,
    /// The detector threw, or exceeded a limit.
    NotFinished,
    NoSuchLine,
    NotWritten,
    /// The line fires when it alone is written.
    OtherLines,
    /// The detector ran, and the conditions say what it did.
    Conditions,
}

#[derive(Serialize, JsonSchema)]
pub struct EvaluatedCondition {
    /// A path from the principle's folder.
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub code: String,
    /// Such as "was false", or a pattern's nearest miss.
    pub result: String,
}

impl Why {
    /// `run` is None when the principle does not select the event.
    pub(super) fn of(loaded: &LoadedPrinciple, judged: &JudgedEvent, run: Option<&Run>) -> Self {
        let event = &judged.occurrence.event;
        let is_quiet = run.is_some_and(|run| run.judgement.verdict == Verdict::Quiet);
        let line = (judged.named_line).or_else(|| only_written_line(event).filter(|_| is_quiet));
        let subject = line.map_or("this event".to_owned(), |line| format!("line {line}"));
        let because = |reason, message: String| Self {
            line,
            reason,
            message,
            conditions: Vec::new(),
        };

        let principle = loaded.principle();
        let built = principle.and_then(|principle| principle.built.as_ref());
        let Some(((principle, built), run)) = principle.zip(built).zip(run) else {
            let reason = built.and_then(|built| built.detector.why_unselected(event));
            let reason = reason.map_or("it is advice only".to_owned(), |why| why.to_string());
            let message = format!("the event was not selected, so nothing ran: {reason}");
            return because(Reason::NotSelected, message);
        };
        if let Some(stop) = &run.judgement.stop {
            return because(Reason::NotFinished, built.failure(stop));
        }
        if line.is_some_and(|line| event.line(line, false).is_none()) {
            return because(Reason::NoSuchLine, format!("the text has no {subject}"));
        }
        if fires_on(&run.judgement, line) {
            let names_lines = run.judgement.findings.iter().all(|one| one.line.is_some());
            let message = if names_lines || line.is_none() {
                format!("the detector fired on {subject}")
            } else {
                "the detector fired, with a finding that names no line".to_owned()
            };
            return because(Reason::Fired, message);
        }

        let files = Vec::from_iter(authors_code(principle).cloned());
        let traced = match Traced::new(built, &files, line) {
            Ok(traced) => traced,
            Err(problem) => return because(Reason::NotFinished, problem.message),
        };
        let project = judged.occurrence.project();
        let memory = run.memory.clone().unwrap_or_default();
        let trace = |event: Event| traced.run(event, &project, &memory);
        let Some(line) = line else {
            let conditions = listed(trace(Event::clone(event)).1);
            let mut message = last_of(&conditions, "the detector yielded nothing");
            if event.file().is_some() {
                message += "; add :LINE to the place to follow one line";
            }
            return Self {
                conditions,
                ..because(Reason::Conditions, message)
            };
        };

        let (alone, with_line) = trace(with_written(event, vec![line]));
        let fires_alone = fires_on(&alone, Some(line));
        if !is_written(event, line) {
            let otherwise = if fires_alone { "would" } else { "would not" };
            let message = format!(
                "{subject} was not written in this event. If it were, the detector {otherwise} \
                 fire on it"
            );
            return because(Reason::NotWritten, message);
        }
        if fires_alone {
            let cause = if run.judgement.dropped.contains(&Dropped::TooMany) {
                "the limit on findings was reached before it"
            } else {
                "the other written lines keep the detector from it"
            };
            let message = format!("{subject} fires when it alone is written: {cause}");
            return because(Reason::OtherLines, message);
        }

        let (_, without_line) = trace(without_line(event, line));
        let caused = Vec::from_iter(with_line.iter().zip(&without_line).map(caused_by_line));
        let gives_an_item = (caused.iter())
            .any(|outcome| outcome.kind == ConditionKind::Items && outcome.times_false > 0);
        let mut conditions = listed(caused);
        let mut start = format!("the detector found nothing on {subject}");
        if conditions.is_empty() {
            conditions = listed(if gives_an_item {
                with_line
            } else {
                up_to_last_search(with_line)
            });
            start = format!("the detector never came to {subject}, and does the same without it");
        }
        let message = if conditions.is_empty() && has_outdated_patterns(built) {
            "the detector's syntax helper is too old to name a nearest miss: update it with \
             `wa add syntax`, and --shared if it is shared"
                .to_owned()
        } else {
            last_of(&conditions, &start)
        };
        Self {
            conditions,
            ..because(Reason::Conditions, message)
        }
    }
}

fn has_outdated_patterns(built: &Built) -> bool {
    let Some(syntax) = wa_templates::helper("syntax") else {
        return false;
    };
    (built.bundle.sources()).any(|source| {
        source.name.ends_with(syntax.entry.name)
            && syntax.entry.state_of(&source.text) == CopyState::Outdated
    })
}

/// A finding that names no line counts for all of them.
fn fires_on(judgement: &Judgement, line: Option<usize>) -> bool {
    judgement.findings.iter().any(|finding| {
        let Some((line, first)) = line.zip(finding.line) else {
            return true;
        };
        !finding.removed && (first..=finding.end_line.unwrap_or(first)).contains(&line)
    })
}

fn is_written(event: &Event, line: usize) -> bool {
    match &event.detail {
        Detail::Write {
            written: Some(written),
            ..
        } => written.contains(&line),
        _ => true,
    }
}

/// The one written line of a file that is not blank, if there is only one.
fn only_written_line(event: &Event) -> Option<usize> {
    event.file()?;
    let lines = (1..).zip(event.text.split('\n'));
    let mut written =
        lines.filter(|(line, text)| !text.trim().is_empty() && is_written(event, *line));
    let (line, _) = written.next()?;
    written.next().is_none().then_some(line)
}

fn with_written(event: &Event, lines: Vec<usize>) -> Event {
    let mut event = event.clone();
    if let Detail::Write { written, .. } = &mut event.detail {
        *written = Some(lines);
    }
    event
}

fn without_line(event: &Event, line: usize) -> Event {
    let mut lines = Vec::from_iter(event.text.split('\n'));
    lines.remove(line - 1);
    with_written(&event.with_text(lines.join("\n")), Vec::new())
}

/// A condition's outcome with the line, less that without it.
fn caused_by_line((with, without): (&Outcome, &Outcome)) -> Outcome {
    // A search of the whole text that finds nothing explains every line.
    if with.kind == ConditionKind::Items && with.times_false == 0 {
        return with.clone();
    }
    Outcome {
        times_true: with.times_true.saturating_sub(without.times_true),
        times_false: with.times_false.saturating_sub(without.times_false),
        ..with.clone()
    }
}

/// A loop over matches that all lie on other lines says nothing about this one but that.
fn up_to_last_search(mut outcomes: Vec<Outcome>) -> Vec<Outcome> {
    let searches = outcomes.iter_mut();
    let searches = searches.filter(|one| one.kind == ConditionKind::Matches && one.order > 0);
    if let Some(last) = searches.max_by_key(|search| search.order) {
        last.explanation = "matched only on other lines".to_owned();
        let order = last.order;
        outcomes.retain(|outcome| outcome.order <= order);
    }
    outcomes
}

fn last_of(conditions: &[EvaluatedCondition], start: &str) -> String {
    match conditions.last() {
        Some(last) => format!(
            "{start}, after its condition at {}:{}",
            last.file, last.line
        ),
        None => format!("{start}, and came to no condition of its own"),
    }
}

fn listed(mut outcomes: Vec<Outcome>) -> Vec<EvaluatedCondition> {
    outcomes.sort_by_key(|outcome| outcome.order);
    outcomes.retain(|outcome| result_of(outcome).is_some());
    let mut conditions = Vec::new();
    for outcome in &outcomes {
        if outcomes.iter().any(|other| says_more(other, outcome)) {
            continue;
        }
        let place = &outcome.place;
        let code = Vec::from_iter(place.text().lines().map(str::trim)).join(" ");
        conditions.push(EvaluatedCondition {
            file: place.source.name.to_string(),
            line: place.line(),
            column: place.column(),
            code: shorten(&code, MAX_CODE_LENGTH),
            result: result_of(outcome).unwrap_or_default(),
        });
    }
    conditions.split_off(conditions.len().saturating_sub(MAX_CONDITIONS))
}

/// A pattern's explanation says more than the test around the same call, and a filter's condition
/// more than the loop that it left empty.
fn says_more(inner: &Outcome, outer: &Outcome) -> bool {
    let (part, whole) = (&inner.place.bytes, &outer.place.bytes);
    let is_inside = inner.place.source.name == outer.place.source.name
        && whole.start <= part.start
        && part.end <= whole.end;
    match (inner.kind, outer.kind) {
        (ConditionKind::Pattern, ConditionKind::Test) => is_inside && part == whole,
        (kind, ConditionKind::Items) => is_inside && kind != ConditionKind::Items,
        _ => false,
    }
}

/// None for a condition that did not run, and for a loop that had items.
fn result_of(outcome: &Outcome) -> Option<String> {
    let (yes, no) = match outcome.kind {
        ConditionKind::Pattern | ConditionKind::Matches => {
            return Some(outcome.explanation.clone()).filter(|text| !text.is_empty());
        }
        ConditionKind::Items => {
            let is_empty = outcome.times_true > 0 && outcome.times_false == 0;
            return is_empty.then(|| "gave nothing to go through".to_owned());
        }
        ConditionKind::Case => ("was reached", ""),
        ConditionKind::NoCase => ("fitted no case", ""),
        ConditionKind::Search => ("matched", "did not match"),
        ConditionKind::Test => ("was true", "was false"),
    };
    let times = |count: u32| counted(count as usize, "time");
    match (outcome.times_true, outcome.times_false) {
        (0, 0) => None,
        (1, 0) => Some(yes.to_owned()),
        (0, 1) => Some(no.to_owned()),
        (count, 0) => Some(format!("{yes} {}", times(count))),
        (0, count) => Some(format!("{no} {}", times(count))),
        (held, failed) => Some(format!("{yes} {}, and {no} {}", times(held), times(failed))),
    }
}
