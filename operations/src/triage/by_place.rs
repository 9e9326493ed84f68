//! Answers that name their places, as `--right`, `--wrong` and `--missed` do.

use std::path::Path;

use wa_activity::NamedPlace;
use wa_runtime::{Finding, Judgement, Verdict};
use wa_test_harness::answers::{Label, Position};
use wa_test_harness::outcome;

use super::book::{AnswerStore, Case, Decision, Draft};
use crate::replay::events_at;
use crate::{OperationError, Result};

/// One place, and what is said about it.
pub(super) struct GivenAnswer<'a> {
    pub(super) place: &'a str,
    pub(super) decision: Decision,
    pub(super) is_about_commits: bool,
}

/// One of the events at a place, as the principle gets it.
struct Candidate {
    case: Case,
    judgement: Judgement,
}

impl GivenAnswer<'_> {
    /// An answer for each finding at the place. Nothing is written yet.
    pub(super) fn drafts(
        &self,
        book: &AnswerStore<'_>,
        cwd: &Path,
        dir: Option<&Path>,
    ) -> Result<Vec<Draft>> {
        let place = NamedPlace::parse(self.place, cwd, dir)?;
        if self.is_about_commits && place.file().is_some() {
            return Err(OperationError::usage(
                format!("{} names the file as it is now, and no commit", self.place),
                "leave out --commits, or name the place as `wa probe --commits` prints it",
            ));
        }
        let mut candidates = Vec::new();
        for mut judged in events_at(&place, std::slice::from_ref(&book.loaded), cwd, dir)? {
            let run = judged.runs.pop();
            let case = Case {
                memory: run
                    .as_ref()
                    .and_then(|run| run.memory.clone())
                    .unwrap_or_default(),
                occurrence: judged.occurrence,
            };
            let judgement = run.map_or_else(Judgement::unselected, |run| run.judgement);
            candidates.push(Candidate { case, judgement });
        }
        let decision = Decision {
            names_file: candidates
                .iter()
                .all(|one| one.case.occurrence.origin.is_none()),
            ..self.decision
        };

        let mut drafts = Vec::new();
        for candidate in &candidates {
            for finding in self.meant_findings(book, candidate, &place)? {
                drafts.push(book.draft(&candidate.case, &finding, decision)?);
            }
        }
        if !drafts.is_empty() {
            return Ok(drafts);
        }
        let candidate = self.the_one_meant(book, &candidates)?;
        if self.decision.label != Label::Missed {
            return Err(self.does_not_fire(book, candidate)?);
        }
        let finding = missed_position(candidate, &place).as_finding();
        let draft = book.draft(&candidate.case, &finding, decision)?;
        Ok(vec![draft])
    }

    /// The findings at `place`, one for each position. Where the detector no longer fires, an
    /// earlier answer can still be changed.
    fn meant_findings(
        &self,
        book: &AnswerStore<'_>,
        candidate: &Candidate,
        place: &NamedPlace,
    ) -> Result<Vec<Finding>> {
        let event = &candidate.case.occurrence.event;
        let stored = candidate.case.stored_event();
        let mut findings = place.findings_among(&candidate.judgement.findings, event);
        let is_answered =
            |finding: &Finding| book.answer_on(&candidate.case, &stored, finding).is_some();
        if self.decision.label == Label::Missed && !findings.iter().all(is_answered) {
            return Err(OperationError::usage(
                format!("{} fires at {}, so it is not missed", book.id(), self.place),
                "answer it with --right",
            ));
        }
        if findings.is_empty() {
            let earlier: Vec<Finding> = book
                .answers_on(&candidate.case)
                .iter()
                .map(|(_, position)| position.as_finding())
                .collect();
            findings = place.findings_among(&earlier, event);
        }
        let mut positions = Vec::new();
        findings.retain(|finding| {
            let is_new = !positions.contains(&Position::of(finding));
            positions.push(Position::of(finding));
            is_new
        });
        Ok(findings)
    }

    /// Of the events that one line of a transcript records, the one that the principle selects.
    fn the_one_meant<'c>(
        &self,
        book: &AnswerStore<'_>,
        all: &'c [Candidate],
    ) -> Result<&'c Candidate> {
        let is_selected = |one: &&Candidate| one.judgement.verdict != Verdict::Unselected;
        let selected: Vec<&Candidate> = all.iter().filter(is_selected).collect();
        match (all, &selected[..]) {
            ([only], _) => Ok(only),
            (_, [only]) => Ok(only),
            (_, [first, ..]) if self.decision.label != Label::Missed => Ok(first),
            _ => Err(OperationError::usage(
                format!(
                    "{} has {} events, and {} selects {} of them",
                    self.place,
                    all.len(),
                    book.id(),
                    selected.len()
                ),
                "add the file's path or the output's line, as in talk.jsonl:12:src/a.ts:3",
            )),
        }
    }

    fn does_not_fire(
        &self,
        book: &AnswerStore<'_>,
        candidate: &Candidate,
    ) -> Result<OperationError> {
        let event = &candidate.case.occurrence.event;
        let mut lines = Vec::new();
        for finding in &candidate.judgement.findings {
            lines.push(event.lines_of(finding).start().to_string());
        }
        let why = if let Some(stop) = &candidate.judgement.stop {
            format!("the detector {stop}")
        } else if lines.is_empty() {
            outcome(&book.built()?.detector, event, &candidate.judgement)
        } else {
            format!("it fires on these lines: {}", lines.join(", "))
        };
        Ok(OperationError::usage(
            format!("{} does not fire at {} ({why})", book.id(), self.place),
            "name a place that `wa probe --all` prints, with the same DIR, or use --missed",
        ))
    }
}

fn missed_position(candidate: &Candidate, place: &NamedPlace) -> Position {
    let Some(line) = place.line else {
        return Position::WholeEvent;
    };
    let is_in_text = candidate.case.occurrence.event.line(line, false).is_some();
    if place.is_removed.unwrap_or(!is_in_text) {
        return Position::RemovedLine(line);
    }
    Position::Line(line)
}
