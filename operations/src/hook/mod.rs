//! `wa hook`: principles beside a live agent.
//!
//! The agent starts a new process for every action and waits for it. So nothing is done that the
//! payload does not need, and only a usage error is an error: any other trouble becomes a warning.

mod builds;
mod call;
mod changes;
mod duplicates;
pub mod install;
pub(crate) mod log;
mod respond;
mod state;

use std::path::{Path, PathBuf};

use wa_activity::Input;
use wa_activity::agents::{Agent, Payload, parse_payload};
use wa_activity::hook::MAX_PAYLOAD_BYTES;
use wa_common::Diagnostic;
use wa_common::files::absolute;

use crate::{Observer, Operation, Progress, Report, Result, codes};
use builds::HookBuilds;
use call::HookCall;

pub struct HookRequest {
    pub payload: Input,
    pub principles: Vec<PathBuf>,
    /// The file to which each event is appended.
    pub log: Option<PathBuf>,
    /// The agent whose shared setting makes this call. Paths then start at that project.
    pub shared: Option<&'static dyn Agent>,
    /// Tells this setting from another one that has the same options.
    pub label: Option<String>,
    pub keeps_journal: bool,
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
        let mut give_up = |warning: Diagnostic| {
            observer.progress(Progress::Notice(&warning));
            Ok(HookReport::default())
        };
        let payload = match self.read_payload() {
            Ok(payload) => payload,
            Err(why) => {
                let message = format!("the payload was ignored: {why}");
                let help = "an agent starts this command: set that up with `wa hook install`";
                return give_up(Diagnostic::new(codes::BAD_PAYLOAD, message).help(help));
            }
        };
        let start = match self.start_of_paths(cwd) {
            Ok(start) => start,
            Err(warning) => return give_up(warning),
        };
        let home = absolute(cwd, &wa_common::home::folder());
        let shared = self.shared.map(Agent::name);
        let call = HookCall {
            payload: &payload,
            cwd: absolute(cwd, payload.cwd.as_deref().unwrap_or(cwd)),
            builds: HookBuilds::new(&home, &start, &self.principles),
            home,
            setting: state::hashed(&format!(
                "{:?}",
                (&self.principles, &self.log, shared, &self.label)
            )),
            log: self.log.as_ref().map(|path| absolute(&start, path)),
            label: self.label.as_deref().unwrap_or_default(),
            keeps_journal: self.keeps_journal,
            observer,
        };
        install::last_call::record(&call.home, call.payload.agent, &call.cwd, self);
        Ok(call.run())
    }
}

impl HookRequest {
    fn read_payload(&self) -> std::result::Result<Payload, Box<dyn std::error::Error>> {
        Ok(parse_payload(&self.payload.whole(MAX_PAYLOAD_BYTES)?)?)
    }

    fn start_of_paths(&self, cwd: &Path) -> std::result::Result<PathBuf, Diagnostic> {
        let Some(agent) = self.shared else {
            return Ok(cwd.to_owned());
        };
        agent.settings().project_around(cwd).ok_or_else(|| {
            let file = agent.settings().shared_file;
            let message = format!("neither {} nor a folder above has {file}", cwd.display());
            Diagnostic::new(codes::HOOK_SETUP, message)
                .help("leave out --shared, which is for the setting that `wa hook install` writes")
        })
    }
}

fn no_principles(roots: &[PathBuf]) -> Diagnostic {
    let places: Vec<_> = roots.iter().map(|root| root.to_string_lossy()).collect();
    let message = format!("there is no principle in {} yet", places.join(", "));
    Diagnostic::new(codes::HOOK_SETUP, message)
        .help("make one there with `wa new`, or name their folder with -p")
}
