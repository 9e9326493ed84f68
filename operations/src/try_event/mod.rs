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
use wa_runtime::message::{Conversation, JudgedEvent, MessageDraft};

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
        let mut action = None;
        let mut test_writer = TestWriter::default();

        for step in activity.filter_map(|pending| pending.load()) {
            report.steps += 1;
            let part = match step {
                Step::Compact { .. } => {
                    conversation.compact();
                    continue;
                }
                Step::Skipped(skipped) => TryPart::Skipped(skipped.into()),
                Step::Event(occurrence) => {
                    let agent = occurrence.agent.as_deref();
                    let draft = action.get_or_insert_with(|| conversation.draft(agent));
                    let tried = try_event(&occurrence, &principles, draft);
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
                TryPart::Event(tried) if !self.is_streamed => report.events.push(tried),
                TryPart::Event(_) | TryPart::Message(_) => {}
            }
            if self.is_conversation() {
                end_action(action.take(), &mut conversation, observer);
            }
        }
        end_action(action, &mut conversation, observer);
        if self.as_test && report.broken.is_empty() {
            report.tests = test_writer.finish()?;
        }
        Ok(report)
    }
}

/// Gives the observer the message for the action, if it had an event and there is anything to say.
fn end_action(
    action: Option<MessageDraft>,
    conversation: &mut Conversation,
    observer: &mut dyn Observer<TryPart>,
) {
    if let Some(draft) = action
        && let Some(text) = conversation.finish(draft, &[]).text
    {
        observer.part(&TryPart::Message(text));
    }
}

fn try_event(
    occurrence: &Occurrence,
    principles: &[Arc<LoadedPrinciple>],
    draft: &mut MessageDraft,
) -> TriedEvent {
    let event = &occurrence.event;
    let results = parallel::map(principles, |loaded| TriedPrinciple::judge(loaded, event));
    let mut said = Vec::new();
    for result in &results {
        said.push(result.loaded.said(&result.judgement));
    }
    let message = draft.add(&JudgedEvent { event, said });
    TriedEvent {
        kind: event.kind(),
        path: event.path().map(str::to_owned),
        message,
        results,
        event: event.clone(),
    }
}
