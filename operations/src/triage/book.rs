//! The answers of one principle while they are added to: it looks them up, drafts and saves them.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use wa_activity::Occurrence;
use wa_bundler::Built;
use wa_common::Diagnostic;
use wa_common::files::shown;
use wa_runtime::{Finding, Judgement, Memory};
use wa_test_harness::TestRun;
use wa_test_harness::answers::{self, AnswerScore, Label, Position};

use super::format::{AnswerFile, FOLDER, FORMAT, StoredEvent, answer_name};
use super::keep::{RecordedRun, moved_memory};
use super::privacy::{Access, Privacy};
use super::read::{StoredAnswers, parse};
use super::shown::{command_of, shown_lines, shown_part, whole_text};
use super::store::LockedStore;
use super::texts::Texts;
use crate::{LoadedPrinciple, OperationError, Result, codes};

#[derive(Serialize, JsonSchema)]
pub struct SavedAnswer {
    pub id: String,
    pub place: String,
    pub answer: Label,
    pub accepted: bool,
    /// The answer's file, from the working folder.
    pub file: String,
    /// All that was copied out of a conversation: the lines, their command and the memory.
    pub copied: Vec<String>,
    /// The private files that the detector read. Their text is not stored.
    pub withheld: Vec<String>,
    /// What the user has to know about the first answer of a principle.
    pub notice: Option<String>,
}

/// An event as one principle got it.
pub(super) struct Case {
    pub(super) occurrence: Occurrence,
    /// What the principle remembered before it.
    pub(super) memory: Memory,
}

/// What the author says about a finding, and what they let the answer copy.
#[derive(Clone, Copy)]
pub(super) struct Decision {
    pub(super) label: Label,
    pub(super) accepted: bool,
    /// All of a prompt, a command or an output may be stored.
    pub(super) is_whole: bool,
    /// The author typed the name of the event's file.
    pub(super) names_file: bool,
}

/// An answer that is ready to be written.
pub(super) struct Draft {
    /// Its file, from the principle's folder.
    pub(super) name: String,
    file: AnswerFile,
    texts: Texts,
    pub(super) saved: SavedAnswer,
}

pub(super) struct AnswerStore<'a> {
    pub(super) loaded: Arc<LoadedPrinciple>,
    cwd: &'a Path,
    privacy: &'a Privacy,
    /// The answers that were there at the start, by their files.
    answers: BTreeMap<String, AnswerFile>,
    /// The file of each of them, by the name that `wa` gives it. A user may have renamed it.
    files: HashMap<String, String>,
}

impl<'a> AnswerStore<'a> {
    pub(super) fn open(loaded: &Arc<LoadedPrinciple>, cwd: &'a Path, privacy: &'a Privacy) -> Self {
        let stored = StoredAnswers::read(&loaded.info.folder);
        let mut files = HashMap::new();
        for (name, file) in &stored.files {
            // Redacting changes the content that a name was made from, so both count.
            let from_content = answer_name(&file.event, &file.memory, &file.position());
            files.extend([from_content, name.clone()].map(|key| (key, name.clone())));
        }
        Self {
            loaded: loaded.clone(),
            cwd,
            privacy,
            answers: stored.files,
            files,
        }
    }

    pub(super) fn id(&self) -> &str {
        self.loaded.id()
    }

