//! pi's session files.

use serde_json::Value;

use super::{Pi, payload};
use crate::action::{Action, FileEffect, FileOperation, Sign};
use crate::agents::{Agent, Tool};
use crate::transcript::calls::{OpenCalls, ReadRange};
use crate::transcript::diff::NumberedDiff;
use crate::transcript::entry::{Entries, Entry, RecordedFile, ShownText};
use crate::transcript::record::Record;
use crate::transcript::{Header, RecordReader, TranscriptFormat};

pub(super) const FORMAT: TranscriptFormat = TranscriptFormat {
    location: "~/.pi/agent/sessions",
    recognize,
    reader: || Box::new(Reader::default()),
    ignored_endings: &[],
};

/// The last line of a failed command's text. Any other error is of a command that did not run.
const ENDINGS: [&str; 4] = [
    "Command exited with code ",
    "Command timed out after ",
    "Command aborted",
    "Command terminated ",
];

fn recognize(record: &Record<'_>) -> Option<Header> {
    match record.tag("type") {
        "session" => record.has("cwd"),
        "message" => record.has("message"),
        _ => false,
    }
    .then(Header::default)
}

#[derive(Default)]
struct Reader {
    calls: OpenCalls<(Tool, ReadRange)>,
    messages: usize,
}

impl RecordReader for Reader {
    fn read(&mut self, record: &Record<'_>, entries: &mut Entries) {
        if record.has("id") && record.has("timestamp") {
            entries.identify((record.tag("id"), record.tag("timestamp")));
        }
        match record.tag("type") {
            "session" => entries.context.cwd = record.text("cwd"),
            "compaction" => entries.push(Entry::Compact),
            "message" => {
                let message = record.object("message");
                self.messages += 1;
                // The first format has no ids, and a copy keeps only the message's own time.
                if !record.has("id") && message.has("timestamp") {
                    entries.identify((self.messages, message.json("timestamp")));
                }
                match message.tag("role") {
                    "user" => entries.prompt(message.texts("content").join("\n")),
                    "assistant" => self.read_assistant(&message, entries),
                    "toolResult" => self.read_result(&message, entries),
                    _ => {}
                }
            }
            _ => {}
        }
    }
}

impl Reader {
    fn read_assistant(&mut self, message: &Record<'_>, entries: &mut Entries) {
        // The calls of an answer that broke off are never made.
        if matches!(message.tag("stopReason"), "error" | "aborted") {
            return;
        }
        let mut calls = message.list("content");
        calls.retain(|block| block.tag("type") == "toolCall" || block.has("name"));
        if calls.is_empty() {
            let text = message.texts("content").join("\n");
            entries.action(Action::Stop { text });
        }
        for call in calls {
            let input: Value = call.get("arguments").unwrap_or_default();
            let tool = match call.tag("type") {
                "toolCall" => Pi.tool(call.tag("name"), &input),
                _ => Tool::Unknown,
            };
            if entries.begin_call(call.tag("name"), &tool) {
                let bytes = call.json("arguments").len();
                let range = ReadRange::of(&input);
                self.calls.insert(call.tag("id"), bytes, (tool, range));
            }
        }
    }

    fn read_result(&mut self, result: &Record<'_>, entries: &mut Entries) {
        read_nested_calls(result, entries);
        let Some((tool, range)) = self.calls.take(result.tag("toolCallId")) else {
            return;
        };
        let is_error = result.is_true("isError");
        // Any later block was added by an extension, such as the one that gives advice.
        let text = result.texts("content").into_iter().next();
        let text = text.unwrap_or_default();
        match tool {
            Tool::Files(operations) if !is_error && !is_unmarked_error(&text) => {
                let recorded = |operation| recorded_file(operation, range, &text, result);
                entries.push(Entry::Files(operations.into_iter().map(recorded).collect()));
            }
            Tool::Shell { .. } => match text.strip_prefix("Command failed\n\n") {
                // The first versions do not mark a failed command as an error.
                Some(rest) if has_ending(rest) => end_command(&tool, rest, true, entries),
                _ if is_error && !has_ending(&text) => {}
                _ => end_command(&tool, &text, is_error, entries),
            },
            _ => {}
        }
    }
}

