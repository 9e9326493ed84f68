//! The commands, one module each.

mod account;
mod add;
mod build;
mod check;
mod init;
mod mcp;
mod measure;
mod mutate;
mod new;
mod probe;
mod publish;
mod remote;
mod revisions;
mod stress;
mod test;
mod try_event;
mod watch;

use std::path::{Path, PathBuf};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;

use crate::error::{Exit, Result};
use crate::ui::{Ui, terminal};
use remote::Remote;

/// Write, test and publish principles for Well Actually.
#[derive(Parser)]
#[command(
    name = "wa",
    after_help = "Example:\n  wa new use-clock && wa test use-clock"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    New(new::Args),
    Init(init::Args),
    Add(add::Args),
    Test(test::Args),
    Check(check::Args),
    Build(build::Args),
    Try(try_event::Args),
    Probe(probe::Args),
    Mutate(mutate::Args),
    Stress(stress::Args),
    Publish(publish::Args),
    /// Sign in to a registry, with a code that you confirm in the browser
    #[command(after_help = "Example:\n  wa login")]
    Login(Remote),
    /// Forget the stored token
    #[command(after_help = "Example:\n  wa logout")]
    Logout(Remote),
    /// Print your handle in the registry
    #[command(after_help = "Example:\n  wa whoami")]
    Whoami(Remote),
    /// List a principle's revisions
    #[command(after_help = "Example:\n  wa log use-clock --registry ../registry")]
    Log(revisions::LogArgs),
    /// Write a revision's own files into a folder
    #[command(after_help = "Example:\n  wa pull use-clock@2 old/use-clock")]
    Pull(revisions::PullArgs),
    /// Release a revision that was held
    #[command(after_help = "Example:\n  wa release use-clock")]
    Release(revisions::Named),
    /// Serve the authoring commands as MCP tools on standard input and output
    #[command(
        after_help = "Example, in an agent's MCP settings:\n  { \"command\": \"wa\", \"args\": [\"mcp\"] }"
    )]
    Mcp,
    /// Print a shell's completions
    #[command(after_help = "Example:\n  wa completions zsh > ~/.zfunc/_wa")]
    Completions {
        shell: Shell,
    },
}

/// The principles that a command works on.
#[derive(clap::Args)]
struct Chosen {
    /// A principle's folder, anything inside one, or a folder above many [default: the working folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

fn definition() -> clap::Command {
    Cli::command().version(format!(
        "{} (engine: {})",
        env!("CARGO_PKG_VERSION"),
        wa_runtime::ENGINE
    ))
}

pub fn run() -> Exit {
    terminal::exit_on_signals();
    let ui = Ui::new(std::env::current_dir().unwrap_or_default());
    dispatch(&ui).unwrap_or_else(|error| {
        ui.tell(ui.err.diagnostic(&error.diagnostic, Path::new("")));
        error.exit
    })
}

fn dispatch(ui: &Ui) -> Result {
    // Not a subcommand, so that neither the help nor the completions show it.
    if std::env::args_os()
        .nth(1)
        .is_some_and(|it| it == watch::ROUND_ARGUMENT)
    {
        return watch::serve_round(ui);
    }
    match Cli::from_arg_matches(&definition().get_matches())
        .unwrap_or_else(|error| error.exit())
        .command
    {
        Command::New(args) => new::run(ui, &args),
        Command::Init(args) => init::run(ui, &args),
        Command::Add(args) => add::run(ui, &args),
        Command::Test(args) => test::run(ui, &args),
        Command::Check(args) => check::run(ui, &args),
        Command::Build(args) => build::run(ui, &args),
        Command::Try(args) => try_event::run(ui, &args),
        Command::Probe(args) => probe::run(ui, &args),
        Command::Mutate(args) => mutate::run(ui, &args),
        Command::Stress(args) => stress::run(ui, &args),
        Command::Publish(args) => publish::run(ui, &args),
        Command::Login(remote) => account::login(ui, &remote),
        Command::Logout(remote) => account::logout(ui, &remote),
        Command::Whoami(remote) => account::whoami(ui, &remote),
        Command::Log(args) => revisions::log(ui, &args),
        Command::Pull(args) => revisions::pull(ui, &args),
        Command::Release(named) => revisions::release(ui, &named),
        Command::Mcp => mcp::run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut definition(), "wa", &mut script);
            ui.say(String::from_utf8_lossy(&script));
            Ok(Exit::Ok)
        }
    }
}

/// This very program, to be run as a child. A detector that is stuck in a built-in call ends with its process.
fn own_program() -> PathBuf {
    std::env::current_exe().unwrap_or_else(|_| "wa".into())
}
