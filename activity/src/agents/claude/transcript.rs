//! Claude Code's transcripts.

use std::mem;

use serde_json::Value;
use wa_runtime::CommandStatus;

use super::{Claude, payload};
use crate::action::{Action, FileEffect, FileOperation};
use crate::agents::{Agent, Tool, ToolResult};
use crate::transcript::calls::{OpenCalls, ReadRange};
use crate::transcript::diff::NumberedDiff;
use crate::transcript::entry::{Context, Entries, Entry, NumberedLines, RecordedFile, ShownText};
use crate::transcript::record::Record;
use crate::transcript::{Header, RecordReader, TranscriptFormat};

pub(super) const FORMAT: TranscriptFormat = TranscriptFormat {
    location: "~/.claude/projects",
    recognize,
    reader: || Box::new(Reader::default()),
    // Such a note lies beside each subagent's transcript.
    ignored_endings: &[".meta.json"],
};

const COMMAND: &str = "<command-message>";
const INTERRUPTION: &str = "[Request interrupted by user";
/// Claude Code stores messages of its own as the user's. They start with one of these.
const NOT_PROMPTS: [&str; 9] = [
    "<command-name>",
    "<local-command-",
    "<task-notification>",
    "<bash-",
    "<user-memory-input>",
    "<user-prompt-submit-hook>",
    "<post-tool-use-hook>",
    "<session-start-hook>",
    INTERRUPTION,
];
/// How the error of a command that never ran starts, in the versions that state no exit code.
const REFUSALS: [&str; 6] = [
    "<tool_use_error>",
    "Permission to use",
    "Claude requested permissions",
    "The user doesn't want to",
    "Bash operation blocked by hook",
    INTERRUPTION,
];
const FIRST_VERSION_WITH_EXIT_CODES: [u32; 3] = [2, 0, 30];
/// A read without a limit stops after this many lines.
const MAX_LINES_READ: usize = 2000;
const WORKTREES: &str = "/.claude/worktrees/";

fn recognize(record: &Record<'_>) -> Option<Header> {
    let is_message = matches!(record.tag("type"), "user" | "assistant")
        && record.object("message").has("content");
    is_message.then(|| Header {
        session: record.text("sessionId"),
        is_subagent: record.is_true("isSidechain"),
        ..Header::default()
    })
}

#[derive(Default)]
struct Reader {
    calls: OpenCalls<(Tool, ReadRange)>,
    /// The main agent's latest message, if it had no call.
    answer: Option<Answer>,
    /// The id of its latest message that had one.
    message_with_call: String,
    /// The user's latest message was a command, so the next is its expansion.
    is_after_command: bool,
    /// The worktree that was named last.
    worktree: String,
}

/// A message has a record for each of its blocks, and many versions give none of them a stop
/// reason. So only what follows a message shows that it ended the turn.
struct Answer {
    context: Context,
    message: String,
    text: String,
    has_stop_reason: bool,
}

impl RecordReader for Reader {
    fn read(&mut self, record: &Record<'_>, entries: &mut Entries) {
        let read = match record.tag("type") {
            "assistant" => Self::read_assistant,
            "user" => Self::read_user,
            "system" => Self::read_system,
            "attachment" if record.type_of("attachment") == "queued_command" => Self::read_queued,
            "worktree-state" => {
                let root = record.object("worktreeSession").text("worktreePath");
                return self.add_worktree(root, entries);
            }
            _ => return,
        };
        identify(record, "", entries);
        let is_subagent = record.is_true("isSidechain");
        entries.context.subagent =
            is_subagent.then(|| record.text("agentId").unwrap_or("subagent".to_owned()));
        if let Some(cwd) = record.text("cwd") {
            let worktree = worktree_around(&cwd);
            entries.context.cwd = Some(cwd);
            self.add_worktree(worktree, entries);
        }
        read(self, record, entries);
    }

    fn finish(&mut self, entries: &mut Entries) {
        self.end_turn(entries);
    }
}

