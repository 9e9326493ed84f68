//! `wa hook`: principles beside a live agent.
//!
//! The agent starts a new process for every action and waits for it. So nothing is done that the
//! payload does not need, and only a wrong call is an error: any other trouble becomes a warning.

mod board;
mod call;
mod changes;
pub mod install;
mod log;
mod state;

use std::path::{Path, PathBuf};

use wa_activity::Input;
use wa_activity::agents::{Agent, Payload, parse_payload};
use wa_activity::hook::MAX_PAYLOAD_BYTES;
use wa_common::Diagnostic;
use wa_common::files::absolute;

use crate::{Observer, Operation, OperationError, Progress, Report, Result, codes};
use call::HookCall;
use state::StateRoot;

pub struct HookRequest {
    pub payload: Input,
    pub principles: Vec<PathBuf>,
    /// The file to which each event is appended.
    pub log: Option<PathBuf>,
    /// The agent whose shared setting makes this call. Paths then start at that project.
    pub shared: Option<&'static dyn Agent>,
}

#[derive(Default)]
pub struct HookReport {
    /// None when the agent is told nothing.
    pub answer: Option<String>,
    pub remarks: Vec<DetectorRemark>,
}

impl Report for HookReport {}

/// What a detector has for its author, and the agent never reads.
pub struct DetectorRemark {
    pub id: String,
    pub logged: Vec<String>,
    pub failure: Option<String>,
}

impl Operation for HookRequest {
    type Part = ();
    type Report = HookReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<()>) -> Result<HookReport> {
        let payload = self.read_payload();
        let start = self.start_of_paths(cwd)?;
        let payload = match payload {
            Ok(payload) => payload,
            Err(why) => {
                let message = format!("the payload was ignored: {why}");
                let warning = Diagnostic::new(codes::BAD_PAYLOAD, message)
                    .help("an agent starts this command: set that up with `wa hook install`");
                observer.progress(Progress::Notice(&warning));
                return Ok(HookReport::default());
            }
        };
        let call = HookCall {
            cwd: absolute(cwd, payload.cwd.as_deref().unwrap_or(cwd)),
            payload,
            chosen: &self.principles,
            start: start.clone(),
            log: self.log.as_ref().map(|path| absolute(&start, path)),
            state_root: StateRoot::in_home(&absolute(cwd, &wa_common::home::folder())),
            observer,
        };
        let home = absolute(cwd, &wa_common::home::folder());
        install::last_call::record(&home, call.payload.agent, &call.cwd, &self.principles);
        Ok(call.run())
    }
}

impl HookRequest {
    fn read_payload(&self) -> std::result::Result<Payload, Box<dyn std::error::Error>> {
        Ok(parse_payload(&self.payload.whole(MAX_PAYLOAD_BYTES)?)?)
    }

    fn start_of_paths(&self, cwd: &Path) -> Result<PathBuf> {
        let Some(agent) = self.shared else {
            return Ok(cwd.to_owned());
        };
        agent.settings().project_around(cwd).ok_or_else(|| {
            let file = agent.settings().shared_file;
            OperationError::usage(
                format!("neither {} nor a folder above has {file}", cwd.display()),
                "leave out --shared, which is for the setting that `wa hook install` writes",
            )
        })
    }
}

fn no_principles(roots: &[PathBuf]) -> Diagnostic {
    let places: Vec<_> = roots.iter().map(|root| root.to_string_lossy()).collect();
    let message = format!("there is no principle in {} yet", places.join(", "));
    Diagnostic::new(codes::HOOK_SETUP, message)
        .help("make one there with `wa new`, or name their folder with -p")
}
