//! A probe's result for people.

use std::collections::BTreeMap;

use wa_common::text::{counted, shorten};
use wa_operations::Result;
use wa_operations::probe::{ProbeReport, ProbeRequest, ProbedPrinciple, Sample, SlowestRun};
use wa_runtime::Limits;

use super::remarks::{effects, footnotes, remarks};
use crate::reporters::{ForPeople, Reporter};
use crate::ui::{Ui, safe_line};

const MOST_PLACES: usize = 5;
const MOST_CHANGED_PLACES: usize = 20;

impl Reporter<ProbeRequest> for ForPeople {
    fn finish(&mut self, ui: &Ui, report: &ProbeReport) -> Result<()> {
        // Principles that could not run for the same reason share a line.
        let mut not_run: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for probed in &report.principles {
            let lost = probed
                .changes
                .as_ref()
                .map_or(0, |changes| changes.lost_count);
            if probed.selected + lost > 0 || probed.takes_files() || probed.untried.is_empty() {
                say_principle(ui, probed, report);
                continue;
            }
            for untried in &probed.untried {
                not_run
                    .entry(untried.to_string())
                    .or_default()
                    .push(&probed.id);
            }
        }
        ui.say("");
        for (reason, ids) in not_run {
            ui.say(safe_line(&format!("{} {reason}", ids.join(", "))));
        }
        for note in footnotes(report) {
            ui.say(safe_line(&note));
        }
        let events = counted(report.events, "event");
        let runs = report.principles.iter().map(|probed| probed.selected).sum();
        let runs = counted(runs, "detector run");
        ui.say(format!(
            "{events}, {runs} in {} ms",
            report.time.as_millis()
        ));
        Ok(())
    }
}

fn say_principle(ui: &Ui, probed: &ProbedPrinciple, report: &ProbeReport) {
    let ProbedPrinciple {
        selected,
        fired,
        unknown,
        ..
    } = probed;
    let share = probed
        .percent()
        .map_or(String::new(), |percent| format!(" ({percent:.1}%)"));
    let counts = format!("{selected} selected, {fired} fired{share}, {unknown} unknown");
    ui.say(ui.out.status(probed.is_ok(), &probed.id, &counts));
    for remark in remarks(probed) {
        ui.say(format!("  {}", ui.out.wary(&safe_line(&remark))));
    }
    for effect in effects(probed, report) {
        ui.say(format!("  {}", safe_line(&effect)));
    }
    if let Some(SlowestRun { path, ms }) = &probed.slowest {
        let limit = Limits::EVENT.time.as_millis();
        ui.say(format!(
            "  slowest: {ms:.1} ms of {limit} ms, on {}",
            safe_line(path)
        ));
    }
    for place in places(&probed.samples, 1).iter().take(MOST_PLACES) {
        ui.say(format!("  {place}"));
    }
    let (Some(revision), Some(changes)) = (&report.against, &probed.changes) else {
        return;
    };
    let counts = format!(
        "{} gained, {} lost",
        changes.gained_count, changes.lost_count
    );
    ui.say(format!("  against {}: {counts}", safe_line(revision)));
    for (label, samples) in [
        (ui.out.good("gained"), &changes.gained),
        (ui.out.bad("lost"), &changes.lost),
    ] {
        for place in places(samples, usize::MAX).iter().take(MOST_CHANGED_PLACES) {
            ui.say(format!("    {label} {place}"));
        }
    }
}

fn places(samples: &[Sample], most_a_file: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for sample in samples {
        // A finding on a whole prompt, command or output has no place in it.
        if sample.places.is_empty() {
            lines.push(safe_line(&sample.title()));
        }
        for place in sample.places.iter().take(most_a_file) {
            lines.push(safe_line(&format!(
                "{}: {}",
                sample.title(),
                shorten(place, 160)
            )));
        }
    }
    lines
}
