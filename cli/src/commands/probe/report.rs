//! A probe's result as text and as JSON.

use std::time::Duration;

use serde_json::{Value, json};
use wa_common::text::{counted, shorten};
use wa_runtime::{EventKind, Limits};

use super::tally::{Listed, Row, Tally};
use crate::ui::{Painter, safe_line};

const MOST_PLACES: usize = 5;
const MOST_CHANGED_PLACES: usize = 20;
const MOST_OVERLAPS: usize = 20;

pub fn json(tally: &Tally<'_>) -> Value {
    let row = |row: &Row<'_>| {
        let errors: Vec<Value> = row
            .failures
            .iter()
            .map(|(path, error)| json!({ "path": path, "error": error }))
            .collect();
        let mut entry = json!({
            "id": row.principle.id,
            "selected": row.selected,
            "fired": row.fired,
            "unknown": row.unknown,
            "samples": row.found.samples,
            "tooBroad": row.is_too_broad(),
            "slowest": row.slowest.as_ref().map(|(ms, path)| json!({ "path": path, "ms": ms })),
            "errors": errors,
        });
        for (key, listed) in [("gained", &row.gained), ("lost", &row.lost)]
            .into_iter()
            .filter(|_| tally.against.is_some())
        {
            entry[key] = json!(listed.samples);
            entry[format!("{key}Count")] = listed.count.into();
        }
        entry
    };
    let skipped = tally.skipped.iter().map(
        |(reason, (count, first))| json!({ "reason": reason, "count": count, "first": first }),
    );
    let overlaps = tally
        .overlaps()
        .map(|(a, b, lines)| json!({ "ids": [a, b], "lines": lines }));
    json!({
        "events": tally.events,
        "principles": tally.rows.iter().map(row).collect::<Value>(),
        "skipped": skipped.collect::<Value>(),
        "overlaps": overlaps.collect::<Value>(),
    })
}

fn takes_files(row: &Row<'_>) -> bool {
    row.principle.built.as_ref().is_some_and(|it| {
        it.detector.handles(EventKind::Write) || it.detector.handles(EventKind::Read)
    })
}

/// What is wrong with a principle, or worth knowing, a sentence each.
pub fn remarks(row: &Row<'_>) -> Vec<String> {
    let mut remarks = Vec::new();
    if row.is_too_broad() {
        remarks.push(
            "It fires on more than half of the files that it selects, so it describes the language: narrow it."
                .to_owned(),
        );
    }
    if row.selected == 0 {
        remarks.push(
            if takes_files(row) {
                "Its globs select none of these files."
            } else {
                "It has no write or read handler: use `wa try`."
            }
            .to_owned(),
        );
    }
    remarks.extend(
        row.failures
            .iter()
            .take(MOST_PLACES)
            .map(|(path, why)| format!("unknown on {path}: {}", shorten(why, 300))),
    );
    remarks.extend(
        row.dropped
            .iter()
            .map(|(path, what)| format!("left out on {path}: {what}")),
    );
    remarks
}

/// What concerns no single principle, a sentence each.
pub fn footnotes(tally: &Tally<'_>) -> Vec<String> {
    let overlaps = tally.overlaps().map(|(a, b, lines)| {
        format!(
            "{a} and {b} fire on the same {}: the agent hears both",
            counted(lines, "line")
        )
    });
    let hidden = tally
        .overlaps()
        .count()
        .checked_sub(MOST_OVERLAPS + 1)
        .map(|it| format!("… and {} more pairs", it + 1));
    let skipped = tally.skipped.iter().map(|(why, (count, first))| {
        format!(
            "{} gave no event, such as {first}: {why}",
            counted(*count, "file")
        )
    });
    overlaps
        .take(MOST_OVERLAPS)
        .chain(hidden)
        .chain(skipped)
        .collect()
}

pub fn text(painter: &Painter, tally: &Tally<'_>, time: Duration) -> String {
    let mut lines = Vec::new();
    let (rows, others): (Vec<_>, Vec<_>) = tally
        .rows
        .iter()
        .partition(|it| it.selected + it.lost.count > 0 || takes_files(it));
    for row in rows {
        let counts = format!(
            "{} selected, {} fired ({:.1}%), {} unknown",
            row.selected,
            row.fired,
            row.percent(),
            row.unknown
        );
        lines.push(painter.status(row.is_ok(), &row.principle.id, &counts));
        lines.extend(
            remarks(row)
                .iter()
                .map(|it| format!("  {}", painter.wary(&safe_line(it)))),
        );
        let budget = Limits::EVENT.time.as_millis();
        lines.extend(row.slowest.iter().map(|(ms, path)| {
            format!(
                "  slowest: {ms:.1} ms of {budget} ms, on {}",
                safe_line(path)
            )
        }));
        lines.extend(places(&row.found, 1, MOST_PLACES).map(|it| format!("  {it}")));
        if let Some(revision) = &tally.against {
            lines.push(format!(
                "  against {}: {} gained, {} lost",
                safe_line(revision),
                row.gained.count,
                row.lost.count
            ));
            lines.extend(
                places(&row.gained, usize::MAX, MOST_CHANGED_PLACES)
                    .map(|it| format!("    {} {it}", painter.good("gained"))),
            );
            lines.extend(
                places(&row.lost, usize::MAX, MOST_CHANGED_PLACES)
                    .map(|it| format!("    {} {it}", painter.bad("lost"))),
            );
        }
    }
    lines.push(String::new());
    if !others.is_empty() {
        let ids: Vec<&str> = others.iter().map(|it| it.principle.id.as_str()).collect();
        lines.push(format!(
            "Without a write or read handler, so for `wa try`: {}",
            ids.join(", ")
        ));
    }
    lines.extend(footnotes(tally).iter().map(|it| safe_line(it)));
    let runs: usize = tally.rows.iter().map(|it| it.selected).sum();
    lines.push(format!(
        "{}, {} in {} ms",
        counted(tally.events, "event"),
        counted(runs, "detector run"),
        time.as_millis()
    ));
    lines.join("\n")
}

fn places(listed: &Listed, most_a_file: usize, most: usize) -> impl Iterator<Item = String> {
    let all = listed.samples.iter().flat_map(move |sample| {
        sample
            .places
            .iter()
            .take(most_a_file)
            .map(move |it| (sample, it))
    });
    all.take(most)
        .map(|(sample, place)| safe_line(&format!("{}: {}", sample.title(), shorten(place, 160))))
}
