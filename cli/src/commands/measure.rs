//! The arguments of `wa mutate` and `wa stress`.

use wa_operations::Result;
use wa_operations::mutate::MutateRequest;
use wa_operations::stress::{DEFAULT_SEED, StressRequest};

use super::{AllowArgs, ChosenPaths, percent};
use crate::exit::Exit;
use crate::perform::perform_with;
use crate::reporters::mutate::MutationText;
use crate::reporters::{ForPeople, json_or};
use crate::ui::Ui;

/// Show which small changes to a detector no test notices
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wa mutate use-clock --min-score 90")]
pub struct MutateArgs {
    #[command(flatten)]
    chosen: ChosenPaths,
    #[command(flatten)]
    allow: AllowArgs,
    /// Fail a principle or package whose tests notice less than this percentage of the changes
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_score: Option<f64>,
    /// List every survivor, also those that are folded into one line
    #[arg(long)]
    all: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl MutateArgs {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let request = MutateRequest {
            paths: self.chosen.paths,
            allow: self.allow.codes,
            min_score: self.min_score,
            all: self.all,
        };
        let text = MutationText { all: self.all };
        perform_with(ui, &request, vec![json_or(self.json, text)])
    }
}

/// Look for inputs that make a detector slow, throw or change its findings
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  wa stress use-clock\n  wa stress --allow stress-rare-input,lookalike"
)]
pub struct StressArgs {
    #[command(flatten)]
    chosen: ChosenPaths,
    #[command(flatten)]
    allow: AllowArgs,
    /// Another seed tries other inputs
    #[arg(long, default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl StressArgs {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let request = StressRequest {
            paths: self.chosen.paths,
            allow: self.allow.codes,
            seed: Some(self.seed),
        };
        perform_with(ui, &request, vec![json_or(self.json, ForPeople)])
    }
}
