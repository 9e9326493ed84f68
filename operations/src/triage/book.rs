//! The answers of one principle while they are added to: it finds, saves and takes back.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use wa_activity::Occurrence;
use wa_bundler::Built;
use wa_common::Diagnostic;
use wa_common::files::{NewFile, WriteOptions, shown, write_all_atomically};
use wa_runtime::{Event, Finding};
use wa_test_harness::TestRun;
use wa_test_harness::answers::{self, AnswerScore, Label, Spot};

use super::format::{AnswerFile, FOLDER, FORMAT, StoredEvent, TextFile, text_file, to_json};
use super::keep::{Texts, keep};
use super::read::{StoredAnswers, parse, read_text};
use crate::{LoadedPrinciple, OperationError, Result, codes, write_file};

#[derive(Serialize, JsonSchema)]
pub struct SavedAnswer {
    pub id: String,
    pub place: String,
    pub answer: Label,
    pub accepted: bool,
    /// The answer's file, from the working folder.
    pub file: String,
    /// What the user has to know about the first answer of a principle.
    pub notice: Option<String>,
    /// What the save made, in that order.
    #[serde(skip)]
    made: Vec<PathBuf>,
}

impl SavedAnswer {
    /// Takes back the first answer on a place. Answers that were saved later must be taken back
    /// before it, since they may share its texts.
    pub fn undo(&self) -> Result<()> {
        for path in self.made.iter().rev() {
            if path.is_dir() {
                // A folder stays if something else has been put into it.
                let _ = fs::remove_dir(path);
            } else if path.exists() {
                fs::remove_file(path).map_err(|cause| OperationError::cannot_write(path, cause))?;
            }
        }
        Ok(())
    }
}

/// An answer that is ready to be written.
pub(super) struct Draft {
    name: String,
    file: AnswerFile,
    texts: Texts,
    place: String,
}

/// Refuses two different answers on one place.
pub(super) fn check_agreement(drafts: &[Draft]) -> Result<()> {
    let mut opinions = HashMap::new();
    for draft in drafts {
        if *opinions.entry(&draft.name).or_insert(draft.file.answer) != draft.file.answer {
            return Err(OperationError::usage(
                format!("{} is given two different answers", draft.place),
                "give each place once",
            ));
        }
    }
    Ok(())
}

pub struct AnswerBook {
    pub loaded: Arc<LoadedPrinciple>,
    cwd: PathBuf,
    /// The answers that were there at the start, with their files.
    by_event: HashMap<StoredEvent, Vec<(String, AnswerFile)>>,
    /// The answers that cannot be used.
    pub(super) problems: Vec<Diagnostic>,
}

impl AnswerBook {
    pub(super) fn open(loaded: &Arc<LoadedPrinciple>, cwd: &Path) -> Self {
        let stored = StoredAnswers::read(&loaded.info.folder);
        let mut by_event: HashMap<_, Vec<_>> = HashMap::new();
        for (name, file) in stored.files {
            let of_event = by_event.entry(file.event.clone()).or_default();
            of_event.push((name, file));
        }
        Self {
            loaded: loaded.clone(),
            cwd: cwd.to_owned(),
            by_event,
            problems: stored.problems,
        }
    }

    pub fn id(&self) -> &str {
        self.loaded.id()
    }

    pub(super) fn built(&self) -> Result<&Built> {
        self.loaded
            .principle()
            .and_then(|principle| principle.built.as_ref())
            .ok_or_else(|| {
                OperationError::usage(
                    format!("{} is advice only, so it has no findings", self.id()),
                    "choose a principle with a detector: -p PATH",
                )
            })
    }

    /// How the detector does on the answers that are on the disk now.
    pub fn score(&self) -> AnswerScore {
        let Ok(built) = self.built() else {
            return AnswerScore::default();
        };
        let events = StoredAnswers::read(&self.loaded.info.folder).events;
        answers::replay(built, &events, &mut TestRun::default())
    }

    fn answers_on(&self, event: &Event) -> &[(String, AnswerFile)] {
        if self.by_event.is_empty() {
            return &[];
        }
        let stored = Texts::default().event(event);
        self.by_event.get(&stored).map_or(&[], Vec::as_slice)
    }

    pub(super) fn answered_spots(&self, event: &Event) -> Vec<Spot> {
        let answers = self.answers_on(event).iter();
        answers.map(|(_, file)| file.spot()).collect()
    }

