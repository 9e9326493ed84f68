//! What `opencode export` prints: one JSON document for each session. The line of an event is the
//! one on which its part of a message starts.

use std::path::PathBuf;

use serde_json::Value;

use super::{OpenCode, payload};
use crate::action::{Action, FileEffect, FileOperation};
use crate::agents::tool::string;
use crate::agents::{Agent, Tool, protocol};
use crate::transcript::diff::{DiffHunk, NumberedDiff};
use crate::transcript::entry::{Entries, Entry, NumberedLines, RecordedFile, ShownText};
use crate::transcript::folders::portable;
use crate::transcript::record::Record;
use crate::transcript::{Header, RecordReader, TranscriptFormat};

pub(super) const FORMAT: TranscriptFormat = TranscriptFormat {
    location: "the output of `opencode export SESSION`",
    recognize,
    reader: || Box::new(Reader),
    ignored_endings: &[],
};

/// A longer line is cut in a read.
const MAX_LINE_LENGTH: usize = 2000;
/// The message before a command that the user runs with `!`.
const USERS_COMMAND: &str = "The following tool was executed by the user";

fn recognize(record: &Record<'_>) -> Option<Header> {
    let info = record.object("info");
    (info.has("id") && record.json("messages").starts_with('[')).then(|| Header {
        session: info.text("parentID").or(info.text("id")),
        is_subagent: info.has("parentID"),
        started: time_of(&info, "created").unwrap_or_default(),
    })
}

/// One of the times of `object`, in a form that sorts as text.
fn time_of(object: &Record<'_>, key: &str) -> Option<String> {
    let milliseconds: u64 = object.object("time").get(key)?;
    Some(format!("{milliseconds:013}"))
}

struct Reader;

impl RecordReader for Reader {
    fn read(&mut self, export: &Record<'_>, entries: &mut Entries) {
        let session = export.object("info");
        entries.context.cwd = session.text("directory");
        entries.context.subagent = session.text("id").filter(|_| session.has("parentID"));
        let messages = export.list("messages");
        let root = |message: &Record<'_>| message.object("info").object("path").text("root");
        if let Some(root) = messages.iter().find_map(root) {
            entries.push(Entry::Project(root));
        }
        let mut cursor = Cursor {
            rest: export.source(),
            line: entries.context.line,
        };
        let mut is_users_command = false;
        for (index, message) in messages.iter().enumerate() {
            let info = message.object("info");
            let parts = message.list_with_sources("parts");
            let lines: Vec<usize> = parts.iter().map(|part| cursor.line_of(part)).collect();
            let message = Message { info, parts, lines };
            match message.info.tag("role") {
                "user" => {
                    let is_notice = |part: &Record<'_>| part.tag("text") == USERS_COMMAND;
                    is_users_command = message.parts.iter().any(is_notice);
                    message.read_user(entries);
                }
                "assistant" if !is_users_command => {
                    message.read_assistant(entries);
                    if !messages.get(index + 1).is_some_and(is_automatic_compaction) {
                        message.read_stop(entries);
                    }
                }
                _ => {}
            }
        }
    }
}

/// After such a message, OpenCode goes on with the same turn.
fn is_automatic_compaction(message: &Record<'_>) -> bool {
    let is_it = |part: &Record<'_>| part.tag("type") == "compaction" && part.is_true("auto");
    message.object("info").tag("role") == "user" && message.list("parts").iter().any(is_it)
}

/// Counts the lines of a document from its start to its end.
struct Cursor<'a> {
    rest: &'a str,
    line: usize,
}

impl Cursor<'_> {
    fn line_of(&mut self, part: &Record<'_>) -> usize {
        let start = part.source().as_ptr().addr();
        let distance = start.wrapping_sub(self.rest.as_ptr().addr());
        if let Some((passed, rest)) = self.rest.split_at_checked(distance) {
            self.line += passed.matches('\n').count();
            self.rest = rest;
        }
        self.line
    }
}

