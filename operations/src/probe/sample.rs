//! The findings of one principle on one event, with enough of the text to show them.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use wa_activity::Occurrence;
use wa_common::text::{first_units, shorten, trim};
use wa_runtime::message::bullets;
use wa_runtime::{Detail, Event, EventKind, Finding};

const MOST_LINES_OF_A_RANGE: usize = 9;
const LONGEST_LINE: usize = 300;
const LONGEST_SUBJECT: usize = 80;
const SHORT_COMMIT_ID: usize = 8;

pub struct NumberedLine {
    pub number: usize,
    pub text: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Sample {
    /// Null for an event that is not about a file.
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    #[serde(flatten)]
    pub recorded: Option<RecordedPlace>,
    pub findings: Vec<Finding>,
    /// The start of the command or of the prompt, or the name of the tool.
    #[serde(skip)]
    pub subject: Option<String>,
    /// The findings as the agent would read them.
    #[serde(skip)]
    pub places: Vec<String>,
    /// For each finding, its lines and the ones around them.
    #[serde(skip)]
    pub excerpts: Vec<Vec<NumberedLine>>,
}

/// Where a transcript records an event.
#[derive(Serialize, JsonSchema)]
pub struct RecordedPlace {
    pub transcript: Arc<str>,
    pub line: usize,
    pub event: EventKind,
}

impl Sample {
    pub(super) fn new(occurrence: &Occurrence, findings: Vec<Finding>) -> Self {
        let event = &occurrence.event;
        let commit = occurrence.commit.as_deref();
        Self {
            path: event.path().map(str::to_owned),
            recorded: occurrence.origin.as_ref().map(|origin| RecordedPlace {
                transcript: origin.transcript.clone(),
                line: origin.line,
                event: event.kind(),
            }),
            subject: subject(event),
            commit: commit.map(|id| first_units(id, SHORT_COMMIT_ID).to_owned()),
            places: bullets(event, &findings),
            excerpts: findings
                .iter()
                .map(|finding| excerpt(event, finding))
                .collect(),
            findings,
        }
    }

    /// The path, with the commit or the place in a transcript.
    pub fn title(&self) -> String {
        let path = self.path.as_deref().unwrap_or_default();
        if let Some(RecordedPlace {
            transcript,
            line,
            event,
        }) = &self.recorded
        {
            let subject = self.subject.as_deref().unwrap_or(path);
            return format!("{transcript}:{line}: {} {subject}", event.name());
        }
        match &self.commit {
            Some(commit) => format!("{path} at {commit}"),
            None => path.to_owned(),
        }
    }
}

fn subject(event: &Event) -> Option<String> {
    let quote = |text: &str| format!("`{}`", shorten(trim(text), LONGEST_SUBJECT));
    match &event.detail {
        Detail::Write { .. } | Detail::Read(_) | Detail::Delete(_) => None,
        Detail::Prompt { .. } | Detail::Command { .. } => Some(quote(&event.text)),
        Detail::Output { command, .. } => Some(format!("of {}", quote(command))),
        Detail::Tool { server, tool, .. } => {
            Some(shorten(&format!("{server}/{tool}"), LONGEST_SUBJECT))
        }
    }
}

/// In an event without a file, a finding that names no line is shown where its match is.
fn line_to_show(event: &Event, finding: &Finding) -> Option<usize> {
    if finding.line.is_some() || event.file().is_some() {
        return finding.line;
    }
    let offset = finding
        .matched
        .as_ref()
        .and_then(|matched| event.text.find(matched));
    Some(event.text[..offset.unwrap_or(0)].matches('\n').count() + 1)
}

fn excerpt(event: &Event, finding: &Finding) -> Vec<NumberedLine> {
    let Some(first) = line_to_show(event, finding) else {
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
