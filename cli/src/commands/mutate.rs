//! `wa mutate`: which small changes to the detector no test notices.

use std::path::Path;

use serde_json::{Value, json};
use wa_common::text::shorten;
use wa_test_harness::mutate::{self, EXCUSE, Mutant, Mutation};

use super::Chosen;
use super::measure::{self, Measured};
use crate::error::{Error, Exit, Result};
use crate::ui::{Painter, Ui, indented, safe_line};

/// Show which small changes to a detector no test notices
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wa mutate use-clock --min-score 90")]
pub struct Args {
    #[command(flatten)]
    chosen: Chosen,
    /// Fail a principle whose tests notice less than this share of the changes, in percent
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_score: Option<f64>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

fn percent(text: &str) -> std::result::Result<f64, &'static str> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|it| (0.0..=100.0).contains(it))
        .ok_or("it must be a number from 0 to 100")
}

pub fn run(ui: &Ui, args: &Args) -> Result {
    measure::each(
        ui,
        &args.chosen.paths,
        args.json,
        &json!({ "killed": 0, "survived": [] }),
        |principle, _, folder| {
            let mutation =
                mutate::run(principle, super::add::is_authors).map_err(|diagnostic| Error {
                    exit: Exit::Failed,
                    diagnostic,
                })?;
            let missed = args.min_score.filter(|least| mutation.score() < *least);
            let survived: Vec<Value> = mutation.survived.iter().map(survivor_json).collect();
            let entry = json!({ "killed": mutation.killed, "survived": survived, "excused": mutation.excused, "score": mutation.score() });
            Ok(Measured {
                ok: missed.is_none(),
                text: describe(&ui.out, &principle.id, &mutation, missed, folder),
                entry,
            })
        },
    )
}

fn survivor_json(
    Mutant {
        place,
        replacement,
        hint,
        ..
    }: &Mutant,
) -> Value {
    json!({ "file": &*place.source.name, "line": place.line(), "column": place.column(), "original": place.text(), "replacement": replacement, "hint": hint })
}

fn describe(
    painter: &Painter,
    id: &str,
    mutation: &Mutation,
    missed: Option<f64>,
    folder: &Path,
) -> String {
    let Mutation {
        killed,
        excused,
        survived,
    } = mutation;
    let mut detail = format!(
        "{killed} killed, {} survived, score {}%",
        survived.len(),
        mutation.score().floor()
    );
    detail.extend((*excused > 0).then(|| format!(", {excused} excused")));
    detail.extend(missed.map(|least| format!(", below the least score of {least}%")));
    let mut parts = vec![painter.status(missed.is_none(), id, &detail)];
    for Mutant {
        place,
        replacement,
        hint,
        ..
    } in survived
    {
        let change = if replacement.is_empty() {
            "removed".to_owned()
        } else {
            format!("changed to `{}`", shorten(replacement, 80))
        };
        let excerpt = painter.places([(place, change.as_str())], folder);
        parts.push(indented(
            &format!(
                "{} {}\n{excerpt}",
                painter.wary("survived:"),
                safe_line(hint)
            ),
            2,
        ));
    }
    if !survived.is_empty() {
        parts.push(painter.faint(&format!(
            "  Add a test for each, simplify the code, or excuse its line with // {EXCUSE}\n"
        )));
    }
    parts.join("\n\n")
}
