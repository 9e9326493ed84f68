//! A probe's result as one self-contained page. The template escapes every value, so the text of a
//! file or a transcript stays text.

use std::path::PathBuf;

use minijinja::Environment;
use minijinja::value::Serde;
use serde::Serialize;
use wa_common::files::absolute;
use wa_operations::probe::{NumberedLine, ProbeReport, ProbeRequest, ProbedPrinciple, Sample};
use wa_operations::{OperationError, Result, codes, write_file};
use wa_runtime::Finding;

use super::remarks::{effects, footnotes, remarks};
use crate::reporters::Reporter;
use crate::ui::{Ui, safe, safe_line};

const MOST_FILES: usize = 50;

pub struct HtmlPage {
    pub file: PathBuf,
}

impl Reporter<ProbeRequest> for HtmlPage {
    fn finish(&mut self, ui: &Ui, report: &ProbeReport) -> Result<()> {
        let page = Page {
            name: &report.name,
            events: report.events,
            against: report.against.as_deref(),
            rows: report
                .principles
                .iter()
                .map(|probed| PageRow::of(probed, report))
                .collect(),
            footnotes: safe_lines(&footnotes(report)),
        };
        let template = include_str!("page.html");
        let rendered = Environment::new().render_named_str("page.html", template, Serde(page));
        let html = rendered.map_err(|cause| {
            let message = format!("the page cannot be made: {cause}");
            OperationError::failed(codes::CANNOT_WRITE, message, "use --json")
        })?;
        write_file(&absolute(&ui.cwd, &self.file), html)
    }
}

fn safe_lines(lines: &[String]) -> Vec<String> {
    lines.iter().map(|line| safe_line(line)).collect()
}

#[derive(Serialize)]
struct Page<'a> {
    name: &'a str,
    events: usize,
    against: Option<&'a str>,
    rows: Vec<PageRow<'a>>,
    footnotes: Vec<String>,
}

#[derive(Serialize)]
struct PageRow<'a> {
    id: &'a str,
    title: &'a str,
    ok: bool,
    selected: usize,
    fired: usize,
    unknown: usize,
    /// None when it had no chance to fire.
    percent: Option<String>,
    effects: Vec<String>,
    slowest: Option<String>,
    remarks: Vec<String>,
    found: PageList,
    gained: Option<PageList>,
    lost: Option<PageList>,
}

impl<'a> PageRow<'a> {
    fn of(probed: &'a ProbedPrinciple, report: &ProbeReport) -> Self {
        let changes = probed.changes.as_ref();
        let slowest = probed.slowest.as_ref();
        Self {
            id: &probed.id,
            title: &probed.loaded.principle.advice.title,
            ok: probed.is_ok(),
            selected: probed.selected,
            fired: probed.fired,
            unknown: probed.unknown,
            percent: probed.percent().map(|percent| format!("{percent:.1}")),
            effects: safe_lines(&effects(probed, report)),
            slowest: slowest.map(|run| format!("{:.1} ms, on {}", run.ms, safe_line(&run.path))),
            remarks: safe_lines(&remarks(probed)),
            found: PageList::of(probed.findings, &probed.samples),
            gained: changes.map(|changes| PageList::of(changes.gained_count, &changes.gained)),
            lost: changes.map(|changes| PageList::of(changes.lost_count, &changes.lost)),
        }
    }
}

#[derive(Serialize)]
struct PageList {
    count: usize,
    samples: Vec<PageFile>,
}

impl PageList {
    fn of(count: usize, samples: &[Sample]) -> Self {
        Self {
            count,
            samples: samples.iter().take(MOST_FILES).map(PageFile::of).collect(),
        }
    }
}

#[derive(Serialize)]
struct PageFile {
    title: String,
    excerpts: Vec<PageExcerpt>,
}

impl PageFile {
    fn of(sample: &Sample) -> Self {
        let mut excerpts = Vec::new();
        for (finding, lines) in sample.findings.iter().zip(&sample.excerpts) {
            excerpts.push(PageExcerpt {
                note: note(sample, finding).map(|note| safe_line(&note)),
                lines: lines
                    .iter()
                    .map(|line| PageLine::of(finding, line))
                    .collect(),
            });
        }
        Self {
            title: safe_line(&sample.title()),
            excerpts,
        }
    }
}

#[derive(Serialize)]
struct PageExcerpt {
    note: Option<String>,
    lines: Vec<PageLine>,
}

/// What a finding points at, where its lines do not tell.
fn note(sample: &Sample, finding: &Finding) -> Option<String> {
    if let Some(file) = &finding.file {
        Some(format!("the file {file}"))
    } else if finding.removed {
        Some("removed".to_owned())
    } else if finding.line.is_some() {
        None
    } else if finding.matched.is_none() && sample.path.is_some() {
        Some("the file itself".to_owned())
    } else {
        finding.matched.clone()
    }
}

#[derive(Serialize)]
struct PageLine {
    number: usize,
    /// Whether the finding names this line.
    hit: bool,
    before: String,
    matched: String,
    after: String,
}

impl PageLine {
    fn of(finding: &Finding, NumberedLine { number, text }: &NumberedLine) -> Self {
        let first = finding.line.unwrap_or_default();
        let hit = (first..=finding.end_line.unwrap_or(first)).contains(number);
        let mut parts = [text.as_str(), "", ""];
        if (hit || finding.line.is_none())
            && let Some(matched) = &finding.matched
            && let Some((before, after)) = text.split_once(matched.as_str())
        {
            parts = [before, matched, after];
        }
        let [before, matched, after] = parts.map(safe);
        Self {
            number: *number,
            hit,
            before,
            matched,
            after,
        }
    }
}
