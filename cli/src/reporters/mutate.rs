//! The text of `wa mutate`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use wa_common::files::absolute;
use wa_common::text::{counted, shorten};
use wa_operations::mutate::{
    MutateReport, MutateRequest, MutatedPrinciple, MutationScore, MutationTotals,
};
use wa_operations::{Measured, Result};
use wa_test_harness::mutate::{Fold, IGNORE_COMMENT};

use super::Reporter;
use super::measure::say_measured;
use crate::ui::{Painter, Ui, safe_line};

/// The lines of text that all results of a report share for their hints.
const SHARED_LINES: usize = 200;
/// What one result gets of those, however many results there are.
const MIN_LINES: usize = 12;
const MAX_LINES: usize = 60;
const MAX_LIST_OF_LINES_LENGTH: usize = 80;

pub struct MutationText {
    /// Show every survivor, and fold none.
    pub all: bool,
}

impl Reporter<MutateRequest> for MutationText {
    fn part(&mut self, ui: &Ui, measured: &Measured<MutatedPrinciple>) {
        let Measured { tested, result, .. } = measured;
        say_measured(ui, tested, || {
            let score = &result.measurement;
            self.describe(&ui.out, &result.id, score, &tested.folder, measured.total)
        });
    }

    fn finish(&mut self, ui: &Ui, report: &MutateReport) -> Result<()> {
        let total = report.principles.len() + report.packages.len();
        for package in &report.packages {
            let users = counted(package.used_by.len(), "principle");
            let name = format!("{} (a package of {users})", package.id);
            let folder = absolute(&ui.cwd, Path::new(&package.path));
            ui.say(self.describe(&ui.out, &name, &package.measurement, &folder, total));
        }
        say_left_out(ui, &report.packages_left_out);
        ui.say(format!("\n{}", self.summary(&ui.out, &report.totals())));
        Ok(())
    }
}

/// Names the packages that were not measured, and how to have that done.
pub(super) fn say_left_out(ui: &Ui, packages: &[String]) {
    for path in packages {
        let note = format!("note: other principles use {path} too: name that folder to measure it");
        ui.tell(ui.err.faint(&safe_line(&note)));
    }
}

impl MutationText {
    /// One of `total` results, whose files are in `folder`.
    fn describe(
        &self,
        painter: &Painter,
        name: &str,
        score: &MutationScore,
        folder: &Path,
        total: usize,
    ) -> String {
        let room = (SHARED_LINES / total.max(1)).clamp(MIN_LINES, MAX_LINES);
        let mut lines = Vec::new();
        let mut more = Vec::new();
        for line in &score.hints {
            let fits = more.is_empty() && lines.len() + line.hints.len() < room;
            if !(fits || self.all || lines.is_empty()) {
                more.extend(std::iter::repeat_n(
                    (&*line.file, line.line),
                    line.survivors,
                ));
                continue;
            }
            let place = format!("{}:{}", painter.shown(&folder.join(&line.file)), line.line);
            let code = painter.faint(&safe_line(&line.code));
            lines.push(format!("  {}  {code}", safe_line(&place)));
            for hint in &line.hints {
                lines.push(format!("    {}", painter.warn(&safe_line(hint))));
            }
        }

        let folded = |folds: &[Fold]| {
            let survivors = score.survived.iter().filter(|survivor| {
                !self.all && survivor.folded.is_some_and(|fold| folds.contains(&fold))
            });
            Vec::from_iter(survivors.map(|survivor| (&*survivor.file, survivor.line)))
        };
        for (places, what) in [
            (folded(&[Fold::NeverRan]), "in code that never ran"),
            (
                folded(&[Fold::PatternDetail, Fold::WhiteSpace]),
                "in small details of regular expressions",
            ),
            (folded(&[Fold::Guard]), "in guards that may change nothing"),
            (more, "more"),
        ] {
            if !places.is_empty() {
                let text = format!("  {} {what}: {}", places.len(), list_of_lines(&places));
                lines.push(painter.faint(&safe_line(&text)));
            }
        }
        if !lines.is_empty() {
            lines.push(String::new());
        }
        lines.insert(0, headline(painter, name, score));
        lines.join("\n")
    }

    fn summary(&self, painter: &Painter, totals: &MutationTotals) -> String {
        let mut results = vec![format!("{} clean", totals.clean)];
        if totals.with_survivors > 0 {
            results.push(painter.warn(&format!("{} with survivors", totals.with_survivors)));
        }
        if totals.failed > 0 {
            results.push(painter.bad(&format!("{} with failing tests", totals.failed)));
        }
        let changes = counts(
            totals.killed,
            totals.survived,
            totals.ignored,
            totals.score(),
        );
        let mut lines = vec![
            format!("{} {}", painter.faint("Results"), results.join(", ")),
            format!("{} {changes}", painter.faint("Changes")),
        ];
        if totals.survived > 0 {
            let advice = "Add a test for each, simplify the code, or ignore its line with";
            lines.push(painter.faint(&format!("{advice} // {IGNORE_COMMENT}")));
            if !self.all {
                lines.push(painter.faint("--all lists every survivor"));
            }
        }
        lines.join("\n")
    }
}

/// A tick means that changes were tried, and that the tests noticed them all.
fn headline(painter: &Painter, name: &str, score: &MutationScore) -> String {
    let mut detail = counts(
        score.killed,
        score.survived.len(),
        score.ignored.unwrap_or_default(),
        score.score.unwrap_or_default(),
    );
    if let Some(min) = score.missed_score {
        detail += &format!(", below the minimum of {min}%");
        return painter.status(false, name, &detail);
    }
    if score.survived.is_empty() && score.killed > 0 {
        return painter.status(true, name, &detail);
    }
    painter.signed(&painter.warn("!"), name, &detail)
}

fn counts(killed: usize, survived: usize, ignored: usize, score: f64) -> String {
    let mut text = match killed + survived {
        0 => "nothing to change".to_owned(),
        _ => format!(
            "{killed} killed, {survived} survived, score {}%",
            score.floor()
        ),
    };
    if ignored > 0 {
        text += &format!(", {ignored} ignored");
    }
    text
}

/// "detector.ts:4, 9; words.ts:2".
fn list_of_lines(places: &[(&str, usize)]) -> String {
    let mut by_file: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    for (file, line) in places {
        by_file.entry(file).or_default().insert(*line);
    }
    let mut files = Vec::new();
    for (file, lines) in by_file {
        let lines: Vec<String> = lines.iter().map(usize::to_string).collect();
        files.push(format!("{file}:{}", lines.join(", ")));
    }
    shorten(&files.join("; "), MAX_LIST_OF_LINES_LENGTH)
}
