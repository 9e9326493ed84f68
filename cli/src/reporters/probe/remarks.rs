//! The sentences about a probe that both the terminal and the page show.

use wa_common::text::{counted, percent, shorten, size};
use wa_operations::probe::{
    BatchKind, Comparison, MissReason, ProbeReport, ProbedPrinciple, RecordedWork, RunError,
    SkippedFiles,
};
use wa_runtime::EventKind;

const MAX_ERRORS: usize = 5;
const MAX_OVERLAPS: usize = 20;

/// What is wrong with a principle, or worth knowing.
pub(super) fn remarks(probed: &ProbedPrinciple) -> Vec<String> {
    let mut remarks = Vec::new();
    let noun = if probed.effect.is_some() {
        "events"
    } else {
        "files"
    };
    if probed.too_broad {
        remarks.push(format!(
            "It fires on more than half of the {noun} that it selects, so it is probably too \
             broad: narrow it, or allow too-broad for a deliberate reminder."
        ));
    }
    if probed.generated_findings * 2 > probed.findings {
        remarks.push(format!(
            "{} of its {} lie in generated files: leave those out with a glob such as \"!dist/**\".",
            probed.generated_findings,
            counted(probed.findings, "finding")
        ));
    }
    for note in &probed.notes.diagnostics {
        remarks.push(format!("note: {} [{}]", note.message, note.code.name));
    }
    if probed
        .effect
        .as_ref()
        .is_some_and(|effect| effect.lacked_project_files)
    {
        remarks.push(
            "It asked for project files and found none: name the project's folder before \
                      --transcripts."
                .to_owned(),
        );
    }
    for RunError { path, error } in probed.errors.iter().take(MAX_ERRORS) {
        remarks.push(format!("unknown on {path}: {}", shorten(error, 300)));
    }
    if let Some(RunError { path, error }) = &probed.dropped {
        remarks.push(format!("left out on {path}: {error}"));
    }
    remarks
}

/// Why the principle, or a part of it, did not run. Each reason follows its id in a sentence.
pub(super) fn why_not_run(probed: &ProbedPrinciple) -> Vec<String> {
    let whole = if probed.selected > 0 {
        None
    } else if probed.principle.events.is_empty() {
        Some("did not run: advice only, without a detector")
    } else if probed.effect.is_some() {
        Some("did not run: no handler selects these events")
    } else if probed.takes_files() {
        Some("did not run: the globs select none of these files")
    } else {
        let reason = "did not run: these commits delete no file that the globs select";
        probed.untried.is_empty().then_some(reason)
    };
    let parts = probed.untried.iter().map(ToString::to_string);
    whole.map(str::to_owned).into_iter().chain(parts).collect()
}

pub(super) fn label(kind: BatchKind) -> &'static str {
    match kind {
        BatchKind::Found => "found",
        BatchKind::Gained => "gained",
        BatchKind::Lost => "lost",
        BatchKind::Extra => "extra",
        BatchKind::Missed(MissReason::Overlooked) => "missed",
        BatchKind::Missed(MissReason::Cap) => "missed (past the limit of 20)",
        BatchKind::Missed(MissReason::Unknown) => "missed (the run was unknown)",
    }
}

/// How a principle compares with `--expect`.
pub fn agreement(comparison: &Comparison) -> Vec<String> {
    let Comparison {
        expected,
        disagreements,
    } = comparison;
    let share = |share: f64, count: usize| match count {
        0 => "not measured".to_owned(),
        _ => percent(share),
    };
    let mut lines = vec![format!(
        "expected: {} agreed, {} extra, {} missed; precision {}, recall {}",
        expected.agreed,
        expected.extra,
        expected.missed,
        share(expected.precision, expected.agreed + expected.extra),
        share(expected.recall, expected.agreed + expected.missed),
    )];
    for (count, reason) in [
        (
            disagreements.missed_by_cap,
            "the limit of 20 findings a file",
        ),
        (disagreements.missed_by_unknown, "an unknown run"),
    ] {
        if count > 0 {
            lines.push(format!("It missed {count} because of {reason}."));
        }
    }
    if let Some(first) = &disagreements.first_unselected {
        lines.push(format!(
            "Ignored: {} in files that it does not select, such as {first}.",
            counted(disagreements.unselected, "expected place")
        ));
    }
    lines.extend_from_slice(&disagreements.shortfalls);
    lines
}

