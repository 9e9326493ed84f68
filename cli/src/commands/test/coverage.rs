//! Coverage for people and as JSON.

use std::path::Path;

use serde_json::{Value, json};
use wa_test_harness::coverage::{FileCoverage, Ratio};

use crate::ui::{Painter, safe_line};

const MOST_GAPS: usize = 30;

pub fn describe(painter: &Painter, file: &FileCoverage, folder: &Path) -> String {
    let share = |ratio: Ratio, noun: &str| {
        let text = format!(
            "{}% of {noun} ({}/{})",
            ratio.percent(),
            ratio.covered,
            ratio.total
        );
        if ratio.covered == ratio.total {
            painter.good(&text)
        } else {
            painter.wary(&text)
        }
    };
    let (name, gaps) = (safe_line(&file.source.name), file.gaps());
    let headline = format!(
        "coverage of {name}: {}, {}",
        share(file.statements(), "statements"),
        share(file.branches(), "branches")
    );
    let marks = gaps
        .iter()
        .take(MOST_GAPS)
        .map(|it| (&it.place, it.branch.map_or("this never ran", |it| it.never)));
    let rest = if gaps.len() > MOST_GAPS {
        format!("\n… and {} more", gaps.len() - MOST_GAPS)
    } else {
        String::new()
    };
    format!("{headline}\n{}{rest}", painter.places(marks, folder))
}

pub fn json(file: &FileCoverage) -> Value {
    let uncovered: Vec<usize> = file
        .lines()
        .into_iter()
        .filter(|(_, hits)| *hits == 0)
        .map(|(line, _)| line)
        .collect();
    json!({ "file": &*file.source.name, "statements": file.statements(), "branches": file.branches(), "uncoveredLines": uncovered })
}
