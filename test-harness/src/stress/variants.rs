//! Tries a test's text in the other forms in which people and tools save it.

use wa_common::text::BOM;
use wa_runtime::{Event, Judgement};

use super::inputs::TestInput;
use super::problem::Likelihood;
use super::runner::{Fault, FaultCause, Reproduction, Runner};
use crate::as_test::code::{event_code, literal};
use crate::shrink;

const MAX_RUNS_TO_SHRINK: usize = 200;
/// Each run that still passes a limit costs the whole limit.
const MAX_SLOW_RUNS_TO_SHRINK: usize = 4;
const CRLF: &str = "CRLF line ends";
const ACCENTS: &str = "accents and emoji";

struct TextVariant {
    /// What was done to the text, as a message names it.
    feature: &'static str,
    likelihood: Likelihood,
    text: String,
}

fn variants_of(text: &str) -> Vec<TextVariant> {
    let with_lf = format!("{}\n", text.replace("\r\n", "\n").trim_end_matches('\n'));
    let common = [
        ("empty text", String::new()),
        (CRLF, with_lf.replace('\n', "\r\n")),
        ("a byte order mark", format!("{BOM}{text}")),
        (ACCENTS, text.replace('e', "é").replace('a', "😀")),
        // İ gets longer in lower case and ß in upper case, which shifts every offset after them.
        (
            ACCENTS,
            format!("İé😀 {}", text.replace('\n', " İß😀\nİ😀 ")),
        ),
    ];
    let mut variants = Vec::new();
    for (feature, text) in common {
        variants.push(TextVariant {
            feature,
            likelihood: Likelihood::Common,
            text,
        });
    }
    let quarter = text.len() / 4;
    let all_but_one = text.trim_end().len().saturating_sub(1);
    for length in [all_but_one, quarter, quarter * 2, quarter * 3] {
        variants.push(TextVariant {
            feature: "cut-off text",
            likelihood: Likelihood::Occasional,
            text: text[..text.floor_char_boundary(length)].to_owned(),
        });
    }
    variants
}

/// Reports the variants on which the detector fails.
pub(super) fn try_all(runner: &mut Runner<'_>, input: &TestInput) {
    for variant in variants_of(&input.text) {
        let event = input.event_with(&variant.text);
        let Some(fault) = runner.run(input, &event).fault else {
            continue;
        };
        if runner.has_reported(&fault, variant.likelihood) {
            continue;
        }
        let max_runs = if fault.exceeded_a_limit() {
            MAX_SLOW_RUNS_TO_SHRINK
        } else {
            MAX_RUNS_TO_SHRINK
        };
        let event = smallest(&event, max_runs, |smaller| {
            runner.run(input, smaller).shows(&fault.cause)
        });
        // The fault's description may name a line or a length, which shrinking has changed.
        let fault = runner.run(input, &event).fault.unwrap_or(fault);

        let mut explanations = Vec::new();
        if variant.feature == ACCENTS && event.text.contains('İ') {
            explanations
                .push("İ, ß and 😀 are filler: they change length in another case or unit.");
        }
        let reproduction = Reproduction {
            feature: variant.feature.to_owned(),
            title: variant.feature.to_owned(),
            likelihood: variant.likelihood,
            bytes: event.text.len(),
            fits_bytes: None,
            explanations,
            event_code: event_code(&event, &literal),
            assertion: Some(input.assertion_that_it_runs()),
        };
        runner.report(&fault, &reproduction);
    }
}

fn smallest(event: &Event, max_runs: usize, holds: impl Fn(&Event) -> bool) -> Event {
    let smaller = shrink::fewest_lines(event, max_runs, &holds);
    shrink::shortest_line(&smaller, max_runs, &holds)
}

/// Reports a detector that fires on other lines with CRLF than with LF.
pub(super) fn compare_line_ends(runner: &mut Runner<'_>, input: &TestInput) {
    let kind = input.event.kind();
    let mut fault = Fault::new(kind, FaultCause::LineEnds, String::new());
    if !kind.has_lines() || !input.is_main_text() || runner.has_reported(&fault, Likelihood::Common)
    {
        return;
    }
    let lines_that_differ = |event: &Event| {
        let with_lf = fired_lines(&runner.judge(input, &with_line_ends(event, false)))?;
        let with_crlf = fired_lines(&runner.judge(input, &with_line_ends(event, true)))?;
        (with_lf != with_crlf).then_some((with_lf, with_crlf))
    };
    if lines_that_differ(&input.event).is_none() {
        return;
    }
    let event = smallest(&input.event, MAX_RUNS_TO_SHRINK, |smaller| {
        lines_that_differ(smaller).is_some()
    });
    let Some((lf_lines, crlf_lines)) = lines_that_differ(&event) else {
        return;
    };

    fault.description =
        format!("the lines that fire are {crlf_lines:?}, and with LF they are {lf_lines:?}");
    let reproduction = Reproduction {
        feature: CRLF.to_owned(),
        title: CRLF.to_owned(),
        likelihood: Likelihood::Common,
        bytes: event.text.len(),
        fits_bytes: None,
        explanations: Vec::new(),
        event_code: event_code(&with_line_ends(&event, true), &literal),
        assertion: Some(format!(
            "expect({}.map((finding) => finding.line ?? 0)).toEqual({lf_lines:?})",
            input.detect_call()
        )),
    };
    runner.report(&fault, &reproduction);
}

/// The last line gets a line end too, or a text of one line would be the same both ways.
fn with_line_ends(event: &Event, crlf: bool) -> Event {
    let without_end = event.text.strip_suffix('\n').unwrap_or(&event.text);
    let ended = event.with_text(format!("{without_end}\n"));
    ended.with_line_ends(crlf)
}

/// The line of each finding, or 0 for one without a line. None if the detector did not finish.
pub(super) fn fired_lines(judgement: &Judgement) -> Option<Vec<usize>> {
    if judgement.stop.is_some() {
        return None;
    }
    let findings = judgement.findings.iter();
    Some(findings.map(|finding| finding.line.unwrap_or(0)).collect())
}
