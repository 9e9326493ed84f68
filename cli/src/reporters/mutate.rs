//! The text of `wa mutate`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use wa_common::Place;
use wa_common::text::{counted, shorten, trim};
use wa_operations::Result;
use wa_operations::mutate::{
    MutateReport, MutateRequest, MutatedPrinciple, MutationScore, MutationTotals,
};
use wa_operations::test::inner_path;
use wa_test_harness::mutate::EXCUSE;

use super::Reporter;
use super::measure::say_measured;
use crate::ui::{Painter, Ui, safe_line};

const MAX_SOURCE_LINE_LENGTH: usize = 100;
const MAX_LIST_OF_LINES_LENGTH: usize = 80;

pub struct MutationText {
    /// Show every survivor, and fold none.
    pub all: bool,
}

impl Reporter<MutateRequest> for MutationText {
    fn part(&mut self, ui: &Ui, measured: &MutatedPrinciple) {
        say_measured(ui, &measured.tested, || {
            let painter = &ui.out;
            let mut lines = vec![headline(painter, &measured.id, &measured.measurement)];
            lines.extend(self.survivors(painter, &measured.measurement, &measured.tested.folder));
            lines.join("\n")
        });
    }

    fn finish(&mut self, ui: &Ui, report: &MutateReport) -> Result<()> {
        for package in &report.packages {
            let users = counted(package.used_by.len(), "principle");
            let name = format!("{} (a package of {users})", package.id);
            let mut lines = vec![headline(&ui.out, &name, &package.measurement)];
            // A package's files know where they are on the disk.
            lines.extend(self.survivors(&ui.out, &package.measurement, &ui.cwd));
            ui.say(lines.join("\n"));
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
    fn survivors(&self, painter: &Painter, score: &MutationScore, folder: &Path) -> Vec<String> {
        let overview = score.overview(self.all);
        let mut lines = Vec::new();
        for line in &overview.shown {
            let place = line.place;
            let file = painter.shown(&place.source.path(folder));
            let code = place.source.text.split('\n').nth(place.line() - 1);
            let code = shorten(trim(code.unwrap_or_default()), MAX_SOURCE_LINE_LENGTH);
            lines.push(format!(
                "  {}  {}",
                safe_line(&format!("{file}:{}", place.line())),
                painter.faint(&safe_line(&code))
            ));
            for hint in &line.hints {
                lines.push(format!("    {}", painter.wary(&safe_line(hint))));
            }
        }
        let mut more = Vec::new();
        for line in &overview.more {
            more.extend(std::iter::repeat_n(line.place, line.survivor_count));
        }
        for (places, what) in [
            (&overview.never_ran, "in code that never ran"),
            (
                &overview.white_space,
                "in how much white space a pattern takes",
            ),
            (&more, "more"),
        ] {
            if !places.is_empty() {
                let text = format!("  {} {what}: {}", places.len(), list_of_lines(places));
                lines.push(painter.faint(&safe_line(&text)));
            }
        }
        if !lines.is_empty() {
            lines.push(String::new());
        }
        lines
    }

    fn summary(&self, painter: &Painter, totals: &MutationTotals) -> String {
        let mut results = vec![format!("{} clean", totals.clean)];
        if totals.with_survivors > 0 {
            results.push(painter.wary(&format!("{} with survivors", totals.with_survivors)));
        }
        if totals.failed > 0 {
            results.push(painter.bad(&format!("{} with failing tests", totals.failed)));
        }
        let changes = counts(
            totals.killed,
            totals.survived,
            totals.excused,
            totals.score(),
        );
        let mut lines = vec![
            format!("{} {}", painter.faint("Results"), results.join(", ")),
            format!("{} {changes}", painter.faint("Changes")),
        ];
        if totals.survived > 0 {
            let advice = "Add a test for each, simplify the code, or excuse its line with";
            lines.push(painter.faint(&format!("{advice} // {EXCUSE}")));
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
        score.excused.unwrap_or_default(),
        score.score.unwrap_or_default(),
    );
    if let Some(least) = score.missed_score {
        detail += &format!(", below the least score of {least}%");
        return painter.status(false, name, &detail);
    }
    if score.survived.is_empty() && score.killed > 0 {
        return painter.status(true, name, &detail);
    }
    painter.signed(&painter.wary("!"), name, &detail)
}

fn counts(killed: usize, survived: usize, excused: usize, score: f64) -> String {
    let mut text = match killed + survived {
        0 => "nothing to change".to_owned(),
        _ => format!(
            "{killed} killed, {survived} survived, score {}%",
            score.floor()
        ),
    };
    if excused > 0 {
        text += &format!(", {excused} excused");
    }
    text
}

/// "detector.ts:4, 9; words.ts:2".
fn list_of_lines(places: &[&Place]) -> String {
    let mut by_file: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    for place in places {
        let lines = by_file.entry(inner_path(&place.source)).or_default();
        lines.insert(place.line());
    }
    let mut files = Vec::new();
    for (file, lines) in by_file {
        let lines: Vec<String> = lines.iter().map(usize::to_string).collect();
        files.push(format!("{file}:{}", lines.join(", ")));
    }
    shorten(&files.join("; "), MAX_LIST_OF_LINES_LENGTH)
}
