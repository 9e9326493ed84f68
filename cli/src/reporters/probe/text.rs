//! A probe's result for people.

use std::collections::BTreeMap;

use wa_common::text::{counted, size};
use wa_operations::Result;
use wa_operations::probe::{
    BatchKind, FindingBatch, ProbeReport, ProbeRequest, ProbedPrinciple, Sample, Spread, evenly,
};

use super::remarks::{agreement, effects, footnotes, label, remarks, why_not_run};
use crate::reporters::{Reporter, finding_line};
use crate::ui::{Ui, aligned, indented, safe_line};

const MAX_PLACES: usize = 5;
const MAX_CHANGED_PLACES: usize = 20;
const LINES_AROUND: usize = 1;

pub struct ProbeText {
    /// Every finding is printed as it comes, in place of some at the end.
    lists_all: bool,
    /// Some of the places that disagree with `--expect`, each in its source.
    extra: Spread<String>,
    missed: Spread<String>,
}

impl ProbeText {
    pub fn new(lists_all: bool) -> Self {
        let most = if lists_all { 0 } else { MAX_PLACES };
        Self {
            lists_all,
            extra: Spread::new(most),
            missed: Spread::new(most),
        }
    }
}

impl Reporter<ProbeRequest> for ProbeText {
    fn part(&mut self, ui: &Ui, batch: &FindingBatch) {
        let FindingBatch {
            principle,
            occurrence,
            kind,
            findings,
            ..
        } = batch;
        let spread = match kind {
            BatchKind::Found if self.lists_all => {
                let mut lines = Vec::new();
                for finding in findings {
                    lines.push(finding_line(ui, &principle.id, occurrence, finding));
                }
                return ui.say(lines.join("\n"));
            }
            BatchKind::Extra if !self.lists_all => &mut self.extra,
            BatchKind::Missed(_) if !self.lists_all => &mut self.missed,
            _ => return,
        };
        for finding in findings {
            spread.offer(1, || {
                let place = safe_line(&occurrence.place_of(finding, &ui.cwd));
                let source = occurrence.event.excerpt(finding, LINES_AROUND);
                let label = ui.out.warn(label(*kind));
                format!("{label} {place}\n{}", ui.out.excerpt(&source))
            });
        }
    }

