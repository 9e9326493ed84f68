//! A built detector, and the one function from an event to a verdict.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::detector_host::DetectorHost;
use crate::globs::Globs;
use crate::isolate::{self, Logs, Program};
use crate::protocol::input;
use crate::{
    ApiVersion, Detail, Event, EventKind, Judgement, Limits, Memory, Project, Stop, Unselected,
    Verdict,
};

/// Matching takes time in proportion to the globs' length, on the host, where no limit stops it.
const MAX_GLOB_BYTES: usize = 64 << 10;

/// `ListedHandler` in `sdk/ts/detector/main.ts`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Handler {
    pub event: EventKind,
    pub globs: Vec<String>,
    /// The stack trace of the call that registered the handler.
    #[serde(default, skip_serializing)]
    pub stack: String,
    /// The keys of the object that the handler was registered with.
    #[serde(default, skip_serializing)]
    pub keys: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("while it was loaded, the detector {0}")]
    Stopped(#[from] Stop),
    #[error("the detector registers no handler")]
    NoHandler,
    #[error("the detector's handlers could not be listed: {0}")]
    Unlisted(#[from] serde_json::Error),
    #[error("the detector's globs are longer than {} KiB together", MAX_GLOB_BYTES >> 10)]
    LongGlobs,
}

#[derive(Clone)]
pub struct Detector {
    program: Program,
    api: ApiVersion,
    handlers: Arc<[LoadedHandler]>,
    uses_memory: bool,
}

struct LoadedHandler {
    /// The handler's position in the order of registration, by which the isolate knows it.
    index: usize,
    handler: Handler,
    globs: Globs,
}

impl Detector {
    /// Loads the program once to learn its handlers. Also returns what it logged meanwhile.
    pub fn load(program: Program, api: ApiVersion) -> Result<(Self, Logs), LoadError> {
        // Top-level code may call `node:fs`. With this event it finds no project and no file.
        let no_event = Arc::new(Event {
            text: "".into(),
            project: None,
            detail: Detail::Prompt { cwd: "/".into() },
        });
        let host = DetectorHost::new(api, &Project::Empty, &no_event, Memory::default());
        let run = isolate::run(&program, Vec::new(), Limits::LOAD, host);
        let listed: Vec<Handler> = serde_json::from_str(run.result?.text().unwrap_or_default())?;
        if listed.is_empty() {
            return Err(LoadError::NoHandler);
        }
        let all_globs = listed.iter().flat_map(|handler| &handler.globs);
        if all_globs.map(String::len).sum::<usize>() > MAX_GLOB_BYTES {
            return Err(LoadError::LongGlobs);
        }
        let uses_memory = run.host.memory.has_declarations();
        let detector = Self::with_handlers(program, api, listed, uses_memory);
        Ok((detector, run.logs))
    }

    /// A detector whose handlers are known from an earlier [`Self::load`] of the same program.
    pub fn with_handlers(
        program: Program,
        api: ApiVersion,
        listed: Vec<Handler>,
        uses_memory: bool,
    ) -> Self {
        let mut handlers = Vec::new();
        for (index, handler) in listed.into_iter().enumerate() {
            let globs = Globs::new(&handler.globs);
            handlers.push(LoadedHandler {
                index,
                handler,
                globs,
            });
        }
        Self {
            program,
            api,
            handlers: handlers.into(),
            uses_memory,
        }
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn api(&self) -> ApiVersion {
        self.api
    }

    /// Whether it declares a memory, so that a verdict may depend on earlier events.
    pub fn uses_memory(&self) -> bool {
        self.uses_memory
    }

    pub fn handlers(&self) -> impl Iterator<Item = &Handler> {
        self.handlers.iter().map(|loaded| &loaded.handler)
    }

    pub fn handles(&self, kind: EventKind) -> bool {
        self.handlers_of(kind).next().is_some()
    }

    fn handlers_of(&self, kind: EventKind) -> impl Iterator<Item = &LoadedHandler> {
        let version_has_it = kind.since() <= self.api;
        self.handlers
            .iter()
            .filter(move |loaded| version_has_it && loaded.handler.event == kind)
    }

    /// The indexes of the handlers that want `event`.
    fn choose_handlers(&self, event: &Event) -> Vec<usize> {
        let mut chosen = Vec::new();
        for loaded in self.handlers_of(event.kind()) {
            if event.path().is_none_or(|path| loaded.globs.selects(path)) {
                chosen.push(loaded.index);
            }
        }
        chosen
    }

    pub fn selects(&self, event: &Event) -> bool {
        !self.choose_handlers(event).is_empty()
    }

    /// None when some handler wants the event.
    pub fn why_unselected(&self, event: &Event) -> Option<Unselected> {
        let kind = event.kind();
        if kind.since() > self.api {
            return Some(Unselected::OlderVersion {
                kind,
                api: self.api,
            });
        }
        if !self.handles(kind) {
            return Some(Unselected::NoHandler(kind));
        }
        let path = event.path()?;
        let mut reasons = Vec::new();
        for loaded in self.handlers_of(kind) {
            reasons.push(loaded.globs.why_not(path)?);
        }
        Some(Unselected::Globs(reasons))
    }

    /// Runs the handlers that want `event` in a fresh isolate, and checks what they yield.
    /// Every memory has its initial value.
    pub fn judge(&self, event: &Arc<Event>, project: &Project) -> Judgement {
        self.judge_with_memory(event, project, &Memory::default())
    }

    /// Like [`Self::judge`], with the `memory` that earlier events of the conversation left. The
    /// caller keeps [`Judgement::memory`] for the next event.
    pub fn judge_with_memory(
        &self,
        event: &Arc<Event>,
        project: &Project,
        memory: &Memory,
    ) -> Judgement {
        self.judge_within(event, project, memory, Limits::EVENT)
    }

    /// Like [`Self::judge_with_memory`], under other limits than the plugin's. It is for measuring.
    pub fn judge_within(
        &self,
        event: &Arc<Event>,
        project: &Project,
        memory: &Memory,
        limits: Limits,
    ) -> Judgement {
        let chosen = self.choose_handlers(event);
        if chosen.is_empty() {
            return Judgement::unselected();
        }
        let input = input::for_detector(&chosen, event, self.api);
        let host = DetectorHost::new(self.api, project, event, memory.clone());
        let run = isolate::run(&self.program, input, limits, host);

        let mut judgement = Judgement {
            time: run.time,
            work: run.work,
            logs: run.logs,
            used_files: run.host.view.was_used(),
            used_hidden_file: run.host.hidden_file,
            mistakes: run.host.mistakes,
            ..Judgement::unselected()
        };
        match run.result.and_then(|_| run.host.memory.finish()) {
            Ok(memory) => judgement.memory = memory,
            Err(stop) => {
                // What the detector yielded before it stopped does not count.
                judgement.verdict = Verdict::Unknown;
                judgement.stop = Some(stop);
                return judgement;
            }
        }
        judgement.verdict = if run.host.findings.is_empty() {
            Verdict::Quiet
        } else {
            Verdict::Fired
        };
        judgement.findings = run.host.findings;
        judgement.dropped = run.host.dropped;
        judgement.fired = run.host.fired;
        judgement.changed_memory = run.host.changed_memory;
        judgement
    }
}