/// What a principle would have done in the recorded work.
pub(super) fn effects(probed: &ProbedPrinciple, report: &ProbeReport) -> Vec<String> {
    let mut lines = Vec::new();
    let (Some(effect), Some(recorded)) = (&probed.effect, &report.recorded) else {
        return lines;
    };
    let mut rates = Vec::new();
    for ((kind, events), (_, fired)) in recorded
        .kinds
        .all()
        .into_iter()
        .zip(effect.fired_by_kind.all())
    {
        if fired > 0 {
            let rate = 100.0 * fired as f64 / events as f64;
            rates.push(format!(
                "{rate:.1} in 100 {} ({fired} of {events})",
                plural(kind)
            ));
        }
    }
    if !rates.is_empty() {
        lines.push(format!("firings: {}", rates.join(", ")));
    }
    let outcomes = &effect.outcomes;
    let counts = [
        (outcomes.fixed, "fixed"),
        (outcomes.left, "left"),
        (outcomes.unknown, "unknown"),
        (outcomes.repeated, "repeated"),
        (effect.blocked, "blocked"),
        (effect.sent_back, "with an extra turn"),
    ];
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let counts: Vec<String> = counts
        .map(|(count, word)| format!("{count} {word}"))
        .collect();
    if !counts.is_empty() {
        lines.push(format!("outcomes: {}", counts.join(", ")));
    }
    if effect.missed_edits > 0 {
        lines.push(format!(
            "memory: it did not get {} whose file could not be rebuilt",
            counted(effect.missed_edits, "skipped edit")
        ));
    }
    if let Some(worst) = &effect.worst_conversation {
        lines.push(format!(
            "context: {} in all, and {} in the worst conversation, {}",
            size(effect.context_bytes),
            size(worst.context_bytes),
            report.short_name(&worst.transcript)
        ));
    }
    if recorded.failed_commands > 0 && probed.principle.handles(EventKind::Output) {
        lines.push(format!(
            "unseen: it would have fired on {} of {}, whose output no detector gets",
            effect.fired_on_failed_commands,
            counted(recorded.failed_commands, "failed command")
        ));
    }
    lines
}

fn noun(kind: EventKind) -> &'static str {
    if kind == EventKind::Tool {
        "tool call"
    } else {
        kind.name()
    }
}

fn plural(kind: EventKind) -> String {
    format!("{}s", noun(kind))
}

/// For example "2 conversations: 5 prompts, 1 command".
fn contents(recorded: &RecordedWork) -> String {
    let mut counts = Vec::new();
    for (kind, count) in recorded.kinds.all() {
        if count > 0 {
            counts.push(counted(count, noun(kind)));
        }
    }
    format!(
        "{}: {}",
        counted(recorded.conversations, "conversation"),
        counts.join(", ")
    )
}

/// What concerns no single principle.
pub(super) fn footnotes(report: &ProbeReport) -> Vec<String> {
    let mut notes = Vec::new();
    for overlap in report.overlaps.iter().take(MAX_OVERLAPS) {
        let both = overlap.ids.join(" and ");
        let lines = counted(overlap.lines, "line");
        notes.push(format!(
            "{both} fire on the same {lines}: the agent reads the advice of both"
        ));
    }
    if report.overlaps.len() > MAX_OVERLAPS {
        notes.push(format!(
            "… and {} more pairs",
            report.overlaps.len() - MAX_OVERLAPS
        ));
    }
    let noun = if report.recorded.is_some() {
        "action"
    } else {
        "file"
    };
    for SkippedFiles {
        reason,
        count,
        first,
    } in &report.skipped
    {
        notes.push(format!(
            "{} gave no event, such as {first}: {reason}",
            counted(*count, noun)
        ));
    }
    notes.extend(report.unread());
    if let Some(recorded) = &report.recorded {
        notes.push(contents(recorded));
    }
    notes
}
