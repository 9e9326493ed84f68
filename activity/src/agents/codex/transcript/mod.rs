//! Codex's rollouts. They record an action in up to two ways: as the model's call with its output,
//! and as an event of Codex's own. Which of them a file has depends on its shape:
//!
//! | Shape | Has events for |
//! |---|---|
//! | The first, whose lines are the model's items alone | Nothing |
//! | Legacy | Prompts, and in some versions patches, MCP calls and commands |
//! | Migrated from legacy | The same, in the form of the next |
//! | Paginated | Everything, as `item_completed` |
//!
//! So both are read, and [`calls`] joins them by the call's id.

mod calls;
mod output;
mod patch;
mod script;

use std::collections::HashSet;

use crate::action::Action;
use crate::transcript::entry::{Context, Entries, Entry, hash_of};
use crate::transcript::record::Record;
use crate::transcript::{Header, RecordReader, TranscriptFormat};
use calls::Calls;

pub(super) const FORMAT: TranscriptFormat = TranscriptFormat {
    location: "~/.codex/sessions",
    recognize,
    reader: || Box::new(Reader::default()),
    ignored_endings: &[],
};

/// Codex hands the model texts of its own as the user's. They start with one of these.
const NOT_PROMPTS: [&str; 3] = ["<", "# AGENTS.md instructions", "Warning: "];

fn recognize(record: &Record<'_>) -> Option<Header> {
    match record.tag("type") {
        "session_meta" => {
            let meta = record.object("payload");
            let parent = parent_of(&meta);
            Some(Header {
                is_subagent: parent.is_some(),
                session: meta.text("session_id").or(parent).or(meta.text("id")),
                ..Header::default()
            })
        }
        "event_msg" | "response_item" if record.has("payload") => Some(Header::default()),
        "" if record.tag("record_type") == "state" => Some(Header::default()),
        _ => None,
    }
}

fn parent_of(meta: &Record<'_>) -> Option<String> {
    let spawn = || {
        meta.object("source")
            .object("subagent")
            .object("thread_spawn")
    };
    meta.text("parent_thread_id")
        .or_else(|| spawn().text("parent_thread_id"))
}

/// The time at the start of a UUID of version 7, which sorts as text.
fn time_of(id: &str) -> Option<&str> {
    id.get(..13)
        .filter(|_| id.len() == 36 && id.get(14..15) == Some("7"))
}

#[derive(Default)]
struct Reader {
    calls: Calls,
    has_begun: bool,
    /// The hashed ids of the threads whose `session_meta` has been read.
    threads: HashSet<u64>,
    /// A subagent's rollout may start with a copy of its parent's. That ends at this ordinal, or
    /// with the first turn that is younger than the subagent.
    first_own_ordinal: u64,
    is_turn_inherited: Option<bool>,
    /// The subagent is one that Codex starts for itself, as for a review, with its own prompt.
    is_internal: bool,
    /// The id of the turn or else the thread, and the count of entries at its start. A fork copies
    /// both, and gives the records other times.
    scope: Option<(String, usize)>,
    /// The hash of the latest prompt's text, and whether it came as an item.
    last_prompt: Option<(u64, bool)>,
    has_prompt_events: bool,
    has_turn_events: bool,
    /// In a rollout without such events, the model's latest message may stand for a prompt or for
    /// the end of a turn. The next record tells.
    held_back: Option<(Context, Action)>,
}

impl RecordReader for Reader {
    fn read(&mut self, record: &Record<'_>, entries: &mut Entries) {
        let kind = record.tag("type");
        let payload = record.object("payload");
        let inner_kind = match kind {
            "response_item" | "event_msg" => payload.tag("type"),
            "session_meta" | "turn_context" | "compacted" => kind,
            _ if !self.has_begun && !record.has("payload") => {
                return self.read_model_item(record, entries);
            }
            _ => return,
        };
        match inner_kind {
            "session_meta" => return self.read_meta(&payload, entries),
            "task_started" | "turn_started" => self.begin_turn(payload.tag("turn_id"), entries),
            _ => {}
        }
        let is_before_own = |ordinal: u64| ordinal < self.first_own_ordinal;
        let is_inherited = self.is_turn_inherited;
        if is_inherited.unwrap_or_else(|| record.get("ordinal").is_some_and(is_before_own)) {
            return;
        }
        if let Some((id, start)) = &self.scope {
            entries.identify((id, entries.count() - start, payload.tag("call_id")));
        }
        match kind {
            "turn_context" if payload.has("cwd") => entries.context.cwd = payload.text("cwd"),
            "compacted" => {
                self.drop_stop();
                entries.push(Entry::Compact);
            }
            "response_item" => self.read_model_item(&payload, entries),
            "event_msg" => self.read_event(&payload, entries),
            _ => {}
        }
    }

    fn finish(&mut self, entries: &mut Entries) {
        self.release(entries);
    }
}

