//! `wa try`: what the agent would read after an event.

mod as_test;
mod report;
mod request;
mod why;

use std::path::Path;

use wa_activity::transcript::where_to_find;
use wa_activity::{NoEventsReason, ParseProblem};
use wa_common::Diagnostic;
use wa_common::text::counted;
use wa_runtime::Verdict;

use crate::allow::AllowList;
use crate::replay::{LoadedPrinciples, Replayed, Run, replay};
use crate::{Observer, Operation, OperationError, Progress, Result, codes};
use as_test::TestWriter;
pub use as_test::WrittenTests;
pub use report::{SkippedEvent, TriedEvent, TriedPrinciple, TryPart, TryReport};
pub use request::TryRequest;
pub use why::{EvaluatedCondition, Reason, Why};

impl Operation for TryRequest {
    type Part = TryPart;
    type Report = TryReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<TryPart>) -> Result<TryReport> {
        let allow_list = AllowList::new(&self.allow)?;
        let mut source = self.source.open(cwd)?;
        source.is_in_order = true;
        let loaded = LoadedPrinciples::load(cwd, &self.principles, observer)?;
        let principles = &loaded.principles;
        let mut report = TryReport {
            broken: loaded.broken,
            principles: principles.iter().map(|one| one.info.clone()).collect(),
            ..TryReport::default()
        };
        let mut test_writer = TestWriter::default();

        replay(principles, source, cwd, |replayed| {
            let part = match replayed {
                Replayed::Event(judged) => {
                    let is_unknown = |run: &Run| run.judgement.verdict == Verdict::Unknown;
                    report.has_unknown |= judged.runs.iter().any(is_unknown);
                    if self.as_test {
                        test_writer.add(&judged, principles, self.whole);
                    }
                    let tried = TriedEvent::of(*judged, principles, &allow_list, self.why);
                    TryPart::Event(Box::new(tried))
                }
                Replayed::HiddenOutput(judged) => TryPart::Skipped(SkippedEvent {
                    path: format!("the output ({})", judged.occurrence.place(cwd)),
                    reason: "the command failed, so this agent hands it to no detector".to_owned(),
                }),
                Replayed::Skipped(skipped) => TryPart::Skipped(skipped.into()),
                Replayed::ParseProblem(problem) => match as_skipped(problem, observer)? {
                    Some(skipped) => TryPart::Skipped(skipped),
                    None => return Ok(()),
                },
                Replayed::Message { text, .. } => TryPart::Message(text),
                Replayed::ConversationStart(_) | Replayed::Record(_) | Replayed::Nothing => {
                    return Ok(());
                }
            };
            report.has_steps = true;
            observer.part(&part);
            match part {
                _ if self.is_streamed => {}
                TryPart::Skipped(skipped) => report.skipped.push(skipped),
                TryPart::Event(tried) => report.events.push(*tried),
                TryPart::Message(_) => {}
            }
            Ok(())
        })?;
        if self.as_test && report.broken.is_empty() {
            report.tests = test_writer.finish()?;
        }
        Ok(report)
    }
}

/// A bad line is skipped, an unknown key gets a warning, and a file without events is refused.
fn as_skipped(
    problem: ParseProblem,
    observer: &mut dyn Observer<TryPart>,
) -> Result<Option<SkippedEvent>> {
    match problem {
        ParseProblem::Line { file, line, why } => Ok(Some(SkippedEvent {
            path: format!("{file}, line {line}"),
            reason: why.to_string(),
        })),
        ParseProblem::UnreadCalls { file, name, count } => Ok(Some(SkippedEvent {
            path: format!("{} of {name} ({file})", counted(count, "call")),
            reason: "wa cannot read such a call".to_owned(),
        })),
        ParseProblem::UnknownKey { .. } => {
            let warning = Diagnostic::new(codes::UNKNOWN_EVENT_KEY, problem.to_string())
                .help("correct its spelling, or remove it");
            observer.progress(Progress::Notice(&warning));
            Ok(None)
        }
        // Each of them has been shown as an event.
        ParseProblem::File {
            why: NoEventsReason::OnlyStops,
            ..
        } => Ok(None),
        ParseProblem::File { .. } => {
            Err(OperationError::usage(problem.to_string(), where_to_find()))
        }
    }
}
