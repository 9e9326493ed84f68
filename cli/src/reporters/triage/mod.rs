//! The forms of `wa triage`: what the flags saved, and the screen that asks.

mod screen;

use wa_common::text::{counted, percent};
use wa_operations::Result;
use wa_operations::triage::{TriageReport, TriageRequest};
use wa_test_harness::answers::AnswerScore;

use super::{ForPeople, Reporter};
use crate::ui::{Ui, indented, safe_line};
pub use screen::TriageScreen;

impl Reporter<TriageRequest> for ForPeople {
    fn finish(&mut self, ui: &Ui, report: &TriageReport) -> Result<()> {
        for saved in &report.saved {
            let accepted = if saved.accepted { ", accepted" } else { "" };
            let answer = format!("{}{accepted}:", saved.answer.name());
            ui.say(format!(
                "{} {}",
                ui.out.faint(&answer),
                safe_line(&saved.place)
            ));
        }
        for notice in report.saved.iter().flat_map(|saved| &saved.notice) {
            tell_notice(ui, notice);
        }
        tell_problems(ui, report);
        for triaged in &report.principles {
            let answers = describe_score(&triaged.triage);
            ui.say(
                ui.out
                    .status(triaged.problems.is_empty(), &triaged.id, &answers),
            );
        }
        Ok(())
    }
}

fn tell_notice(ui: &Ui, notice: &str) {
    ui.tell(format!("{} {}", ui.err.wary("note:"), safe_line(notice)));
}

fn tell_problems(ui: &Ui, report: &TriageReport) {
    for triaged in &report.principles {
        for problem in &triaged.diagnostics {
            let text = ui.err.diagnostic(problem, &triaged.book.loaded.info.folder);
            ui.tell(format!("{}\n{}", triaged.id, indented(&text, 2)));
        }
        if triaged.unknown > 0 {
            ui.tell(format!(
                "{} {} did not finish on {}, and `wa probe` says why",
                ui.err.bad("error:"),
                triaged.id,
                counted(triaged.unknown, "event")
            ));
        }
    }
}

/// For example "40 answers, precision 70.0%, recall 100.0%".
pub fn describe_score(score: &AnswerScore) -> String {
    let mut text = counted(score.answers, "answer");
    for (name, share) in [("precision", score.precision), ("recall", score.recall)] {
        if let Some(share) = share {
            text += &format!(", {name} {}", percent(share));
        }
    }
    text
}
