//! What came before an event in a transcript. Without it, a finding on a commit cannot be judged.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use wa_activity::{Occurrence, transcript};
use wa_common::text::{first_units, shorten};
use wa_runtime::{Detail, Memory};

use super::places::RecordedPlace;
use super::run::{JudgedStep, Memories};
use super::{LoadedPrinciple, Runner};
use crate::Result;

const MAX_ACTIONS: usize = 5;
const MAX_ACTION_LENGTH: usize = 120;
const MAX_PROMPT_LENGTH: usize = 300;

/// What led to a finding in a transcript.
#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct LeadUp {
    /// The start of the last prompt.
    pub prompt: Option<String>,
    /// The last actions since then, the oldest first.
    pub actions: Vec<String>,
    /// What the principle remembered, if it has memory. It is empty while nothing has changed.
    pub memory: Option<Memory>,
}

impl LeadUp {
    /// The prompt, the actions and the memory, each with a label for people. A long memory is cut.
    pub fn lines(&self) -> Vec<(&'static str, String)> {
        let cut = |(label, text): (_, String)| (label, shorten(&text, MAX_PROMPT_LENGTH));
        self.lines_with_whole_memory()
            .into_iter()
            .map(cut)
            .collect()
    }

    pub fn lines_with_whole_memory(&self) -> Vec<(&'static str, String)> {
        let mut lines = Vec::from_iter(self.prompt.clone().map(|prompt| ("prompt", prompt)));
        lines.extend(self.actions.iter().map(|action| ("then", action.clone())));
        if let Some(memory) = &self.memory {
            let mut text = "the initial values".to_owned();
            if !memory.is_empty() {
                text = serde_json::to_string(memory).unwrap_or_default();
            }
            lines.push(("memory", text));
        }
        lines
    }

    pub(super) fn add(&mut self, occurrence: &Occurrence) {
        let event = &occurrence.event;
        let action = match &event.detail {
            Detail::Prompt { .. } if !occurrence.is_prompt_of_user() => {
                format!("subagent: {}", on_one_line(&event.text, MAX_ACTION_LENGTH))
            }
            Detail::Prompt { .. } => {
                self.prompt = Some(on_one_line(&event.text, MAX_PROMPT_LENGTH));
                self.actions.clear();
                return;
            }
            Detail::Output { .. } => return,
            Detail::Command { .. } => command_line(&event.text),
            Detail::Result {
                command, status, ..
            } => {
                let command = command_line(command);
                self.actions.pop_if(|last| *last == command);
                format!("{command} ({})", status.name())
            }
            Detail::Tool { server, tool, .. } => format!("tool {server}/{tool}"),
            Detail::Stop { .. } => "end of the turn".to_owned(),
            Detail::Write { .. } | Detail::Read(_) | Detail::Delete(_) => event.title(),
        };
        if self.actions.len() == MAX_ACTIONS {
            self.actions.remove(0);
        }
        self.actions.push(action);
    }
}

fn command_line(command: &str) -> String {
    format!("$ {}", on_one_line(command, MAX_ACTION_LENGTH))
}

fn on_one_line(text: &str, max_length: usize) -> String {
    let start = first_units(text.trim_start(), max_length * 4);
    let words: Vec<&str> = start.split_whitespace().collect();
    shorten(&words.join(" "), max_length)
}

/// Plays the transcript up to `place`, and returns what the events before it left behind.
pub(super) fn before(
    place: &RecordedPlace,
    principles: &[Arc<LoadedPrinciple>],
    cwd: &Path,
) -> Result<(LeadUp, Memories)> {
    let (mut lead_up, mut memories) = (LeadUp::default(), Memories::new());
    let Some(origin) = &place.occurrence.origin else {
        return Ok((lead_up, memories));
    };
    let path = Path::new(&*origin.transcript);
    let recorded = transcript::open_with_relatives(cwd, path, origin.line, place.dir.as_deref())?;
    let mut with_memory = principles.to_vec();
    with_memory.retain(|loaded| loaded.uses_memory());
    let runner = Runner::new(&with_memory);
    let mut conversation = None;
    runner.for_each(recorded.activity, |step| {
        let JudgedStep::Event(mut judged) = step else {
            return ControlFlow::Continue(());
        };
        // A log of the hook holds many conversations.
        let origin = judged.occurrence.origin.as_ref();
        let own = origin.map(|origin| origin.conversation.clone());
        if conversation != own {
            (lead_up, memories, conversation) = (LeadUp::default(), Memories::new(), own);
        }
        if is_same_event(&judged.occurrence, &place.occurrence) {
            return ControlFlow::Break(());
        }
        runner.run_waiting(&mut judged, &mut memories);
        lead_up.add(&judged.occurrence);
        ControlFlow::Continue(())
    });
    Ok((lead_up, memories))
}

fn is_same_event(one: &Occurrence, other: &Occurrence) -> bool {
    let record = |occurrence: &Occurrence| {
        let origin = occurrence.origin.as_ref()?;
        Some((origin.transcript.clone(), origin.line, origin.action))
    };
    record(one) == record(other) && one.event == other.event
}
