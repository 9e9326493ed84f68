//! `wa try`: what the agent would read after an event.

mod as_test;
mod places;
mod report;
mod request;

use std::path::Path;
use std::sync::Arc;

use wa_activity::transcript::WHERE_TO_FIND;
use wa_activity::{Occurrence, Origin, ParseProblem, Step};
use wa_bundler::Scope;
use wa_common::{Diagnostic, parallel};
use wa_runtime::Verdict;
use wa_runtime::message::{Conversation, JudgedEvent, MessageDraft};

use crate::allow::Allowance;
use crate::load::Selection;
use crate::{LoadedPrinciple, Observer, Operation, OperationError, Progress, Result, codes};
use as_test::TestWriter;
pub use as_test::WrittenTests;
use places::Places;
pub use report::{SkippedEvent, TriedEvent, TriedPrinciple, TryPart, TryReport};
pub use request::{MAX_TEXT_BYTES, TryRequest};

impl Operation for TryRequest {
    type Part = TryPart;
    type Report = TryReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<TryPart>) -> Result<TryReport> {
        let allowance = Allowance::new(&self.allow)?;
        self.check_combination()?;
        let mut places = Places::of(self, cwd)?;
        let activity = self.activity(cwd, &mut places)?;
        let Selection { principles, broken } =
            Selection::load(cwd, &self.principles, Scope::Detector, observer)?;
        let mut report = TryReport {
            broken,
            ..TryReport::default()
        };
        let mut conversation = Conversation::default();
        let mut action = None;
        let mut recorded_action = None;
        let mut test_writer = TestWriter::default();

        for step in activity.filter_map(|pending| pending.load()) {
            report.steps += 1;
            let part = match step {
                Step::Compact { .. } => {
                    end_action(action.take(), &mut conversation, observer);
                    conversation.compact();
                    continue;
                }
                Step::Skipped(skipped) => TryPart::Skipped(skipped.into()),
                Step::ParseProblem(parse_problem) => {
                    match take_parse_problem(parse_problem, observer)? {
                        Some(skipped) => TryPart::Skipped(skipped),
                        None => continue,
                    }
                }
                Step::Event(Occurrence {
                    origin: Some(origin),
                    ..
                }) if origin.is_unseen => TryPart::Skipped(unseen_output(&origin)),
                Step::Event(mut occurrence) => {
                    places.turn_into_read_if_probed_so(&mut occurrence, &principles);
                    // In a transcript, an action ends when the next one begins.
                    let number = occurrence.origin.as_ref().map(|origin| origin.action);
                    if number != recorded_action {
                        end_action(action.take(), &mut conversation, observer);
                        recorded_action = number;
                    }
                    let agent = occurrence.agent.as_deref();
                    let draft = action.get_or_insert_with(|| conversation.draft(agent));
                    let tried = try_event(&occurrence, &principles, &allowance, draft);
                    let is_unknown = |result: &TriedPrinciple| result.verdict == Verdict::Unknown;
                    report.has_unknown |= tried.results.iter().any(is_unknown);
                    if self.as_test {
                        test_writer.add(&tried, self.whole, places.line_of(&occurrence));
                    }
                    TryPart::Event(Box::new(tried))
                }
            };
            observer.part(&part);
            match part {
                _ if self.is_streamed => {}
                TryPart::Skipped(skipped) => report.skipped.push(skipped),
                TryPart::Event(tried) => report.events.push(*tried),
                TryPart::Message(_) => {}
            }
            if self.is_conversation() && recorded_action.is_none() {
                end_action(action.take(), &mut conversation, observer);
            }
        }
        end_action(action, &mut conversation, observer);
        if self.as_test && report.broken.is_empty() {
            report.tests = test_writer.finish()?;
        }
        report.principles = principles;
        Ok(report)
    }
}

/// A bad line is skipped, an unknown key gets a warning, and a file without events is refused.
fn take_parse_problem(
    parse_problem: ParseProblem,
    observer: &mut dyn Observer<TryPart>,
) -> Result<Option<SkippedEvent>> {
    match parse_problem {
        ParseProblem::Line { file, line, why } => Ok(Some(SkippedEvent {
            path: format!("{file}, line {line}"),
            reason: why.to_string(),
        })),
        ParseProblem::UnknownKey { .. } => {
            let warning = Diagnostic::new(codes::UNKNOWN_EVENT_KEY, parse_problem.to_string())
                .help("correct its spelling, or remove it");
            observer.progress(Progress::Notice(&warning));
            Ok(None)
        }
        ParseProblem::File { .. } => Err(OperationError::usage(
            parse_problem.to_string(),
            WHERE_TO_FIND,
        )),
    }
}

fn unseen_output(origin: &Origin) -> SkippedEvent {
    SkippedEvent {
        path: format!("the output ({}:{})", origin.transcript, origin.line),
        reason: "the command failed, so this agent hands it to no detector".to_owned(),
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
    allowance: &Allowance,
    draft: &mut MessageDraft,
) -> TriedEvent {
    let event = &occurrence.event;
    let results = parallel::map(principles, |loaded| {
        TriedPrinciple::judge(loaded, occurrence, allowance)
    });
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
        occurrence: occurrence.clone(),
    }
}
