//! Findings as SARIF 2.1.0, which code scanning and editors read. Each principle is a rule.
//!
//! GitHub refuses a whole file for one result without a location, or for a run that is too long.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use wa_activity::Occurrence;
use wa_bundler::ADVICE_FILE;
use wa_common::files::{absolute, slashed};
use wa_operations::probe::{BatchKind, FindingBatch, ProbeReport, ProbeRequest};
use wa_operations::replay::PrincipleInfo;
use wa_operations::review::{ReviewReport, ReviewRequest};
use wa_operations::try_event::{TryPart, TryReport, TryRequest};
use wa_operations::{OperationError, Report, Result, write_file};
use wa_runtime::Finding;

use super::{Reporter, github};
use crate::ui::Ui;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
/// What GitHub takes in one run, and in one file.
const MAX_RESULTS: usize = 25_000;
const MAX_RUNS: usize = 20;
const NOT_IN_A_URI: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

pub struct SarifFile {
    file: PathBuf,
    /// Each result is kept as its JSON, which takes the least memory.
    results: Vec<Box<RawValue>>,
}

impl Reporter<ProbeRequest> for SarifFile {
    fn part(&mut self, ui: &Ui, batch: &FindingBatch) {
        if batch.kind == BatchKind::Found {
            self.add(
                ui,
                &batch.principle,
                &batch.occurrence,
                &batch.findings,
                "warning",
            );
        }
    }

    fn finish(&mut self, ui: &Ui, report: &ProbeReport) -> Result<()> {
        let all_ran = report.principles.iter().all(|probed| probed.unknown == 0);
        let principles = report.principles.iter().map(|probed| &probed.principle);
        self.write(ui, principles, all_ran && report.broken.is_empty())
    }
}

impl Reporter<TryRequest> for SarifFile {
    fn part(&mut self, ui: &Ui, part: &TryPart) {
        if let TryPart::Event(tried) = part {
            for result in &tried.results {
                self.add(
                    ui,
                    &result.principle,
                    &tried.occurrence,
                    &result.findings,
                    "warning",
                );
            }
        }
    }

    fn finish(&mut self, ui: &Ui, report: &TryReport) -> Result<()> {
        self.write(ui, report.principles.iter(), report.is_ok())
    }
}

impl Reporter<ReviewRequest> for SarifFile {
    fn finish(&mut self, ui: &Ui, report: &ReviewReport) -> Result<()> {
        for found in &report.findings {
            let level = if found.pointer { "note" } else { "error" };
            let finding = std::slice::from_ref(&found.finding);
            self.add(ui, &found.principle, &found.occurrence, finding, level);
        }
        let all_ran = report.unknown.is_empty() && report.broken.is_empty();
        self.write(ui, report.principles.iter(), all_ran)
    }
}

impl SarifFile {
    pub fn new(file: PathBuf) -> Self {
        let results = Vec::new();
        Self { file, results }
    }

    fn add(
        &mut self,
        ui: &Ui,
        principle: &PrincipleInfo,
        occurrence: &Occurrence,
        findings: &[Finding],
        level: &str,
    ) {
        for finding in findings {
            let location = Location::of(occurrence, finding);
            let is_in_the_file = location.is_some() && finding.line.is_some() && !finding.removed;
            let location = location.unwrap_or_else(|| {
                let advice = principle.folder.join(ADVICE_FILE);
                Location::new(&github::path_of(ui, &advice), Some(1..=1))
            });
            let mut text = format!("{}: {}", principle.advice.title, principle.advice.summary);
            if !is_in_the_file || occurrence.origin.is_some() {
                text += &format!(" ({})", occurrence.event.quote(finding));
            }
            let result = SarifResult {
                rule_id: &principle.id,
                level,
                // In a message, brackets would make a link.
                message: Text {
                    text: text.replace('[', "\\[").replace(']', "\\]"),
                },
                locations: [location],
                properties: occurrence
                    .commit
                    .as_deref()
                    .map(|commit| InCommit { commit }),
            };
            self.results.extend(to_raw_value(&result));
        }
    }

