//! What a probe of transcripts counts beyond a probe of files: the kinds of events, what the
//! principles would have put into the context, and what could not be read.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use wa_activity::{Occurrence, Origin, ParseProblem};
use wa_common::text::shorten;
use wa_runtime::message::{Conversation, JudgedEvent, MessageDraft};
use wa_runtime::{EventKind, Verdict};

use super::ProbedPrinciple;
use super::tally::Judged;

const MAX_BAD_LINES: usize = 100;
const MAX_REASON_LENGTH: usize = 300;

/// A number for each kind of event.
#[derive(Default, Serialize, JsonSchema)]
pub struct KindCounts {
    prompt: usize,
    command: usize,
    output: usize,
    write: usize,
    read: usize,
    delete: usize,
    tool: usize,
    result: usize,
    stop: usize,
}

impl KindCounts {
    pub fn all(&self) -> [(EventKind, usize); 9] {
        [
            (EventKind::Prompt, self.prompt),
            (EventKind::Command, self.command),
            (EventKind::Output, self.output),
            (EventKind::Write, self.write),
            (EventKind::Read, self.read),
            (EventKind::Delete, self.delete),
            (EventKind::Tool, self.tool),
            (EventKind::Result, self.result),
            (EventKind::Stop, self.stop),
        ]
    }

    fn add(&mut self, kind: EventKind) {
        *match kind {
            EventKind::Prompt => &mut self.prompt,
            EventKind::Command => &mut self.command,
            EventKind::Output => &mut self.output,
            EventKind::Write => &mut self.write,
            EventKind::Read => &mut self.read,
            EventKind::Delete => &mut self.delete,
            EventKind::Tool => &mut self.tool,
            EventKind::Result => &mut self.result,
            EventKind::Stop => &mut self.stop,
        } += 1;
    }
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
    /// The first lines that were passed over.
    pub bad_lines: Vec<UnreadLine>,
    pub without_events: Vec<UnreadFile>,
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
}

/// The conversation into which a principle would have put the most.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorstConversation {
    pub transcript: Arc<str>,
    pub context_bytes: usize,
}

/// The message for the action whose events are coming in.
struct OpenAction {
    number: usize,
    draft: MessageDraft,
}

/// Plays the conversations, one after the other, as the hook would have.
#[derive(Default)]
pub(super) struct RecordedTally {
    work: RecordedWork,
    transcript: Option<Arc<str>>,
    conversation: Conversation,
    action: Option<OpenAction>,
    /// The bytes of each principle in this conversation, by its id.
    bytes: BTreeMap<String, usize>,
}

impl RecordedTally {
    pub(super) fn conversations(&self) -> usize {
        self.work.conversations
    }

    pub(super) fn add(
        &mut self,
        occurrence: &Occurrence,
        origin: &Origin,
        all_judged: &[Judged],
        principles: &mut [ProbedPrinciple],
    ) {
        if self.transcript.as_ref() != Some(&origin.conversation) {
            self.end_conversation(principles);
            self.transcript = Some(origin.conversation.clone());
            self.work.conversations += 1;
        }
        let kind = occurrence.event.kind();
        if origin.is_unseen {
            self.work.failed_commands += 1;
        } else {
            self.work.kinds.add(kind);
            self.tell(occurrence, origin, all_judged, principles);
        }
        for Judged { index, today, .. } in all_judged {
            let effect = principles[*index].effect.get_or_insert_default();
            effect.lacked_project_files |= today.used_files && !origin.has_project_files;
            match today.verdict {
                Verdict::Fired if origin.is_unseen => effect.fired_on_failed_commands += 1,
                Verdict::Fired => effect.fired_by_kind.add(kind),
                Verdict::Quiet | Verdict::Unselected | Verdict::Unknown => {}
            }
        }
    }

    fn tell(
        &mut self,
        occurrence: &Occurrence,
        origin: &Origin,
        all_judged: &[Judged],
        principles: &[ProbedPrinciple],
    ) {
        let mut said = Vec::new();
        for Judged { index, today, .. } in all_judged {
            if matches!(today.verdict, Verdict::Fired | Verdict::Unknown) {
                said.push(principles[*index].loaded.said(today));
            }
        }
        if said.is_empty() {
            return;
        }
        if self
            .action
            .as_ref()
            .is_some_and(|action| action.number != origin.action)
        {
            self.end_action();
        }
        let action = self.action.get_or_insert_with(|| OpenAction {
            number: origin.action,
            draft: self.conversation.draft(occurrence.agent.as_deref()),
        });
        action.draft.add(&JudgedEvent {
            event: &occurrence.event,
            said,
        });
    }

    pub(super) fn compact(&mut self) {
        self.end_action();
        self.conversation.compact();
    }

    pub(super) fn add_parse_problem(&mut self, parse_problem: ParseProblem) {
        match parse_problem {
            ParseProblem::Line { file, line, why } => {
                self.work.bad_line_count += 1;
                if self.work.bad_lines.len() < MAX_BAD_LINES {
                    self.work.bad_lines.push(UnreadLine {
                        transcript: file,
                        line,
                        reason: shorten(&why.to_string(), MAX_REASON_LENGTH),
                    });
                }
            }
            ParseProblem::File { file, why } => self.work.without_events.push(UnreadFile {
                transcript: file,
                reason: why.to_string(),
            }),
            // Only `wa try` looks for these.
            ParseProblem::UnknownKey { .. } => {}
        }
    }

    pub(super) fn finish(mut self, principles: &mut [ProbedPrinciple]) -> RecordedWork {
        self.end_conversation(principles);
        self.work
    }

    fn end_action(&mut self) {
        let Some(action) = self.action.take() else {
            return;
        };
        for (id, bytes) in self.conversation.finish(action.draft, &[]).bytes {
            *self.bytes.entry(id).or_default() += bytes;
        }
    }

    fn end_conversation(&mut self, principles: &mut [ProbedPrinciple]) {
        self.end_action();
        self.conversation = Conversation::default();
        let bytes = mem::take(&mut self.bytes);
        for probed in principles {
            let effect = probed.effect.get_or_insert_default();
            let (Some(&context_bytes), Some(transcript)) =
                (bytes.get(&probed.id), &self.transcript)
            else {
                continue;
            };
            effect.context_bytes += context_bytes;
            if effect
                .worst_conversation
                .as_ref()
                .is_none_or(|worst| context_bytes > worst.context_bytes)
            {
                effect.worst_conversation = Some(WorstConversation {
                    transcript: transcript.clone(),
                    context_bytes,
                });
            }
        }
    }
}