impl Reader {
    fn read_assistant(&mut self, record: &Record<'_>, entries: &mut Entries) {
        let message = record.object("message");
        let blocks = message.list("content");
        let of_type = |kind| blocks.iter().filter(move |block| block.tag("type") == kind);
        let has_call = of_type("tool_use").next().is_some();
        if entries.context.subagent.is_none() {
            self.is_after_command = false;
            let id = message.tag("id");
            let earlier = self
                .answer
                .take_if(|answer| answer.message == id && !has_call);
            self.end_turn_if_stated(entries);
            if has_call {
                id.clone_into(&mut self.message_with_call);
            }
            let has_stop_reason = matches!(
                message.tag("stop_reason"),
                "end_turn" | "stop_sequence" | "refusal"
            );
            // Claude Code writes a message of its own for an error of the API.
            let may_end_turn = (has_stop_reason || !message.has("stop_reason"))
                && !(has_call || (!id.is_empty() && id == self.message_with_call))
                && !(message.tag("model") == "<synthetic>" || record.is_true("isApiErrorMessage"));
            let text = of_type("text").next_back().and_then(|it| it.text("text"));
            let text = text.or(earlier.map(|answer| answer.text));
            if may_end_turn && (has_stop_reason || text.is_some()) {
                self.answer = Some(Answer {
                    context: entries.context.clone(),
                    message: id.to_owned(),
                    text: text.unwrap_or_default(),
                    has_stop_reason,
                });
            }
        }
        for call in of_type("tool_use") {
            let (id, name) = (call.tag("id"), call.tag("name"));
            let input: Value = call.get("input").unwrap_or_default();
            let tool = Claude.tool(name, &input);
            identify(record, id, entries);
            if entries.begin_call(name, &tool) {
                let bytes = call.json("input").len();
                self.calls.insert(id, bytes, (tool, ReadRange::of(&input)));
            }
        }
    }

    fn read_user(&mut self, record: &Record<'_>, entries: &mut Entries) {
        let message = record.object("message");
        let mut results = message.list("content");
        results.retain(|block| block.tag("type") == "tool_result");
        for result in &results {
            self.end_call(record, result, entries);
        }
        // A subagent's task was a prompt already, when it was handed over.
        if !results.is_empty() || entries.context.subagent.is_some() {
            return;
        }
        let text = message.texts("content").join("\n");
        if text.starts_with(INTERRUPTION) {
            self.end_turn_if_stated(entries);
        }
        self.end_turn(entries);
        // A tool such as a skill adds its text as a message of the user.
        let is_typed = !record.is_true("isCompactSummary") && !record.has("sourceToolUseID");
        // A copy of an expansion may lack its `isMeta`.
        let is_command = text.starts_with(COMMAND);
        let is_expansion = mem::replace(&mut self.is_after_command, is_command)
            && !is_command
            && message.json("content").starts_with('[');
        if is_typed && !is_expansion && !record.is_true("isMeta") {
            entries.prompt(typed_prompt(text).unwrap_or_default());
        }
    }

    /// What the user typed while the agent worked.
    fn read_queued(&mut self, record: &Record<'_>, entries: &mut Entries) {
        let queued = record.object("attachment");
        let is_typed = matches!(queued.tag("commandMode"), "prompt" | "")
            && !queued.is_true("isMeta")
            && entries.context.subagent.is_none();
        if is_typed && let Some(text) = typed_prompt(queued.texts("prompt").join("\n")) {
            self.end_turn_if_stated(entries);
            entries.prompt(text);
        }
    }

    fn read_system(&mut self, record: &Record<'_>, entries: &mut Entries) {
        let is_compaction = record.tag("subtype") == "compact_boundary";
        let is_after_turn = matches!(record.tag("subtype"), "stop_hook_summary" | "turn_duration");
        if (is_compaction || is_after_turn) && entries.context.subagent.is_none() {
            self.end_turn(entries);
        }
        if is_compaction {
            entries.push(Entry::Compact);
        }
    }

    fn end_turn(&mut self, entries: &mut Entries) {
        if let Some(Answer { context, text, .. }) = self.answer.take() {
            let text = text.trim().to_owned();
            entries.push_at(context, Entry::Action(Action::Stop { text }));
        }
    }

    /// What follows the answer does not show that it ended the turn.
    fn end_turn_if_stated(&mut self, entries: &mut Entries) {
        self.answer.take_if(|answer| !answer.has_stop_reason);
        self.end_turn(entries);
    }

    fn end_call(&mut self, record: &Record<'_>, result: &Record<'_>, entries: &mut Entries) {
        let id = result.tag("tool_use_id");
        let Some((tool, range)) = self.calls.take(id) else {
            return;
        };
        identify(record, id, entries);
        match tool {
            Tool::Files(operations) if !result.is_true("is_error") => {
                for operation in operations {
                    let worktree = worktree_around(&operation.path.to_string_lossy());
                    self.add_worktree(worktree, entries);
                    let file = recorded_file(operation, range, record, result);
                    entries.push(Entry::Files(vec![file]));
                }
            }
            Tool::Shell { .. } => {
                let ended = command_result(record, result);
                if let Some(action) = ended.and_then(|ended| tool.action_after(&ended)) {
                    entries.action(action);
                }
            }
            _ => {}
        }
    }

    fn add_worktree(&mut self, root: Option<String>, entries: &mut Entries) {
        if let Some(root) = root.filter(|root| *root != self.worktree) {
            self.worktree.clone_from(&root);
            entries.push_at(entries.context.clone(), Entry::Worktree(root));
        }
    }
}

/// A fork keeps the `uuid` of each record, though not always its time.
fn identify(record: &Record<'_>, call: &str, entries: &mut Entries) {
    if record.has("uuid") {
        entries.identify((record.tag("uuid"), call));
    }
}

