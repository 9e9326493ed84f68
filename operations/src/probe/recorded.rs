//! What a probe of transcripts counts beyond a probe of files: the kinds of events, what the
//! principles would have put into the context, and what could not be read.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use wa_activity::ParseProblem;
use wa_common::text::{counted, shorten};
use wa_runtime::{EventKind, Verdict};

use wa_runtime::disk::NoEvent;

use super::ProbedPrinciple;
use crate::LoadedPrinciple;
use crate::replay::{Fact, JudgedEvent, Outcome, Record, Replayed};

const MAX_BAD_LINES: usize = 100;
const MAX_NAMED: usize = 10;
const MAX_NAMED_LINES_OF_A_FILE: usize = 3;
const MAX_REASON_LENGTH: usize = 300;

/// A number for each kind of event.
#[derive(Serialize, JsonSchema)]
pub struct KindCounts(#[schemars(with = "BTreeMap<String, usize>")] BTreeMap<EventKind, usize>);

/// The order in which an agent meets the events.
const KINDS: [EventKind; 9] = [
    EventKind::Prompt,
    EventKind::Command,
    EventKind::Output,
    EventKind::Write,
    EventKind::Read,
    EventKind::Delete,
    EventKind::Tool,
    EventKind::Result,
    EventKind::Stop,
];

impl Default for KindCounts {
    /// The plugin's events are always listed, and those of `wa:conversation` only once they count.
    fn default() -> Self {
        let of_plugin = KINDS.into_iter().filter(|kind| !is_own_event(*kind));
        Self(of_plugin.map(|kind| (kind, 0)).collect())
    }
}

impl KindCounts {
    pub fn all(&self) -> [(EventKind, usize); 9] {
        KINDS.map(|kind| (kind, self.0.get(&kind).copied().unwrap_or_default()))
    }

    fn add(&mut self, kind: EventKind) {
        *self.0.entry(kind).or_default() += 1;
    }
}

fn is_own_event(kind: EventKind) -> bool {
    matches!(kind, EventKind::Result | EventKind::Stop)
}

/// What the transcripts held.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RecordedWork {
    /// How many conversations had an event.
    pub conversations: usize,
    pub kinds: KindCounts,
    /// How many commands failed and printed something that the agent hands to no detector.
    pub failed_commands: usize,
    pub bad_line_count: usize,
    /// The first lines that were skipped.
    pub bad_lines: Vec<UnreadLine>,
    pub without_events: Vec<UnreadFile>,
    /// How many calls of each tool `wa` cannot read, by the tool's name.
    pub unread_calls: BTreeMap<String, usize>,
}

impl RecordedWork {
    pub(crate) fn add_parse_problem(&mut self, problem: &ParseProblem) {
        match problem {
            ParseProblem::Line { file, line, why } => {
                self.bad_line_count += 1;
                if self.bad_lines.len() < MAX_BAD_LINES {
                    self.bad_lines.push(UnreadLine {
                        transcript: file.clone(),
                        line: *line,
                        reason: shorten(&why.to_string(), MAX_REASON_LENGTH),
                    });
                }
            }
            ParseProblem::File { file, why } => self.without_events.push(UnreadFile {
                transcript: file.clone(),
                reason: why.to_string(),
            }),
            ParseProblem::UnreadCalls { name, count, .. } => {
                *self.unread_calls.entry(name.clone()).or_default() += count;
            }
            // Only `wa try` looks for these.
            ParseProblem::UnknownKey { .. } => {}
        }
    }

    /// What could not be read, in a few lines.
    pub fn unread(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for file in self.without_events.iter().take(MAX_NAMED) {
            lines.push(format!("{} has no event: {}", file.transcript, file.reason));
        }
        if self.without_events.len() > MAX_NAMED {
            let more = self.without_events.len() - MAX_NAMED;
            lines.push(format!("… and {more} more files without an event"));
        }
        let of_files = self.bad_lines.chunk_by(|a, b| a.transcript == b.transcript);
        let named = of_files.flat_map(|bad| bad.iter().take(MAX_NAMED_LINES_OF_A_FILE));
        let named = Vec::from_iter(named.take(MAX_NAMED));
        for bad in &named {
            lines.push(format!(
                "{}:{} was skipped: {}",
                bad.transcript, bad.line, bad.reason
            ));
        }
        if self.bad_line_count > named.len() {
            let count = self.bad_line_count;
            lines.push(format!("… {count} lines were skipped in all"));
        }
        if !self.unread_calls.is_empty() {
            let mut calls = Vec::from_iter(&self.unread_calls);
            calls.sort_by_key(|(_, count)| Reverse(**count));
            let named = calls.iter().take(MAX_NAMED);
            let named = Vec::from_iter(named.map(|(name, count)| format!("{count} of {name}")));
            let total = counted(self.unread_calls.values().sum(), "call");
            let more = if calls.len() > MAX_NAMED { ", …" } else { "" };
            lines.push(format!(
                "wa cannot read {total}: {}{more}",
                named.join(", ")
            ));
        }
        lines
    }
}

#[derive(Serialize, JsonSchema)]
pub struct UnreadLine {
    pub transcript: Arc<str>,
    pub line: usize,
    pub reason: String,
}

#[derive(Serialize, JsonSchema)]
pub struct UnreadFile {
    pub transcript: Arc<str>,
    pub reason: String,
}

