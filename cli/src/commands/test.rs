//! The arguments of `wa test`.

use std::path::PathBuf;

use wa_operations::test::TestRequest;
use wa_operations::{OperationError, ReportKind, Result, check_report_file};

use super::{AllowArgs, ChosenPaths};
use crate::exit::Exit;
use crate::perform::perform_with;
use crate::reporters::test::{GitHub, JUnit, Lcov};
use crate::reporters::{ForPeople, Json, Reporter};
use crate::ui::Ui;
use crate::watch::{self, WatchOptions};

const EXAMPLES: &str = "Examples:
  wa test --watch
  wa test --changed origin/main
  wa test --strict --reporter github
  wa test use-clock -t 'stays quiet'";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum TestFormat {
    Pretty,
    Json,
    Junit,
    /// As pretty, with annotations for GitHub Actions
    Github,
}

/// Build principles, run their tests and apply the gates
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct TestArgs {
    #[command(flatten)]
    chosen: ChosenPaths,
    /// Run only the tests whose names match
    #[arg(
        short = 't',
        long = "test-name-pattern",
        value_name = "REGEX",
        allow_hyphen_values = true
    )]
    filter: Option<String>,
    /// Test only what changed since the branch left REV [default: the uncommitted changes]
    #[arg(long, value_name = "REV", num_args = 0..=1, default_missing_value = "HEAD")]
    #[arg(conflicts_with = "watch")]
    changed: Option<String>,
    /// Keep running, and rerun what a change touches
    #[arg(short, long)]
    watch: bool,
    /// Watch by polling, for folders that send no events, such as network drives
    #[arg(long, requires = "watch")]
    poll: bool,
    /// Fail on warnings too. What passes then passes in the registry
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    allow: AllowArgs,
    /// Stop at the first failure
    #[arg(long)]
    bail: bool,
    /// Show which statements and branches of the detector no test reaches
    #[arg(long)]
    coverage: bool,
    /// Measure coverage, and write it as LCOV
    #[arg(long, value_name = "FILE", conflicts_with = "watch")]
    lcov: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "pretty")]
    reporter: TestFormat,
    /// The same as --reporter json
    #[arg(long, conflicts_with = "reporter")]
    json: bool,
}

impl TestArgs {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let format = if self.json {
            TestFormat::Json
        } else {
            self.reporter
        };
        let request = TestRequest {
            paths: self.chosen.paths,
            name_filter: self.filter,
            changed: self.changed,
            strict: self.strict,
            bail: self.bail,
            coverage: self.coverage || self.lcov.is_some(),
            allow: self.allow.codes,
        };
        if self.watch {
            if matches!(format, TestFormat::Junit | TestFormat::Github) {
                return Err(OperationError::usage(
                    "--watch reports as pretty or json",
                    "leave out --watch or --reporter",
                ));
            }
            let options = WatchOptions {
                json: format == TestFormat::Json,
                poll: self.poll,
            };
            return watch::run(ui, request, options);
        }

        let printer: Box<dyn Reporter<TestRequest>> = match format {
            TestFormat::Pretty => Box::new(ForPeople),
            TestFormat::Json => Box::new(Json),
            TestFormat::Junit => Box::new(JUnit),
            TestFormat::Github => Box::new(GitHub),
        };
        let mut reporters = vec![printer];
        if let Some(file) = self.lcov {
            check_report_file(&ui.cwd, ReportKind::Lcov, &file, &[])?;
            reporters.push(Box::new(Lcov { file }));
        }
        perform_with(ui, &request, reporters)
    }
}