    pub(super) fn lock(&self) -> LockedStore<'_> {
        LockedStore::lock(&self.loaded.info.folder)
    }

    pub(super) fn built(&self) -> Result<&Built> {
        let built = self.loaded.principle().and_then(|all| all.built.as_ref());
        built.ok_or_else(|| {
            OperationError::usage(
                format!("{} is advice only, so it has no findings", self.id()),
                "choose a principle with a detector: -p PATH",
            )
        })
    }

    /// How the detector does on the answers that are on the disk now, and which are unusable.
    pub(super) fn score(&self) -> (AnswerScore, Vec<Diagnostic>) {
        let store = self.lock();
        let stored = StoredAnswers::read(&self.loaded.info.folder);
        drop(store);
        let replay = |built| answers::replay(built, &stored.events, &mut TestRun::default());
        let score = self.built().map(replay).unwrap_or_default();
        (score, stored.problems)
    }

    /// The file of the answer on `finding`, whether that holds the `whole` event or a part.
    pub(super) fn answer_on(
        &self,
        case: &Case,
        whole: &StoredEvent,
        finding: &Finding,
    ) -> Option<&String> {
        self.files.get(&case.name(whole, finding)).or_else(|| {
            case.occurrence.origin.as_ref()?;
            let part = Texts::default().event(&shown_part(&case.occurrence.event, finding));
            self.files.get(&case.name(&part, finding))
        })
    }

    /// The answers on this event, by their files.
    pub(super) fn answers_on(&self, case: &Case) -> Vec<(&String, Position)> {
        if self.answers.is_empty() {
            return Vec::new();
        }
        let whole = case.stored_event();
        let mut found = Vec::new();
        for (name, file) in &self.answers {
            let position = file.position();
            if file.event.subject() == whole.subject()
                && self.answer_on(case, &whole, &position.as_finding()) == Some(name)
            {
                found.push((name, position));
            }
        }
        found
    }

    pub(super) fn draft(&self, case: &Case, finding: &Finding, given: Decision) -> Result<Draft> {
        let (built, occurrence) = (self.built()?, &case.occurrence);
        let place = occurrence.place_of(finding, self.cwd);
        let is_conversation = self.is_conversation_text(occurrence, given)?;
        let mut run = RecordedRun::new(built, occurrence, &case.memory, self.privacy)?;
        if is_conversation && !given.is_whole {
            run.kept.event = Arc::new(shown_part(&occurrence.event, finding));
        }
        let is_part = run.kept.event != occurrence.event;
        let withheld = run.kept.withheld.iter();
        let withheld: Vec<_> = withheld
            .map(|path| shown(self.cwd, path.as_ref()))
            .collect();

        let position = Position::of(finding);
        let fires_there = |judged: &Judgement| {
            judged
                .findings
                .iter()
                .any(|it| Position::of(it) == position)
        };
        let agrees = |replayed: &Judgement| {
            replayed.findings == run.judgement.findings
                || (is_part && fires_there(replayed) == fires_there(&run.judgement))
        };
        let Some(kept) = run.replayable(built, agrees) else {
            return Err(not_replayable(&place, is_part, &withheld));
        };

        let mut texts = Texts::default();
        let event = texts.event(&kept.event);
        let earlier = self.answer_on(case, &case.stored_event(), finding);
        let name = earlier.map_or_else(|| case.name(&event, finding), String::clone);
        let folder = &self.loaded.info.folder;
        // A damaged answer is replaced, but one that a later wa wrote may be whole.
        if let Err(problem) = parse::<AnswerFile>(folder, &name)
            && problem.code == codes::ANSWER_TOO_NEW
        {
            return Err(problem.into());
        }
        let mut copied = Vec::new();
        if is_conversation && given.is_whole {
            copied = whole_text(&occurrence.event);
        } else if is_conversation {
            copied.extend(command_of(&kept.event).map(|command| format!("$ {command}")));
            copied.extend(shown_lines(&occurrence.event, finding));
        }
        if !kept.memory.is_empty() {
            let memory = serde_json::to_string(&kept.memory).unwrap_or_default();
            copied.push(format!("memory: {memory}"));
        }
        Ok(Draft {
            saved: SavedAnswer {
                id: self.id().to_owned(),
                place,
                answer: given.label,
                accepted: given.accepted,
                file: shown(self.cwd, &folder.join(&name)),
                copied,
                withheld,
                notice: None,
            },
            name,
            file: AnswerFile {
                format: FORMAT,
                answer: given.label,
                accepted: given.accepted,
                place: portable_place(occurrence, finding),
                quote: occurrence.event.quote(finding),
                line: finding.line,
                removed: finding.removed,
                matched: finding.matched.clone().filter(|_| finding.line.is_none()),
                event,
                project: texts.project(&kept),
                memory: kept.memory,
            }
            .with_lowest_format(),
            texts,
        })
    }

    /// Whether only the shown lines of the event's text may be stored. A private file is refused.
    fn is_conversation_text(&self, occurrence: &Occurrence, given: Decision) -> Result<bool> {
        let Some(file) = occurrence.event.file() else {
            return Ok(true);
        };
        let why = match self.privacy.access(occurrence, &file.path)? {
            _ if given.names_file => return Ok(false),
            Access::Allowed => return Ok(false),
            Access::Unknown => return Ok(true),
            Access::Ignored => "git ignores it",
            Access::OutsideProject => "it lies outside the project",
        };
        let path = shown(self.cwd, file.path.as_ref());
        Err(OperationError::failed(
            codes::ANSWER_NEEDS_PRIVATE_TEXT,
            format!("the answer is not saved, because it would copy {path}, and {why}"),
            format!("if that text may go into git, add --include {path}"),
        ))
    }

    pub(super) fn save(&self, draft: Draft) -> Result<SavedAnswer> {
        let store = self.lock();
        let folder = self.loaded.info.folder.join(FOLDER);
        let notice = (!folder.exists()).then(|| {
            format!(
                "Answers go into git with {}. Each copies its file or the shown lines of a \
                 transcript, and the project files that the detector read.",
                shown(self.cwd, &folder)
            )
        });
        let mut file = draft.file;
        // The earlier answer on this very event may have been redacted, and must stay so.
        if let Ok(earlier) = parse::<AnswerFile>(&self.loaded.info.folder, &draft.name)
            && earlier.texts().first() == file.texts().first()
            && earlier.project.path == file.project.path
        {
            file = AnswerFile {
                answer: file.answer,
                accepted: file.accepted,
                project: file.project,
                ..earlier
            }
            .with_lowest_format();
        }
        store.write(&draft.name, &file, &draft.texts)?;
        Ok(SavedAnswer {
            notice,
            ..draft.saved
        })
    }

    /// Gives the answers on this event the project files that the detector reads today, if they
    /// lack some. Returns how many answers that changed.
    pub(super) fn refresh(&self, case: &Case) -> Result<usize> {
        let answers = self.answers_on(case);
        if answers.is_empty() {
            return Ok(0);
        }
        let built = self.built()?;
        let run = RecordedRun::new(built, &case.occurrence, &case.memory, self.privacy)?;
        let agrees = |replayed: &Judgement| replayed.findings == run.judgement.findings;
        let Some(kept) = run.replayable(built, agrees) else {
            return Ok(0);
        };
        let mut texts = Texts::default();
        let project = texts.project(&kept);
        let store = self.lock();
        let mut changed = 0;
        for (name, _) in answers {
            // Another call may have changed the answer since this one started.
            let Ok(mut file) = parse::<AnswerFile>(&self.loaded.info.folder, name) else {
                continue;
            };
            let before = file.project.clone();
            file.project.complete_with(&project);
            if file.project != before {
                store.write(name, &file.with_lowest_format(), &texts)?;
                changed += 1;
            }
        }
        Ok(changed)
    }
}