struct Message<'a> {
    info: Record<'a>,
    parts: Vec<Record<'a>>,
    /// The line of each part.
    lines: Vec<usize>,
}

impl Message<'_> {
    /// Goes to a part. A fork gives its messages new ids, and keeps their times.
    fn enter(&self, index: usize, entries: &mut Entries) {
        entries.context.line = self.lines[index];
        if let Some(time) = time_of(&self.info, "created") {
            entries.identify((&time, index, self.parts[index].tag("callID")));
            entries.context.time = time;
        }
    }

    /// The index of the first part with text that no program has added, and all such text.
    fn own_text(&self) -> Option<(usize, String)> {
        let is_own = |part: &&Record<'_>| {
            part.tag("type") == "text" && !part.is_true("synthetic") && !part.is_true("ignored")
        };
        let index = self.parts.iter().position(|part| is_own(&part))?;
        let own = self.parts.iter().filter(is_own);
        let texts: Vec<String> = own.filter_map(|part| part.text("text")).collect();
        Some((index, texts.join("\n")))
    }

    fn read_user(&self, entries: &mut Entries) {
        if let Some(index) = self
            .parts
            .iter()
            .position(|it| it.tag("type") == "compaction")
        {
            self.enter(index, entries);
            entries.push(Entry::Compact);
        }
        // A subagent's task was a prompt already, when it was handed over.
        if let Some((index, text)) = self.own_text()
            && entries.context.subagent.is_none()
            && !protocol::is_own_message(&text)
        {
            self.enter(index, entries);
            entries.prompt(text);
        }
    }

    fn read_assistant(&self, entries: &mut Entries) {
        let mut may_have_changed_files = false;
        for (index, part) in self.parts.iter().enumerate() {
            match part.tag("type") {
                "tool" => {
                    self.enter(index, entries);
                    may_have_changed_files |= read_call(part, entries);
                }
                // It names the files that changed in this step, but not how.
                "patch" if may_have_changed_files => {
                    entries.push(Entry::Uncertain(part.get("files").unwrap_or_default()));
                }
                _ => {}
            }
        }
    }

    fn read_stop(&self, entries: &mut Entries) {
        let mut kinds = self.parts.iter().map(|part| part.tag("type"));
        let ends_in_call = kinds.rfind(|kind| matches!(*kind, "text" | "tool")) == Some("tool");
        let has_ended = match self.info.tag("finish") {
            "" => self.info.object("time").has("completed"),
            finish => !matches!(finish, "tool-calls" | "unknown" | "error"),
        };
        let is_answer = !ends_in_call && !self.info.has("error") && !self.info.is_true("summary");
        if has_ended && is_answer && entries.context.subagent.is_none() && !self.parts.is_empty() {
            let last_text = self.parts.iter().rposition(|it| it.tag("type") == "text");
            let index = last_text.unwrap_or(0);
            let text = last_text.and_then(|_| self.parts[index].text("text"));
            let text = text.unwrap_or_default();
            self.enter(index, entries);
            entries.action(Action::Stop { text });
        }
    }
}

/// Returns whether the call may have changed files that it does not name.
fn read_call(part: &Record<'_>, entries: &mut Entries) -> bool {
    let state = part.object("state");
    if state.tag("status") == "pending" {
        return false;
    }
    // These are the calls that a script has made.
    for _ in state.object("metadata").list("toolCalls") {
        let name = format!("a tool in {}", part.tag("tool"));
        entries.push(Entry::UnreadCall(name));
    }
    let input: Value = state.get("input").unwrap_or_default();
    let tool = OpenCode.tool(part.tag("tool"), &input);
    let may_change_others = !matches!(
        tool,
        Tool::Files(_) | Tool::ReadOnly | Tool::Subagent { .. }
    );
    if matches!(tool, Tool::Shell { .. }) {
        entries.context.call_folder = string(&input["workdir"]);
    }
    if entries.begin_call(part.tag("tool"), &tool) && state.tag("status") == "completed" {
        if let Some(time) = time_of(&state, "end") {
            entries.context.time = time;
        }
        if let Tool::Files(operations) = tool {
            entries.push(Entry::Files(recorded_files(operations, &state)));
        } else {
            let metadata = state.get("metadata").unwrap_or_default();
            let action = tool.action_after(&payload::shell_result(&metadata));
            action.into_iter().for_each(|action| entries.action(action));
        }
    }
    entries.context.call_folder = None;
    may_change_others
}

