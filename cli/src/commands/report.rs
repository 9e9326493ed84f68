//! The arguments of `wa report`.

use std::path::PathBuf;

use wa_operations::report::ReportRequest;
use wa_operations::{ReportKind, Result, check_report_file};

use crate::exit::Exit;
use crate::perform::perform_with;
use crate::reporters::report::ReportPage;
use crate::reporters::{ForPeople, Reporter, json_or};
use crate::ui::Ui;

const EXAMPLES: &str = "Examples:
  wa report --since 7d
  wa report --journal team/*.jsonl --html report.html";

/// Show whether the advice helped, from the journal of `wa hook`
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ReportArgs {
    /// A folder of the project [default: the working folder]
    dir: Option<PathBuf>,
    /// Only the last hours, days or weeks, as in 7d, or the days from a date on
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Read all entries of these journals, or folders of them, whatever their project
    #[arg(long, value_name = "PATH", num_args = 1..)]
    journal: Vec<PathBuf>,
    /// Write one self-contained page, with a chart by day
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl ReportArgs {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let request = ReportRequest {
            dir: self.dir,
            since: self.since,
            journal: self.journal,
        };
        let mut reporters: Vec<Box<dyn Reporter<ReportRequest>>> = Vec::new();
        if let Some(file) = self.html {
            let journals: Vec<_> = request.journal.iter().map(PathBuf::as_path).collect();
            check_report_file(&ui.cwd, ReportKind::OutcomePage, &file, &journals)?;
            reporters.push(Box::new(ReportPage::new(file)));
        }
        reporters.push(json_or(self.json, ForPeople));
        perform_with(ui, &request, reporters)
    }
}
