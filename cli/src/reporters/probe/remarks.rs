//! The sentences about a probe that both the terminal and the page show.

use wa_common::text::{counted, shorten};
use wa_operations::probe::{ProbeReport, ProbedPrinciple, RunError, SkippedFiles};

const MOST_ERRORS: usize = 5;
const MOST_OVERLAPS: usize = 20;

/// What is wrong with a principle, or worth knowing.
pub(super) fn remarks(probed: &ProbedPrinciple) -> Vec<String> {
    let mut remarks = Vec::new();
    if probed.too_broad {
        let remark = "It fires on more than half of the files that it selects, so it is probably \
                      too broad: narrow it.";
        remarks.push(remark.to_owned());
    }
    if probed.selected == 0 && probed.takes_files() {
        remarks.push("Its globs select none of these files.".to_owned());
    } else if probed.selected == 0 {
        remarks.push("It has no write or read handler: use `wa try`.".to_owned());
    }
    for RunError { path, error } in probed.errors.iter().take(MOST_ERRORS) {
        remarks.push(format!("unknown on {path}: {}", shorten(error, 300)));
    }
    if let Some(RunError { path, error }) = &probed.dropped {
        remarks.push(format!("left out on {path}: {error}"));
    }
    remarks
}

/// What concerns no single principle.
pub(super) fn footnotes(report: &ProbeReport) -> Vec<String> {
    let mut notes = Vec::new();
    for overlap in report.overlaps.iter().take(MOST_OVERLAPS) {
        let both = overlap.ids.join(" and ");
        let lines = counted(overlap.lines, "line");
        notes.push(format!(
            "{both} fire on the same {lines}: the agent hears both"
        ));
    }
    if report.overlaps.len() > MOST_OVERLAPS {
        notes.push(format!(
            "… and {} more pairs",
            report.overlaps.len() - MOST_OVERLAPS
        ));
    }
    for SkippedFiles {
        reason,
        count,
        first,
    } in &report.skipped
    {
        notes.push(format!(
            "{} gave no event, such as {first}: {reason}",
            counted(*count, "file")
        ));
    }
    notes
}