fn recorded_files(operations: Vec<FileOperation>, state: &Record<'_>) -> Vec<RecordedFile> {
    let metadata = state.object("metadata");
    // A patch has an object for each of its files, and an edit just one.
    let mut changes = metadata.list("files").into_iter();
    let recorded = |operation: FileOperation| {
        let name = portable(&operation.earlier_path().to_string_lossy());
        let is_same_file = |change: &Record<'_>| {
            let path: PathBuf = portable(&change.text("filePath").unwrap_or_default());
            path.file_name() == name.file_name()
        };
        let change = changes.next().filter(is_same_file);
        let change = change.unwrap_or_else(|| metadata.object("filediff"));
        let diff = change.text("patch").or_else(|| metadata.text("diff"));
        let hunks = diff.and_then(|diff| DiffHunk::parse_all(&diff));
        let mut file = RecordedFile::new(operation);
        // Older versions record the whole file before and after.
        file.original = change.text("before");
        let whole = |text: Option<String>| text.map_or(ShownText::Nothing, ShownText::Whole);
        match file.operation.effect {
            FileEffect::Read => file.shown = shown_text(state)?,
            FileEffect::Write { .. } => file.is_new = metadata.get("exists").map(|it: bool| !it),
            FileEffect::Delete => {
                let of_diff = || hunks?.pop().filter(|_| change.has("patch"))?.old_file();
                file.shown = whole(file.original.take().or_else(of_diff));
            }
            FileEffect::Edit { .. } => {
                file.shown = whole(change.text("after"));
                file.diff = hunks.and_then(|hunks| NumberedDiff::of_hunks(&hunks));
                file.diff.take_if(|diff| diff.is_empty());
                file.diff
                    .iter_mut()
                    .for_each(|it| it.may_be_dedented = true);
            }
            _ => file.shown = whole(change.text("after")),
        }
        Some(file)
    };
    operations.into_iter().filter_map(recorded).collect()
}

/// None for a folder. OpenCode shows no line ends, so each line is taken to have a newline.
fn shown_text(state: &Record<'_>) -> Option<ShownText> {
    let output = state.text("output").unwrap_or_default();
    let (header, body) = match output.split_once("<content>\n") {
        _ if output.starts_with("<file>\n") => output.split_at("<file>\n".len()),
        Some(parts) => parts,
        None if output.contains("<type>directory</type>") => return None,
        None if !state.list("attachments").is_empty() => return Some(ShownText::NoText),
        None => return Some(ShownText::Nothing),
    };
    if body
        .trim_start()
        .starts_with("(End of file - total 0 lines)")
    {
        return Some(ShownText::Whole(String::new()));
    }
    let numbered = NumberedLines::parse(body, &[": ", "| "]).filter(|it| {
        it.lines
            .iter()
            .all(|line| line.chars().count() <= MAX_LINE_LENGTH)
    });
    let Some(NumberedLines {
        first,
        mut lines,
        rest,
    }) = numbered
    else {
        return Some(ShownText::Nothing);
    };
    let rest = rest.trim_start();
    let has_last = rest.starts_with("(End of file") || rest.starts_with("</file>");
    // The older form shows the empty line after a final newline.
    if has_last && !header.starts_with("<file>") {
        lines.push("");
    }
    Some(ShownText::lines(lines.join("\n"), first, has_last))
}
