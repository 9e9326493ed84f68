//! A probe's result as one self-contained page. The template escapes every value, so the text of a
//! file or a transcript stays text, and the page's policy lets only its own script run.

use std::collections::BTreeMap;
use std::path::PathBuf;

use data_encoding::BASE64;
use serde::Serialize;
use sha2::{Digest, Sha256};
use wa_operations::Result;
use wa_operations::probe::{
    BatchKind, FindingBatch, MissReason, ProbeReport, ProbeRequest, ProbedPrinciple, Spread,
};
use wa_operations::replay::LeadUp;
use wa_runtime::{ExcerptLine, Finding};

use super::remarks::{agreement, effects, footnotes, label, remarks, why_not_run};
use crate::reporters::{Reporter, write_page};
use crate::ui::{Ui, safe, safe_line};

/// The most findings in one list of one principle.
const MAX_FINDINGS: usize = 1_000;
const LINES_AROUND: usize = 4;

pub struct HtmlPage {
    file: PathBuf,
    /// The findings by the id of their principle and their list.
    lists: BTreeMap<(String, BatchKind), Spread<PageFinding>>,
}

impl HtmlPage {
    pub fn new(file: PathBuf) -> Self {
        let lists = BTreeMap::new();
        Self { file, lists }
    }
}

/// Missed places share one list, whatever their reason.
const MISSED: BatchKind = BatchKind::Missed(MissReason::Overlooked);

impl Reporter<ProbeRequest> for HtmlPage {
    fn part(&mut self, ui: &Ui, batch: &FindingBatch) {
        let kind = match batch.kind {
            BatchKind::Missed(_) => MISSED,
            other => other,
        };
        let key = (batch.principle.id.clone(), kind);
        let list = self.lists.entry(key);
        let list = list.or_insert_with(|| Spread::new(MAX_FINDINGS));
        for finding in &batch.findings {
            list.offer(1, || PageFinding::of(ui, batch, finding));
        }
    }

    fn finish(&mut self, ui: &Ui, report: &ProbeReport) -> Result<()> {
        // A checkout may have changed the line ends, and a browser hashes the script with LF.
        let script = include_str!("page.js").replace("\r\n", "\n");
        let mut rows = Vec::new();
        for probed in &report.principles {
            rows.push(PageRow::of(probed, report, self.take_lists(probed, report)));
        }
        let page = Page {
            name: safe_line(&report.name),
            events: report.events,
            rows,
            footnotes: safe_lines(&footnotes(report)),
            script_hash: BASE64.encode(&Sha256::digest(&script)),
            script,
        };
        write_page(ui, &self.file, include_str!("page.html"), page)
    }
}

impl HtmlPage {
    /// What an author has to act on comes before the list of all findings.
    fn take_lists(&mut self, probed: &ProbedPrinciple, report: &ProbeReport) -> Vec<PageList> {
        let mut wanted = Vec::new();
        if let Some(comparison) = &probed.comparison {
            let counts = &comparison.expected;
            wanted.push(("Extra".to_owned(), BatchKind::Extra, counts.extra));
            wanted.push(("Missed".to_owned(), MISSED, counts.missed));
        }
        if let (Some(revision), Some(changes)) = (&report.against, &probed.changes) {
            let gained = safe_line(&format!("Gained since {revision}"));
            let lost = safe_line(&format!("Lost since {revision}"));
            wanted.push((gained, BatchKind::Gained, changes.gained_count));
            wanted.push((lost, BatchKind::Lost, changes.lost_count));
        }
        if probed.findings > 0 {
            wanted.push(("Findings".to_owned(), BatchKind::Found, probed.findings));
        }
        let mut lists = Vec::new();
        for (title, kind, count) in wanted {
            let kept = self.lists.remove(&(probed.id.clone(), kind));
            lists.push(PageList {
                title,
                count,
                findings: kept.map(Spread::finish).unwrap_or_default(),
            });
        }
        lists
    }
}

fn safe_lines(lines: &[String]) -> Vec<String> {
    lines.iter().map(|line| safe_line(line)).collect()
}

#[derive(Serialize)]
struct Page<'a> {
    name: String,
    events: usize,
    rows: Vec<PageRow<'a>>,
    footnotes: Vec<String>,
    script: String,
    script_hash: String,
}

#[derive(Serialize)]
struct PageRow<'a> {
    id: &'a str,
    title: String,
    summary: String,
    advice: String,
    ok: bool,
    selected: usize,
    fired: usize,
    unknown: usize,
    findings: usize,
    /// None when it had no chance to fire.
    percent: Option<String>,
    facts: Vec<String>,
    remarks: Vec<String>,
    lists: Vec<PageList>,
}

impl<'a> PageRow<'a> {
    fn of(probed: &'a ProbedPrinciple, report: &ProbeReport, lists: Vec<PageList>) -> Self {
        let advice = &probed.principle.advice;
        let mut facts = probed
            .comparison
            .as_ref()
            .map(agreement)
            .unwrap_or_default();
        facts.extend(effects(probed, report));
        facts.extend(why_not_run(probed).iter().map(|why| format!("It {why}.")));
        if let Some(run) = &probed.slowest {
            facts.push(format!("slowest: {:.1} ms, on {}", run.ms, run.path));
        }
        Self {
            id: &probed.id,
            title: safe_line(&advice.title),
            summary: safe_line(&advice.summary),
            advice: safe(&advice.text),
            ok: probed.is_ok(),
            selected: probed.selected,
            fired: probed.fired,
            unknown: probed.unknown,
            findings: probed.findings,
            percent: probed.percent().map(|percent| format!("{percent:.1}")),
            facts: safe_lines(&facts),
            remarks: safe_lines(&remarks(probed)),
            lists,
        }
    }
}

#[derive(Serialize)]
struct PageList {
    title: String,
    count: usize,
    findings: Vec<PageFinding>,
}

#[derive(Serialize)]
struct PageFinding {
    place: String,
    /// What the lines do not tell.
    notes: Vec<String>,
    /// What led to it in a transcript, as labels and texts.
    lead_up: Vec<(&'static str, String)>,
    lines: Vec<PageLine>,
}

impl PageFinding {
    fn of(ui: &Ui, batch: &FindingBatch, finding: &Finding) -> Self {
        let event = &batch.occurrence.event;
        let mut notes = Vec::new();
        if matches!(batch.kind, BatchKind::Missed(_)) && batch.kind != MISSED {
            notes.push(label(batch.kind).to_owned());
        }
        if batch.occurrence.origin.is_some() {
            notes.push(event.kind().name().to_owned());
        }
        if finding.removed {
            notes.push("removed".to_owned());
        }
        if let Some(file) = &finding.file {
            notes.push(format!("the file {file}"));
        } else if finding.line.is_none() && finding.matched.is_none() && event.file().is_some() {
            notes.push(event.quote(finding));
        }
        let lead_up = batch.lead_up.iter().flat_map(LeadUp::lines);
        let lines = event.excerpt(finding, LINES_AROUND).lines;
        Self {
            place: safe_line(&batch.occurrence.place_of(finding, &ui.cwd)),
            notes: safe_lines(&notes),
            lead_up: lead_up
                .map(|(label, text)| (label, safe_line(&text)))
                .collect(),
            lines: lines.iter().map(PageLine::of).collect(),
        }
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
    fn of(line: &ExcerptLine) -> Self {
        let [before, matched, after] = line.parts().map(safe);
        Self {
            number: line.number,
            hit: line.is_found,
            before,
            matched,
            after,
        }
    }
}