    fn finish(&mut self, ui: &Ui, report: &ProbeReport) -> Result<()> {
        let findings: usize = report.principles.iter().map(|probed| probed.findings).sum();
        if self.lists_all && findings > 0 {
            ui.say("");
        }
        say_table(ui, report);
        for probed in report.principles.iter().filter(|one| has_details(one)) {
            say_heading(ui, probed);
            if probed.comparison.is_some() {
                self.say_comparison(ui, probed);
            } else if !self.lists_all {
                say_samples(ui, probed, report);
            }
            for effect in effects(probed, report) {
                ui.say(format!("  {}", safe_line(&effect)));
            }
            self.say_changes(ui, probed, report);
        }
        ui.say("");
        // Principles that could not run for the same reason share a line.
        let mut not_run: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for probed in &report.principles {
            for reason in why_not_run(probed) {
                not_run.entry(reason).or_default().push(&probed.id);
            }
        }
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

impl ProbeText {
    fn say_comparison(&mut self, ui: &Ui, probed: &ProbedPrinciple) {
        let Some(comparison) = &probed.comparison else {
            return;
        };
        for line in agreement(comparison) {
            ui.say(format!("  {}", safe_line(&line)));
        }
        if self.lists_all {
            let lists = &comparison.disagreements;
            for place in lists.extra.iter().chain(&lists.missed) {
                let kind = place.reason.map_or(BatchKind::Extra, BatchKind::Missed);
                let text = safe_line(&format!("{}: {}", place.place, place.quote));
                ui.say(format!("  {} {text}", ui.out.warn(label(kind))));
            }
            return;
        }
        let mut shown = 0;
        for spread in [&mut self.extra, &mut self.missed] {
            for text in std::mem::replace(spread, Spread::new(0)).finish() {
                ui.say(indented(&text, 2));
                shown += 1;
            }
        }
        let count = comparison.expected.extra + comparison.expected.missed;
        say_what_is_hidden(ui, shown, count, "difference");
    }

    fn say_changes(&self, ui: &Ui, probed: &ProbedPrinciple, report: &ProbeReport) {
        let (Some(revision), Some(changes)) = (&report.against, &probed.changes) else {
            return;
        };
        let counts = format!(
            "{} gained, {} lost",
            changes.gained_count, changes.lost_count
        );
        ui.say(format!("  against {}: {counts}", safe_line(revision)));
        let most = if self.lists_all {
            usize::MAX
        } else {
            MAX_CHANGED_PLACES
        };
        let mut shown = 0;
        for (label, samples) in [
            (ui.out.good("gained"), &changes.gained),
            (ui.out.bad("lost"), &changes.lost),
        ] {
            let all = samples.iter().flat_map(|sample| places(sample, report));
            for place in evenly(all, most) {
                ui.say(format!("    {label} {place}"));
                shown += 1;
            }
        }
        let count = changes.gained_count + changes.lost_count;
        say_what_is_hidden(ui, shown, count, "change");
    }
}

fn say_table(ui: &Ui, report: &ProbeReport) {
    let heading = [
        "  Principle",
        "Selected",
        "Fired",
        "Rate",
        "Findings",
        "Unknown",
    ];
    let mut rows = vec![Vec::from(heading.map(str::to_owned))];
    rows[0].extend(report.recorded.is_some().then(|| "Context".to_owned()));
    for probed in &report.principles {
        let mark = if probed.is_ok() { '✓' } else { '✗' };
        let rate = probed.percent().map(|percent| format!("{percent:.1}%"));
        let mut row = vec![
            format!("{mark} {}", probed.id),
            probed.selected.to_string(),
            probed.fired.to_string(),
            rate.unwrap_or("-".to_owned()),
            probed.findings.to_string(),
            probed.unknown.to_string(),
        ];
        row.extend(probed.effect.iter().map(|one| size(one.context_bytes)));
        rows.push(row);
    }
    let lines = aligned(&rows);
    ui.say(ui.out.strong(&lines[0]));
    for (line, probed) in lines[1..].iter().zip(&report.principles) {
        match probed.is_ok() {
            true => ui.say(line),
            false => ui.say(ui.out.bad(line)),
        }
    }
}

/// Whether the principle found something, or needs attention. For the others, the table says all.
fn has_details(probed: &ProbedPrinciple) -> bool {
    let effect = probed.effect.as_ref();
    probed.findings > 0
        || !remarks(probed).is_empty()
        || probed.comparison.is_some()
        || probed
            .changes
            .as_ref()
            .is_some_and(|one| one.lost_count > 0)
        || effect.is_some_and(|one| one.fired_on_failed_commands + one.missed_edits > 0)
}

fn say_heading(ui: &Ui, probed: &ProbedPrinciple) {
    ui.say(format!("\n{}", ui.out.strong(&probed.id)));
    for remark in remarks(probed) {
        ui.say(format!("  {}", ui.out.warn(&safe_line(&remark))));
    }
}

/// A few findings are all shown. Of many, each one shown is from another file.
fn say_samples(ui: &Ui, probed: &ProbedPrinciple, report: &ProbeReport) {
    let most_a_file = if probed.findings <= MAX_PLACES {
        MAX_PLACES
    } else {
        1
    };
    let mut shown = 0;
    for sample in evenly(&probed.samples, MAX_PLACES) {
        for place in places(sample, report).take(most_a_file) {
            ui.say(format!("  {place}"));
            shown += 1;
        }
    }
    say_what_is_hidden(ui, shown, probed.findings, "finding");
}

fn say_what_is_hidden(ui: &Ui, shown: usize, count: usize, noun: &str) {
    if shown < count {
        let count = counted(count, noun);
        let text = format!("This shows {shown} of {count}, and --all lists every one.");
        ui.say(format!("  {}", ui.out.faint(&text)));
    }
}

fn places<'a>(sample: &'a Sample, report: &'a ProbeReport) -> impl Iterator<Item = String> + 'a {
    let transcript = sample.recorded.as_ref().map_or("", |at| &at.transcript);
    let short_name = report.short_name(transcript);
    let pairs = sample.places.iter().zip(&sample.quotes);
    pairs.map(move |(place, quote)| {
        let place = place.replacen(transcript, short_name, 1);
        safe_line(&format!("{place}: {quote}"))
    })
}