    /// `occurrence` must be as the principle gets it in a probe.
    pub(super) fn draft(
        &self,
        occurrence: &Occurrence,
        finding: &Finding,
        opinion: Label,
        accepted: bool,
    ) -> Result<Draft> {
        let place = occurrence.place_of(finding, &self.cwd);
        let Some(kept) = keep(self.built()?, occurrence) else {
            return Err(OperationError::failed(
                codes::ANSWER_NOT_REPLAYABLE,
                format!("the detector gives other findings each time that it runs on {place}"),
                "see whether it comes near the time limit there, with `wa try`",
            ));
        };
        let event = &occurrence.event;
        let mut texts = Texts::default();
        let file = AnswerFile {
            format: FORMAT,
            answer: opinion,
            accepted,
            place: place_for_everyone(occurrence, finding),
            quote: event.quote(finding),
            line: finding.line,
            removed: finding.removed,
            matched: finding.matched.clone().filter(|_| finding.line.is_none()),
            event: texts.event(event),
            project: texts.project(&kept),
        };
        let mut earlier = self.answers_on(event).iter();
        let name = match earlier.find(|(_, other)| other.spot() == file.spot()) {
            Some((name, _)) => name.clone(),
            None => file.file(),
        };
        // A damaged answer is replaced, but one that a later wa wrote may be whole.
        if let Err(problem) = parse::<AnswerFile>(&self.loaded.info.folder, &name)
            && problem.code == codes::ANSWER_TOO_NEW
        {
            return Err(problem.into());
        }
        Ok(Draft {
            name,
            file,
            texts,
            place,
        })
    }

    pub(super) fn save(&self, draft: Draft) -> Result<SavedAnswer> {
        let folder = self.loaded.info.folder.join(FOLDER);
        let notice = (!folder.exists()).then(|| {
            format!(
                "An answer copies the file or the transcript's text that it is about, and the \
                 project files that the detector read, into {}. That goes into git and into no \
                 upload, so check it for secrets and for code that is not yours to share.",
                shown(&self.cwd, &folder)
            )
        });
        let mut made = vec![folder.clone(), folder.join("texts")];
        made.retain(|folder| !folder.exists());
        made.extend(self.write_texts(&draft.texts)?);
        let path = self.loaded.info.folder.join(&draft.name);
        write_file(&path, to_json(&draft.file))?;
        made.push(path.clone());
        Ok(SavedAnswer {
            id: self.id().to_owned(),
            place: draft.place,
            answer: draft.file.answer,
            accepted: draft.file.accepted,
            file: shown(&self.cwd, &path),
            notice,
            made,
        })
    }

    /// Returns the files that are new. A damaged text is written anew.
    fn write_texts(&self, texts: &Texts) -> Result<Vec<PathBuf>> {
        let principle = &self.loaded.info.folder;
        let mut contents = Vec::new();
        for (hash, text) in &texts.0 {
            let name = text_file(hash).unwrap_or_default();
            match read_text(principle, &name, hash) {
                Ok(_) => continue,
                Err(problem) if problem.code == codes::ANSWER_TOO_NEW => return Err(problem.into()),
                Err(_) => {}
            }
            let file = TextFile {
                format: FORMAT,
                lines: text.split('\n').collect(),
            };
            contents.push((principle.join(name), to_json(&file)));
        }
        let mut new_paths = Vec::new();
        let mut files = Vec::new();
        for (path, json) in &contents {
            if !path.exists() {
                new_paths.push(path.clone());
            }
            files.push(NewFile {
                path: path.clone(),
                contents: json.as_bytes(),
            });
        }
        write_all_atomically(&files, WriteOptions::default())
            .map_err(|error| OperationError::cannot_write(&error.path, error.cause))?;
        Ok(new_paths)
    }

    /// Deletes the texts that no answer names, since they may hold secrets. An answer that cannot
    /// be read may name any, so then all stay.
    pub(super) fn delete_unused_texts(&self) -> Result<()> {
        if !self.problems.is_empty() {
            return Ok(());
        }
        let answers = self.by_event.values().flatten();
        let used: HashSet<&str> = answers.flat_map(|(_, file)| file.texts()).collect();
        let folder = self.loaded.info.folder.join(FOLDER).join("texts");
        // A link may lead to the texts of other answers.
        if folder.is_symlink() {
            return Ok(());
        }
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if let Some(hash) = name.strip_suffix(".json")
                && text_file(hash).is_some()
                && !used.contains(hash)
            {
                let path = entry.path();
                fs::remove_file(&path)
                    .map_err(|cause| OperationError::cannot_write(&path, cause))?;
            }
        }
        Ok(())
    }

    /// Gives the answers on this event the project files that the detector reads today, if they
    /// lack some. Returns how many answers that changed.
    pub(super) fn refresh(&self, occurrence: &Occurrence) -> Result<usize> {
        let answers = self.answers_on(&occurrence.event);
        if answers.is_empty() {
            return Ok(0);
        }
        let Some(kept) = keep(self.built()?, occurrence) else {
            return Ok(0);
        };
        let mut texts = Texts::default();
        let project = texts.project(&kept);
        let mut changed = 0;
        for (name, file) in answers {
            let mut completed = file.clone();
            completed.project.complete_with(&project);
            if completed.project == file.project {
                continue;
            }
            let mut needed = Texts(texts.0.clone());
            needed
                .0
                .retain(|hash, _| completed.texts().contains(&hash.as_str()));
            self.write_texts(&needed)?;
            write_file(&self.loaded.info.folder.join(name), to_json(&completed))?;
            changed += 1;
        }
        Ok(changed)
    }
}

/// The place without the paths of this machine.
fn place_for_everyone(occurrence: &Occurrence, finding: &Finding) -> String {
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
