//! The short text beside a tool's report: a headline, and a line for each thing to attend to.

use wa_common::text::{counted, quoted, shorten};
use wa_operations::BrokenPrinciple;
use wa_operations::authoring::add::AddReport;
use wa_operations::authoring::check::CheckReport;
use wa_operations::authoring::new::NewReport;
use wa_operations::mutate::{MutateReport, MutationScore};
use wa_operations::probe::{ProbeReport, ProbedPrinciple};
use wa_operations::report::OutcomeReport;
use wa_operations::stress::StressReport;
use wa_operations::test::TestReport;
use wa_operations::triage::TriageReport;
use wa_operations::try_event::TryReport;
use wa_runtime::Verdict;

use crate::reporters::probe::agreement;
use crate::reporters::triage::describe_score;
use crate::ui::{safe_json, safe_line};

const MAX_LINES: usize = 25;
const MAX_QUOTE_LENGTH: usize = 400;

#[derive(Default)]
pub(super) struct Summary {
    lines: Vec<String>,
}

impl Summary {
    fn line(&mut self, line: String) {
        self.lines.push(line);
    }

    /// Adds text that may be a detector's. It stays on one quoted line.
    fn quote(&mut self, id: &str, text: &str) {
        self.line(format!(
            "{id}: {}",
            quoted(&shorten(text, MAX_QUOTE_LENGTH))
        ));
    }

    fn quote_all(&mut self, id: &str, texts: &[String]) {
        for text in texts {
            self.quote(id, text);
        }
    }

    fn broken(&mut self, all_broken: &[BrokenPrinciple]) {
        for broken in all_broken {
            self.quote_all(&broken.id, &broken.problems);
        }
    }

    fn principle_count(&mut self, count: usize) {
        self.line(format!("{}.", counted(count, "principle")));
    }

    pub(super) fn text(mut self) -> String {
        if self.lines.len() > MAX_LINES {
            self.lines.truncate(MAX_LINES);
            self.lines.push("…".to_owned());
        }
        self.lines.join("\n")
    }
}

pub(super) trait Summarise {
    fn summarise(&self, summary: &mut Summary);

    /// Sorts the lists of a report that is too large, so that cutting their ends loses the least.
    fn put_failures_first(&mut self) {}
}

impl Summarise for NewReport {
    fn summarise(&self, summary: &mut Summary) {
        summary.line(format!(
            "Made {} with {}.",
            quoted(&self.path),
            safe_json(&self.files)
        ));
    }
}

impl Summarise for AddReport {
    fn summarise(&self, summary: &mut Summary) {
        summary.line(format!("Import the helper from {}.", quoted(&self.import)));
        for note in &self.notes {
            summary.line(safe_line(note));
        }
    }
}

impl Summarise for CheckReport {
    fn summarise(&self, summary: &mut Summary) {
        let outcome = if self.ok { "passed" } else { "failed" };
        summary.line(format!(
            "The check of {} {outcome}.",
            counted(self.files, "file")
        ));
        summary.broken(&self.broken);
        for line in self.output.lines() {
            summary.line(safe_line(&shorten(line, MAX_QUOTE_LENGTH)));
        }
    }
}

impl Summarise for TestReport {
    fn put_failures_first(&mut self) {
        self.principles.sort_by_key(|tested| tested.ok);
        for tested in &mut self.principles {
            tested.run.tests.sort_by_key(|test| test.failure.is_none());
        }
    }

    fn summarise(&self, summary: &mut Summary) {
        summary.line(format!(
            "{}, {} failed. Tests: {} passed, {} failed.",
            counted(self.principles.len(), "principle"),
            self.totals.principles_failed,
            self.totals.passed,
            self.totals.failed
        ));
        for tested in &self.principles {
            summary.quote_all(&tested.id, &tested.run.failures());
            for diagnostic in &tested.run.diagnostics {
                if diagnostic.is_warning() {
                    summary.quote(&tested.id, &diagnostic.to_string());
                }
            }
        }
    }
}

impl Summarise for TryReport {
    fn put_failures_first(&mut self) {
        for event in &mut self.events {
            let is_silent = |verdict| matches!(verdict, Verdict::Unselected | Verdict::Quiet);
            event
                .results
                .sort_by_key(|result| is_silent(result.verdict));
        }
    }

