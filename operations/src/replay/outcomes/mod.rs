//! Follows each finding in a written file until the conversation ends, to tell whether the agent
//! fixed it. The detector itself is the judge: it runs again with the finding's lines as written.

mod file;
mod lines;

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wa_runtime::disk::{self, NoEvent};
use wa_runtime::{Detail, Event, Finding, Judgement, Project};

use super::run::Memories;
use super::{Fact, LoadedPrinciple, Record, Run, Runner};
use file::{FollowedFile, FollowedFinding};
use lines::short_hash;

/// Beyond this many, the file that was written longest ago is no longer followed, so that an event
/// costs the same however long the conversation is. Its findings keep their outcomes.
const MAX_FILES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// Its lines or its file are gone, or the detector no longer reports them.
    Fixed,
    /// It was still there at the last check.
    Left,
    /// The file could not be read or rebuilt, or the verdict was unknown.
    Unknown,
}

/// The findings of one principle that are still in a file.
pub(super) struct Unfixed {
    pub(super) principle: usize,
    /// The write that the check gave the detector.
    pub(super) event: Arc<Event>,
    pub(super) judgement: Judgement,
}

/// Runs detectors for the checks, and gathers what those show.
pub(super) struct Checker<'a> {
    pub(super) runner: &'a Runner<'a>,
    /// A check reads memory, and never changes it.
    pub(super) memories: &'a Memories,
    pub(super) project: Project,
    /// The ids of the principles that are not to be checked.
    pub(super) passed_over: Option<&'a BTreeSet<String>>,
    /// The event that has just been judged, with its runs.
    pub(super) latest: (&'a Event, &'a [Run]),
    pub(super) records: Vec<Record>,
}

impl Checker<'_> {
    pub(super) fn record(&mut self, principle: usize, fact: Fact) {
        self.records.push(Record { principle, fact });
    }

    /// None for a principle that this replay does not run, such as one of another setting.
    fn index_of(&self, id: &str) -> Option<usize> {
        if self.passed_over.is_some_and(|ids| ids.contains(id)) {
            return None;
        }
        index_of(self.runner.principles, id)
    }

    fn version_of(&self, principle: usize) -> u32 {
        short_hash(self.runner.principles[principle].hash())
    }

    fn judge(&self, principle: usize, event: &Arc<Event>) -> Judgement {
        // When a file is written whole, the check asks what the detector has just answered.
        let (latest, runs) = self.latest;
        if let Some(run) = runs.iter().find(|run| run.principle == principle)
            && run.memory.is_none()
            && run.judgement.stop.is_none()
            && is_same_write(latest, event)
        {
            return run.judgement.clone();
        }
        let loaded = &self.runner.principles[principle];
        match (loaded.detector(), self.memories.get(loaded.id())) {
            (Some(detector), Some(memory)) => {
                detector.judge_with_memory(event, &self.project, memory)
            }
            (Some(detector), None) => detector.judge(event, &self.project),
            (None, _) => Judgement::unselected(),
        }
    }

    fn set_outcome(&mut self, finding: &mut FollowedFinding, now: Outcome) {
        if let Some(principle) = self.index_of(&finding.principle) {
            self.records.extend(finding.change_to(now, principle));
        }
    }

    fn is_enforced(&self, principle: usize) -> bool {
        let policy = &self.runner.principles[principle].info.policy;
        policy.enforce.is_some()
    }
}

/// Whether both are writes that no detector can tell apart.
fn is_same_write(one: &Event, other: &Event) -> bool {
    let lines = |event: &Event| match &event.detail {
        Detail::Write { written, .. } => {
            let every_line = || (1..=event.line_count()).collect();
            Some(written.clone().unwrap_or_else(every_line))
        }
        _ => None,
    };
    one.text == other.text
        && one.project == other.project
        && one.file() == other.file()
        && one.removed() == other.removed()
        && lines(one).is_some_and(|written| Some(written) == lines(other))
}

fn index_of(principles: &[Arc<LoadedPrinciple>], id: &str) -> Option<usize> {
    principles.iter().position(|loaded| loaded.id() == id)
}

impl FollowedFinding {
    fn change_to(&mut self, now: Outcome, principle: usize) -> Option<Record> {
        let before = std::mem::replace(&mut self.outcome, now);
        let finding = self.number;
        let fact = Fact::Outcome {
            finding,
            before,
            now,
        };
        (before != now).then_some(Record { principle, fact })
    }
}

/// The written files of one conversation in which some principle found something.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct FollowedFiles {
    /// The one that got a finding last comes last.
    files: Vec<FollowedFile>,
    /// How many findings there have been.
    count: u32,
}

impl FollowedFiles {
    /// Checks the findings in the event's file, if it shows a change.
    pub(super) fn check_event(&mut self, event: &Event, checker: &mut Checker<'_>) {
        let Some(file) = event.file().and_then(|file| self.find(&file.path)) else {
            return;
        };
        match event.detail {
            Detail::Delete(_) => file.delete(checker),
            Detail::Read(_) if file.has_text(&event.text) => {}
            _ => drop(file.check(&event.text, Some(event), checker)),
        }
    }