/// The calls that a script has made. They are recorded with their errors, but without results.
fn read_nested_calls(result: &Record<'_>, entries: &mut Entries) {
    let nested = result.object("nestedCalls");
    let mut lacks_arguments = false;
    for call in nested.list("calls") {
        let name = call.tag("name");
        let input: Option<Value> = call.get("arguments");
        let tool = Pi.tool(name, input.as_ref().unwrap_or(&Value::Null));
        // Large arguments are left out, and with them the path of a file that may have changed.
        if input.is_none() && tool != Tool::ReadOnly {
            lacks_arguments = true;
            entries.push(Entry::UnreadCall(name.to_owned()));
            if matches!(name, "write" | "edit") {
                entries.push(Entry::AllUncertain);
            }
            continue;
        }
        entries.begin_call(name, &tool);
        let error = call.text("error");
        match (call.tag("status"), tool) {
            ("ok", Tool::Files(operations)) => {
                let files = operations.into_iter().map(RecordedFile::new);
                entries.push(Entry::Files(files.collect()));
            }
            ("ok", tool) => end_command(&tool, "", false, entries),
            ("error", tool) if error.as_deref().is_none_or(has_ending) => {
                end_command(&tool, &error.unwrap_or_default(), true, entries);
            }
            _ => {}
        }
    }
    // The list has only the first calls.
    if nested.json("complete") == "false" && !lacks_arguments {
        entries.push(Entry::UnreadCall(result.tag("toolName").to_owned()));
        entries.push(Entry::AllUncertain);
    }
}

fn has_ending(text: &str) -> bool {
    let last_line = text.lines().next_back().unwrap_or_default();
    ENDINGS.iter().any(|ending| last_line.starts_with(ending))
}

fn end_command(tool: &Tool, text: &str, is_error: bool, entries: &mut Entries) {
    if let Some(action) = tool.action_after(&payload::result(text, is_error)) {
        entries.action(action);
    }
}

/// The first versions return these errors of a read as its text.
fn is_unmarked_error(text: &str) -> bool {
    let starts = ["Error: File not found: ", "Error: Offset "];
    starts.iter().any(|start| text.starts_with(start)) && !text.contains('\n')
}

fn recorded_file(
    operation: FileOperation,
    range: ReadRange,
    text: &str,
    result: &Record<'_>,
) -> RecordedFile {
    let mut file = RecordedFile::new(operation);
    let details = result.object("details");
    if file.operation.effect != FileEffect::Read {
        file.diff = details.text("diff").and_then(|diff| numbered_diff(&diff));
    } else if result.has_attachment() || text.starts_with("Read image file ") {
        file.shown = ShownText::NoText;
    } else {
        file.shown = shown_text(text, range, details.has("truncation"));
    }
    file
}

/// A file that goes on has a footer, such as "[Showing lines 1-9 of 20. Use offset=10 to
/// continue.]" or "... (11 more lines not shown. Use offset=10 to continue reading)".
fn shown_text(text: &str, range: ReadRange, is_truncated: bool) -> ShownText {
    let (body, footer) = text.rsplit_once("\n\n").unwrap_or(("", text));
    let is_note = !footer.contains('\n')
        && ((footer.starts_with('[') && footer.ends_with(']'))
            || (footer.starts_with("... (") && footer.ends_with(')')));
    let says = |words| is_note && footer.contains(words);
    if says("Some lines were truncated") || says(" limit. Use bash: ") {
        ShownText::Nothing
    } else if says("Use offset=") {
        ShownText::lines(body.to_owned(), range.first, false)
    } else if is_truncated {
        ShownText::Nothing
    } else {
        let has_last = range.limit.is_none_or(|it| text.split('\n').count() < it);
        ShownText::lines(text.to_owned(), range.first, has_last)
    }
}

/// Each line of pi's diffs has its own number, as in "- 12 the text".
fn numbered_diff(text: &str) -> Option<NumberedDiff> {
    let mut lines = Vec::new();
    for line in text.lines().filter(|line| line.trim() != "...") {
        let (sign, rest) = Sign::split(line)?;
        let (number, text) = rest.trim_start().split_once(' ')?;
        lines.push((sign, number.parse::<usize>().ok()?, text));
    }
    let first_change = lines.iter().position(|line| line.0 != Sign::Unchanged)?;
    let first_number = lines[first_change].1.checked_sub(first_change)?;
    let mut diff = NumberedDiff::default();
    for (index, (sign, number, text)) in lines.into_iter().enumerate() {
        // Early versions count the lines above the first change from 1, wherever they stand.
        let is_above = index < first_change;
        diff.add(
            sign,
            if is_above {
                first_number + index
            } else {
                number
            },
            text,
        );
    }
    Some(diff)
}
