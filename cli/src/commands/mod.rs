//! The command line. Each command turns its arguments into a request, and chooses its reporters.

mod authoring;
mod help;
mod hook;
mod measure;
mod probe;
mod registry;
mod report;
mod review;
mod test;
mod triage;
mod try_event;

use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;
use wa_operations::Result;

use crate::exit::Exit;
use crate::ui::Ui;

/// Write rules for coding agents, test them, enforce them, and see whether they helped.
#[derive(Parser)]
#[command(name = "wa")]
struct Cli {
    #[command(subcommand)]
    command: WaCommand,
}

#[derive(Subcommand)]
enum WaCommand {
    New(authoring::NewArgs),
    Init(authoring::InitArgs),
    Add(authoring::AddArgs),
    Test(test::TestArgs),
    Check(authoring::CheckArgs),
    Build(authoring::BuildArgs),
    Try(try_event::TryArgs),
    Probe(probe::ProbeArgs),
    Triage(triage::TriageArgs),
    Hook(hook::HookArgs),
    Report(report::ReportArgs),
    Review(review::ReviewArgs),
    Mutate(measure::MutateArgs),
    Stress(measure::StressArgs),
    Publish(registry::PublishArgs),
    /// Sign in to a registry, with a code that you confirm in the browser
    #[command(after_help = "Example:\n  wa login")]
    Login(registry::RegistryArgs),
    /// Forget the stored token
    #[command(after_help = "Example:\n  wa logout")]
    Logout(registry::RegistryArgs),
    /// Print your handle in the registry
    #[command(after_help = "Example:\n  wa whoami")]
    Whoami(registry::RegistryArgs),
    Log(registry::LogArgs),
    Pull(registry::PullArgs),
    Release(registry::ReleaseArgs),
    /// Serve the authoring commands as MCP tools on standard input and output
    #[command(after_help = "Example, in an agent's MCP settings:\n  \
        { \"command\": \"wa\", \"args\": [\"mcp\"] }")]
    Mcp,
    /// Print a shell's completions
    #[command(after_help = "Example:\n  wa completions zsh > ~/.zfunc/_wa")]
    Completions {
        shell: Shell,
    },
}

#[derive(clap::Args)]
struct ChosenPaths {
    /// A principle's id or folder, anything inside one, or a folder above many
    /// [default: the working folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

#[derive(clap::Args)]
struct ChosenByFlag {
    /// The principles to run, by id or path. Repeatable [default: the working folder]
    #[arg(short = 'p', long = "principle", value_name = "PATH")]
    principles: Vec<PathBuf>,
}

#[derive(clap::Args)]
struct AllowArgs {
    /// Silence the warnings or notes with this code, such as advice-length. Repeatable
    #[arg(long = "allow", value_name = "CODE", value_delimiter = ',')]
    codes: Vec<String>,
}

pub(crate) fn definition() -> clap::Command {
    let version = env!("CARGO_PKG_VERSION");
    help::grouped(Cli::command().version(format!("{version} (engine: {})", wa_runtime::ENGINE)))
}

pub fn run(ui: &Ui) -> Result<Exit> {
    let matches = definition().try_get_matches();
    let cli = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && hook::is_called() => {
            ui.tell(error.render().to_string().trim_end());
            return Ok(Exit::Failed);
        }
        Err(error) if error.use_stderr() => error.exit(),
        // The help and the version are results, so a failure to write them counts.
        Err(help) => {
            let text = help.render();
            let text = if ui.out.colour {
                text.ansi().to_string()
            } else {
                text.to_string()
            };
            ui.write(text.as_bytes());
            return Ok(Exit::Ok);
        }
    };
    match cli.command {
        WaCommand::New(args) => args.run(ui),
        WaCommand::Init(args) => args.run(ui),
        WaCommand::Add(args) => args.run(ui),
        WaCommand::Test(args) => args.run(ui),
        WaCommand::Check(args) => args.run(ui),
        WaCommand::Build(args) => args.run(ui),
        WaCommand::Try(args) => args.run(ui),
        WaCommand::Probe(args) => args.run(ui),
        WaCommand::Triage(args) => args.run(ui),
        WaCommand::Hook(args) => args.run(ui),
        WaCommand::Report(args) => args.run(ui),
        WaCommand::Review(args) => args.run(ui),
        WaCommand::Mutate(args) => args.run(ui),
        WaCommand::Stress(args) => args.run(ui),
        WaCommand::Publish(args) => args.run(ui),
        WaCommand::Login(args) => args.login(ui),
        WaCommand::Logout(args) => args.logout(ui),
        WaCommand::Whoami(args) => args.whoami(ui),
        WaCommand::Log(args) => args.run(ui),
        WaCommand::Pull(args) => args.run(ui),
        WaCommand::Release(args) => args.run(ui),
        WaCommand::Mcp => crate::mcp::serve(),
        WaCommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut definition(), "wa", &mut script);
            ui.write(&script);
            Ok(Exit::Ok)
        }
    }
}

/// A number with or without `%`. The operation checks its range.
fn percent(text: &str) -> std::result::Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse();
    number.map_err(|_| "it must be a number, such as 90")
}
