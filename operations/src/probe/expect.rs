//! `wa probe --expect`: compares one principle's findings with the places that a linter found.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use wa_activity::{Input, Occurrence};
use wa_common::files::{absolute, shown};
use wa_common::text::counted;
use wa_runtime::{Finding, Judgement};
use wa_test_harness::answers::{Position, share};

use super::expected_places::{self, ExpectedPlaces, file_key};
use super::{BatchKind, MissReason, ProbeRequest};
use crate::replay::Source;
use crate::{OperationError, Result};

/// Without `all`, the report lists no more extra places than this, and no more missed ones.
const MAX_LISTED: usize = 100;

#[derive(Default, Serialize, JsonSchema)]
pub struct Comparison {
    pub expected: Agreement,
    pub disagreements: Disagreements,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Agreement {
    /// The findings whose line or range holds an expected line.
    pub agreed: usize,
    pub extra: usize,
    /// The expected lines that no finding holds.
    pub missed: usize,
    /// The share of the findings that agree, from 0 to 1. It is 0 without a finding.
    pub precision: f64,
    /// The share of the expected lines that were found. It is 0 without an expected line.
    pub recall: f64,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Disagreements {
    pub extra: Vec<Disagreement>,
    pub missed: Vec<Disagreement>,
    pub missed_by_cap: usize,
    pub missed_by_unknown: usize,
    /// The expected lines in files on which the detector did not run. They count in no share.
    pub unselected: usize,
    pub first_unselected: Option<String>,
    /// A sentence for each minimum that is not reached.
    pub shortfalls: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Disagreement {
    pub place: String,
    pub quote: String,
    /// Why a missed place was missed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<MissReason>,
}

pub(super) struct Comparer {
    file: PathBuf,
    /// The places in the files that the detector has not run on yet.
    waiting: ExpectedPlaces,
    /// How many expected lines some finding holds.
    found_lines: usize,
    max_listed: usize,
    min_precision: Option<f64>,
    min_recall: Option<f64>,
    comparison: Comparison,
}

impl Comparer {
    /// None when the request asks for no comparison.
    pub(super) fn of(
        request: &ProbeRequest,
        cwd: &Path,
        source: &Source,
        principles: usize,
    ) -> Result<Option<Self>> {
        let minimums = [request.min_precision, request.min_recall];
        for minimum in minimums.into_iter().flatten() {
            if !(0.0..=100.0).contains(&minimum) {
                let message = format!("{minimum} is not a percentage");
                return Err(OperationError::usage(message, "give 0 to 100"));
            }
        }
        let Some(file) = &request.expect else {
            if minimums.iter().any(Option::is_some) {
                return Err(OperationError::usage(
                    "precision and recall need something to compare with",
                    "add --expect FILE",
                ));
            }
            return Ok(None);
        };
        let Source::Folder(dir) = source else {
            return Err(OperationError::usage(
                "--expect compares the files as they are now",
                "leave out --commits and --transcripts",
            ));
        };
        if principles > 1 {
            return Err(OperationError::usage(
                format!("--expect compares one principle, and {principles} are chosen"),
                "name one with -p",
            ));
        }
        let input = match Input::named(file) {
            Input::StandardInput if request.has_standard_input => Input::StandardInput,
            Input::StandardInput | Input::File(_) => Input::File(absolute(cwd, file)),
        };
        Ok(Some(Self {
            file: file.clone(),
            waiting: expected_places::read(&input, file, cwd, &absolute(cwd, dir))?,
            found_lines: 0,
            max_listed: if request.all { usize::MAX } else { MAX_LISTED },
            min_precision: request.min_precision,
            min_recall: request.min_recall,
            comparison: Comparison::default(),
        }))
    }

    /// Takes a run of the detector, and returns its extra findings and the lines that it missed.
    pub(super) fn add(
        &mut self,
        occurrence: &Occurrence,
        judgement: &Judgement,
        cwd: &Path,
    ) -> Vec<(BatchKind, Finding)> {
        let event = &occurrence.event;
        let path = event.file().map(|file| file_key(Path::new(&file.path)));
        let expected = path.and_then(|path| self.waiting.remove(&path));
        let expected = expected.unwrap_or_default();

        let mut differences = Vec::new();
        let mut ranges = Vec::new();
        for finding in &judgement.findings {
            let lines = event.lines_of(finding);
            if expected.range(lines.clone()).next().is_some() {
                self.comparison.expected.agreed += 1;
            } else {
                differences.push((BatchKind::Extra, finding.clone()));
            }
            ranges.push(lines);
        }
        for (line, is_required) in expected {
            if ranges.iter().any(|lines| lines.contains(&line)) {
                self.found_lines += 1;
                continue;
            }
            let reason = if judgement.stop.is_some() {
                MissReason::Unknown
            } else if judgement.cap_may_hide(event, line) {
                MissReason::Cap
            } else {
                MissReason::Overlooked
            };
            if is_required {
                differences.push((BatchKind::Missed(reason), Position::Line(line).as_finding()));
            }
        }
        for (kind, finding) in &differences {
            self.count(*kind, occurrence, finding, cwd);
        }
        differences
    }

    fn count(&mut self, kind: BatchKind, occurrence: &Occurrence, finding: &Finding, cwd: &Path) {
        let Comparison {
            expected,
            disagreements,
        } = &mut self.comparison;
        let (list, reason) = if let BatchKind::Missed(reason) = kind {
            expected.missed += 1;
            disagreements.missed_by_cap += usize::from(reason == MissReason::Cap);
            disagreements.missed_by_unknown += usize::from(reason == MissReason::Unknown);
            (&mut disagreements.missed, Some(reason))
        } else {
            expected.extra += 1;
            (&mut disagreements.extra, None)
        };
        if list.len() < self.max_listed {
            list.push(Disagreement {
                place: occurrence.place_of(finding, cwd),
                quote: occurrence.event.quote(finding),
                reason,
            });
        }
    }

    pub(super) fn finish(mut self, id: &str, cwd: &Path) -> Result<Comparison> {
        let Comparison {
            expected,
            disagreements,
        } = &mut self.comparison;
        disagreements.unselected = self.waiting.values().map(|lines| lines.len()).sum();
        disagreements.first_unselected = self.waiting.keys().next().map(|path| shown(cwd, path));
        if let Some(first) = &disagreements.first_unselected
            && self.found_lines + expected.missed == 0
        {
            return Err(OperationError::usage(
                format!(
                    "{} has {}, and {id} selects none of their files, such as {first}",
                    self.file.display(),
                    counted(disagreements.unselected, "place")
                ),
                "see that its paths are absolute or start at the probed folder, that git does not \
                 ignore them, and that the globs take them",
            ));
        }
        expected.precision = share(expected.agreed, expected.extra).unwrap_or(0.0);
        expected.recall = share(self.found_lines, expected.missed).unwrap_or(0.0);
        for (name, reached, minimum) in [
            ("precision", expected.precision, self.min_precision),
            ("recall", expected.recall, self.min_recall),
        ] {
            if let Some(minimum) = minimum
                && reached < minimum / 100.0
            {
                let shortfall = format!("The {name} is below the minimum of {minimum}%.");
                disagreements.shortfalls.push(shortfall);
            }
        }
        Ok(self.comparison)
    }
}
