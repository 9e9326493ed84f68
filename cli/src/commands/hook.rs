//! The arguments of `wa hook`, and of its `install`, `uninstall` and `status`.
//!
//! To an agent, exit code 2 means "block this action", so a usage error ends with 1 here.

use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use wa_activity::Input;
use wa_activity::agents::{self, AGENTS, Agent};
use wa_operations::hook::HookRequest;
use wa_operations::hook::install::{InstallRequest, SettingScope, StatusRequest, UninstallRequest};
use wa_operations::{OperationError, Result};

use super::ChosenByFlag;
use crate::exit::Exit;
use crate::perform::{perform, perform_with};
use crate::reporters::hook::ForAgent;
use crate::reporters::{ForPeople, json_or};
use crate::ui::Ui;

/// How much more of a payload that is too large is taken and dropped.
const MAX_DROPPED: u64 = 1 << 30;

/// Run principles beside a live coding agent
///
/// The agent starts `wa hook` for each action, with a payload on standard input.
#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "Example:\n  wa hook install claude -p principles"
)]
pub struct HookArgs {
    #[command(subcommand)]
    setup: Option<SetupCommand>,
    #[command(flatten)]
    chosen: ChosenByFlag,
    /// Append each event to this file, in the form of `wa try --events`
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Keep no journal for `wa report`
    #[arg(long)]
    no_journal: bool,
    /// Start paths at the project that holds this agent's shared setting
    #[arg(long, value_name = "AGENT", value_parser = agent_parser())]
    shared: Option<&'static dyn Agent>,
    /// Any name that tells this setting from another one with the same options
    #[arg(long, value_name = "NAME")]
    label: Option<String>,
    /// An installed command ends with `; exit 0`, which `cmd` hands over as arguments
    #[cfg(windows)]
    #[arg(hide = true, value_parser = [";", "exit", "0"])]
    _end_of_line: Vec<String>,
}

#[derive(clap::Subcommand)]
enum SetupCommand {
    /// Register the hook with an agent. It is safe to run again
    #[command(after_help = "Example:\n  wa hook install claude --project ../app -p .")]
    Install {
        #[command(flatten)]
        target: SetupTarget,
        /// The principles to run, by id or path. Repeatable [default: the project's folders that
        /// hold principles now]
        #[arg(short = 'p', long = "principle", value_name = "PATH")]
        principles: Vec<PathBuf>,
        /// Write a setting for the team to commit, with no path of this machine in it
        #[arg(long, conflicts_with = "user")]
        shared: bool,
        /// Let the hook append each event to this file
        #[arg(long, value_name = "FILE")]
        log: Option<PathBuf>,
        /// Let the hook keep no journal for `wa report`
        #[arg(long)]
        no_journal: bool,
    },
    /// Remove the hook, and nothing else
    #[command(after_help = "Example:\n  wa hook uninstall claude")]
    Uninstall(SetupTarget),
    /// Show whether each agent's hook can work, what it runs, and when it was last called
    #[command(after_help = "Example:\n  wa hook status")]
    Status {
        /// The folder that the agents are started in [default: the working folder]
        #[arg(long, value_name = "DIR")]
        project: Option<PathBuf>,
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Args)]
struct SetupTarget {
    #[arg(value_parser = agent_parser())]
    agent: &'static dyn Agent,
    /// The folder that the agent is started in [default: the working folder]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Use your own settings, which apply in all projects
    #[arg(long, conflicts_with = "project")]
    user: bool,
}

fn agent_parser() -> impl TypedValueParser<Value = &'static dyn Agent> {
    PossibleValuesParser::new(AGENTS.iter().map(|agent| agent.name()))
        .try_map(|name| agents::named(&name).ok_or("there is no such agent"))
}

/// Whether the arguments, which may be wrong, are meant for `wa hook`.
pub fn is_called() -> bool {
    let mut arguments = std::env::args_os().skip(1);
    let command = arguments.find(|word| !word.as_encoded_bytes().starts_with(b"-"));
    command.is_some_and(|word| word == "hook")
}

impl HookArgs {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let result = match self.setup {
            Some(setup) => setup.run(ui),
            None => self.answer_agent(ui),
        };
        result.map_err(|error| OperationError::from(error.diagnostic))
    }

    fn answer_agent(self, ui: &Ui) -> Result<Exit> {
        if io::stdin().is_terminal() {
            return Err(OperationError::usage(
                "an agent starts `wa hook`, with a payload on standard input",
                "set that up with `wa hook install AGENT`",
            ));
        }
        let request = HookRequest {
            payload: Input::StandardInput,
            principles: self.chosen.principles,
            log: self.log,
            shared: self.shared,
            label: self.label,
            keeps_journal: !self.no_journal,
        };
        let result = perform(ui, &request, ForAgent);
        // An agent that is still writing would get an error from a closed pipe.
        let _ = io::copy(&mut io::stdin().take(MAX_DROPPED), &mut io::sink());
        result
    }
}

impl SetupCommand {
    fn run(self, ui: &Ui) -> Result<Exit> {
        match self {
            Self::Install {
                target,
                principles,
                shared,
                log,
                no_journal,
            } => {
                let scope = match (target.user, shared) {
                    (true, _) => SettingScope::User,
                    (_, true) => SettingScope::Shared,
                    _ => SettingScope::Private,
                };
                let request = InstallRequest {
                    agent: target.agent,
                    scope,
                    project: target.project.unwrap_or_default(),
                    principles,
                    log,
                    keeps_journal: !no_journal,
                };
                perform(ui, &request, ForPeople)
            }
            Self::Uninstall(target) => {
                let request = UninstallRequest {
                    agent: target.agent,
                    project: (!target.user).then(|| target.project.unwrap_or_default()),
                };
                perform(ui, &request, ForPeople)
            }
            Self::Status { project, json } => {
                let request = StatusRequest {
                    project: project.unwrap_or_default(),
                };
                perform_with(ui, &request, vec![json_or(json, ForPeople)])
            }
        }
    }
}
