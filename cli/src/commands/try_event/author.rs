//! What `wa try` tells the author beside the agent's message.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use wa_bundler::Principle;
use wa_common::text::counted;
use wa_runtime::{Event, Judgement, Limits, Verdict};

use crate::ui::{Painter, indented, safe, safe_line};

/// With more principles than this, the unselected ones are only counted.
const MOST_UNSELECTED: usize = 8;

pub fn notes(
    painter: &Painter,
    event: &Arc<Event>,
    principles: &[(PathBuf, Principle)],
    judgements: &[Judgement],
) -> String {
    let unselected = judgements
        .iter()
        .filter(|it| it.verdict == Verdict::Unselected)
        .count();
    let is_shown = |judgement: &Judgement| {
        judgement.verdict != Verdict::Unselected || unselected <= MOST_UNSELECTED
    };
    let shown = principles
        .iter()
        .zip(judgements)
        .filter(|(_, it)| is_shown(it));
    let mut lines: Vec<_> = shown
        .map(|((folder, principle), it)| describe(painter, principle, folder, event, it))
        .collect();
    if unselected > MOST_UNSELECTED {
        lines.push(painter.faint(&format!(
            "{} unselected; try one of them alone to see why",
            counted(unselected, "principle")
        )));
    }
    format!(
        "{}\n{}",
        painter.strong(&safe_line(&event.title())),
        indented(&lines.join("\n"), 2)
    )
}

pub fn outcome(principle: &Principle, event: &Event, judgement: &Judgement) -> String {
    let ran = principle
        .built
        .as_ref()
        .map(|it| wa_test_harness::outcome(&it.detector, event, judgement));
    ran.unwrap_or_else(|| "unselected: it is advice only, without a detector".to_owned())
}

/// Says so when the same text with LF would get other findings.
pub fn line_ends(
    principle: &Principle,
    event: &Arc<Event>,
    judgement: &Judgement,
) -> Option<String> {
    if !event.text.contains("\r\n")
        || matches!(judgement.verdict, Verdict::Unselected | Verdict::Unknown)
    {
        return None;
    }
    let twin = super::judge(principle, &Arc::new(event.with_line_ends(false)));
    let text = format!(
        "this text has CRLF line ends, and with LF the findings would be {}: each line keeps its \\r",
        serde_json::json!(twin.findings)
    );
    (twin.findings != judgement.findings).then_some(text)
}

fn describe(
    painter: &Painter,
    principle: &Principle,
    folder: &Path,
    event: &Arc<Event>,
    judgement: &Judgement,
) -> String {
    let mut headline = format!(
        "{}  {}",
        painter.strong(&principle.id),
        safe_line(&outcome(principle, event, judgement))
    );
    if judgement.verdict != Verdict::Unselected {
        headline += &painter.faint(&format!(
            " ({:.1} ms of {} ms)",
            judgement.ms(),
            Limits::EVENT.time.as_millis()
        ));
    }
    let mut parts = Vec::from_iter(
        (judgement.verdict == Verdict::Fired).then(|| painter.event(event, &judgement.findings)),
    );
    let stopped = principle.built.as_ref().zip(judgement.stop.as_ref());
    parts.extend(stopped.map(|(built, stop)| {
        painter.diagnostic(&built.bundle.stopped("the detector", stop), folder)
    }));
    parts.extend(judgement.dropped.iter().map(|it| {
        format!(
            "{} {}",
            painter.wary("left out:"),
            safe_line(&it.to_string())
        )
    }));
    parts.extend(
        judgement
            .logs
            .lines
            .iter()
            .map(|it| format!("{} {}", painter.faint("the detector logged:"), safe(it))),
    );
    if judgement.logs.calls > 0 {
        let calls = counted(judgement.logs.calls, "call");
        parts.push(format!(
            "{} {calls} of console, which the plugin lacks: there the detector would throw",
            painter.wary("warning:")
        ));
    }
    parts.extend(
        line_ends(principle, event, judgement)
            .map(|it| format!("{} {}", painter.wary("warning:"), safe_line(&it))),
    );
    [headline]
        .into_iter()
        .chain(parts.iter().map(|it| indented(it, 2)))
        .collect::<Vec<_>>()
        .join("\n")
}
