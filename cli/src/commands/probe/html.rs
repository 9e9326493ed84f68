//! A probe's result as one self-contained page. The template escapes every value, so file text stays text.

use minijinja::Environment;
use minijinja::value::Serde;
use serde_json::{Value, json};
use wa_runtime::Finding;

use super::report;
use super::tally::{Listed, Row, Sample, Tally};
use crate::error::{Error, Result};
use crate::ui::{safe, safe_line};

const MOST_FILES: usize = 50;

pub fn page(tally: &Tally<'_>, name: &str) -> Result<String> {
    let data = json!({
        "name": name,
        "events": tally.events,
        "against": tally.against,
        "rows": tally.rows.iter().map(row).collect::<Value>(),
        "footnotes": report::footnotes(tally),
    });
    let rendered =
        Environment::new().render_named_str("page.html", include_str!("page.html"), Serde(data));
    rendered
        .map_err(|cause| Error::failed(format!("the page cannot be made: {cause}"), "use --json"))
}

fn row(row: &Row<'_>) -> Value {
    let listed = |it: &Listed| json!({ "count": it.count, "samples": it.samples.iter().take(MOST_FILES).map(sample).collect::<Value>() });
    json!({
        "id": row.principle.id,
        "title": row.principle.advice.title,
        "ok": row.is_ok(),
        "selected": row.selected,
        "fired": row.fired,
        "unknown": row.unknown,
        "percent": format!("{:.1}", row.percent()),
        "slowest": row.slowest.as_ref().map(|(ms, path)| format!("{ms:.1} ms, on {}", safe_line(path))),
        "remarks": report::remarks(row),
        "found": listed(&row.found),
        "gained": listed(&row.gained),
        "lost": listed(&row.lost),
    })
}

fn sample(sample: &Sample) -> Value {
    let excerpt = |(finding, lines): (&Finding, &Vec<(usize, String)>)| {
        let note = finding
            .file
            .as_ref()
            .map(|it| format!("the file {it}"))
            .or_else(|| match finding {
                Finding { removed: true, .. } => Some("removed".to_owned()),
                Finding {
                    line: None,
                    matched,
                    ..
                } => Some(
                    matched
                        .clone()
                        .unwrap_or_else(|| "the file itself".to_owned()),
                ),
                _ => None,
            });
        json!({ "note": note, "lines": lines.iter().map(|(number, text)| line(finding, *number, text)).collect::<Value>() })
    };
    json!({ "title": safe_line(&sample.title()), "excerpts": sample.findings.iter().zip(&sample.lines).map(excerpt).collect::<Value>() })
}

fn line(finding: &Finding, number: usize, text: &str) -> Value {
    let is_hit = finding
        .line
        .is_some_and(|first| (first..=finding.end_line.unwrap_or(first)).contains(&number));
    let matched = finding
        .matched
        .as_deref()
        .filter(|it| is_hit && text.contains(it))
        .unwrap_or_default();
    let (before, after) = if matched.is_empty() {
        (text, "")
    } else {
        text.split_once(matched).unwrap_or_default()
    };
    json!({ "number": number, "hit": is_hit, "before": safe(before), "matched": safe(matched), "after": safe(after) })
}