/// The worktree of Claude Code's in which `path` lies.
fn worktree_around(path: &str) -> Option<String> {
    let path = path.replace('\\', "/");
    let (repository, rest) = path.rsplit_once(WORKTREES)?;
    Some(format!(
        "{repository}{WORKTREES}{}",
        rest.split('/').next()?
    ))
}

/// What the user typed, from the `text` that is recorded. A command that prompts the model starts
/// with its message, and one that Claude Code handles itself with its name.
fn typed_prompt(text: String) -> Option<String> {
    if !text.starts_with(COMMAND) {
        return Some(text).filter(|text| !NOT_PROMPTS.iter().any(|it| text.starts_with(it)));
    }
    let inside = |tag: &str| {
        let (_, rest) = text.split_once(&format!("<{tag}>"))?;
        Some(rest.rsplit_once(&format!("</{tag}>"))?.0)
    };
    let name = inside("command-name").filter(|name| name.starts_with('/'))?;
    let arguments = inside("command-args").unwrap_or_default();
    Some(format!("{name} {arguments}").trim_end().to_owned())
}

/// None for a command that did not run.
fn command_result(record: &Record<'_>, result: &Record<'_>) -> Option<ToolResult> {
    let text = || result.texts("content").join("\n");
    if result.is_true("is_error") {
        let text = text();
        let starts_with = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
        let version = record
            .tag("version")
            .split('.')
            .map_while(|it| it.parse::<u32>().ok());
        let is_old = record.has("version") && version.lt(FIRST_VERSION_WITH_EXIT_CODES);
        let has_run = starts_with(&["Exit code ", "Command timed out", "Command failed"])
            || (is_old && !starts_with(&REFUSALS));
        return has_run.then(|| payload::failure(&text));
    }
    let details: Value = record.get("toolUseResult").unwrap_or_default();
    if details["stdout"].is_string() || details["taskId"].is_string() {
        return Some(payload::result(&details));
    }
    // A subagent's transcript may have only the text that the model got.
    let (status, printed) = match text() {
        text if text.starts_with("Command running in background with ID") => {
            (CommandStatus::Unknown, String::new())
        }
        text if text.starts_with('(') && text.ends_with(" completed with no output)") => {
            (CommandStatus::Succeeded, String::new())
        }
        text => (CommandStatus::Succeeded, text),
    };
    Some(ToolResult {
        status,
        printed,
        ..ToolResult::default()
    })
}

fn recorded_file(
    operation: FileOperation,
    range: ReadRange,
    record: &Record<'_>,
    result: &Record<'_>,
) -> RecordedFile {
    let details = record.object("toolUseResult");
    let mut file = RecordedFile::new(operation);
    file.original = details.text("originalFile");
    match file.operation.effect {
        FileEffect::Read => file.shown = shown_text(&details.object("file"), result, range),
        FileEffect::Edit { .. } => {
            let hunks = details.get::<Vec<_>>("structuredPatch");
            let hunks = hunks.filter(|hunks| !hunks.is_empty());
            file.diff = hunks.and_then(|hunks| NumberedDiff::of_hunks(&hunks));
        }
        FileEffect::Changed => {
            let updated = details.text("updated_file").filter(|it| !it.is_empty());
            file.shown = updated.map_or(ShownText::Nothing, ShownText::Whole);
            file.original = details.text("original_file");
        }
        _ => {
            let kinds = [details.tag("type"), record.tag("toolResultWriteKind")];
            let kind = kinds
                .into_iter()
                .find(|it| matches!(*it, "create" | "update"));
            file.is_new = kind.map(|kind| kind == "create").or_else(|| {
                let text = result.texts("content").join("\n");
                let is_new = text.starts_with("File created successfully");
                (is_new || text.starts_with("The file ")).then_some(is_new)
            });
        }
    }
    file
}

fn shown_text(file: &Record<'_>, result: &Record<'_>, range: ReadRange) -> ShownText {
    if let Some(content) = file.text("content") {
        let number = |key| file.get::<usize>(key).unwrap_or(0);
        let first = number("startLine").max(1);
        let has_last = (first - 1).saturating_add(number("numLines")) >= number("totalLines");
        return ShownText::lines(content, first, has_last);
    }
    if result.has_attachment() {
        return ShownText::NoText;
    }
    let text = result.texts("content").join("\n");
    let Some(NumberedLines { first, lines, rest }) = NumberedLines::parse(&text, &["\t", "→"])
    else {
        return ShownText::Nothing;
    };
    // Any other note may say that the file goes on.
    let has_note = !rest.trim().is_empty() && !rest.contains("Whenever you read a file");
    let has_last = !has_note && lines.len() < range.limit.unwrap_or(MAX_LINES_READ);
    ShownText::lines(lines.join("\n"), first, has_last)
}