    fn summarise(&self, summary: &mut Summary) {
        let told = self
            .events
            .iter()
            .filter(|event| event.message.is_some())
            .count();
        let events = counted(self.events.len(), "event");
        summary.line(format!("{events}, {told} with a message for the agent."));
        summary.broken(&self.broken);
        for result in self.events.iter().flat_map(|event| &event.results) {
            if let Some(why) = &result.why {
                let last = why.conditions.last();
                let last = last.map(|last| format!(": {} {}", last.code, last.result));
                let text = format!("why: {}{}", why.message, last.unwrap_or_default());
                summary.quote(&result.id, &text);
            }
            if result.verdict == Verdict::Unselected {
                continue;
            }
            let verdict = result.verdict.name();
            summary.line(format!(
                "{}: {verdict} {}",
                result.id,
                safe_json(&result.findings)
            ));
            summary.quote_all(&result.id, &result.dropped);
            summary.quote_all(&result.id, result.error.as_slice());
        }
    }
}

impl Summarise for TriageReport {
    fn summarise(&self, summary: &mut Summary) {
        if self.saved.is_empty() {
            let open = self.principles.iter().map(|triaged| triaged.unanswered);
            let open = counted(open.sum(), "finding");
            summary.line(format!("{open} without an answer."));
        } else {
            summary.line(format!("Saved {}.", counted(self.saved.len(), "answer")));
        }
        for notice in self.saved.iter().flat_map(|saved| &saved.notice) {
            summary.line(safe_line(notice));
        }
        summary.broken(&self.broken);
        for triaged in &self.principles {
            let score = describe_score(&triaged.triage);
            summary.line(format!("{}: {score}", triaged.id));
            summary.quote_all(&triaged.id, &triaged.problems);
        }
    }
}

impl Summarise for ProbeReport {
    fn summarise(&self, summary: &mut Summary) {
        summary.principle_count(self.principles.len());
        summary.broken(&self.broken);
        for ProbedPrinciple {
            id,
            selected,
            fired,
            unknown,
            findings,
            comparison,
            errors,
            untried,
            ..
        } in &self.principles
        {
            summary.line(format!(
                "{id}: {selected} selected, {fired} fired, {unknown} unknown, {}",
                counted(*findings, "finding")
            ));
            for line in comparison.iter().flat_map(agreement) {
                summary.line(safe_line(&format!("{id}: {line}")));
            }
            for part in untried {
                summary.line(format!("{id} {part}"));
            }
            for failed_run in errors {
                summary.quote(id, &failed_run.error);
            }
        }
        for line in self.unread() {
            summary.line(safe_line(&line));
        }
    }
}

impl Summarise for OutcomeReport {
    fn summarise(&self, summary: &mut Summary) {
        summary.line(format!(
            "{}, {}: {} fixed, {} left.",
            counted(self.conversations, "conversation"),
            counted(self.total.findings, "finding"),
            self.total.fixed,
            self.total.left
        ));
        for (ids, message) in crate::reporters::report::actions(self) {
            summary.line(format!("{ids} {message}"));
        }
    }
}

impl Summarise for MutateReport {
    fn summarise(&self, summary: &mut Summary) {
        let counts = |id: &str, score: &MutationScore| {
            let survived = score.survived.len();
            safe_line(&format!(
                "{id}: {} killed, {survived} survived",
                score.killed
            ))
        };
        summary.principle_count(self.principles.len());
        for measured in &self.principles {
            summary.line(counts(&measured.id, &measured.measurement));
            summary.quote_all(&measured.id, &measured.errors);
        }
        for package in &self.packages {
            summary.line(counts(&package.id, &package.measurement));
        }
    }
}

impl Summarise for StressReport {
    fn put_failures_first(&mut self) {
        self.principles
            .sort_by_key(|stressed| stressed.problems.is_empty());
    }

    fn summarise(&self, summary: &mut Summary) {
        summary.principle_count(self.principles.len());
        for measured in &self.principles {
            let problems = &measured.problems;
            summary.line(format!(
                "{}: {}",
                measured.id,
                counted(problems.len(), "problem")
            ));
            for problem in problems {
                summary.quote(&measured.id, &problem.diagnostic.message);
            }
            for note in &measured.notes {
                summary.quote(&measured.id, &format!("note: {}", note.diagnostic.message));
            }
            summary.quote_all(&measured.id, &measured.errors);
        }
    }
}
