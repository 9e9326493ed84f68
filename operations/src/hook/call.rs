//! One call of the hook, from the payload to the answer.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{io, thread};

use wa_activity::agents::{Moment, Payload};
use wa_activity::hook::EarlierFiles;
use wa_activity::{Step, event_lines};
use wa_common::Diagnostic;
use wa_runtime::disk::NoEvent;

use super::builds::{HookBuilds, handles_files};
use super::changes::{self, Changes};
use super::respond::{self, Responder};
use super::state::{self, StateFolder, StateRoot};
use super::{HookReport, install, log};
use crate::journal::JournalWriter;
use crate::replay::LoadedPrinciples;
use crate::{Observer, Progress, codes};

pub(super) struct HookCall<'a> {
    pub payload: &'a Payload,
    /// The folder that the agent works in.
    pub cwd: PathBuf,
    pub home: PathBuf,
    pub builds: HookBuilds<'a>,
    /// Tells this hook from the others that the agent calls.
    pub setting: String,
    pub label: &'a str,
    pub log: Option<PathBuf>,
    pub keeps_journal: bool,
    pub observer: &'a mut dyn Observer<()>,
}

impl HookCall<'_> {
    pub fn run(mut self) -> HookReport {
        let state_root = StateRoot::in_home(&self.home);
        match self.payload.moment {
            Moment::Compaction => self.compact(),
            Moment::Start => state::remove_expired(&state_root.0),
            Moment::End => {
                if let Some(session) = &self.payload.conversation {
                    state_root.end(session);
                }
                state::remove_expired(&state_root.0);
            }
            Moment::Other => {}
            Moment::Prompt(_)
            | Moment::BeforeTool(_)
            | Moment::AfterTool(..)
            | Moment::Stop { .. } => return self.act(),
        }
        HookReport::default()
    }

    fn compact(&mut self) {
        if let Some(state) = self.open_state() {
            self.check_state(respond::compact(&state));
        }
        let conversation = self.payload.conversation.as_deref();
        self.append_to_log(|| event_lines::compact_line(conversation));
    }

    fn act(&mut self) -> HookReport {
        self.keep_log_out_of_git();
        let state = self.open_state();
        let state = state.as_ref();
        let (payload, cwd) = (self.payload, self.cwd.clone());
        let observe = || state.map(|state| changes::observe(payload, &cwd, &state.own_folder));
        let (mut steps, mut loaded) = (Vec::new(), None);
        let changes = thread::scope(|scope| {
            // Git runs in processes of its own, so it can start before the principles are loaded.
            let observing = self.builds.handled_files().then(|| scope.spawn(observe));
            steps = self.own_steps(state);
            if !steps.is_empty() || observing.is_none() {
                loaded = Some(self.load());
            }
            match observing {
                Some(thread) => thread.join().ok().flatten(),
                // The log is for later principles too, so it has the files in any case.
                None if self.log.is_some() || loaded.as_ref().is_some_and(handles_files) => {
                    observe()
                }
                None => {
                    state.inspect(|state| changes::forget(&state.own_folder));
                    None
                }
            }
        });
        let mut changes = changes.unwrap_or_default();
        steps.splice(..0, self.changed_files(&mut changes));
        self.note_skipped(&steps);
        if steps.is_empty() && changes.notice.is_none() {
            return HookReport::default();
        }
        let conversation = payload.conversation.as_deref();
        self.append_to_log(|| event_lines::action_lines(&steps, conversation, &cwd));

        let loaded = loaded.unwrap_or_else(|| self.load());
        let conversation = conversation.filter(|_| self.keeps_journal);
        let mut journal = conversation.map(|id| JournalWriter::new(payload.agent.name(), &cwd, id));
        let responder = Responder {
            payload,
            loaded: &loaded,
            setting: &self.setting,
            state,
            journal: journal.as_mut(),
        };
        let response = responder.respond(steps, changes.notice);
        self.check_state(response.saved);
        if let Some(Err(cause)) = journal.map(|journal| journal.write(&self.home)) {
            let help = "`wa report` will lack this action; --no-journal turns the journal off";
            self.warn("the journal cannot be written", cause, help);
        }
        HookReport {
            answer: response.answer.and_then(|answer| payload.answer(&answer)),
            remarks: response.remarks,
        }
    }

    /// The steps that the payload itself gives. Before a tool, this also keeps the files that it
    /// will change, for the call after it.
    fn own_steps(&mut self, state: Option<&StateFolder>) -> Vec<Step> {
        let mut earlier = EarlierFiles::default();
        match (state, &self.payload.moment) {
            (Some(state), Moment::BeforeTool(call)) => {
                if let Some(files) = self.payload.files_before_tool(&self.cwd) {
                    self.check_state(state.save_earlier_files(&call.id, &files));
                }
            }
            (Some(state), Moment::AfterTool(call, _)) => {
                earlier = state.take_earlier_files(&call.id);
            }
            _ => {}
        }
        let action = self.payload.action();
        action.map_or_else(Vec::new, |one| self.payload.steps(one, &self.cwd, &earlier))
    }

    /// The steps for the files that a tool has changed.
    fn changed_files(&mut self, changes: &mut Changes) -> Vec<Step> {
        for warning in &changes.warnings {
            self.observer.progress(Progress::Notice(warning));
        }
        let mut steps = std::mem::take(&mut changes.steps);
        steps.retain_mut(|step| {
            let Step::Event(occurrence) = step else {
                return true;
            };
            occurrence.agent.clone_from(&self.payload.subagent);
            // The log and the state may lie in the repository, and are not the agent's work.
            let path = Path::new(occurrence.event.file().map_or("", |file| &file.path));
            !self.is_in_home(path) && Some(path) != self.log.as_deref()
        });
        steps
    }

    fn is_in_home(&self, path: &Path) -> bool {
        let own = ["hook", "cache", "journal", "last-call"];
        own.iter()
            .any(|name| path.starts_with(self.home.join(name)))
    }

    fn note_skipped(&mut self, steps: &[Step]) {
        for step in steps {
            // Empty output is not reported as skipped, since many commands print nothing.
            if let Step::Skipped(skipped) = step
                && !matches!(skipped.why, NoEvent::Blank)
            {
                let message = format!("{} gives no event: {}", skipped.what, skipped.why);
                let note = Diagnostic::new(codes::NO_EVENT, message);
                self.observer.progress(Progress::Notice(&note));
            }
        }
    }

    fn load(&mut self) -> LoadedPrinciples {
        let (loaded, kept) = self.builds.load(self.observer);
        if let Err(cause) = kept {
            let cache = self.home.join("cache");
            let what = format!("{} cannot be used as the cache", cache.display());
            let help = "every call builds again until it can: remove it, or set WELLACTUALLY_HOME";
            self.warn(&what, cause, help);
        }
        loaded
    }

    /// None without a session id, and when the state's folder cannot be made.
    fn open_state(&mut self) -> Option<StateFolder> {
        let session = self.payload.conversation.as_ref()?;
        let opened =
            StateRoot::in_home(&self.home).open(session, &(self.builds.name() + self.label));
        opened.map_err(|cause| self.check_state(Err(cause))).ok()
    }

    fn check_state(&mut self, result: io::Result<()>) {
        if let Err(cause) = result {
            let what = format!("the state in {} is not kept", self.home.display());
            let help = "advice is repeated until that folder can be written: \
                        repair it, or set WELLACTUALLY_HOME";
            self.warn(&what, cause, help);
        }
    }

    /// This comes before any snapshot, which would copy the log. It asks git, so it is done only
    /// for a new log and once for each prompt.
    fn keep_log_out_of_git(&mut self) {
        if let Some(path) = &self.log
            && (matches!(self.payload.moment, Moment::Prompt(_)) || !path.exists())
            && let Err(cause) = install::ignore_log(path)
        {
            let what = format!("git does not ignore {}", path.display());
            self.warn(&what, cause.diagnostic.message, "add it to .gitignore");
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
