//! What an author is told about one event: each verdict with its reason, and the findings.

use wa_common::text::counted;
use wa_operations::try_event::{TriedEvent, TriedPrinciple};
use wa_runtime::message::Purpose;
use wa_runtime::{Event, Limits, Verdict};

use crate::ui::{Painter, indented, safe, safe_line};

/// With more unselected principles than this, they are only counted.
const MAX_UNSELECTED: usize = 8;

pub(super) fn notes(painter: &Painter, tried: &TriedEvent) -> String {
    let is_unselected = |result: &&TriedPrinciple| result.verdict == Verdict::Unselected;
    let unselected = tried.results.iter().filter(is_unselected).count();
    let mut lines = Vec::new();
    for result in &tried.results {
        if !is_unselected(&result) || unselected <= MAX_UNSELECTED {
            lines.push(describe(painter, &tried.occurrence.event, result, true));
        }
    }
    if unselected > MAX_UNSELECTED {
        let count = counted(unselected, "principle");
        lines.push(painter.faint(&format!(
            "{count} unselected; try one of them alone to see why"
        )));
    }
    let title = painter.strong(&safe_line(&tried.occurrence.event.title()));
    format!("{title}\n{}", indented(&lines.join("\n"), 2))
}

pub(super) fn describe(
    painter: &Painter,
    event: &Event,
    result: &TriedPrinciple,
    with_source: bool,
) -> String {
    let mut text = format!(
        "{}  {}",
        painter.strong(&result.id),
        safe_line(&result.outcome)
    );
    if result.verdict != Verdict::Unselected {
        let limit = Limits::EVENT.time.as_millis();
        text += &painter.faint(&format!(" ({:.1} ms of {limit} ms)", result.ms));
    }
    let mut add = |part: String| text += &format!("\n{}", indented(&part, 2));
    match result.purpose {
        Purpose::Advise => {}
        Purpose::Block => add(painter.bad("blocked: the action would not run")),
        Purpose::Ask => add(painter.warn("blocked: the user would be asked")),
        Purpose::SendBack => add(painter.warn("the agent would get an extra turn")),
    }
    if let Some(lead_up) = result.lead_up.as_ref().filter(|_| with_source) {
        for (label, text) in lead_up.lines() {
            add(format!(
                "{} {}",
                painter.faint(&format!("{label}:")),
                safe_line(&text)
            ));
        }
    }
    if with_source && result.verdict == Verdict::Fired {
        add(painter.event(event, &result.findings));
    }
    // The outcome has already said why an event is not selected.
    if let Some(why) = &result.why
        && result.verdict != Verdict::Unselected
    {
        let mut lines = vec![format!(
            "{} {}",
            painter.good("why:"),
            safe_line(&why.message)
        )];
        for condition in &why.conditions {
            lines.push(format!(
                "  {}  {}  {}",
                safe_line(&format!("{}:{}", condition.file, condition.line)),
                painter.faint(&safe_line(&condition.code)),
                painter.warn(&safe_line(&condition.result))
            ));
        }
        add(lines.join("\n"));
    }
    if let Some(failure) = &result.failure {
        add(painter.diagnostic(failure, &result.principle.folder));
    }
    for dropped in &result.dropped {
        add(format!(
            "{} {}",
            painter.warn("left out:"),
            safe_line(dropped)
        ));
    }
    for logged in &result.detector_logged {
        add(format!(
            "{} {}",
            painter.faint("the detector logged:"),
            safe(logged)
        ));
    }
    let warning = painter.warn("warning:");
    if result.console_calls > 0 {
        let calls = counted(result.console_calls, "call");
        add(format!(
            "{warning} {calls} of console, which the plugin lacks: there the detector would throw"
        ));
    }
    if let Some(line_ends) = &result.line_ends {
        add(format!("{warning} {}", safe_line(line_ends)));
    }
    for note in &result.notes.diagnostics {
        add(painter.diagnostic(note, &result.principle.folder));
    }
    text
}
