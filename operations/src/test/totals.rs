//! The sums over many tested principles.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use wa_test_harness::TestStatus;
use wa_test_harness::answers::AnswerScore;

use super::TestedPrinciple;

/// The test in which a detector's run took longest.
#[derive(Clone, Serialize, Deserialize)]
pub struct SlowestTest {
    pub ms: f64,
    pub principle: String,
    pub name: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Totals {
    pub principles_passed: usize,
    pub principles_failed: usize,
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub warnings: usize,
    pub triage: AnswerScore,
    pub slowest: Option<SlowestTest>,
    /// The text and code of each note, with the ids of its principles. A shared package gives many
    /// of them the same note.
    pub notes: BTreeMap<String, Vec<String>>,
}

impl Totals {
    pub fn of(tested: &TestedPrinciple) -> Self {
        let TestedPrinciple { id, run, ok, .. } = tested;
        let is_principle = !tested.is_package && !tested.is_unsearched;
        let mut totals = Self {
            principles_passed: usize::from(*ok && !tested.is_skipped() && is_principle),
            principles_failed: usize::from(!ok),
            passed: run.count(TestStatus::Passed),
            failed: run.count(TestStatus::Failed),
            skipped: run.count(TestStatus::Skipped),
            triage: tested.triage,
            ..Self::default()
        };
        if let Some((test, judgement)) = run.slowest() {
            totals.slowest = Some(SlowestTest {
                ms: judgement.ms(),
                principle: id.clone(),
                name: test.name.clone(),
            });
        }
        for diagnostic in &run.diagnostics {
            if diagnostic.is_warning() {
                totals.warnings += 1;
            } else if diagnostic.is_note() {
                let text = format!("{} [{}]", diagnostic.message, diagnostic.code.name);
                totals.notes.insert(text, vec![id.clone()]);
            }
        }
        totals
    }

    pub fn add(&mut self, other: &Self) {
        self.principles_passed += other.principles_passed;
        self.principles_failed += other.principles_failed;
        self.passed += other.passed;
        self.failed += other.failed;
        self.skipped += other.skipped;
        self.warnings += other.warnings;
        self.triage.add(&other.triage);
        if other.slowest_ms() > self.slowest_ms() {
            self.slowest.clone_from(&other.slowest);
        }
        for (note, ids) in &other.notes {
            self.notes
                .entry(note.clone())
                .or_default()
                .extend_from_slice(ids);
        }
    }

    pub fn is_ok(&self) -> bool {
        self.principles_failed == 0
    }

    fn slowest_ms(&self) -> Option<f64> {
        self.slowest.as_ref().map(|slowest| slowest.ms)
    }
}
