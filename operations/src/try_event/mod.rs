//! `wa try`: what the agent would read after an event.

mod as_test;
mod report;
mod request;

use std::path::Path;
use std::sync::Arc;

use wa_activity::{Occurrence, Step};
use wa_bundler::Scope;
use wa_common::parallel;
use wa_runtime::Verdict;
use wa_runtime::message::{Conversation, Said};

use crate::load::Selection;
use crate::{LoadedPrinciple, Observer, Operation, Result};
use as_test::TestWriter;
pub use as_test::WrittenTests;
pub use report::{SkippedEvent, TriedEvent, TriedPrinciple, TryPart, TryReport};
pub use request::{LARGEST_TEXT, TryRequest};

impl Operation for TryRequest {
    type Part = TryPart;
    type Report = TryReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<TryPart>) -> Result<TryReport> {
        let activity = self.activity(cwd)?;
        let Selection { principles, broken } =
            Selection::load(cwd, &self.principles, Scope::Detector, observer)?;
        let mut report = TryReport {
            broken,
            ..TryReport::default()
        };
        let mut conversation = Conversation::default();
        let mut test_writer = TestWriter::default();

        for step in activity.filter_map(|pending| pending.load()) {
            report.steps += 1;
            let part = match step {
                Step::Compact { agent } => {
                    conversation.compact(agent.as_deref());
                    continue;
                }
                Step::Skipped(skipped) => TryPart::Skipped(skipped.into()),
                Step::Event(occurrence) => {
                    let tried = try_event(&occurrence, &principles, &mut conversation);
                    let is_unknown = |result: &TriedPrinciple| result.verdict == Verdict::Unknown;
                    report.has_unknown |= tried.results.iter().any(is_unknown);
                    if self.as_test {
                        test_writer.add(&occurrence, &tried);
                    }
                    TryPart::Event(tried)
                }
            };
            observer.part(&part);
            match part {
                TryPart::Skipped(skipped) => report.skipped.push(skipped),
                TryPart::Event(_) if self.is_streamed => {}
                TryPart::Event(tried) => report.events.push(tried),
            }
        }
        if self.as_test && report.broken.is_empty() {
            report.tests = test_writer.finish()?;
        }
        Ok(report)
    }
}

fn try_event(
    occurrence: &Occurrence,
    principles: &[Arc<LoadedPrinciple>],
    conversation: &mut Conversation,
) -> TriedEvent {
    let event = &occurrence.event;
    let results = parallel::map(principles, |loaded| TriedPrinciple::judge(loaded, event));
    let mut said = Vec::new();
    for result in &results {
        said.push(Said {
            id: &result.id,
            advice: &result.loaded.principle.advice,
            judgement: &result.judgement,
        });
    }
    let message = conversation.message(occurrence.agent.as_deref(), event, &said);
    TriedEvent {
        kind: event.kind(),
        path: event.path().map(str::to_owned),
        message,
        results,
        event: event.clone(),
    }
}
