//! The steps of one conversation. Its transcripts are read side by side, in the order of time,
//! since a subagent changes the same files as its parent.

use std::collections::VecDeque;
use std::mem;
use std::path::PathBuf;
use std::sync::Arc;

use wa_common::text::trim;
use wa_runtime::disk::NoEvent;

use super::entry::{Actor, Entry, RecordedFile};
use super::folders::Folders;
use super::history::History;
use super::listing::Transcript;
use super::reader::TranscriptReader;
use super::texts::KnownTexts;
use crate::action::{Action, FileEffect, FileTexts};
use crate::{BadLine, EventMaker, Eventless, Origin, ParseProblem, PendingStep, Step};

/// With this many transcripts open, the next waits for one to end, even if its time has come.
const MAX_OPEN: usize = 32;

pub(super) struct Replay {
    name: Arc<str>,
    /// The transcripts that have not begun, the earliest first.
    waiting: VecDeque<Transcript>,
    /// Each has entries that have not been played.
    open: Vec<TranscriptReader>,
    folders: Folders,
    texts: KnownTexts,
    actions: usize,
    steps: VecDeque<PendingStep>,
}

impl Iterator for Replay {
    type Item = PendingStep;

    fn next(&mut self) -> Option<PendingStep> {
        while self.steps.is_empty() {
            let earliest = (0..self.open.len()).min_by_key(|index| &self.open[*index].time);
            let is_due = |next: &mut Transcript| match earliest {
                Some(index) => {
                    self.open.len() < MAX_OPEN && next.head.started < self.open[index].time
                }
                None => true,
            };
            if let Some(transcript) = self.waiting.pop_front_if(is_due) {
                self.begin(transcript);
            } else {
                let mut reader = self.open.remove(earliest?);
                self.play_record(&mut reader);
                self.read_on(reader);
            }
        }
        self.steps.pop_front()
    }
}

impl Replay {
    /// The first of `transcripts` is the main one.
    pub(super) fn new(
        mut transcripts: Vec<Transcript>,
        folders: Folders,
        history: Option<Arc<History>>,
    ) -> Self {
        let name = transcripts[0].name.clone();
        transcripts[1..].sort_by(|left, right| left.head.started.cmp(&right.head.started));
        Self {
            name,
            waiting: transcripts.into(),
            open: Vec::new(),
            folders,
            texts: KnownTexts::new(history),
            actions: 0,
            steps: VecDeque::new(),
        }
    }

    fn begin(
        &mut self,
        Transcript {
            name,
            head,
            content,
        }: Transcript,
    ) {
        match content.open() {
            Ok(content) => self.read_on(TranscriptReader::new(name, head.format, content)),
            Err(cause) => self.add_parse_problem(ParseProblem::File {
                file: name,
                why: cause.into(),
            }),
        }
    }

    fn read_on(&mut self, mut reader: TranscriptReader) {
        if reader.advance() {
            self.open.push(reader);
        } else if !reader.has_action {
            self.add_parse_problem(ParseProblem::File {
                file: reader.name,
                why: Eventless::NoAction,
            });
        }
    }

    fn add_parse_problem(&mut self, parse_problem: ParseProblem) {
        self.steps
            .push_back(PendingStep::ready(Step::ParseProblem(parse_problem)));
    }

    fn play_record(&mut self, reader: &mut TranscriptReader) {
        for entry in mem::take(&mut reader.entries) {
            self.actions += 1;
            let origin = Origin {
                transcript: reader.name.clone(),
                line: reader.line,
                conversation: self.name.clone(),
                action: self.actions,
                is_unseen: matches!(entry, Entry::UnseenOutput(_)),
                has_project_files: self.folders.has_stand_in(),
            };
            let is_action = !matches!(entry, Entry::Compact | Entry::Uncertain(_));
            match self.play(entry, &reader.actor, origin) {
                Ok(()) => reader.has_action |= is_action,
                Err(why) => self.add_parse_problem(ParseProblem::Line {
                    file: reader.name.clone(),
                    line: reader.line,
                    why,
                }),
            }
        }
    }

    fn play(&mut self, entry: Entry, actor: &Actor, origin: Origin) -> Result<(), BadLine> {
        let maker = self.folders.enter(actor.cwd.as_deref());
        let agent = actor.agent.clone();
        let mut scene = Scene {
            maker,
            agent,
            origin,
        };
        match entry {
            Entry::Action(action) | Entry::UnseenOutput(action) => self.add_action(scene, action),
            Entry::Elsewhere { cwd, action } => {
                scene.maker = self.folders.enter(Some(&cwd));
                self.add_action(scene, action);
            }
            Entry::Files(files) => {
                for file in files {
                    self.add_file(scene.clone(), file);
                }
            }
            Entry::Uncertain(paths) => {
                for mut path in paths {
                    self.place(&mut path);
                    self.texts.forget(&path);
                }
            }
            Entry::Compact => {
                let step = Step::Compact { agent: scene.agent };
                self.steps.push_back(PendingStep::ready(step));
            }
            Entry::EventLine(line) => {
                let maker = self.folders.enter(line.cwd.as_deref());
                let what = || "the event".to_owned();
                let step = line.into_step(&maker, |path| self.folders.place(path), what)?;
                self.steps.push_back(PendingStep::ready(scene.mark(step)));
            }
            Entry::BadLine(why) => return Err(why),
        }
        Ok(())
    }

    fn add_action(&mut self, scene: Scene, action: Action) {
        // So many commands print nothing that counting them would only be noise.
        if let Action::Output { printed, .. } = &action
            && trim(printed).is_empty()
        {
            return;
        }
        self.steps.push_back(scene.pending(action, None));
    }

    fn add_file(&mut self, scene: Scene, mut file: RecordedFile) {
        self.place(&mut file.operation.path);
        if let FileEffect::Patch {
            moved_from: Some(path),
            ..
        } = &mut file.operation.effect
        {
            self.place(path);
        }
        let texts = self.texts.after(&file);
        let action = Action::Files(vec![file.operation]);
        self.steps.push_back(scene.pending(action, Some(texts)));
    }

    fn place(&self, path: &mut PathBuf) {
        *path = self.folders.place(&path.to_string_lossy());
    }
}

/// All that an action needs to become a step, on any thread.
#[derive(Clone)]
struct Scene {
    maker: Arc<EventMaker>,
    agent: Option<String>,
    origin: Origin,
}

impl Scene {
    /// `action` has at most one file, and these are its `texts`.
    fn pending(self, action: Action, mut texts: Option<Result<FileTexts, NoEvent>>) -> PendingStep {
        PendingStep::new(move || {
            let texts_of = |_: &_| texts.take().unwrap_or(Err(NoEvent::NotRebuilt));
            let step = action
                .steps(&self.maker, self.agent.as_deref(), texts_of)
                .pop()?;
            Some(self.mark(step))
        })
    }

    /// Adds to `step` where it came from.
    fn mark(self, mut step: Step) -> Step {
        match &mut step {
            Step::Event(occurrence) => occurrence.origin = Some(self.origin),
            Step::Skipped(skipped) => {
                let Origin {
                    transcript, line, ..
                } = &self.origin;
                skipped.what = format!("{} ({transcript}:{line})", skipped.what);
            }
            Step::Compact { .. } | Step::ParseProblem(_) => {}
        }
        step
    }
}
