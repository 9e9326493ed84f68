//! The records of pi.

use super::calls::OpenCalls;
use super::diff::NumberedDiff;
use super::entry::{Actor, Entry, RecordedFile, ShownText};
use super::record::Record;
use crate::action::{Action, FileEffect};

const NO_OUTPUT: &str = "(no output)";
const EXIT_NOTE: &str = "\n\nCommand exited with code ";

#[derive(Default)]
pub(super) struct PiReader {
    calls: OpenCalls,
}

impl PiReader {
    pub(super) fn read(&mut self, record: &Record<'_>, actor: &mut Actor) -> Vec<Entry> {
        let mut entries = Vec::new();
        match record.tag("type") {
            "session" => actor.cwd = record.text("cwd"),
            "compaction" => entries.push(Entry::Compact),
            "message" => self.read_message(&record.object("message"), &mut entries),
            _ => {}
        }
        entries
    }

    fn read_message(&mut self, message: &Record<'_>, entries: &mut Vec<Entry>) {
        match message.tag("role") {
            "user" => {
                let text = message.texts().join("\n");
                if !text.is_empty() {
                    entries.push(Entry::Action(Action::Prompt { text }));
                }
            }
            // The calls of an answer that broke off are never made.
            "assistant" if !matches!(message.tag("stopReason"), "error" | "aborted") => {
                for block in message.list("content") {
                    if block.tag("type") == "toolCall" {
                        self.calls.begin(&block, "arguments", entries);
                    }
                }
            }
            "toolResult" => {
                if let Some(entry) = self.end_call(message) {
                    entries.push(entry);
                }
            }
            _ => {}
        }
    }

    fn end_call(&mut self, result: &Record<'_>) -> Option<Entry> {
        let call = self.calls.end(result.tag("toolCallId"))?;
        let has_failed = result.is_true("isError");
        // Any later block was added by an extension, such as the one that gives advice.
        let text = result.texts().into_iter().next().unwrap_or_default();
        match call.action {
            Action::Output { command, .. } if has_failed => {
                let (output, _) = text.rsplit_once(EXIT_NOTE)?;
                let printed = real_output(output);
                Some(Entry::UnseenOutput(Action::Output { command, printed }))
            }
            Action::Output { command, .. } => {
                let printed = real_output(&text);
                Some(Entry::Action(Action::Output { command, printed }))
            }
            Action::Files(mut operations) if !has_failed => {
                let mut file = RecordedFile::new(operations.pop()?);
                let details = result.object("details");
                if file.operation.effect != FileEffect::Read {
                    file.diff = details
                        .text("diff")
                        .and_then(|diff| NumberedDiff::of_pi(&diff));
                } else if result.has_attachment() {
                    file.shown = ShownText::NoText;
                } else {
                    file.shown = shown_text(text, call.has_range || details.has("truncation"));
                }
                Some(Entry::Files(vec![file]))
            }
            _ => None,
        }
    }
}

fn real_output(text: &str) -> String {
    if text == NO_OUTPUT {
        String::new()
    } else {
        text.to_owned()
    }
}

/// A file that goes on is followed by a note such as "[Showing lines 1-2000 of 2500. Use
/// offset=2001 to continue.]".
fn shown_text(text: String, is_part: bool) -> ShownText {
    if text.ends_with(" to continue.]")
        && let Some((part, _)) = text.rsplit_once("\n\n[")
    {
        ShownText::Part(part.to_owned())
    } else if is_part {
        ShownText::Part(text)
    } else {
        ShownText::Whole(text)
    }
}
