//! Reads the patches of `apply_patch`, which Codex introduced and other agents have taken over.

use super::{FileEffect, FileOperation, Hunk, Sign};

/// One operation for each file that `patch` names, in its order. The agent checks the patch, so
/// nothing is refused here.
pub fn parse_patch(patch: &str) -> Vec<FileOperation> {
    let mut operations: Vec<FileOperation> = Vec::new();
    for line in patch.lines() {
        // In an update, a space starts an unchanged line, which may well look like a header.
        let is_unchanged_line = line.starts_with(' ')
            && matches!(
                operations.last(),
                Some(FileOperation {
                    effect: FileEffect::Patch { .. },
                    ..
                })
            );
        let marker = if is_unchanged_line { line } else { line.trim() };
        if marker == "*** End Patch" {
            break;
        } else if let Some(operation) = header(marker) {
            operations.push(operation);
        } else if let Some(operation) = operations.last_mut() {
            add_line(operation, line);
        }
    }
    operations
}

fn header(line: &str) -> Option<FileOperation> {
    let (verb, path) = line.strip_prefix("*** ")?.split_once(" File:")?;
    let effect = match verb {
        "Add" => FileEffect::Add {
            content: String::new(),
        },
        "Update" => FileEffect::Patch {
            hunks: Vec::new(),
            moved_from: None,
        },
        "Delete" => FileEffect::Delete,
        _ => return None,
    };
    let path = path.trim().into();
    Some(FileOperation { path, effect })
}

fn add_line(FileOperation { path, effect }: &mut FileOperation, line: &str) {
    match effect {
        FileEffect::Add { content } => {
            if let Some(added) = line.strip_prefix('+') {
                content.extend([added, "\n"]);
            }
        }
        FileEffect::Patch { hunks, moved_from } => match line.strip_prefix("*** Move to:") {
            Some(destination) => {
                *moved_from = Some(std::mem::replace(path, destination.trim().into()));
            }
            None => add_to_hunks(hunks, line),
        },
        _ => {}
    }
}

fn add_to_hunks(hunks: &mut Vec<Hunk>, line: &str) {
    if let Some(heading) = line.strip_prefix("@@") {
        let heading = heading.strip_prefix(' ').unwrap_or(heading);
        hunks.push(Hunk {
            heading: (!heading.trim().is_empty()).then(|| heading.to_owned()),
            ..Hunk::default()
        });
    } else if line.trim_end() == "*** End of File" {
        if let Some(hunk) = hunks.last_mut() {
            hunk.is_at_end = true;
        }
    } else if let Some((sign, text)) = Sign::split(line) {
        match hunks.last_mut() {
            Some(hunk) if hunk.is_at_end && line.is_empty() => {}
            Some(hunk) => hunk.lines.push((sign, text.to_owned())),
            None if line.is_empty() => {}
            // The first hunk needs no `@@`.
            None => hunks.push(Hunk {
                lines: vec![(sign, text.to_owned())],
                ..Hunk::default()
            }),
        }
    }
}
