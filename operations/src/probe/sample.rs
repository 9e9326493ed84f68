//! The findings of one principle on one event, with enough of the text to show them.

use schemars::JsonSchema;
use serde::Serialize;
use wa_activity::Occurrence;
use wa_common::text::{first_units, shorten};
use wa_runtime::message::bullets;
use wa_runtime::{Event, Finding};

const MOST_LINES_OF_A_RANGE: usize = 9;
const LONGEST_LINE: usize = 300;
const SHORT_COMMIT_ID: usize = 8;

pub struct NumberedLine {
    pub number: usize,
    pub text: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Sample {
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    pub findings: Vec<Finding>,
    /// The findings as the agent would read them.
    #[serde(skip)]
    pub places: Vec<String>,
    /// For each finding, its lines and the ones around them.
    #[serde(skip)]
    pub excerpts: Vec<Vec<NumberedLine>>,
}

impl Sample {
    pub(super) fn new(occurrence: &Occurrence, findings: Vec<Finding>) -> Self {
        let event = &occurrence.event;
        let commit = occurrence.commit.as_deref();
        Self {
            path: event.path().unwrap_or_default().to_owned(),
            commit: commit.map(|id| first_units(id, SHORT_COMMIT_ID).to_owned()),
            places: bullets(event, &findings),
            excerpts: findings
                .iter()
                .map(|finding| excerpt(event, finding))
                .collect(),
            findings,
        }
    }

    /// The path, and the commit if there is one.
    pub fn title(&self) -> String {
        match &self.commit {
            Some(commit) => format!("{} at {commit}", self.path),
            None => self.path.clone(),
        }
    }
}

fn excerpt(event: &Event, finding: &Finding) -> Vec<NumberedLine> {
    let Some(first) = finding.line else {
        return Vec::new();
    };
    let last = finding
        .end_line
        .unwrap_or(first)
        .min(first + MOST_LINES_OF_A_RANGE - 1);
    let mut lines = Vec::new();
    for number in first.saturating_sub(1)..=last + 1 {
        if let Some(text) = event.line(number, finding.removed) {
            lines.push(NumberedLine {
                number,
                text: shorten(text.trim_end(), LONGEST_LINE),
            });
        }
    }
    lines
}