/// What one principle would have done in the transcripts.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RecordedEffect {
    pub fired_by_kind: KindCounts,
    /// The bytes that it would have put into the context, in all conversations together.
    pub context_bytes: usize,
    pub worst_conversation: Option<WorstConversation>,
    /// How often it would have fired on the output of a failed command, which it does not see.
    pub fired_on_failed_commands: usize,
    /// It asked for project files, and no folder was given.
    pub lacked_project_files: bool,
    /// How many actions it would have stopped, or asked the user about.
    pub blocked: usize,
    /// How often it would have given the agent an extra turn.
    pub sent_back: usize,
    pub outcomes: OutcomeCounts,
    /// How many edits it did not get, since their files could not be rebuilt. It is counted only
    /// for a principle with memory, whose later verdicts may be wrong for lack of them.
    pub missed_edits: usize,
}

/// What became of a principle's findings.
#[derive(Default, Serialize, JsonSchema)]
pub struct OutcomeCounts {
    /// These three count the findings in written files.
    pub fixed: usize,
    pub left: usize,
    pub unknown: usize,
    /// The other events on which it fired after that context had had its advice.
    pub repeated: usize,
}

impl OutcomeCounts {
    pub(crate) fn of(&mut self, outcome: Outcome) -> &mut usize {
        match outcome {
            Outcome::Fixed => &mut self.fixed,
            Outcome::Left => &mut self.left,
            Outcome::Unknown => &mut self.unknown,
        }
    }
}

/// The conversation into which a principle would have put the most.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorstConversation {
    pub transcript: Arc<str>,
    pub context_bytes: usize,
}

pub(super) struct RecordedTally {
    work: RecordedWork,
    /// This and the other lists have an entry for each of today's principles.
    effects: Vec<RecordedEffect>,
    /// The bytes in the conversation of `transcript`.
    bytes: Vec<usize>,
    transcript: Option<Arc<str>>,
    principles: Vec<Arc<LoadedPrinciple>>,
}

impl RecordedTally {
    pub(super) fn new(principles: &[Arc<LoadedPrinciple>]) -> Self {
        Self {
            work: RecordedWork::default(),
            effects: principles.iter().map(|_| Default::default()).collect(),
            bytes: vec![0; principles.len()],
            transcript: None,
            principles: principles.to_vec(),
        }
    }

    /// Results and ends of turns count only where some principle handles them, so that other
    /// principles get the figures that the plugin's events give.
    pub(super) fn counts(&self, judged: &JudgedEvent) -> bool {
        !is_own_event(judged.occurrence.event.kind()) || !judged.runs.is_empty()
    }

    pub(super) fn add(&mut self, replayed: &Replayed) {
        match replayed {
            Replayed::ConversationStart(transcript) => {
                self.end_conversation();
                self.transcript = Some(transcript.clone());
                self.work.conversations += 1;
            }
            Replayed::Event(judged) if self.counts(judged) => {
                let kind = judged.occurrence.event.kind();
                self.work.kinds.add(kind);
                self.count_runs(judged, |effect| effect.fired_by_kind.add(kind));
            }
            Replayed::HiddenOutput(judged) => {
                self.work.failed_commands += 1;
                self.count_runs(judged, |effect| effect.fired_on_failed_commands += 1);
            }
            Replayed::Skipped(skipped) if matches!(skipped.why, NoEvent::NotRebuilt) => {
                for (effect, loaded) in self.effects.iter_mut().zip(&self.principles) {
                    let is_missed = loaded.uses_memory() && loaded.handles(EventKind::Write);
                    effect.missed_edits += usize::from(is_missed);
                }
            }
            Replayed::ParseProblem(problem) => self.work.add_parse_problem(problem),
            Replayed::Record(record) => self.add_record(record),
            _ => {}
        }
    }

    pub(super) fn finish(mut self, principles: &mut [ProbedPrinciple]) -> RecordedWork {
        self.end_conversation();
        for (probed, effect) in principles.iter_mut().zip(self.effects) {
            probed.effect = Some(effect);
        }
        self.work
    }

    fn count_runs(&mut self, judged: &JudgedEvent, count_firing: impl Fn(&mut RecordedEffect)) {
        let origin = judged.occurrence.origin.as_ref();
        let has_project_files = origin.is_none_or(|origin| origin.has_project_files);
        for run in &judged.runs {
            let Some(effect) = self.effects.get_mut(run.principle) else {
                continue;
            };
            effect.lacked_project_files |= run.judgement.used_files && !has_project_files;
            if run.judgement.verdict == Verdict::Fired {
                count_firing(effect);
            }
        }
    }

    fn add_record(&mut self, record: &Record) {
        let Some(effect) = self.effects.get_mut(record.principle) else {
            return;
        };
        match record.fact {
            Fact::Followed { .. } => effect.outcomes.left += 1,
            Fact::Outcome { before, now, .. } => {
                *effect.outcomes.of(before) -= 1;
                *effect.outcomes.of(now) += 1;
            }
            Fact::Fired { is_repeat, .. } => effect.outcomes.repeated += usize::from(is_repeat),
            Fact::Blocked(_) => effect.blocked += 1,
            Fact::SentBack => effect.sent_back += 1,
            Fact::Shown(bytes) => self.bytes[record.principle] += bytes,
            Fact::Failed(_) => {}
        }
    }

    fn end_conversation(&mut self) {
        let Some(transcript) = self.transcript.take() else {
            return;
        };
        for (effect, bytes) in self.effects.iter_mut().zip(&mut self.bytes) {
            let context_bytes = std::mem::take(bytes);
            effect.context_bytes += context_bytes;
            let worst = effect.worst_conversation.as_ref();
            if context_bytes > worst.map_or(0, |worst| worst.context_bytes) {
                effect.worst_conversation = Some(WorstConversation {
                    transcript: transcript.clone(),
                    context_bytes,
                });
            }
        }
    }
}
