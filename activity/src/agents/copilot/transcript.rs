//! Copilot's `events.jsonl`.

use serde_json::Value;

use super::{Copilot, payload};
use crate::action::{Action, FileEffect, FileOperation};
use crate::agents::{Agent, Tool, protocol};
use crate::transcript::calls::{OpenCalls, ReadRange};
use crate::transcript::diff::{DiffHunk, NumberedDiff};
use crate::transcript::entry::{Entries, Entry, NumberedLines, RecordedFile, ShownText};
use crate::transcript::record::Record;
use crate::transcript::{Header, RecordReader, TranscriptFormat};

pub(super) const FORMAT: TranscriptFormat = TranscriptFormat {
    location: "~/.copilot/session-state",
    recognize,
    reader: || Box::new(Reader::default()),
    ignored_endings: &[],
};

fn recognize(record: &Record<'_>) -> Option<Header> {
    let is_known = matches!(
        record.tag("type"),
        "session.start" | "user.message" | "tool.execution_start"
    );
    (is_known && record.has("data")).then(Header::default)
}

#[derive(Default)]
struct Reader {
    calls: OpenCalls<(Tool, ReadRange)>,
}

impl RecordReader for Reader {
    fn read(&mut self, record: &Record<'_>, entries: &mut Entries) {
        let read = match record.tag("type") {
            "session.start" | "session.resume" | "session.context_changed" => Self::read_folders,
            "session.compaction_complete" => Self::read_compaction,
            "user.message" => Self::read_user,
            "assistant.message" => Self::read_assistant,
            "tool.execution_start" => Self::begin_call,
            "tool.execution_complete" => Self::end_call,
            _ => return,
        };
        if record.has("id") {
            entries.identify((record.tag("id"), record.tag("timestamp")));
        }
        let data = record.object("data");
        entries.context.subagent = record.text("agentId").or(data.text("parentToolCallId"));
        read(self, &data, entries);
    }
}

impl Reader {
    fn read_folders(&mut self, data: &Record<'_>, entries: &mut Entries) {
        for context in [data, &data.object("context")] {
            if context.has("cwd") {
                entries.context.cwd = context.text("cwd");
            }
            if let Some(root) = context.text("gitRoot") {
                entries.push(Entry::Project(root));
            }
        }
    }

    fn read_compaction(&mut self, data: &Record<'_>, entries: &mut Entries) {
        if data.json("success") != "false" {
            entries.push(Entry::Compact);
        }
    }

    /// A subagent's task was a prompt already, when it was handed over.
    fn read_user(&mut self, data: &Record<'_>, entries: &mut Entries) {
        let text = data.text("content").unwrap_or_default();
        let is_typed =
            matches!(data.tag("source"), "" | "user") && !protocol::is_own_message(&text);
        if is_typed && entries.context.subagent.is_none() {
            entries.prompt(text);
        }
    }

    fn read_assistant(&mut self, data: &Record<'_>, entries: &mut Entries) {
        let is_last =
            matches!(data.json("toolRequests"), "[]" | "null") && data.tag("phase") != "commentary";
        if is_last && entries.context.subagent.is_none() {
            let text = data.text("content").unwrap_or_default();
            entries.action(Action::Stop { text });
        }
    }

    fn begin_call(&mut self, call: &Record<'_>, entries: &mut Entries) {
        let name = call.tag("toolName");
        let input: Value = call.get("arguments").unwrap_or_default();
        let tool = match call.text("mcpServerName").zip(call.text("mcpToolName")) {
            Some((server, tool)) => Tool::Mcp {
                server,
                tool,
                input: input.as_object().cloned().unwrap_or_default(),
            },
            None => Copilot.tool(name, &input),
        };
        if entries.begin_call(name, &tool) {
            let number = |index: usize| input["view_range"][index].as_u64().map(|it| it as usize);
            let first = number(0).unwrap_or(1).max(1);
            let limit = number(1).map(|last| last.saturating_sub(first - 1));
            let bytes = call.json("arguments").len();
            let open = (tool, ReadRange { first, limit });
            self.calls.insert(call.tag("toolCallId"), bytes, open);
        }
    }

    fn end_call(&mut self, data: &Record<'_>, entries: &mut Entries) {
        let Some((tool, range)) = self.calls.take(data.tag("toolCallId")) else {
            return;
        };
        // A command that fails is a success of its tool.
        if !data.is_true("success") {
            return;
        }
        let result = data.object("result");
        let content = result.text("content").unwrap_or_default();
        let content = without_advice(&content);
        let Tool::Files(operations) = tool else {
            let action = tool.action_after(&payload::shell_result(content));
            return action.into_iter().for_each(|action| entries.action(action));
        };
        let diffs = result.text("detailedContent").unwrap_or_default();
        let mut deletions = diffs.split("\ndiff --git ");
        let recorded = |operation: FileOperation| {
            let mut file = RecordedFile::new(operation);
            match file.operation.effect {
                // A folder is listed as if it were a new file.
                FileEffect::Read if diffs.contains("\n--- a/dev/null\n") => return None,
                FileEffect::Read => file.shown = shown_text(content, &diffs, range),
                // The tool refuses a file that exists.
                FileEffect::Write { .. } => file.is_new = Some(true),
                FileEffect::Edit { .. } => file.diff = numbered_diff(&diffs),
                FileEffect::Delete => {
                    let diff = deletions.find(|diff| diff.contains("\n+++ b/dev/null\n"));
                    let text = diff.and_then(old_text);
                    file.shown = text.map_or(ShownText::Nothing, ShownText::Whole);
                }
                _ => {}
            }
            Some(file)
        };
        let files = operations.into_iter().filter_map(recorded).collect();
        entries.push(Entry::Files(files));
    }
}

/// Copilot appends what a hook has answered to the tool's result.
fn without_advice(content: &str) -> &str {
    let before = content.split_once(" Additional guidance from postToolUse hooks:\n");
    let before = before.and_then(|(before, _)| before.rsplit_once("\n\nTool \""));
    before.map_or(content, |(result, _)| result)
}

/// Copilot's diffs count the empty line after a final newline.
fn numbered_diff(diff: &str) -> Option<NumberedDiff> {
    let hunks = DiffHunk::parse_all(diff).filter(|hunks| !hunks.is_empty())?;
    let mut diff = NumberedDiff::of_hunks(&hunks)?;
    diff.counts_empty_last_line = true;
    Some(diff)
}

/// The lines that the one hunk of `diff` had before.
fn old_text(diff: &str) -> Option<String> {
    Some(DiffHunk::parse_all(diff)?.pop()?.old_lines().join("\n"))
}

/// A view has its lines twice: for the model, in older versions with numbers, and as a `diff` that
/// lacks carriage returns. Where the two differ, the first was cut.
fn shown_text(content: &str, diff: &str, range: ReadRange) -> ShownText {
    let numbered = NumberedLines::parse(content, &[". ", "."])
        .filter(|it| it.first == range.first && it.rest.is_empty())
        .map(|it| it.lines.join("\n"));
    let in_diff = old_text(diff);
    let is_confirmed = |text: &String| match &in_diff {
        Some(lines) => text.replace("\r\n", "\n") == *lines,
        None => !text.starts_with("File too large to read"),
    };
    let mut texts = numbered.into_iter().chain([content.to_owned()]);
    let Some(text) = texts.find(is_confirmed) else {
        return ShownText::Nothing;
    };
    let has_last = range.limit.is_none_or(|it| text.split('\n').count() < it);
    ShownText::lines(text, range.first, has_last)
}