    /// The check at the end of a turn. Returns what enforced principles still find.
    pub(super) fn check_all(
        &mut self,
        is_on_disk: bool,
        checker: &mut Checker<'_>,
    ) -> Vec<Unfixed> {
        let mut unfixed = Vec::new();
        for file in &mut self.files {
            let text = match is_on_disk.then(|| disk::read_text(Path::new(&file.path))) {
                None => file.text.clone(),
                Some(Ok(text)) => Some(text.into()),
                Some(Err(NoEvent::Unreadable(cause))) if cause.kind() == ErrorKind::NotFound => {
                    file.delete(checker);
                    continue;
                }
                Some(Err(_)) => None,
            };
            let Some(text) = text else {
                lose(file, checker.runner.principles, &mut checker.records);
                continue;
            };
            let may_matter = |finding: &FollowedFinding| {
                let principle = checker.index_of(&finding.principle);
                let is_enforced = principle.is_some_and(|index| checker.is_enforced(index));
                match finding.outcome {
                    _ if finding.needs_check => principle.is_some(),
                    Outcome::Left => finding.has_other_inputs || is_enforced,
                    Outcome::Fixed => finding.has_other_inputs,
                    Outcome::Unknown => true,
                }
            };
            if !file.has_text(&text) || file.findings.iter().any(may_matter) {
                unfixed.extend(file.check(&text, None, checker));
            }
        }
        unfixed.retain(|file| {
            let findings = &file.judgement.findings;
            checker.is_enforced(file.principle) && !findings.iter().all(Finding::is_pointer)
        });
        unfixed
    }

    /// The file at `path` has changed, and its text is not known.
    pub(super) fn lose(
        &mut self,
        path: &Path,
        principles: &[Arc<LoadedPrinciple>],
        records: &mut Vec<Record>,
    ) {
        if let Some(file) = self.find(&wa_common::files::slashed(path)) {
            lose(file, principles, records);
        }
    }

    /// Starts to follow the findings of `run` that are new. Returns those that cannot be followed.
    /// [`Self::check_event`] has had the event.
    pub(super) fn add_findings(
        &mut self,
        event: &Event,
        run: &Run,
        checker: &mut Checker<'_>,
    ) -> Vec<Finding> {
        let all = run.judgement.findings.iter().cloned();
        let Detail::Write { file: written, .. } = &event.detail else {
            return all.collect();
        };
        let (mut others, mut followable): (Vec<_>, Vec<_>) = all.partition(|one| one.removed);
        if followable.is_empty() {
            return others;
        }
        let position = self.files.iter().position(|file| file.path == written.path);
        let mut file = match position {
            Some(position) => self.files.remove(position),
            None => FollowedFile::new(event, written),
        };
        // A check has no removed lines and a later memory. A finding that needs those would look
        // fixed at once, so it is not followed.
        if !event.removed().is_empty() || run.memory.is_some() {
            let own_lines = match &event.detail {
                Detail::Write {
                    written: Some(lines),
                    ..
                } => lines.clone(),
                _ => file.written_lines(),
            };
            let check = file.write_of(&event.text, own_lines, written.is_new);
            let again = checker.judge(run.principle, &check).findings;
            others.extend(followable.extract_if(.., |finding| !again.contains(finding)));
        }

        let id = checker.runner.principles[run.principle].id();
        let mut earlier: Vec<FollowedFinding> = file.findings.clone();
        earlier.retain(|finding| finding.principle == id);
        for finding in followable {
            let anchor = file.anchor_of(&finding);
            if let Some(same) = earlier.iter().position(|known| known.is_at(&anchor)) {
                earlier.remove(same);
                continue;
            }
            self.count += 1;
            // If the hook loses its state, the count starts again, and must not name another finding.
            let number = short_hash((self.count, &file.path, finding.line));
            let fact = Fact::Followed {
                finding: number,
                path: written.relative_path.clone(),
                line: finding.line,
            };
            checker.record(run.principle, fact);
            file.push(FollowedFinding {
                number,
                principle: id.to_owned(),
                version: checker.version_of(run.principle),
                outcome: Outcome::Left,
                is_new_file: written.is_new,
                has_other_inputs: run.judgement.used_files || run.memory.is_some(),
                needs_check: false,
                anchor,
            });
        }
        if !file.findings.is_empty() {
            self.files.push(file);
        }
        if self.files.len() > MAX_FILES {
            self.files.remove(0);
        }
        others
    }

    fn find(&mut self, path: &str) -> Option<&mut FollowedFile> {
        self.files.iter_mut().find(|file| file.path == path)
    }
}

fn lose(file: &mut FollowedFile, principles: &[Arc<LoadedPrinciple>], records: &mut Vec<Record>) {
    file.forget_text();
    for finding in &mut file.findings {
        if finding.outcome == Outcome::Left
            && let Some(principle) = index_of(principles, &finding.principle)
        {
            records.extend(finding.change_to(Outcome::Unknown, principle));
        }
    }
}
