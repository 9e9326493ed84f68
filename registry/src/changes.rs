//! What differs between two revisions.

use std::collections::BTreeSet;

use wa_runtime::Files;

use crate::wire::{ChangeKind, ChangedFile};

/// The files that were added, modified or removed, sorted by path.
pub fn changes(before: &Files, after: &Files) -> Vec<ChangedFile> {
    let paths: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    let mut changed = Vec::new();
    for path in paths {
        let change = match (before.get(path), after.get(path)) {
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Removed,
            (Some(old), Some(new)) if old == new => continue,
            (Some(_), Some(_)) => ChangeKind::Modified,
        };
        changed.push(ChangedFile {
            path: path.clone(),
            change,
        });
    }
    changed
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes_as_text(before: &[(&str, &str)], after: &[(&str, &str)]) -> Vec<String> {
        let files = |entries: &[(&str, &str)]| -> Files {
            let entries = entries.iter();
            entries
                .map(|&(path, text)| (path.into(), text.into()))
                .collect()
        };
        changes(&files(before), &files(after))
            .iter()
            .map(|file| format!("{} {}", file.change.name(), file.path))
            .collect()
    }

    #[test]
    fn each_kind_of_change_is_listed_in_the_order_of_the_paths() {
        let before = [("a", "old"), ("b", "same"), ("d", "gone")];
        let after = [("a", "new"), ("b", "same"), ("c", "fresh")];
        assert_eq!(
            changes_as_text(&before, &after),
            ["modified a", "added c", "removed d"]
        );
    }

    #[test]
    fn an_empty_file_is_not_a_missing_one() {
        assert_eq!(changes_as_text(&[], &[("a", "")]), ["added a"]);
        assert_eq!(changes_as_text(&[("a", "")], &[]), ["removed a"]);
    }

    #[test]
    fn other_line_ends_are_a_change() {
        assert_eq!(
            changes_as_text(&[("a", "x\n")], &[("a", "x\r\n")]),
            ["modified a"]
        );
    }
}
