//! Reads the patches of Codex's `apply_patch`.

use std::mem;

use super::{FileEffect, FileOperation};

const ADD: &str = "*** Add File: ";
const UPDATE: &str = "*** Update File: ";
const DELETE: &str = "*** Delete File: ";
const MOVE: &str = "*** Move to: ";

/// One operation for each file that `patch` names, in its order. Codex has applied the patch
/// already, so nothing is checked.
pub(crate) fn parse(patch: &str) -> Vec<FileOperation> {
    let lines: Vec<&str> = patch.lines().collect();
    let mut operations = Vec::new();
    for section in lines.chunk_by(|_, next| !starts_a_file(next)) {
        let Some((header, body)) = section.split_first() else {
            continue;
        };
        if let Some(path) = header.strip_prefix(DELETE) {
            operations.push(FileOperation {
                path: path.trim().into(),
                effect: FileEffect::Delete,
            });
        } else if let Some(path) = header.strip_prefix(ADD).or(header.strip_prefix(UPDATE)) {
            let destination = body.first().and_then(|line| line.strip_prefix(MOVE));
            operations.push(FileOperation {
                path: destination.unwrap_or(path).trim().into(),
                effect: FileEffect::Patch {
                    pieces: added_runs(body.iter().copied()),
                    moved_from: destination.map(|_| path.trim().into()),
                },
            });
        }
    }
    operations
}

fn starts_a_file(line: &str) -> bool {
    line.starts_with(ADD) || line.starts_with(UPDATE) || line.starts_with(DELETE)
}

/// Each run of `+` lines in the lines of a diff, without the signs.
pub(crate) fn added_runs<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut runs = Vec::new();
    let mut run = Vec::new();
    for line in lines {
        if let Some(added) = line.strip_prefix('+') {
            run.push(added);
        } else if !run.is_empty() {
            runs.push(mem::take(&mut run).join("\n"));
        }
    }
    if !run.is_empty() {
        runs.push(run.join("\n"));
    }
    runs
}
