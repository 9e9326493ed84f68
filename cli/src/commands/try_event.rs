//! The arguments of `wa try`.

use std::path::{Path, PathBuf};

use clap::ArgGroup;
use wa_activity::Input;
use wa_operations::replay::{MAX_TEXT_BYTES, Source};
use wa_operations::try_event::TryRequest;
use wa_operations::{OperationError, ReportKind, Result, check_report_file};

use super::{AllowArgs, ChosenByFlag};
use crate::exit::Exit;
use crate::perform::perform_with;
use crate::reporters::Reporter;
use crate::reporters::sarif::SarifFile;
use crate::reporters::try_event::{StreamedJson, TryText};
use crate::ui::Ui;

const EXAMPLES: &str = "Examples:
  wa try src/main.ts -p use-clock
  wa try --command 'git push --force'
  npm test 2>&1 | wa try --command 'npm test' --output -
  wa try --git main...
  wa try src/main.ts:12 --why
  wa try src/main.ts:12 --as-test > principles/use-clock/main.test.ts";

const NOT_FILES: [&str; 5] = ["prompt", "command", "tool", "git", "events"];

/// Print what the agent would read after an event
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = ArgGroup::new("event").required(true))]
#[command(group = ArgGroup::new("how").conflicts_with_all(NOT_FILES))]
pub struct TryArgs {
    /// Files that the agent wrote, every line of them, or places that `wa probe` printed
    #[arg(value_name = "FILE", group = "event")]
    files: Vec<PathBuf>,
    /// The folder that was probed, so that its places give the same events
    #[arg(long, conflicts_with_all = NOT_FILES)]
    dir: Option<PathBuf>,
    /// The files are new
    #[arg(long, group = "how")]
    new: bool,
    /// The agent read the files
    #[arg(long, group = "how")]
    read: bool,
    /// The agent deleted the files
    #[arg(long, group = "how")]
    deleted: bool,
    /// The agent edited the one file, which was this before
    #[arg(long, value_name = "OLD_FILE", group = "how")]
    before: Option<PathBuf>,
    /// A message to the agent; - is standard input
    #[arg(long, value_name = "TEXT", group = "event", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// A command that is about to run; - is standard input
    #[arg(long, value_name = "TEXT", group = "event", allow_hyphen_values = true)]
    command: Option<String>,
    /// What that command printed; - is standard input
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["files", "prompt", "tool", "git", "events"])]
    output: Option<PathBuf>,
    /// A call of an MCP tool
    #[arg(long, value_name = "SERVER/NAME", group = "event")]
    tool: Option<String>,
    /// That call's input; - is standard input
    #[arg(long, value_name = "JSON")]
    #[arg(conflicts_with_all = ["files", "prompt", "command", "git", "events"])]
    input: Option<String>,
    /// The work tree's changes since REV; REV... starts where the branch left it [default: HEAD]
    #[arg(long, value_name = "REV", group = "event", num_args = 0..=1)]
    #[arg(default_missing_value = "HEAD")]
    git: Option<String>,
    /// A conversation, one JSON event a line, or an agent's transcript; - is standard input
    #[arg(long, value_name = "FILE", group = "event")]
    events: Option<PathBuf>,
    #[command(flatten)]
    chosen: ChosenByFlag,
    #[command(flatten)]
    allow: AllowArgs,
    /// Say why each detector did not fire: on the line of a place, or else on the whole event
    #[arg(long)]
    why: bool,
    /// Print the fewest lines that give the same findings, as a test to paste in
    #[arg(long, conflicts_with = "json")]
    as_test: bool,
    /// Keep all lines in that test
    #[arg(long, requires = "as_test")]
    whole: bool,
    /// Write the findings as SARIF
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    /// Print the messages and the verdicts as JSON
    #[arg(long)]
    json: bool,
}

impl TryArgs {
    pub fn run(mut self, ui: &Ui) -> Result<Exit> {
        let mut reporters: Vec<Box<dyn Reporter<TryRequest>>> = Vec::new();
        if self.json {
            reporters.push(Box::new(StreamedJson::default()));
        } else {
            reporters.push(Box::new(TryText::new(self.as_test)));
        }
        if let Some(file) = self.sarif.take() {
            let read = self.files.iter().chain(&self.before).chain(&self.output);
            let read: Vec<_> = read.chain(&self.events).map(PathBuf::as_path).collect();
            check_report_file(&ui.cwd, ReportKind::Sarif, &file, &read)?;
            reporters.push(Box::new(SarifFile::new(file)));
        }
        perform_with(ui, &self.into_request()?, reporters)
    }

    fn into_request(self) -> Result<TryRequest> {
        if self.command.as_deref() == Some("-") && self.output.as_deref() == Some(Path::new("-")) {
            return Err(OperationError::usage(
                "--command and --output cannot both be standard input",
                "write one of them out",
            ));
        }
        let source = if let Some(prompt) = text_or_input(self.prompt)? {
            Source::Prompt(prompt)
        } else if let Some(command) = text_or_input(self.command)? {
            match self.output {
                Some(file) => Source::Output {
                    command,
                    printed: Input::named(&file).as_output()?,
                },
                None => Source::Command(command),
            }
        } else if let Some(name) = self.tool {
            Source::tool(name, text_or_input(self.input)?.as_deref())?
        } else if let Some(revision) = self.git {
            Source::WorkTree(revision)
        } else if let Some(file) = self.events {
            Source::EventFile(Input::named(&file))
        } else {
            let before = self.before.as_deref().map(Input::named);
            Source::Places {
                places: self.files,
                dir: self.dir,
                action: TryRequest::file_action(self.new, self.read, self.deleted, before)?,
            }
        };
        Ok(TryRequest {
            principles: self.chosen.principles,
            source,
            allow: self.allow.codes,
            why: self.why,
            as_test: self.as_test,
            whole: self.whole,
            is_streamed: true,
        })
    }
}

/// The argument itself, or standard input for `-`.
fn text_or_input(argument: Option<String>) -> Result<Option<String>> {
    if argument.as_deref() == Some("-") {
        return Ok(Some(Input::StandardInput.whole(MAX_TEXT_BYTES)?));
    }
    Ok(argument)
}