impl Case {
    pub(super) fn stored_event(&self) -> StoredEvent {
        Texts::default().event(&self.occurrence.event)
    }

    /// The name of an answer on `finding` that holds the event as `stored`. In a transcript, the
    /// same command can be right with one memory and wrong with another.
    pub(super) fn name(&self, stored: &StoredEvent, finding: &Finding) -> String {
        let mut memory = Memory::default();
        if self.occurrence.origin.is_some() && !self.memory.is_empty() {
            memory = moved_memory(&self.memory, &self.occurrence.event);
        }
        answer_name(stored, &memory, &Position::of(finding))
    }
}

fn not_replayable(place: &str, is_part: bool, withheld: &[String]) -> OperationError {
    let (mut needs, mut flags) = (Vec::new(), Vec::new());
    if is_part {
        needs.push("lines that were not shown".to_owned());
        flags.push("--whole (the key e on the screen)".to_owned());
    }
    for path in withheld {
        needs.push(format!("the private file {path}"));
        flags.push(format!("--include {path}"));
    }
    if needs.is_empty() {
        return OperationError::failed(
            codes::ANSWER_NOT_REPLAYABLE,
            format!("the detector gives other findings each time that it runs on {place}"),
            "see whether it comes near the time limit there, with `wa try`",
        );
    }
    OperationError::failed(
        codes::ANSWER_NEEDS_PRIVATE_TEXT,
        format!(
            "the answer is not saved, because the result at {place} depends on {}",
            needs.join(" or ")
        ),
        format!("if that text may go into git, add {}", flags.join(" or ")),
    )
}

/// The place without the paths of this machine.
fn portable_place(occurrence: &Occurrence, finding: &Finding) -> String {
    let event = &occurrence.event;
    let mut place = event.path().unwrap_or(event.kind().name()).to_owned();
    if let Some(commit) = occurrence.short_commit() {
        place += &format!("@{commit}");
    }
    match finding.line {
        Some(line) => format!("{place}:{line}"),
        None if event.file().is_some() && finding.matched.is_none() => place,
        None => format!("{place} `{}`", event.quote(finding)),
    }
}
