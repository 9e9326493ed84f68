//! `wa try` for people. A few events are explained in full. Of many, only the findings are listed,
//! with totals at the end.

use std::collections::BTreeMap;

use wa_common::text::counted;
use wa_operations::Result;
use wa_operations::try_event::{TriedEvent, TryPart, TryReport, TryRequest};
use wa_runtime::Verdict;

use super::notes::{describe, notes};
use super::skipped_line;
use crate::reporters::{Reporter, finding_line};
use crate::ui::{Ui, indented, safe_line};

/// With more events than this, the report is a list. No more than this many skipped events are
/// named, and no more troubles of one principle are explained.
const FEW: usize = 10;

/// A piece of the output in both of its forms.
enum Piece {
    Notes { full: String, brief: Vec<String> },
    Message(String),
}

#[derive(Default)]
struct Counts {
    selected: usize,
    fired: usize,
    unknown: usize,
    findings: usize,
    blocked: usize,
    /// The runs that did not finish, logged, or had something left out or to note.
    troubles: usize,
}

#[derive(Default)]
pub struct TryText {
    /// Tests take the place of the agent's message.
    as_test: bool,
    /// What waits until it is known whether the events are many.
    held_back: Vec<Piece>,
    events: usize,
    skipped: usize,
    counts: BTreeMap<String, Counts>,
}

impl Reporter<TryRequest> for TryText {
    fn part(&mut self, ui: &Ui, part: &TryPart) {
        let piece = match part {
            TryPart::Event(tried) => self.take_event(ui, tried),
            TryPart::Message(_) if self.as_test => return,
            TryPart::Message(message) => Piece::Message(message.clone()),
            TryPart::Skipped(skipped) => {
                self.skipped += 1;
                if self.skipped > FEW {
                    return;
                }
                let full = skipped_line(&ui.err, skipped);
                let brief = vec![full.clone()];
                Piece::Notes { full, brief }
            }
        };
        self.held_back.push(piece);
        // Before the first event nothing has two forms.
        if self.is_list() || self.events == 0 {
            self.print_pieces(ui);
        }
    }

    fn finish(&mut self, ui: &Ui, report: &TryReport) -> Result<()> {
        self.print_pieces(ui);
        if self.is_list() || self.skipped > FEW {
            self.tell_totals(ui);
        }
        if !report.has_steps {
            ui.tell("Nothing has changed, so there is no event.");
        }
        for tests in &report.tests {
            if report.tests.len() > 1 {
                ui.say(format!("// For {}", tests.id));
            }
            ui.say_exactly(tests.code.trim_end());
            for why in &tests.differences {
                let text = format!(
                    "{}: this test cannot give the same findings: {why}",
                    tests.id
                );
                ui.tell(format!("{} {}", ui.err.bad("error:"), safe_line(&text)));
            }
        }
        Ok(())
    }
}

impl TryText {
    pub fn new(as_test: bool) -> Self {
        Self {
            as_test,
            ..Self::default()
        }
    }

    fn is_list(&self) -> bool {
        self.events > FEW
    }

    fn take_event(&mut self, ui: &Ui, tried: &TriedEvent) -> Piece {
        self.events += 1;
        let occurrence = &tried.occurrence;
        let mut brief = Vec::new();
        for result in &tried.results {
            if result.verdict == Verdict::Unselected {
                continue;
            }
            let counts = self.counts.entry(result.id.clone()).or_default();
            counts.selected += 1;
            counts.fired += usize::from(result.verdict == Verdict::Fired);
            counts.unknown += usize::from(result.verdict == Verdict::Unknown);
            counts.findings += result.findings.len();
            counts.blocked += usize::from(result.blocked);
            for finding in &result.findings {
                brief.push(finding_line(ui, &result.id, occurrence, finding));
            }
            if result.has_trouble() {
                counts.troubles += 1;
                if counts.troubles <= FEW {
                    let place = ui.err.strong(&safe_line(&occurrence.place(&ui.cwd)));
                    let text = describe(&ui.err, &occurrence.event, result, false);
                    brief.push(format!("{place}\n{}", indented(&text, 2)));
                }
            }
        }
        let mut full = String::new();
        if !self.is_list() {
            full = notes(&ui.err, tried);
        }
        Piece::Notes { full, brief }
    }

    fn print_pieces(&mut self, ui: &Ui) {
        for piece in std::mem::take(&mut self.held_back) {
            match piece {
                Piece::Message(message) => ui.say_exactly(&message),
                Piece::Notes { full, .. } if !self.is_list() => ui.tell(full),
                Piece::Notes { brief, .. } if brief.is_empty() => {}
                Piece::Notes { brief, .. } => ui.tell(brief.join("\n")),
            }
        }
    }

    fn tell_totals(&self, ui: &Ui) {
        ui.tell("");
        for (id, counts) in &self.counts {
            let mut detail = format!(
                "{} selected, {} fired, {} unknown, {}",
                counts.selected,
                counts.fired,
                counts.unknown,
                counted(counts.findings, "finding")
            );
            if counts.blocked > 0 {
                detail += &format!(", {} blocked", counts.blocked);
            }
            if counts.troubles > FEW {
                let more = counted(counts.troubles - FEW, "more run");
                detail += &format!("; --json has the warnings of {more}");
            }
            ui.tell(ui.err.status(counts.unknown == 0, id, &detail));
        }
        let fired: usize = self.counts.values().map(|counts| counts.findings).sum();
        let mut totals = format!(
            "{}, {}",
            counted(self.events, "event"),
            counted(fired, "finding")
        );
        if self.skipped > 0 {
            totals += &format!(", {} skipped", self.skipped);
        }
        if self.counts.is_empty() {
            totals += ": no principle selects any of them";
        }
        ui.tell(totals);
    }
}
