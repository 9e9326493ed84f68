//! The arguments of `wa triage`.

use std::path::PathBuf;

use wa_operations::triage::TriageRequest;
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
    #[arg(required_unless_present_any = ["transcripts", "right", "wrong", "missed"])]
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
        };
        if self.json {
            perform(ui, &request, Json)
        } else if request.gives_answers() {
            perform(ui, &request, ForPeople)
        } else if ui.is_interactive() {
            perform(ui, &request, TriageScreen::default())
        } else {
            Err(OperationError::usage(
                "there is no terminal to ask on",
                "--json lists the findings without an answer, and --right, --wrong or --missed \
                 FILE:LINE gives one",
            ))
        }
    }
}