impl Reader {
    /// A fork has the `meta` of each thread that it descends from, after its own. A thread's may
    /// come again in the middle of its work, which starts nothing anew.
    fn read_meta(&mut self, meta: &Record<'_>, entries: &mut Entries) {
        if self.threads.insert(hash_of(meta.tag("id"))) {
            let origin = meta.text("forked_from_id").or(meta.text("id"));
            self.scope = origin.map(|id| (id, entries.count()));
        }
        if std::mem::replace(&mut self.has_begun, true) {
            return;
        }
        self.first_own_ordinal = meta.get("subagent_history_start_ordinal").unwrap_or(0);
        let is_paginated = meta.tag("history_mode") == "paginated";
        self.has_prompt_events = is_paginated;
        self.calls.has_command_events = is_paginated;
        let source = meta.object("source");
        self.is_internal = source.has("subagent") && !source.object("subagent").has("thread_spawn");
        entries.context.cwd = meta.text("cwd");
        if self.is_internal || parent_of(meta).is_some() {
            entries.context.subagent = meta.text("id").or(Some("subagent".to_owned()));
        }
    }

    fn begin_turn(&mut self, id: &str, entries: &mut Entries) {
        self.release(entries);
        (self.has_turn_events, self.has_prompt_events) = (true, true);
        self.last_prompt = None;
        let Some(turn_time) = time_of(id) else {
            return;
        };
        self.scope = Some((id.to_owned(), entries.count()));
        // The ordinal cannot be trusted where this is known: a migration sets it too high.
        let subagent_time = entries.context.subagent.as_deref().and_then(time_of);
        self.is_turn_inherited = subagent_time.map(|time| turn_time < time);
    }

    fn read_event(&mut self, event: &Record<'_>, entries: &mut Entries) {
        let id = event.tag("call_id");
        match event.tag("type") {
            "item_completed" => self.read_item(&event.object("item"), entries),
            "user_message" if matches!(event.tag("kind"), "" | "plain") => {
                self.add_prompt(event.text("message").unwrap_or_default(), false, entries);
            }
            "exec_command_end" => self.calls.end_command(id, event, entries),
            "patch_apply_end" => self.calls.end_patch(id, event, entries),
            "mcp_tool_call_end" => self.calls.end_mcp(id, &event.object("invocation"), entries),
            "task_complete" | "turn_complete" => {
                self.drop_stop();
                self.release(entries);
                if !event.has("error") && entries.context.subagent.is_none() {
                    let text = event.text("last_agent_message").unwrap_or_default();
                    entries.action(Action::Stop { text });
                }
            }
            "turn_aborted" => self.drop_stop(),
            _ => {}
        }
    }

    fn read_item(&mut self, item: &Record<'_>, entries: &mut Entries) {
        let id = item.tag("id");
        match item.tag("type") {
            "UserMessage" => {
                // A migration numbers the items that it makes.
                self.calls.has_command_events = !id.starts_with("item-");
                self.add_prompt(item.texts("content").join("\n"), true, entries);
            }
            "CommandExecution" => self.calls.end_command(id, item, entries),
            "FileChange" => self.calls.end_patch(id, item, entries),
            "McpToolCall" => self.calls.end_mcp(id, item, entries),
            // A subagent's own rollout has its task and its work.
            "CollabAgentToolCall" => {}
            kind if kind.ends_with("Call") => self.calls.end_unknown(id, item, entries),
            _ => {}
        }
    }

    fn add_prompt(&mut self, text: String, is_item: bool, entries: &mut Entries) {
        self.has_prompt_events = true;
        self.held_back
            .take_if(|(_, action)| matches!(action, Action::Prompt { .. }));
        self.release(entries);
        let hash = hash_of(&text);
        let is_repeated = self.last_prompt.take() == Some((hash, !is_item));
        if !is_repeated && !self.is_internal {
            self.last_prompt = Some((hash, is_item));
            entries.prompt(text);
        }
    }

    fn read_model_item(&mut self, item: &Record<'_>, entries: &mut Entries) {
        let is_main = entries.context.subagent.is_none();
        match (item.tag("type"), item.tag("role")) {
            ("message", "user") if !self.has_prompt_events && is_main => {
                let text = item.texts("content").join("\n");
                if let Some(rest) = text.strip_prefix("<environment_context>") {
                    entries.context.cwd = entries.context.cwd.take().or_else(|| cwd_in(rest));
                } else if !text.is_empty() && !NOT_PROMPTS.iter().any(|it| text.starts_with(it)) {
                    self.release(entries);
                    self.held_back = Some((entries.context.clone(), Action::Prompt { text }));
                }
            }
            ("message", "assistant") if !self.has_turn_events && is_main => {
                self.drop_stop();
                self.release(entries);
                let text = item.texts("content").join("\n");
                self.held_back = Some((entries.context.clone(), Action::Stop { text }));
            }
            (kind, _) if kind.ends_with("_call") => {
                self.drop_stop();
                self.release(entries);
                self.calls.begin(item, entries);
            }
            (kind, _) if kind.ends_with("_call_output") => self.calls.end(item, entries),
            _ => {}
        }
    }

    /// The agent went on after its latest message, or was interrupted.
    fn drop_stop(&mut self) {
        self.held_back
            .take_if(|(_, action)| matches!(action, Action::Stop { .. }));
    }

    fn release(&mut self, entries: &mut Entries) {
        if let Some((context, action)) = self.held_back.take() {
            entries.push_at(context, Entry::Action(action));
        }
    }
}

/// The first rollouts name the working folder only to the model.
fn cwd_in(environment: &str) -> Option<String> {
    let (_, rest) = environment
        .split_once("<cwd>")
        .or_else(|| environment.split_once("Current working directory: "))?;
    Some(rest.split(['<', '\n']).next()?.to_owned())
}
