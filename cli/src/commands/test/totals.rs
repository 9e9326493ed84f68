//! The sums over many principles, and the summary that shows them.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use wa_common::Severity;
use wa_common::text::{counted, shorten};
use wa_runtime::Limits;
use wa_test_harness::TestStatus;

use super::outcome::Outcome;
use crate::ui::{Painter, safe_line};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Totals {
    pub principles_passed: usize,
    pub principles_failed: usize,
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub warnings: usize,
    /// The detector run's milliseconds, and where it was.
    slowest: Option<(f64, String)>,
    /// Each note with its principles: a shared package gives many the same one.
    notes: BTreeMap<String, Vec<String>>,
}

impl Totals {
    pub fn of(outcome: &Outcome) -> Self {
        let Outcome { id, report, ok, .. } = outcome;
        let notes = report
            .diagnostics
            .iter()
            .filter(|it| it.severity == Severity::Note);
        Self {
            principles_passed: usize::from(*ok && !outcome.is_passed_over()),
            principles_failed: usize::from(!ok),
            passed: report.count(TestStatus::Passed),
            failed: report.count(TestStatus::Failed),
            skipped: report.count(TestStatus::Skipped),
            warnings: report
                .diagnostics
                .iter()
                .filter(|it| it.is_warning())
                .count(),
            slowest: report
                .slowest()
                .map(|(test, run)| (run.ms(), format!("{id}: {}", shorten(&test.name, 60)))),
            notes: notes
                .map(|it| (it.message.clone(), vec![id.clone()]))
                .collect(),
        }
    }

    /// One principle that could not be tested.
    pub fn failure() -> Self {
        Self {
            principles_failed: 1,
            ..Self::default()
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.principles_passed += other.principles_passed;
        self.principles_failed += other.principles_failed;
        self.passed += other.passed;
        self.failed += other.failed;
        self.skipped += other.skipped;
        self.warnings += other.warnings;
        if other.slowest > self.slowest {
            self.slowest.clone_from(&other.slowest);
        }
        for (note, ids) in &other.notes {
            self.notes
                .entry(note.clone())
                .or_default()
                .extend(ids.iter().cloned());
        }
    }

    pub fn is_ok(&self) -> bool {
        self.principles_failed == 0
    }

    pub fn notes(&self, painter: &Painter) -> Vec<String> {
        let note = |(text, ids): (&String, &Vec<String>)| {
            let who = if let [id] = &ids[..] {
                id.clone()
            } else {
                counted(ids.len(), "principle")
            };
            painter.faint(&safe_line(&format!("note: {who}: {text}")))
        };
        self.notes.iter().map(note).collect()
    }

    pub fn summary(&self, painter: &Painter, time: Duration) -> String {
        let tally = |failed: usize, passed: usize, skipped: usize| {
            let parts = [
                (failed > 0).then(|| painter.bad(&format!("{failed} failed"))),
                Some(if passed > 0 {
                    painter.good(&format!("{passed} passed"))
                } else {
                    "0 passed".to_owned()
                }),
                (skipped > 0).then(|| format!("{skipped} skipped")),
            ];
            parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
        };
        let budget = Limits::EVENT.time.as_millis();
        let rows = [
            Some((
                "Principles",
                tally(self.principles_failed, self.principles_passed, 0),
            )),
            Some(("Tests", tally(self.failed, self.passed, self.skipped))),
            (self.warnings > 0).then(|| ("Warnings", painter.wary(&self.warnings.to_string()))),
            self.slowest.as_ref().map(|(ms, place)| {
                (
                    "Slowest run",
                    format!("{ms:.1} ms of {budget} ms ({})", safe_line(place)),
                )
            }),
            Some(("Time", format!("{} ms", time.as_millis()))),
        ];
        rows.into_iter()
            .flatten()
            .map(|(name, value)| format!("{} {value}", painter.faint(&format!("{name:12}"))))
            .collect::<Vec<_>>()
            .join("\n")
    }
}
