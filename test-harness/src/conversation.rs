//! A test's call of `conversation()`: the memory that its events share, and what each one did.

use wa_common::text::{quoted, shorten};
use wa_runtime::{Detail, Event, Judgement, Memory};

/// A failure shows only this many of the last events.
const MAX_SHOWN_STEPS: usize = 12;
const MAX_COMMAND_LENGTH: usize = 60;
const MAX_MEMORY_LENGTH: usize = 120;

pub(crate) struct TestConversation {
    pub memory: Memory,
    pub has_ended: bool,
    /// A line for each event: its verdict, and the memory if that changed.
    steps: Vec<String>,
}

impl TestConversation {
    /// `memory` is the JSON object to start from.
    pub fn begin(memory: &str) -> Self {
        Self {
            memory: serde_json::from_str(memory).unwrap_or_default(),
            has_ended: false,
            steps: Vec::new(),
        }
    }

    pub fn add(&mut self, event: &Event, judgement: &Judgement) {
        let number = self.steps.len() + 1;
        let mut step = format!("{number}. {}: {}", title(event), judgement.verdict.name());
        if let Some(memory) = &judgement.memory {
            let json = serde_json::to_string(memory).unwrap_or_default();
            step += &format!(", memory is now {}", shorten(&json, MAX_MEMORY_LENGTH));
            self.memory = memory.clone();
        }
        self.steps.push(step);
    }

    /// The last events, a line each.
    pub fn trace(&self) -> String {
        self.steps[self.steps.len().saturating_sub(MAX_SHOWN_STEPS)..].join("\n")
    }
}

/// A conversation has many commands, so each is told apart by its text.
fn title(event: &Event) -> String {
    let short = |text: &str| quoted(&shorten(text, MAX_COMMAND_LENGTH));
    match &event.detail {
        Detail::Result {
            command, status, ..
        } => {
            format!("result {} ({})", short(command), status.name())
        }
        Detail::Output { command, .. } => format!("output of {}", short(command)),
        Detail::Command { .. } | Detail::Prompt { .. } => {
            format!("{} {}", event.title(), short(&event.text))
        }
        Detail::Tool { server, tool, .. } => format!("tool {server}/{tool}"),
        Detail::Write { .. } | Detail::Read(_) | Detail::Delete(_) | Detail::Stop { .. } => {
            event.title()
        }
    }
}
