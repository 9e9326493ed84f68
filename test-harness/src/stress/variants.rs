//! Tries a test's text in the other forms in which people and tools save it.

use std::sync::Arc;

use wa_common::text::BOM;
use wa_runtime::Judgement;

use super::inputs::TestInput;
use super::trial::{Fault, FaultCause, Reproduction, Trial};
use crate::as_test::code::{event_code, literal};

struct TextVariant {
    /// What was done to the text, as a message names it.
    feature: &'static str,
    text: String,
}

fn variants_of(text: &str) -> Vec<TextVariant> {
    let mut variants = Vec::new();
    let mut add = |feature, text| variants.push(TextVariant { feature, text });
    let cut_at = |length: usize| text[..text.floor_char_boundary(length)].to_owned();

    let with_lf = format!("{}\n", text.replace("\r\n", "\n").trim_end_matches('\n'));
    add("CRLF line ends", with_lf.replace('\n', "\r\n"));
    add("a byte order mark", format!("{BOM}{text}"));
    add("empty text", String::new());
    add(
        "accents and emoji",
        text.replace('e', "é").replace('a', "😀"),
    );
    // İ gets longer in lower case and ß in upper case, which shifts every offset after them.
    add(
        "accents and emoji",
        format!("İé😀 {}", text.replace('\n', " İß😀\nİ😀 ")),
    );
    add(
        "cut-off text",
        cut_at(text.trim_end().len().saturating_sub(1)),
    );
    for quarters in 1..4 {
        add("cut-off text", cut_at(text.len() * quarters / 4));
    }
    variants
}

/// Reports the variants on which the detector fails.
pub(super) fn try_all(trial: &mut Trial<'_>, input: &TestInput) {
    for variant in variants_of(&input.text) {
        let event = Arc::new(input.event_with(&variant.text));
        let Some(fault) = trial.attempt(input, &event).fault else {
            continue;
        };
        if trial.has_reported(&fault) {
            continue;
        }
        // A second run keeps a hiccup of the machine from being blamed on the detector.
        let Some(fault) = trial.attempt(input, &event).fault else {
            continue;
        };
        let reproduction = Reproduction {
            feature: variant.feature.to_owned(),
            size: None,
            event_code: event_code(&event, &literal),
            assertion: input.assertion_that_it_runs(),
        };
        trial.report(fault, &reproduction);
    }
}

/// Reports a detector that fires on other lines with CRLF than with LF.
pub(super) fn compare_line_ends(trial: &mut Trial<'_>, input: &TestInput) {
    let kind = input.event.kind();
    if !kind.has_lines() || !input.is_main_text() {
        return;
    }
    // The last line needs a line end too, or a text of one line would be the same both ways.
    let without_end = input.text.strip_suffix('\n').unwrap_or(&input.text);
    let event = input.event.with_text(format!("{without_end}\n"));
    let lf_event = Arc::new(event.with_line_ends(false));
    let crlf_event = Arc::new(event.with_line_ends(true));
    let with_lf = trial.judge(input, &lf_event);
    let with_crlf = trial.judge(input, &crlf_event);
    if with_lf.stop.is_some() || with_crlf.stop.is_some() {
        return;
    }
    let lf_lines = fired_lines(&with_lf);
    let crlf_lines = fired_lines(&with_crlf);
    if lf_lines == crlf_lines {
        return;
    }

    let description = format!(
        "the lines that fire are {crlf_lines:?}, and with LF they are {lf_lines:?}: \
         each line keeps its \\r, so trim it or match \\r?$"
    );
    let reproduction = Reproduction {
        feature: "CRLF line ends".to_owned(),
        size: None,
        event_code: event_code(&crlf_event, &literal),
        assertion: format!(
            "expect({}.map((finding) => finding.line ?? 0)).toEqual({lf_lines:?})",
            input.detect_call()
        ),
    };
    trial.report(
        Fault::new(kind, FaultCause::LineEnds, description),
        &reproduction,
    );
}

/// The line of each finding, or 0 for one without a line.
fn fired_lines(judgement: &Judgement) -> Vec<usize> {
    let findings = judgement.findings.iter();
    findings.map(|finding| finding.line.unwrap_or(0)).collect()
}
