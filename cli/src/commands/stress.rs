//! `wa stress`: inputs that make a detector slow, fail or change its mind.

use std::path::Path;

use serde_json::json;
use wa_common::Diagnostic;
use wa_common::text::{counted, size};
use wa_runtime::disk::LARGEST_FILE;
use wa_test_harness::stress::{self, Stress, StressProblem};

use super::Chosen;
use super::measure::{self, Measured};
use crate::error::Result;
use crate::ui::{Painter, Ui, indented, safe};

/// Look for inputs that make a detector slow, fail or change its mind
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wa stress use-clock")]
pub struct Args {
    #[command(flatten)]
    chosen: Chosen,
    /// Another seed tries other inputs
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: &Args) -> Result {
    measure::each(
        ui,
        &args.chosen.paths,
        args.json,
        &json!({ "problems": [] }),
        |principle, report, folder| {
            let result = stress::run(principle, report, args.seed);
            let entry =
                json!({ "problems": result.problems, "largestBytes": result.largest_bytes });
            Ok(Measured {
                ok: result.problems.is_empty(),
                text: describe(&ui.out, &principle.id, &result, folder),
                entry,
            })
        },
    )
}

fn describe(painter: &Painter, id: &str, result: &Stress, folder: &Path) -> String {
    let detail = match result.largest_bytes {
        _ if !result.problems.is_empty() => counted(result.problems.len(), "problem"),
        Some(bytes) if bytes > LARGEST_FILE * 3 / 4 => {
            format!(
                "{} fits the budget, which is the most that is tried",
                size(LARGEST_FILE)
            )
        }
        Some(bytes) => format!("{} fits the budget", size(bytes)),
        None => "no problem, and its tests have no text to grow".to_owned(),
    };
    let problems = result.problems.iter().map(
        |StressProblem {
             kind,
             message,
             test,
             places,
         }| {
            let diagnostic = Diagnostic::new(
                wa_bundler::codes::STOPPED,
                format!("{}: {message}", kind.name()),
            )
            .at_all(places.iter().cloned());
            let shown = painter.diagnostic(&diagnostic.help("this test shows it:"), folder);
            format!(
                "\n\n{}\n\n{}\n",
                indented(&shown, 2),
                indented(&safe(test), 4)
            )
        },
    );
    painter.status(result.problems.is_empty(), id, &detail) + &problems.collect::<String>()
}
