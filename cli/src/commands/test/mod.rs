//! `wa test`: builds, runs the tests, applies the gates, and reports in one of four forms.

mod coverage;
mod github;
mod junit;
pub mod outcome;
pub mod pretty;
pub mod totals;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

use serde_json::json;

use super::{Chosen, watch};
use crate::discover;
use crate::error::{Error, Exit, Result, write_file};
use crate::ui::{Progress, Ui};
use outcome::Settings;
use totals::Totals;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Reporter {
    Pretty,
    Json,
    Junit,
    /// As pretty, with annotations for GitHub Actions
    Github,
}

/// Build principles, run their tests and apply the gates
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  wa test --watch\n  wa test --strict --reporter github\n  wa test use-clock -t 'stays quiet'"
)]
pub struct Args {
    #[command(flatten)]
    chosen: Chosen,
    /// Run only the tests whose names match
    #[arg(
        short = 't',
        long = "test-name-pattern",
        value_name = "REGEX",
        allow_hyphen_values = true
    )]
    filter: Option<String>,
    /// Keep running, and rerun what a change touches
    #[arg(short, long)]
    watch: bool,
    /// Watch by looking every moment, for folders that send no events, such as network drives
    #[arg(long, requires = "watch")]
    poll: bool,
    /// Fail on warnings too. What passes then passes in the registry
    #[arg(long)]
    strict: bool,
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
    reporter: Reporter,
    /// The same as --reporter json
    #[arg(long, conflicts_with = "reporter")]
    json: bool,
}

pub fn run(ui: &Ui, args: &Args) -> Result {
    let reporter = if args.json {
        Reporter::Json
    } else {
        args.reporter
    };
    let coverage = args.coverage || args.lcov.is_some();
    let settings = Settings {
        filter: args.filter.clone(),
        strict: args.strict,
        bail: args.bail,
        coverage,
    };
    let options = settings.options()?;
    if args.watch {
        if matches!(reporter, Reporter::Junit | Reporter::Github) {
            return Err(Error::usage(
                "--watch reports as pretty or json",
                "leave out --watch or --reporter",
            ));
        }
        return watch::run(
            ui,
            discover::roots(ui, &args.chosen.paths)?,
            settings,
            reporter == Reporter::Json,
            args.poll,
        );
    }

    let (started, folders) = (
        Instant::now(),
        discover::principles(ui, &args.chosen.paths)?,
    );
    let (mut totals, mut entries, mut suites, mut lcov) =
        (Totals::default(), Vec::new(), Vec::new(), String::new());
    let mut progress = Progress::new(folders.len(), "principles");
    settings.run_all(&folders, &options, |outcome| {
        match reporter {
            Reporter::Json => entries.push(outcome.json(&ui.out)),
            Reporter::Junit => suites.push(junit::suite(&outcome, &ui.out)),
            Reporter::Pretty => progress.above(|| pretty::print(ui, &outcome)),
            Reporter::Github => progress.above(|| github::print(ui, &outcome)),
        }
        lcov.extend(
            outcome
                .coverage
                .iter()
                .map(|it| it.lcov(&ui.shown(&outcome.folder.join(&*it.source.name)))),
        );
        totals.add(&Totals::of(&outcome));
        progress.step();
        if args.bail && !outcome.ok {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    drop(progress);

    let unmatched = args
        .filter
        .as_ref()
        .filter(|_| totals.is_ok() && totals.passed == 0);
    match reporter {
        Reporter::Json => ui.say_json(
            &json!({ "ok": totals.is_ok() && unmatched.is_none(), "principles": entries }),
        ),
        Reporter::Junit => ui.say(junit::document(suites)?),
        Reporter::Pretty | Reporter::Github if unmatched.is_some() => {}
        Reporter::Pretty | Reporter::Github => {
            totals
                .notes(&ui.err)
                .iter()
                .for_each(|it| ui.tell(github::defused(it)));
            ui.say(format!(
                "\n{}",
                github::defused(&totals.summary(&ui.out, started.elapsed()))
            ));
        }
    }
    args.lcov
        .iter()
        .try_for_each(|path| write_file(&ui.resolve(path), &lcov))?;
    match unmatched {
        Some(pattern) => Err(Error::usage(
            format!("no test that runs has a name that matches {pattern}"),
            "-t takes a regular expression; `wa test --json` lists the names",
        )),
        None => Ok(Exit::from_ok(totals.is_ok())),
    }
}
