//! The arguments of `wa triage`.

use std::path::PathBuf;

use wa_operations::triage::{InteractiveTriage, Prompt, TriageRequest};
use wa_operations::{OperationError, Result};

use super::ChosenByFlag;
use super::probe::SourceArgs;
use crate::exit::Exit;
use crate::perform::perform;
use crate::reporters::triage::TriageScreen;
use crate::reporters::{ForPeople, Json};
use crate::ui::Ui;

const EXAMPLES: &str = "Examples:
  wa triage ../app -p use-clock
  wa triage -p use-clock --wrong ../app/src/a.ts:12 --missed ../app/src/b.ts:7";

/// Say whether real findings are right, and keep the answers for `wa test`
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct TriageArgs {
    /// The repository, as for `wa probe`
    #[arg(required_unless_present_any = ["transcripts", "right", "wrong", "missed", "redact"])]
    dir: Option<PathBuf>,
    #[command(flatten)]
    chosen: ChosenByFlag,
    #[command(flatten)]
    source: SourceArgs,
    /// A place where the detector fires and should, as `wa probe` prints it. Repeatable
    #[arg(long, value_name = "FILE:LINE")]
    right: Vec<PathBuf>,
    /// A place where it fires and should not. Repeatable
    #[arg(long, value_name = "FILE:LINE")]
    wrong: Vec<PathBuf>,
    /// A place where it does not fire and should. Repeatable
    #[arg(long, value_name = "FILE:LINE")]
    missed: Vec<PathBuf>,
    /// The wrong and missed places are known faults, which fail no test
    #[arg(long)]
    accepted: bool,
    /// Let answers copy this file, which git ignores or which lies outside the project. Repeatable
    #[arg(long, value_name = "FILE")]
    include: Vec<PathBuf>,
    /// Show and copy all of a prompt, a command or an output, and not only the finding's lines
    #[arg(long)]
    whole: bool,
    /// Replace this text, such as a token, wherever the answers hold it. Repeatable
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    redact: Vec<String>,
    /// Print what was saved as JSON, or without answers the findings that have none
    #[arg(long)]
    json: bool,
}

impl TriageArgs {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let request = TriageRequest {
            dir: self.dir,
            transcripts: self.source.transcripts,
            commits: self.source.commits,
            principles: self.chosen.principles,
            right: self.right,
            wrong: self.wrong,
            missed: self.missed,
            accepted: self.accepted,
            include: self.include,
            whole: self.whole,
            redact: self.redact,
        };
        if self.json {
            perform(ui, &request, Json)
        } else if !request.lists_findings() {
            perform(ui, &request, ForPeople)
        } else if ui.is_interactive() {
            let screen = TriageScreen::new(ui);
            let ask = &|prompt: &Prompt<'_>| screen.ask(prompt);
            perform(ui, &InteractiveTriage { request, ask }, ForPeople)
        } else {
            Err(OperationError::usage(
                "there is no terminal to ask on",
                "--json lists the findings without an answer, and --right, --wrong or --missed \
                 FILE:LINE gives one",
            ))
        }
    }
}
