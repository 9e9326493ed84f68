//! The steps of one conversation. Its transcripts are read side by side, in the order of time,
//! since a subagent changes the same files as its parent.

use std::collections::VecDeque;
use std::mem;
use std::path::PathBuf;
use std::sync::Arc;

use wa_runtime::EventKind;
use wa_runtime::disk::NoEvent;

use super::copies::{Copies, EntryOrigin, Played};
use super::entry::{Context, Entry, RecordedFile};
use super::folders::Folders;
use super::history::History;
use super::listing::Transcript;
use super::reader::TranscriptReader;
use super::texts::KnownTexts;
use crate::action::{Action, FileEffect, FileTexts};
use crate::event_lines::EventLine;
use crate::{BadLine, EventMaker, Origin, ParseProblem, PendingStep, Step};

/// With this many transcripts open, the next waits for one to end, even if its time has come.
const MAX_OPEN: usize = 32;

pub(super) struct Replay {
    name: Arc<str>,
    /// The transcripts that have not begun, the earliest first.
    waiting: VecDeque<Transcript>,
    /// Each has an entry that has not been played.
    open: Vec<TranscriptReader>,
    folders: Folders,
    texts: KnownTexts,
    copies: Copies,
    actions: usize,
    steps: VecDeque<PendingStep>,
}

impl Iterator for Replay {
    type Item = PendingStep;

