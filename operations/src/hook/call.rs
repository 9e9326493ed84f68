//! One call of the hook, from the payload to the message.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{io, thread};

use wa_activity::action::Action;
use wa_activity::agents::{Answer, Moment, Payload};
use wa_activity::hook::EarlierFiles;
use wa_activity::{Occurrence, Step, event_lines};
use wa_bundler::BuildCache;
use wa_common::Diagnostic;
use wa_runtime::disk::NoEvent;
use wa_runtime::message::Conversation;

use super::board::{self, Board};
use super::changes::{self, GitLook};
use super::state::{ConversationState, StateRoot};
use super::{HookReport, log};
use crate::{Observer, Progress, codes, discover};

pub(super) struct HookCall<'a> {
    pub payload: Payload,
    /// The folder that the agent works in.
    pub cwd: PathBuf,
    /// The principles as the command names them, and the folder where those paths start.
    pub chosen: &'a [PathBuf],
    pub start: PathBuf,
    pub log: Option<PathBuf>,
    pub state_root: StateRoot,
    pub observer: &'a mut dyn Observer<()>,
}

impl HookCall<'_> {
    pub fn run(mut self) -> HookReport {
        match self.payload.moment {
            Moment::Compaction => self.compact(),
            Moment::Start => self.state_root.remove_expired(),
            Moment::End => {
                if let Some(session) = &self.payload.conversation {
                    self.state_root.end(session);
                }
                self.state_root.remove_expired();
            }
            Moment::Stop { .. } | Moment::Other => {}
            Moment::Prompt(_) | Moment::BeforeTool(_) | Moment::AfterTool(..) => return self.act(),
        }
        HookReport::default()
    }

    fn compact(&mut self) {
        if let Some(state) = self.open_state() {
            let ((), saved) = state.with_shown(Conversation::compact);
            self.check_state(saved);
        }
        self.append_to_log(|| event_lines::compact_line(None));
    }

    fn act(&mut self) -> HookReport {
        let action = self.payload.action();
        let files_before = self.payload.files_before_tool(&self.cwd);
        let is_before_tool = matches!(self.payload.moment, Moment::BeforeTool(_));
        if is_before_tool && action.is_none() && files_before.is_none() {
            return HookReport::default();
        }
        let state = self.open_state();
        let state = state.as_ref();
        let earlier = self.exchange_earlier_files(state, files_before);

        let is_after_command = matches!(action, Some(Action::Output { .. }));
        let look = match state {
            Some(_) if is_after_command => GitLook::Compare,
            // A state that is new has no look yet with which a command's work could be compared.
            Some(state) if !is_before_tool || state.is_new => GitLook::Remember,
            _ => GitLook::Skip,
        };
        let cwd = self.cwd.clone();
        thread::scope(|scope| {
            // Git runs in processes of its own, so the principles need not wait for it.
            let looking = scope.spawn(|| changes::take(look, &cwd, state));
            let mut occurrences = Vec::new();
            if let Some(action) = action {
                occurrences = self.events_among(self.payload.steps(action, &cwd, &earlier));
            }
            let mut board = None;
            if !occurrences.is_empty() {
                board = Some(self.load_board(state));
            }
            if look == GitLook::Compare
                && let Ok(changed) = looking.join()
            {
                occurrences.splice(..0, self.changed_files(changed));
            }
            if occurrences.is_empty() {
                return HookReport::default();
            }
            let line_of = |occurrence| event_lines::line_of(occurrence, &cwd);
            self.append_to_log(|| occurrences.iter().map(line_of).collect());
            let board = board.unwrap_or_else(|| self.load_board(state));
            self.answer(&board, &occurrences, state)
        })
    }

    /// Before a tool, keeps the files that it will change. After it, hands them back.
    fn exchange_earlier_files(
        &mut self,
        state: Option<&ConversationState>,
        files_before: Option<EarlierFiles>,
    ) -> EarlierFiles {
        let (Some(state), Moment::BeforeTool(call) | Moment::AfterTool(call, _)) =
            (state, &self.payload.moment)
        else {
            return EarlierFiles::default();
        };
        let Some(files) = files_before else {
            return state.take_earlier_files(&call.id);
        };
        let saved = state.save_earlier_files(&call.id, &files);
        self.check_state(saved);
        EarlierFiles::default()
    }

    /// The events for the files that a command has changed.
    fn changed_files(&mut self, changed: Result<Vec<Step>, changes::LookError>) -> Vec<Occurrence> {
        let steps = changed.unwrap_or_else(|error| {
            let help = "see whether `git status` works there";
            self.warn(
                "the files that the command changed are unknown",
                error,
                help,
            );
            Vec::new()
        });
        let mut occurrences = self.events_among(steps);
        // The log and the state may lie in the repository, and are not the agent's work.
        occurrences.retain(|occurrence| {
            let path = Path::new(occurrence.event.file().map_or("", |file| &file.path));
            let own = [
                &self.state_root.0,
                &self.state_root.0.with_file_name("last-call"),
            ];
            !own.iter().any(|folder| path.starts_with(folder)) && Some(path) != self.log.as_deref()
        });
        for occurrence in &mut occurrences {
            occurrence.agent.clone_from(&self.payload.subagent);
        }
        occurrences
    }

    fn events_among(&mut self, steps: Vec<Step>) -> Vec<Occurrence> {
        let mut occurrences = Vec::new();
        for step in steps {
            match step {
                Step::Event(occurrence) => occurrences.push(occurrence),
                // Many commands print nothing, and that is no news.
                Step::Skipped(skipped) if !matches!(skipped.why, NoEvent::Blank) => {
                    let message = format!("{} gives no event: {}", skipped.what, skipped.why);
                    let note = Diagnostic::new(codes::NO_EVENT, message);
                    self.observer.progress(Progress::Notice(&note));
                }
                _ => {}
            }
        }
        occurrences
    }

    fn load_board(&mut self, state: Option<&ConversationState>) -> Board {
        // The engine starts while the principles' files are read.
        wa_runtime::isolate::warm_up(None);
        let folders = discover::for_hook(&self.start, self.chosen).principles;
        if folders.is_empty() {
            let warning = super::no_principles(self.chosen);
            self.observer.progress(Progress::Notice(&warning));
        }
        let saved_builds = state.map(ConversationState::builds).unwrap_or_default();
        let board = Board::load(&folders, BuildCache::from_bytes(&saved_builds));
        if let Some(state) = state
            && let Some(bytes) = board.cache.changed_bytes()
        {
            self.check_state(state.save_builds(&bytes));
        }
        for broken in &board.broken {
            self.observer.progress(Progress::Broken(broken));
        }
        board
    }

    fn answer(
        &mut self,
        board: &Board,
        occurrences: &[Occurrence],
        state: Option<&ConversationState>,
    ) -> HookReport {
        let runs = board.judge(occurrences);
        let remarks = board::remarks(&runs);
        let events = board.judged_events(occurrences, &runs);
        let not_run = board.not_run(&runs);
        let agent = self.payload.subagent.as_deref();
        let tell = |conversation: &mut Conversation| conversation.tell(agent, &events, &not_run);
        let (told, saved) = match state {
            Some(state) => state.with_shown(tell),
            None => (tell(&mut Conversation::default()), Ok(())),
        };
        self.check_state(saved);
        let answer = told
            .text
            .and_then(|text| self.payload.answer(&Answer::Advice(text)));
        HookReport { answer, remarks }
    }

    /// None without a session id, and when the state's folder cannot be made.
    fn open_state(&mut self) -> Option<ConversationState> {
        let session = self.payload.conversation.as_ref()?;
        match self.state_root.open(session, self.chosen) {
            Ok(state) => Some(state),
            Err(cause) => {
                self.check_state(Err(cause));
                None
            }
        }
    }

    fn check_state(&mut self, result: io::Result<()>) {
        if let Err(cause) = result {
            let what = format!("the state in {} is not kept", self.state_root.0.display());
            let help = "advice is repeated until that folder can be written: \
                        remove it, or set WELLACTUALLY_HOME";
            self.warn(&what, cause, help);
        }
    }

    fn append_to_log(&mut self, lines: impl FnOnce() -> String) {
        if let Some(path) = &self.log
            && let Err(cause) = log::append(path, &lines())
        {
            let what = format!("{} cannot be written", path.display());
            self.warn(&what, cause, "give --log another file");
        }
    }

    fn warn(&mut self, what: &str, cause: impl Display, help: &str) {
        let warning = Diagnostic::new(codes::HOOK_INCOMPLETE, format!("{what}: {cause}"));
        let warning = warning.help(help);
        self.observer.progress(Progress::Notice(&warning));
    }
}