    fn write<'a>(
        &self,
        ui: &Ui,
        principles: impl Iterator<Item = &'a Arc<PrincipleInfo>>,
        execution_successful: bool,
    ) -> Result<()> {
        let driver = Driver {
            name: "wa",
            version: env!("CARGO_PKG_VERSION"),
            rules: principles.map(|principle| Rule::of(principle)).collect(),
        };
        let mut chunks: Vec<_> = self.results.chunks(MAX_RESULTS).collect();
        chunks.resize(chunks.len().max(1), &[]);
        if chunks.len() > MAX_RUNS {
            let limit = MAX_RUNS * MAX_RESULTS;
            ui.tell(format!(
                "The SARIF has the first {limit} findings, the most that GitHub takes."
            ));
        }
        let runs = chunks.into_iter().take(MAX_RUNS).enumerate();
        let runs = runs.map(|(index, results)| Run {
            tool: Tool { driver: &driver },
            invocations: [Invocation {
                execution_successful,
            }],
            // GitHub takes several runs of one tool only if each has a category of its own.
            automation_details: (index > 0).then(|| Category {
                id: format!("wa/part-{}/", index + 1),
            }),
            results,
        });
        let log = Log {
            schema: SCHEMA,
            version: "2.1.0",
            runs: runs.collect(),
        };
        let path = absolute(&ui.cwd, &self.file);
        let mut json =
            serde_json::to_vec(&log).map_err(|cause| OperationError::cannot_write(&path, cause))?;
        json.push(b'\n');
        write_file(&path, json)
    }
}

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'a str,
    version: &'a str,
    runs: Vec<Run<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    tool: Tool<'a>,
    invocations: [Invocation; 1],
    #[serde(skip_serializing_if = "Option::is_none")]
    automation_details: Option<Category>,
    results: &'a [Box<RawValue>],
}

#[derive(Serialize)]
struct Category {
    id: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Invocation {
    execution_successful: bool,
}

#[derive(Serialize)]
struct Tool<'a> {
    driver: &'a Driver<'a>,
}

#[derive(Serialize)]
struct Driver<'a> {
    name: &'a str,
    version: &'a str,
    rules: Vec<Rule<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Rule<'a> {
    id: &'a str,
    short_description: Text,
    full_description: Text,
    help: Help<'a>,
}

impl<'a> Rule<'a> {
    fn of(principle: &'a PrincipleInfo) -> Self {
        let advice = &principle.advice;
        Self {
            id: &principle.id,
            short_description: Text {
                text: advice.title.clone(),
            },
            full_description: Text {
                text: advice.summary.clone(),
            },
            help: Help {
                text: &advice.text,
                markdown: &advice.text,
            },
        }
    }
}

#[derive(Serialize)]
struct Text {
    text: String,
}

#[derive(Serialize)]
struct Help<'a> {
    text: &'a str,
    markdown: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifResult<'a> {
    rule_id: &'a str,
    level: &'a str,
    message: Text,
    locations: [Location; 1],
    #[serde(skip_serializing_if = "Option::is_none")]
    properties: Option<InCommit<'a>>,
}

#[derive(Serialize)]
struct InCommit<'a> {
    commit: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    physical_location: PhysicalLocation,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: ArtifactLocation,
    #[serde(skip_serializing_if = "Option::is_none")]
    region: Option<Region>,
}

#[derive(Serialize)]
struct ArtifactLocation {
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: usize,
    end_line: usize,
}

impl Location {
    /// None for a prompt, a command or a tool call that no transcript records.
    fn of(occurrence: &Occurrence, finding: &Finding) -> Option<Self> {
        let (path, lines) = match &occurrence.origin {
            Some(origin) => (
                slashed(origin.transcript.as_ref().as_ref()),
                Some(origin.line..=origin.line),
            ),
            // The number of a removed line would point at another line of today's file.
            None if finding.removed => (occurrence.path_in_repository()?, None),
            None => (
                occurrence.path_in_repository()?,
                Some(occurrence.event.lines_of(finding)),
            ),
        };
        Some(Self::new(&path, lines))
    }

    fn new(path: &str, lines: Option<RangeInclusive<usize>>) -> Self {
        let uri = utf8_percent_encode(path, NOT_IN_A_URI).to_string();
        let physical_location = PhysicalLocation {
            artifact_location: ArtifactLocation { uri },
            region: lines.map(|lines| Region {
                start_line: *lines.start(),
                end_line: *lines.end(),
            }),
        };
        Self { physical_location }
    }
}
