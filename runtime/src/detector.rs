//! A built detector, and the one function from an event to a verdict.

use crate::ApiVersion;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::{Limits, Stop, Value};
use crate::event::{Event, EventKind};
use crate::findings::{self, Dropped, Finding, MOST_FINDINGS};
use crate::globs::{Globs, LeftOut};
use crate::isolate::{self, Host, Logs, Program, Values};
use crate::project::{Project, View};

/// Matching takes time in proportion to this, on the host, where no isolate's limit applies.
const MOST_GLOB_BYTES: usize = 64 << 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Handler {
    pub event: EventKind,
    pub globs: Vec<String>,
    /// Where it was registered.
    #[serde(default, skip_serializing)]
    pub stack: String,
    /// The keys of the object that it was registered with.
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
    #[error("the detector's globs are longer than {} KiB together", MOST_GLOB_BYTES >> 10)]
    LongGlobs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Fired,
    /// It ran and found nothing.
    Quiet,
    /// No handler or glob wanted the event.
    Unselected,
    /// It threw or passed a limit.
    Unknown,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        ["fired", "quiet", "unselected", "unknown"][self as usize]
    }
}

/// Why no handler ran.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unselected {
    #[error("the detector has no {} handler", .0.handler())]
    NoHandler(EventKind),
    #[error("version {api} has no {} event: import version {}", kind.name(), kind.since())]
    OlderVersion { kind: EventKind, api: ApiVersion },
    /// One reason for each handler of the event.
    #[error("no handler wants the path: {}", .0.iter().map(LeftOut::to_string).collect::<Vec<_>>().join("; "))]
    Globs(Vec<LeftOut>),
}

/// What one principle made of one event.
#[derive(Clone, Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    pub dropped: Vec<Dropped>,
    /// Set when the verdict is unknown.
    pub stop: Option<Stop>,
    /// The indexes of the handlers that yielded a finding.
    pub fired: Vec<usize>,
    pub time: Duration,
    pub logs: Logs,
    /// The detector asked for project files.
    pub used_files: bool,
}

impl Judgement {
    pub fn unselected() -> Self {
        Self {
            verdict: Verdict::Unselected,
            findings: Vec::new(),
            dropped: Vec::new(),
            stop: None,
            fired: Vec::new(),
            time: Duration::ZERO,
            logs: Logs::default(),
            used_files: false,
        }
    }

    /// The time in milliseconds, to the microsecond.
    pub fn ms(&self) -> f64 {
        self.time.as_micros() as f64 / 1000.0
    }
}

#[derive(Clone)]
pub struct Detector {
    program: Program,
    api: ApiVersion,
    handlers: Arc<[(Handler, Globs)]>,
}

