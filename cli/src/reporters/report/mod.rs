//! `wa report` for people: one table, and then what to act on.

mod page;

use wa_common::text::{counted, size};
use wa_operations::Result;
use wa_operations::report::{ActionKind, Counts, OutcomeReport, ReportRequest};

use super::{ForPeople, Reporter};
use crate::ui::{Ui, aligned, safe_line};
pub use page::ReportPage;

/// With more principles that never fired, they share one line.
const MAX_NEVER_FIRED: usize = 3;

impl Reporter<ReportRequest> for ForPeople {
    fn finish(&mut self, ui: &Ui, report: &OutcomeReport) -> Result<()> {
        if report.conversations == 0 {
            let place = report.project.as_ref();
            let place = place.map_or(String::new(), |root| format!(" for {}", safe_line(root)));
            ui.say(format!("The journal has no entry{place} in this time."));
            ui.say("The hook writes it while an agent works: see `wa hook status`.");
            return Ok(());
        }
        let lines = aligned(&table(report));
        for (index, line) in lines.iter().enumerate() {
            let is_heading_or_total = index == 0 || index + 1 == lines.len();
            match is_heading_or_total {
                true => ui.say(ui.out.strong(line)),
                false => ui.say(line),
            }
        }
        let actions = actions(report);
        if !actions.is_empty() {
            ui.say("");
        }
        for (ids, message) in actions {
            ui.say(format!("{} {message}", ui.out.strong(&ids)));
        }
        Ok(())
    }
}

/// The heading, a row for each principle, and the total.
fn table(report: &OutcomeReport) -> Vec<Vec<String>> {
    let heading = [
        "Principle",
        "Findings",
        "Fixed",
        "Repeats",
        "Blocks",
        "Context",
    ];
    let mut principles: Vec<_> = report.principles.iter().collect();
    principles.sort_by_key(|principle| std::cmp::Reverse(principle.counts.findings));
    let mut rows = vec![heading.map(str::to_owned).into()];
    for principle in principles {
        let suffix = if principle.is_retired {
            " (retired)"
        } else {
            ""
        };
        rows.push(row(safe_line(&principle.id) + suffix, &principle.counts));
    }
    let conversations = counted(report.conversations, "conversation");
    rows.push(row(format!("Total, {conversations}"), &report.total));
    rows
}

fn row(name: String, counts: &Counts) -> Vec<String> {
    let or_dash = |has_value: bool, text: String| if has_value { text } else { "-".to_owned() };
    let share = counts.share_fixed();
    let percent = 100.0 * share.unwrap_or_default();
    let fixed = format!("{percent:.0}% of {}", counts.fixed + counts.left);
    vec![
        name,
        counts.findings.to_string(),
        or_dash(share.is_some(), fixed),
        or_dash(counts.other_firings > 0, counts.repeated.to_string()),
        or_dash(counts.blocked > 0, counts.blocked.to_string()),
        or_dash(counts.context_bytes > 0, size(counts.context_bytes)),
    ]
}

/// The ids and the message of each thing to act on.
pub fn actions(report: &OutcomeReport) -> Vec<(String, String)> {
    let (quiet, mut shown): (Vec<_>, Vec<_>) = report
        .actions
        .iter()
        .partition(|action| action.kind == ActionKind::NeverFired);
    let is_folded = quiet.len() > MAX_NEVER_FIRED;
    if !is_folded {
        shown.extend(&quiet);
    }
    let mut lines: Vec<_> = shown
        .iter()
        .map(|action| (safe_line(&action.id), safe_line(&action.message)))
        .collect();
    if is_folded {
        let message = "never fired: see with `wa try` that they can".to_owned();
        lines.push((counted(quiet.len(), "principle"), message));
    }
    lines
}
