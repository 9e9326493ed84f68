//! The parts of a principle that a source of events cannot reach, so that a probe says nothing
//! about them.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use wa_runtime::EventKind;

use crate::LoadedPrinciple;
use crate::replay::Source;

const ONLY_IN_TRANSCRIPTS: [EventKind; 4] = [
    EventKind::Prompt,
    EventKind::Command,
    EventKind::Output,
    EventKind::Tool,
];

/// A part of a principle that did not run, because the probe had no event for it.
#[derive(Serialize, JsonSchema)]
pub struct Untried {
    /// Handlers such as onCommand, or "removed lines".
    pub parts: Vec<&'static str>,
    pub needs: NeededFlag,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum NeededFlag {
    Commits,
    Transcripts,
}

impl fmt::Display for Untried {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fix = match self.needs {
            NeededFlag::Commits => "whole files remove nothing, so use --commits N",
            NeededFlag::Transcripts => "that takes an agent's work, so use --transcripts PATH",
        };
        write!(out, "did not run for {}: {fix}", self.parts.join(" and "))
    }
}

pub(super) fn untried(loaded: &LoadedPrinciple, source: &Source) -> Vec<Untried> {
    let mut all = Vec::new();
    if let Source::Folder(_) = source {
        let mut parts = Vec::new();
        if loaded.handles(EventKind::Write) && mentions_removed_lines(loaded) {
            parts.push("removed lines");
        }
        if loaded.handles(EventKind::Delete) {
            parts.push(EventKind::Delete.handler());
        }
        all.push(Untried {
            parts,
            needs: NeededFlag::Commits,
        });
    }
    if !source.is_transcripts() {
        let handled = ONLY_IN_TRANSCRIPTS
            .into_iter()
            .filter(|kind| loaded.handles(*kind));
        all.push(Untried {
            parts: handled.map(EventKind::handler).collect(),
            needs: NeededFlag::Transcripts,
        });
    }
    all.retain(|untried| !untried.parts.is_empty());
    all
}

/// Whether the code has `removed` as a property, as in `event.removed` or `{ written, removed }`.
/// A run cannot tell, since a detector may return before it looks. A wrong yes costs one remark.
fn mentions_removed_lines(loaded: &LoadedPrinciple) -> bool {
    let Some(built) = loaded
        .principle()
        .and_then(|principle| principle.built.as_ref())
    else {
        return false;
    };
    for source in built.bundle.sources() {
        for (offset, word) in source.text.match_indices("removed") {
            let before = &source.text[..offset];
            let after = &source.text[offset + word.len()..];
            let is_whole_word = !after.starts_with(char::is_alphanumeric);
            let is_in_braces = before.trim_end().ends_with(['{', ','])
                && after.trim_start().starts_with(['}', ',', ':', '=']);
            if is_whole_word && (before.ends_with('.') || is_in_braces) {
                return true;
            }
        }
    }
    false
}
