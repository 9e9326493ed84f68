//! The records of Claude Code.

use super::calls::OpenCalls;
use super::diff::NumberedDiff;
use super::entry::{Actor, Entry, RecordedFile, ShownText};
use super::record::Record;
use crate::action::{Action, FileEffect, FileOperation, printed};

/// Claude Code stores messages of its own as the user's. They start with one of these.
const NOT_PROMPTS: [&str; 8] = [
    "<command-name>",
    "<command-message>",
    "<local-command-",
    "<task-notification>",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "[Request interrupted by user",
];
const NO_OUTPUT: &str = "(Bash completed with no output)";
/// A read that names no range stops after this many lines.
const MAX_LINES_READ: usize = 2000;

#[derive(Default)]
pub(super) struct ClaudeReader {
    calls: OpenCalls,
}

impl ClaudeReader {
    pub(super) fn read(&mut self, record: &Record<'_>, actor: &mut Actor) -> Vec<Entry> {
        let mut entries = Vec::new();
        match record.tag("type") {
            "assistant" => {
                for block in record.object("message").list("content") {
                    if block.tag("type") == "tool_use" {
                        self.calls.begin(&block, "input", &mut entries);
                    }
                }
            }
            "user" => self.read_user(record, &mut entries),
            "system" if record.tag("subtype") == "compact_boundary" => entries.push(Entry::Compact),
            _ => return entries,
        }
        if let Some(cwd) = record.text("cwd") {
            actor.cwd = Some(cwd);
        }
        actor.agent = None;
        if record.is_true("isSidechain") {
            actor.agent = Some(record.text("agentId").unwrap_or("subagent".to_owned()));
        }
        entries
    }

    fn read_user(&mut self, record: &Record<'_>, entries: &mut Vec<Entry>) {
        let message = record.object("message");
        let mut results = message.list("content");
        results.retain(|block| block.tag("type") == "tool_result");
        for result in &results {
            if let Some(entry) = self.end_call(record, result) {
                entries.push(entry);
            }
        }
        // A subagent's task was a prompt already, when it was handed over.
        let flags = ["isMeta", "isCompactSummary", "isSidechain"];
        if !results.is_empty() || flags.iter().any(|flag| record.is_true(flag)) {
            return;
        }
        let text = message.texts().join("\n");
        if !text.is_empty() && !NOT_PROMPTS.iter().any(|start| text.starts_with(start)) {
            entries.push(Entry::Action(Action::Prompt { text }));
        }
    }

    fn end_call(&mut self, record: &Record<'_>, result: &Record<'_>) -> Option<Entry> {
        let call = self.calls.end(result.tag("tool_use_id"))?;
        let has_failed = result.is_true("is_error");
        // A subagent's transcript has no such details, only the text that the model got.
        let details = record.object("toolUseResult");
        match call.action {
            Action::Output { command, .. } if has_failed => {
                // Any other error is of a command that did not run.
                let text = result.texts().join("\n");
                let (_, output) = text.strip_prefix("Exit code ")?.split_once('\n')?;
                let printed = output.to_owned();
                Some(Entry::UnseenOutput(Action::Output { command, printed }))
            }
            Action::Output { command, .. } => {
                let printed = output(&details, result);
                Some(Entry::Action(Action::Output { command, printed }))
            }
            Action::Files(mut operations) if !has_failed => {
                let operation = operations.pop()?;
                let file = if operation.effect == FileEffect::Read {
                    let shown = shown_text(&details, result, call.has_range);
                    RecordedFile {
                        shown,
                        ..RecordedFile::new(operation)
                    }
                } else {
                    changed_file(operation, record, &details)
                };
                Some(Entry::Files(vec![file]))
            }
            _ => None,
        }
    }
}

fn output(details: &Record<'_>, result: &Record<'_>) -> String {
    if let Some(stdout) = details.text("stdout") {
        return printed(&stdout, &details.text("stderr").unwrap_or_default());
    }
    let text = result.texts().join("\n");
    if text == NO_OUTPUT {
        String::new()
    } else {
        text
    }
}

fn changed_file(
    operation: FileOperation,
    record: &Record<'_>,
    details: &Record<'_>,
) -> RecordedFile {
    let is_new = match (details.tag("type"), record.tag("toolResultWriteKind")) {
        ("create", _) | (_, "create") => Some(true),
        ("update", _) | (_, "update") => Some(false),
        _ => None,
    };
    let mut diff = None;
    if matches!(operation.effect, FileEffect::Edit { .. }) {
        diff = details
            .get::<Vec<_>>("structuredPatch")
            .and_then(NumberedDiff::of_hunks);
    }
    RecordedFile {
        original: details.text("originalFile"),
        is_new,
        diff,
        ..RecordedFile::new(operation)
    }
}

fn shown_text(details: &Record<'_>, result: &Record<'_>, has_range: bool) -> ShownText {
    let file = details.object("file");
    if let Some(content) = file.text("content") {
        let is_whole =
            file.json("startLine") == "1" && file.json("numLines") == file.json("totalLines");
        return if is_whole {
            ShownText::Whole(content)
        } else {
            ShownText::Part(content)
        };
    }
    if result.has_attachment() {
        return ShownText::NoText;
    }
    without_numbers(&result.texts().join("\n"), has_range)
}

/// The model gets a file as lines such as "12\tthe text".
fn without_numbers(numbered: &str, has_range: bool) -> ShownText {
    let mut lines = Vec::new();
    let mut is_whole = !has_range;
    for line in numbered.split('\n') {
        let parts = line.trim_start().split_once('\t');
        let Some((Ok(number), text)) = parts.map(|(number, text)| (number.parse::<usize>(), text))
        else {
            // What follows may say that the file goes on.
            is_whole = false;
            break;
        };
        lines.push(text);
        is_whole &= number == lines.len();
    }
    if lines.is_empty() {
        ShownText::Nothing
    } else if is_whole && lines.len() != MAX_LINES_READ {
        ShownText::Whole(lines.join("\n"))
    } else {
        ShownText::Part(lines.join("\n"))
    }
}