    fn next(&mut self) -> Option<PendingStep> {
        while self.steps.is_empty() {
            let earliest = (0..self.open.len()).min_by_key(|index| self.open[*index].time());
            let is_due = |next: &mut Transcript| {
                earliest.is_none_or(|index| {
                    self.open.len() < MAX_OPEN && next.started() < self.open[index].time()
                })
            };
            if let Some(transcript) = self.waiting.pop_front_if(is_due) {
                self.begin(transcript);
            } else {
                let mut reader = self.open.remove(earliest?);
                self.play_next(&mut reader);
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
        played: Played,
    ) -> Self {
        transcripts[1..].sort_by(|left, right| left.started().cmp(right.started()));
        Self {
            name: transcripts[0].conversation_name(),
            waiting: transcripts.into(),
            open: Vec::new(),
            folders,
            texts: KnownTexts::new(history),
            copies: Copies::new(played),
            actions: 0,
            steps: VecDeque::new(),
        }
    }

    fn begin(&mut self, transcript: Transcript) {
        let file = transcript.name.clone();
        match TranscriptReader::open(transcript) {
            Ok(reader) => self.read_on(reader),
            Err(why) => self.add(Step::ParseProblem(ParseProblem::File { file, why })),
        }
    }

    fn read_on(&mut self, mut reader: TranscriptReader) {
        if reader.advance() {
            self.open.push(reader);
            return;
        }
        for problem in reader.tally.into_problems(reader.name) {
            self.add(Step::ParseProblem(problem));
        }
    }

    fn add(&mut self, step: Step) {
        self.steps.push_back(PendingStep::ready(step));
    }

    fn play_next(&mut self, reader: &mut TranscriptReader) {
        let Some((context, entry, ordinal)) = reader.pop() else {
            return;
        };
        let is_action = match &entry {
            Entry::Action(_) => true,
            Entry::Files(files) => !files.is_empty(),
            Entry::EventLine(line) => !line.is_compaction(),
            _ => false,
        };
        let (cwd, call_folder) = (context.cwd.as_deref(), context.call_folder.as_deref());
        self.folders.enter(cwd, call_folder);
        let novelty = self.copies.check(&context, &entry);
        if novelty != EntryOrigin::New {
            reader.tally.copied_actions += usize::from(is_action);
            if let (Entry::Files(files), EntryOrigin::FromEarlierConversation) = (entry, novelty) {
                for mut file in files {
                    self.rebuild(&mut file).ok();
                }
            }
            return;
        }
        match &entry {
            Entry::UnreadCall(name) => reader.tally.add_unread_call(name),
            Entry::Action(Action::Stop { .. }) => reader.tally.stops += 1,
            _ => {}
        }
        if !matches!(&entry, Entry::EventLine(line) if line.is_same_action) {
            self.actions += 1;
        }
        let origin = Origin {
            transcript: reader.name.clone(),
            line: context.line,
            ordinal,
            conversation: self.name.clone(),
            action: self.actions,
            is_unseen: false,
            has_project_files: self.folders.has_stand_in(),
        };
        let line = context.line;
        match self.play(entry, context, origin) {
            Ok(()) => reader.tally.actions += usize::from(is_action),
            Err(why) => {
                reader.tally.bad_lines += 1;
                let file = reader.name.clone();
                self.add(Step::ParseProblem(ParseProblem::Line { file, line, why }));
            }
        }
    }

    fn play(&mut self, entry: Entry, context: Context, origin: Origin) -> Result<(), BadLine> {
        let steps = StepMaker {
            maker: self.folders.maker(),
            subagent: context.subagent,
            origin,
        };
        match entry {
            Entry::Action(action @ Action::Output { .. }) => {
                let ready = steps.of_output(action).into_iter().map(PendingStep::ready);
                self.steps.extend(ready);
            }
            Entry::Action(action) => self.steps.push_back(steps.pending(action, None)),
            Entry::Files(files) => {
                for mut file in files {
                    let texts = self.rebuild(&mut file);
                    file.operation.path = self.folders.local(&file.operation.path);
                    let action = Action::Files(vec![file.operation]);
                    let pending = steps.clone().pending(action, Some(texts));
                    self.steps.push_back(pending);
                }
            }
            Entry::Uncertain(paths) => {
                for mut path in paths {
                    self.resolve(&mut path);
                    self.texts.forget(&path);
                }
            }
            Entry::AllUncertain => self.texts.forget_all(),
            Entry::Project(root) => self.folders.add_project(&root, false),
            Entry::Worktree(root) => self.folders.add_project(&root, true),
            Entry::Compact => self.add(Step::Compact {
                agent: steps.subagent,
            }),
            Entry::UnreadCall(_) => {}
            Entry::EventLine(line) => {
                let step = self.step_of_line(*line)?;
                self.add(steps.with_origin(step));
            }
            Entry::BadLine(why) => return Err(why),
        }
        Ok(())
    }

    fn step_of_line(&mut self, line: EventLine) -> Result<Step, BadLine> {
        self.folders.enter(line.cwd.as_deref(), None);
        if let Some(root) = &line.project {
            self.folders.add_project(root, false);
        }
        let maker = self.folders.maker();
        let local = |path: &str| self.folders.local(&self.folders.resolve(path));
        line.into_step(&maker, local, || "the event".to_owned())
    }

    /// Makes the file's paths absolute, and works out its texts.
    fn rebuild(&mut self, file: &mut RecordedFile) -> Result<FileTexts, NoEvent> {
        self.resolve(&mut file.operation.path);
        if let FileEffect::Patch {
            moved_from: Some(path),
            ..
        } = &mut file.operation.effect
        {
            self.resolve(path);
        }
        let local_path = self.folders.local(file.operation.earlier_path());
        self.texts.after(file, &local_path)
    }

    fn resolve(&self, path: &mut PathBuf) {
        *path = self.folders.resolve(&path.to_string_lossy());
    }
}

/// Makes the steps of one entry, on any thread.
#[derive(Clone)]
struct StepMaker {
    maker: Arc<EventMaker>,
    subagent: Option<String>,
    origin: Origin,
}

impl StepMaker {
    /// `action` gives at most one step. If it has a file, these are its `texts`.
    fn pending(self, action: Action, mut texts: Option<Result<FileTexts, NoEvent>>) -> PendingStep {
        PendingStep::new(move || {
            let texts_of = |_: &_| texts.take().unwrap_or(Err(NoEvent::NotRebuilt));
            let mut steps = action.steps(&self.maker, self.subagent.as_deref(), texts_of);
            Some(self.with_origin(steps.pop()?))
        })
    }

    /// A hidden output is kept, and marked, so that a probe can say what a principle misses.
    fn of_output(&self, mut action: Action) -> Vec<Step> {
        let is_hidden = match &mut action {
            Action::Output {
                is_output_hidden, ..
            } => mem::take(is_output_hidden),
            _ => false,
        };
        let no_file = |_: &_| Err(NoEvent::NotRebuilt);
        let mut steps = action.steps(&self.maker, self.subagent.as_deref(), no_file);
        for step in &mut steps {
            if let Step::Event(occurrence) = step {
                occurrence.origin = Some(Origin {
                    is_unseen: is_hidden && occurrence.event.kind() == EventKind::Output,
                    ..self.origin.clone()
                });
            }
        }
        steps
    }

    fn with_origin(self, mut step: Step) -> Step {
        if let Step::Skipped(skipped) = &mut step {
            let origin = &self.origin;
            skipped.what = format!("{} ({}:{})", skipped.what, origin.transcript, origin.line);
        }
        step.with_origin(self.origin)
    }
}
