//! The arguments of `wa probe`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use wa_operations::probe::ProbeRequest;
use wa_operations::{ReportKind, Result, check_report_file};

use super::{AllowArgs, ChosenByFlag, percent};
use crate::exit::Exit;
use crate::perform::perform_with;
use crate::reporters::probe::{HtmlPage, ProbeText};
use crate::reporters::sarif::SarifFile;
use crate::reporters::{Reporter, json_or};
use crate::ui::Ui;

const EXAMPLES: &str = "Examples:
  wa probe ../app -p use-clock
  wa probe ../app -p use-clock --expect ruff.sarif --min-precision 95
  wa probe ../app --commits 200 --against HEAD --html probe.html
  wa probe --transcripts ~/.claude/projects ~/.codex/sessions";

/// Count where principles fire in a repository, or in transcripts
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ProbeArgs {
    /// Every file below it that git does not ignore becomes an event. With --transcripts, it
    /// stands for the folder that the agent worked in
    #[arg(required_unless_present = "transcripts")]
    dir: Option<PathBuf>,
    #[command(flatten)]
    chosen: ChosenByFlag,
    #[command(flatten)]
    allow: AllowArgs,
    #[command(flatten)]
    source: SourceArgs,
    /// List every finding, as PATH:LINE: ID: QUOTE
    #[arg(long)]
    all: bool,
    /// Compare one principle with a linter's SARIF, or with lines that start with PATH:LINE
    #[arg(long, value_name = "FILE")]
    expect: Option<PathBuf>,
    /// Fail if fewer of the findings are expected
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_precision: Option<f64>,
    /// Fail if fewer of the expected places are found
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_recall: Option<f64>,
    /// Also run the detectors as they were at this commit of their own repository, and list what
    /// changed
    #[arg(long, value_name = "REV")]
    against: Option<String>,
    /// Write one self-contained page with the fire rates and the findings
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write every finding as SARIF
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

/// The sources of events other than whole files.
#[derive(clap::Args)]
pub(super) struct SourceArgs {
    /// Use its last N commits as edits, in place of whole files
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    pub(super) commits: Option<NonZeroUsize>,
    /// Replay an agent's transcripts, files of events, or folders of them
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with = "commits")]
    pub(super) transcripts: Vec<PathBuf>,
}

fn at_least_one(text: &str) -> std::result::Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "it must be 1 or more")
}

impl ProbeArgs {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let read = self.source.transcripts.iter().chain(&self.expect);
        let mut named: Vec<_> = read.map(PathBuf::as_path).collect();
        for (kind, file) in [
            (ReportKind::ProbePage, &self.html),
            (ReportKind::Sarif, &self.sarif),
        ] {
            if let Some(file) = file {
                check_report_file(&ui.cwd, kind, file, &named)?;
                named.push(file);
            }
        }
        let request = ProbeRequest {
            dir: self.dir,
            transcripts: self.source.transcripts,
            principles: self.chosen.principles,
            commits: self.source.commits,
            all: self.all,
            expect: self.expect,
            has_standard_input: true,
            min_precision: self.min_precision,
            min_recall: self.min_recall,
            against: self.against,
            allow: self.allow.codes,
        };
        let mut reporters: Vec<Box<dyn Reporter<ProbeRequest>>> = Vec::new();
        if let Some(file) = self.html {
            reporters.push(Box::new(HtmlPage::new(file)));
        }
        if let Some(file) = self.sarif {
            reporters.push(Box::new(SarifFile::new(file)));
        }
        reporters.push(json_or(self.json, ProbeText::new(self.all)));
        perform_with(ui, &request, reporters)
    }
}
