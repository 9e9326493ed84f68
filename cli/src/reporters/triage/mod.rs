//! The forms of `wa triage`: what the flags saved, and the screen that asks.

mod screen;

use wa_common::text::{counted, percent};
use wa_operations::Result;
use wa_operations::triage::{InteractiveTriage, SavedAnswer, TriageReport, TriageRequest};
use wa_test_harness::answers::AnswerScore;

use super::{ForPeople, Reporter};
use crate::ui::{Ui, indented, safe_line};
pub use screen::TriageScreen;

impl Reporter<TriageRequest> for ForPeople {
    fn finish(&mut self, ui: &Ui, report: &TriageReport) -> Result<()> {
        for saved in &report.saved {
            let answer = ui.out.faint(&format!("{}:", describe_answer(saved)));
            ui.say(format!("{answer} {}", safe_line(&saved.place)));
            for line in &saved.copied {
                ui.say(format!("  {}", safe_line(line)));
            }
        }
        tell_notes_and_problems(ui, report);
        for triaged in &report.principles {
            let mut detail = describe_score(&triaged.triage);
            if let Some(files) = triaged.redacted {
                detail += &format!("; redacted in {}", counted(files, "file"));
            }
            let is_ok = triaged.problems.is_empty();
            ui.say(ui.out.status(is_ok, &triaged.id, &detail));
        }
        Ok(())
    }
}

impl Reporter<InteractiveTriage<'_>> for ForPeople {
    fn finish(&mut self, ui: &Ui, report: &TriageReport) -> Result<()> {
        tell_notes_and_problems(ui, report);
        for triaged in report.principles.iter().filter(|one| one.selected > 0) {
            let mut detail = format!(
                "{}, {} without an answer; {}",
                counted(triaged.findings, "finding"),
                triaged.unanswered,
                describe_score(&triaged.triage)
            );
            if triaged.refreshed > 0 {
                let answers = counted(triaged.refreshed, "answer");
                detail += &format!("; added the files that the detector now reads to {answers}");
            }
            let is_ok = triaged.problems.is_empty() && triaged.unknown == 0;
            ui.say(ui.out.status(is_ok, &triaged.id, &detail));
        }
        Ok(())
    }
}

/// For example "wrong, accepted".
fn describe_answer(saved: &SavedAnswer) -> String {
    let accepted = if saved.accepted { ", accepted" } else { "" };
    format!("{}{accepted}", saved.answer.name())
}

fn tell_notes_and_problems(ui: &Ui, report: &TriageReport) {
    let note = |text: &str| ui.tell(format!("{} {}", ui.err.warn("note:"), safe_line(text)));
    let mut withheld = Vec::new();
    for saved in &report.saved {
        saved.notice.iter().for_each(|notice| note(notice));
        withheld.extend(saved.withheld.iter().map(String::as_str));
    }
    withheld.sort_unstable();
    withheld.dedup();
    if !withheld.is_empty() {
        note(&format!(
            "not copied, as ignored by git or outside the project: {}. --include FILE copies one",
            withheld.join(", ")
        ));
    }
    for triaged in &report.principles {
        for problem in &triaged.diagnostics {
            let text = ui.err.diagnostic(problem, &triaged.folder);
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
