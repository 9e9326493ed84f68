//! The files of a patch, from the patch itself and from Codex's event for it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wa_common::files::{absolute, slashed};
use wa_runtime::CommandStatus;

use super::calls::Command;
use crate::action::{FileEffect, FileOperation, parse_patch};
use crate::transcript::diff::{DiffHunk, NumberedDiff};
use crate::transcript::entry::{Entries, Entry, RecordedFile, ShownText};
use crate::transcript::folders::portable;
use crate::transcript::record::Record;

pub(super) const BEGIN: &str = "*** Begin Patch";
const END: &str = "*** End Patch";

/// A patch that a command hands to `apply_patch`, as in `cd src && apply_patch <<'EOF'`.
pub(super) struct ShellPatch<'a> {
    pub(super) text: &'a str,
    pub(super) folder: Option<String>,
    /// The command does nothing else.
    pub(super) is_alone: bool,
}

impl<'a> ShellPatch<'a> {
    pub(super) fn find(command: &'a Command) -> Option<Self> {
        let (start, text) = command.line.split_at(command.line.find(BEGIN)?);
        let (mut before, _) = start.rsplit_once("apply_patch")?;
        let mut folder = command.folder.clone();
        if let Some(rest) = before.trim_start().strip_prefix("cd ")
            && let Some((target, rest)) = rest.split_once("&&")
        {
            let target = portable(target.trim().trim_matches(['"', '\'']));
            folder = Some(slashed(&portable(&folder.unwrap_or_default()).join(target)));
            before = rest;
        }
        let before = before.trim_matches(' ');
        // Otherwise the name is only mentioned, or the folder is not known.
        if !(before.is_empty() || before.ends_with(['&', ';', '\n'])) || before.contains("cd ") {
            return None;
        }
        let (_, after) = text.split_once(&format!("\n{END}"))?;
        Some(Self {
            text: &text[..text.len() - after.len()],
            folder,
            is_alone: before.trim().is_empty() && after.split_whitespace().count() <= 1,
        })
    }
}

/// The operations of the patch `text` that is applied in `folder`. Their paths are absolute where
/// the working folder is known.
pub(super) fn operations(
    text: &str,
    folder: Option<&str>,
    entries: &Entries,
) -> Vec<FileOperation> {
    let cwd = portable(entries.context.cwd.as_deref().unwrap_or_default());
    let base = absolute(&cwd, &portable(folder.unwrap_or_default()));
    let resolve = |path: &mut PathBuf| *path = absolute(&base, &portable(&path.to_string_lossy()));
    let mut operations = parse_patch(text);
    for FileOperation { path, effect } in &mut operations {
        resolve(path);
        if let FileEffect::Patch {
            moved_from: Some(path),
            ..
        } = effect
        {
            resolve(path);
        }
    }
    operations
}

/// Adds a patch without an event, from the `text` and the `status` of its call's output.
pub(super) fn add_call(
    operations: Vec<FileOperation>,
    text: &str,
    status: Option<CommandStatus>,
    entries: &mut Entries,
) {
    let has_succeeded = text.contains("Success. Updated the following files")
        || text.starts_with("Done!")
        || (status == Some(CommandStatus::Succeeded) && !text.contains("verification failed"));
    if has_succeeded {
        return add_applied(operations, entries);
    }
    // A patch that was refused has no exit code. One that failed later may be partly applied.
    let touched = operations
        .iter()
        .filter(|_| status == Some(CommandStatus::Failed));
    let paths = touched.flat_map(|it| [it.earlier_path().clone(), it.path.clone()]);
    entries.push(Entry::Uncertain(paths.collect()));
}

/// Adds a patch that has succeeded, and of which only its own `operations` tell.
fn add_applied(operations: Vec<FileOperation>, entries: &mut Entries) {
    if operations.is_empty() {
        return add_unread(entries);
    }
    let files = operations.into_iter().map(RecordedFile::new);
    entries.push(Entry::Files(files.collect()));
}

fn add_unread(entries: &mut Entries) {
    entries.push(Entry::UnreadCall("apply_patch".to_owned()));
    entries.push(Entry::AllUncertain);
}

/// Adds an `event` with `changes`. The patch's own `operations`, where they are known,
/// give the order of the files and the lines that the patch wrote again without a change.
pub(super) fn add_event(event: &Record<'_>, operations: Vec<FileOperation>, entries: &mut Entries) {
    let changes = event.object("changes");
    let paths = || changes.objects().map(|(path, _)| portable(path));
    if event.tag("status") == "declined" {
        return;
    } else if event.tag("status") != "completed" && !event.is_true("success") {
        return entries.push(Entry::Uncertain(paths().collect()));
    }
    let read = |(path, change): (&str, Record<'_>)| {
        let path = portable(path);
        changed_file(&path, &change).map(|file| (path, file))
    };
    let changed: Option<BTreeMap<_, _>> = changes.objects().map(read).collect();
    let Some(mut changed) = changed.filter(|files| !files.is_empty()) else {
        return add_applied(operations, entries);
    };
    let mut files = Vec::new();
    for operation in operations {
        let Some(mut file) = changed.remove(operation.earlier_path()) else {
            continue;
        };
        if let (FileEffect::Patch { hunks, .. }, FileEffect::Patch { hunks: typed, .. }) =
            (&mut file.operation.effect, operation.effect)
        {
            *hunks = typed;
        }
        files.push(file);
    }
    let mut others: Vec<RecordedFile> = changed.into_values().collect();
    others.sort_by_key(|file| file.operation.effect == FileEffect::Delete);
    files.extend(others);
    entries.push(Entry::Files(files));
}

fn changed_file(path: &Path, change: &Record<'_>) -> Option<RecordedFile> {
    let file = |path, effect| RecordedFile::new(FileOperation { path, effect });
    let content = change.text("content");
    match change.tag("type") {
        "add" => Some(file(path.into(), FileEffect::Add { content: content? })),
        "update" => {
            let hunks = DiffHunk::parse_all(&change.text("unified_diff")?)?;
            let destination: Option<PathBuf> = change.get("move_path");
            let effect = FileEffect::Patch {
                hunks: hunks.iter().map(DiffHunk::to_patch).collect(),
                moved_from: destination.as_ref().map(|_| path.into()),
            };
            Some(RecordedFile {
                diff: NumberedDiff::of_hunks(&hunks),
                ..file(destination.unwrap_or(path.into()), effect)
            })
        }
        "delete" => Some(RecordedFile {
            shown: content.map_or(ShownText::Nothing, ShownText::Whole),
            ..file(path.into(), FileEffect::Delete)
        }),
        _ => None,
    }
}