impl Detector {
    /// Loads the program once to learn its handlers. Also returns what it logged meanwhile.
    pub fn load(program: Program, api: ApiVersion) -> Result<(Self, Logs), LoadError> {
        let nothing = Event {
            text: "".into(),
            project: None,
            detail: crate::Detail::Prompt { cwd: "/".into() },
        };
        let run = isolate::run(
            &program,
            Vec::new(),
            Limits::LOAD,
            Listener::new(api, &Project::Empty, &Arc::new(nothing)),
        );
        let handlers: Vec<Handler> = serde_json::from_str(run.result?.text().unwrap_or_default())?;
        if handlers.is_empty() {
            return Err(LoadError::NoHandler);
        }
        if handlers
            .iter()
            .flat_map(|it| &it.globs)
            .map(String::len)
            .sum::<usize>()
            > MOST_GLOB_BYTES
        {
            return Err(LoadError::LongGlobs);
        }
        let with_globs = |handler: Handler| {
            let globs = Globs::new(&handler.globs);
            (handler, globs)
        };
        Ok((
            Self {
                program,
                api,
                handlers: handlers.into_iter().map(with_globs).collect(),
            },
            run.logs,
        ))
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn api(&self) -> ApiVersion {
        self.api
    }

    pub fn handlers(&self) -> impl Iterator<Item = &Handler> {
        self.handlers.iter().map(|(handler, _)| handler)
    }

    pub fn handles(&self, kind: EventKind) -> bool {
        self.handlers_of(kind).next().is_some()
    }

    fn handlers_of(&self, kind: EventKind) -> impl Iterator<Item = (usize, &Globs)> {
        let wanted = move |handler: &Handler| handler.event == kind && kind.since() <= self.api;
        self.handlers
            .iter()
            .enumerate()
            .filter(move |(_, it)| wanted(&it.0))
            .map(|(index, it)| (index, &it.1))
    }

    fn chosen(&self, kind: EventKind, path: Option<&str>) -> impl Iterator<Item = usize> {
        self.handlers_of(kind)
            .filter(move |(_, globs)| path.is_none_or(|it| globs.selects(it)))
            .map(|(index, _)| index)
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
        self.handlers_of(kind)
            .map(|(_, globs)| globs.why_not(path))
            .collect::<Option<_>>()
            .map(Unselected::Globs)
    }

    /// Runs the handlers that want `event` in a fresh isolate, and checks what they yield.
    pub fn judge(&self, event: &Arc<Event>, project: &Project) -> Judgement {
        let chosen: Vec<usize> = self.chosen(event.kind(), event.path()).collect();
        if chosen.is_empty() {
            return Judgement::unselected();
        }
        let (text, lines) = (
            Value::Text(event.text.clone()),
            Value::Lines(event.text.clone()),
        );
        let input = vec![
            format!("{chosen:?}").into(),
            event.facts(self.api).into(),
            text,
            lines,
        ];
        let run = isolate::run(
            &self.program,
            input,
            Limits::EVENT,
            Listener::new(self.api, project, event),
        );
        let Listener {
            findings,
            dropped,
            fired,
            view,
            ..
        } = run.host;
        let ran = Judgement {
            time: run.time,
            logs: run.logs,
            used_files: view.calls > 0,
            ..Judgement::unselected()
        };
        match run.result {
            Err(stop) => Judgement {
                verdict: Verdict::Unknown,
                stop: Some(stop),
                ..ran
            },
            Ok(_) if findings.is_empty() => Judgement {
                verdict: Verdict::Quiet,
                dropped,
                ..ran
            },
            Ok(_) => Judgement {
                verdict: Verdict::Fired,
                findings,
                dropped,
                fired,
                ..ran
            },
        }
    }
}

/// The host's side of one run.
struct Listener {
    api: ApiVersion,
    view: View,
    handler: usize,
    yielded: usize,
    findings: Vec<Finding>,
    dropped: Vec<Dropped>,
    fired: Vec<usize>,
}

impl Listener {
    fn new(api: ApiVersion, project: &Project, event: &Arc<Event>) -> Self {
        let view = View::new(project, event);
        Self {
            api,
            view,
            handler: 0,
            yielded: 0,
            findings: Vec::new(),
            dropped: Vec::new(),
            fired: Vec::new(),
        }
    }

    /// Says whether the detector may yield more.
    fn take(&mut self, values: &Values<'_>, is_object: bool) -> bool {
        self.yielded += 1;
        if self.yielded > MOST_FINDINGS {
            self.dropped.push(Dropped::TooMany);
            return false;
        }
        if is_object {
            self.findings.push(findings::check(
                values,
                self.yielded,
                self.api,
                &self.view,
                &mut self.dropped,
            ));
            self.fired.push(self.handler);
        } else {
            self.dropped
                .push(Dropped::stray(self.yielded, values.at(0)));
        }
        true
    }
}

impl Host for Listener {
    fn answer(&mut self, request: &str, values: &Values<'_>) -> Value {
        match request {
            "finding" | "stray" => Value::Bool(self.take(values, request == "finding")),
            "fs" => self.view.answer(values.text(0), values.text(1)),
            "root" => self.view.root().into(),
            "handler" => {
                self.handler = values.at(0).whole().unwrap_or_default();
                Value::Undefined
            }
            _ => Value::Undefined,
        }
    }
}
