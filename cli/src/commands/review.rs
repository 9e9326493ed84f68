//! The arguments of `wa review`.

use std::path::PathBuf;

use wa_operations::review::ReviewRequest;
use wa_operations::{ReportKind, Result, check_report_file};

use super::ChosenByFlag;
use crate::exit::Exit;
use crate::perform::perform_with;
use crate::reporters::review::ReviewOnGitHub;
use crate::reporters::sarif::SarifFile;
use crate::reporters::{ForPeople, Json, Reporter};
use crate::ui::Ui;

const EXAMPLES: &str = "Examples:
  wa review
  wa review --base origin/release -p principles --reporter github

A comment on a finding's line, or alone on the line above, waives it:
  // wa-ignore no-debugger: this page is for debugging";

#[derive(Clone, Copy, clap::ValueEnum)]
enum ReviewFormat {
    Pretty,
    Json,
    /// As pretty, with annotations for GitHub Actions
    Github,
}

/// Run the principles about files on what a branch has changed
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ReviewArgs {
    /// The branch that this one is to be merged into [default: the remote's default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    #[command(flatten)]
    chosen: ChosenByFlag,
    /// How to print the findings
    #[arg(long, value_enum, default_value = "pretty")]
    reporter: ReviewFormat,
    /// The same as --reporter json
    #[arg(long, conflicts_with = "reporter")]
    json: bool,
    /// Write the findings as SARIF
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
}

impl ReviewArgs {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let printer: Box<dyn Reporter<ReviewRequest>> = match self.reporter {
            _ if self.json => Box::new(Json),
            ReviewFormat::Json => Box::new(Json),
            ReviewFormat::Pretty => Box::new(ForPeople),
            ReviewFormat::Github => Box::new(ReviewOnGitHub),
        };
        let mut reporters = vec![printer];
        if let Some(file) = self.sarif {
            check_report_file(&ui.cwd, ReportKind::Sarif, &file, &[])?;
            reporters.push(Box::new(SarifFile::new(file)));
        }
        let request = ReviewRequest {
            base: self.base,
            principles: self.chosen.principles,
        };
        perform_with(ui, &request, reporters)
    }
}
