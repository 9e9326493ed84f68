//! The records of Codex. Only its completed items are read: they look alike for every model,
//! whereas the model's own calls may be any JavaScript.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;

use super::diff::NumberedDiff;
use super::entry::{Actor, Entry, RecordedFile, ShownText};
use super::record::Record;
use crate::action::{Action, FileEffect, FileOperation, added_runs};

#[derive(Default)]
pub(super) struct CodexReader {
    has_begun: bool,
    /// A subagent's transcript starts with a copy of its parent's records, up to this number.
    first_own_ordinal: u64,
}

impl CodexReader {
    pub(super) fn read(&mut self, record: &Record<'_>, actor: &mut Actor) -> Vec<Entry> {
        let kind = record.tag("type");
        if kind == "session_meta" && !self.has_begun {
            self.begin(&record.object("payload"), actor);
        }
        if record
            .get("ordinal")
            .is_some_and(|ordinal: u64| ordinal < self.first_own_ordinal)
        {
            return Vec::new();
        }
        match kind {
            "turn_context" => {
                if let Some(cwd) = record.object("payload").text("cwd") {
                    actor.cwd = Some(cwd);
                }
            }
            "compacted" => return vec![Entry::Compact],
            "event_msg" => {
                let payload = record.object("payload");
                if payload.tag("type") == "item_completed" {
                    return entries_of(&payload.object("item")).unwrap_or_default();
                }
            }
            _ => {}
        }
        Vec::new()
    }

    fn begin(&mut self, meta: &Record<'_>, actor: &mut Actor) {
        self.has_begun = true;
        self.first_own_ordinal = meta.get("subagent_history_start_ordinal").unwrap_or(0);
        actor.cwd = meta.text("cwd");
        if meta.has("parent_thread_id") {
            actor.agent = meta.text("id");
        }
    }
}

fn entries_of(item: &Record<'_>) -> Option<Vec<Entry>> {
    let entry = match item.tag("type") {
        "UserMessage" => {
            let text = item.texts().join("\n");
            if text.is_empty() {
                return None;
            }
            Entry::Action(Action::Prompt { text })
        }
        "McpToolCall" => Entry::Action(Action::Tool {
            server: item.text("server")?,
            tool: item.text("tool")?,
            input: item.get("arguments").unwrap_or_default(),
        }),
        "FileChange" => patch(item),
        // What the user runs with `!` is no action of the agent.
        "CommandExecution" if item.tag("source") != "user_shell" => return command(item),
        _ => return None,
    };
    Some(vec![entry])
}

/// Codex hands over the output of a failed command too.
fn command(item: &Record<'_>) -> Option<Vec<Entry>> {
    let words: Vec<String> = item.get("command")?;
    let command = match &words[..] {
        [_shell, .., flag, line] if matches!(flag.as_str(), "-lc" | "-c" | "-Command") => {
            line.clone()
        }
        _ => words.join(" "),
    };
    let actions = [
        Action::Command {
            command: command.clone(),
        },
        Action::Output {
            command,
            printed: item.text("aggregated_output").unwrap_or_default(),
        },
    ];
    let cwd = item.text("cwd").map(path_of_url);
    let entry = |action| match cwd.clone() {
        Some(cwd) => Entry::Elsewhere { cwd, action },
        None => Entry::Action(action),
    };
    Some(actions.map(entry).into())
}

fn path_of_url(url: String) -> String {
    match url.strip_prefix("file://") {
        Some(path) => percent_decode_str(path).decode_utf8_lossy().into_owned(),
        None => url,
    }
}

fn patch(item: &Record<'_>) -> Entry {
    let changes = item.object("changes");
    // A patch that failed may be partly applied.
    if item.tag("status") != "completed" {
        return Entry::Uncertain(changes.keys().map(PathBuf::from).collect());
    }
    let mut files = Vec::new();
    for path in changes.keys() {
        if let Some(file) = changed_file(path.into(), &changes.object(path)) {
            files.push(file);
        }
    }
    // The patch's own order is not recorded.
    files.sort_by_key(|file| file.operation.effect == FileEffect::Delete);
    Entry::Files(files)
}

fn changed_file(path: PathBuf, change: &Record<'_>) -> Option<RecordedFile> {
    let file = |path, effect| RecordedFile::new(FileOperation { path, effect });
    match change.tag("type") {
        "add" => {
            let content = change.text("content")?;
            let effect = FileEffect::Patch {
                pieces: vec![content.strip_suffix('\n').unwrap_or(&content).to_owned()],
                moved_from: None,
            };
            Some(RecordedFile {
                shown: ShownText::Whole(content),
                ..file(path, effect)
            })
        }
        "update" => {
            let diff = change.text("unified_diff")?;
            let destination: Option<PathBuf> = change.get("move_path");
            let effect = FileEffect::Patch {
                pieces: added_runs(diff.lines().skip_while(|line| !line.starts_with("@@"))),
                moved_from: destination.as_ref().map(|_| path.clone()),
            };
            Some(RecordedFile {
                diff: NumberedDiff::of_unified(&diff),
                ..file(destination.unwrap_or(path), effect)
            })
        }
        "delete" => Some(RecordedFile {
            shown: change
                .text("content")
                .map_or(ShownText::Nothing, ShownText::Whole),
            ..file(path, FileEffect::Delete)
        }),
        _ => None,
    }
}
