//! Git may store a file in another form than the work tree has: with other line ends, without the
//! value of `$Id$`, or through a filter. That difference is nobody's change.

use std::collections::HashSet;
use std::fs::File;

use wa_runtime::{Detail, EventFile, change};

use super::changes::{Change, Side};
use super::command::{bytes_of, quoted, records};
use super::repository::{Repository, lines_of};
use super::unreadable::UnreadableChange;
use crate::Result;

const ATTRIBUTES: [&str; 3] = ["filter", "working-tree-encoding", "ident"];

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Conversion {
    #[default]
    Nothing,
    LineEnds,
    /// `$Id: … $` becomes `$Id$`, and line ends may change too.
    Ident,
}

impl Repository {
    /// Finds out which of `changes` are none, and how the others' files are stored.
    pub(super) fn compare_with_disk(&self, changes: &mut [Change]) -> Result<()> {
        let mut compared = Vec::new();
        let mut paths = String::new();
        for change in changes {
            let is_edit = matches!(change.before, Side::Blob(_)) && change.after == Side::WorkTree;
            if (is_edit || matches!(change.after, Side::Blob(_)))
                && change.path.is_file()
                && self.on_disk(&change.path) == Side::WorkTree
                && File::open(&change.path).is_ok()
            {
                paths += &quoted(change.path.strip_prefix(&self.root).unwrap_or(&change.path));
                paths.push('\n');
                compared.push(change);
            }
        }
        if compared.is_empty() {
            return Ok(());
        }
        let hash = |flag: &str| -> Result<Vec<Side>> {
            let mut command = self.git();
            command.args(["hash-object", "--stdin-paths", flag]);
            let ids = lines_of(&self.run(&mut command, paths.as_bytes())?);
            Ok(ids.into_iter().map(Side::Blob).collect())
        };
        let forms = hash("--no-filters")?.into_iter().zip(hash("--filters")?);
        let mut converted = Vec::new();
        for (change, (plain, stored)) in compared.into_iter().zip(forms) {
            // Git was told to overlook what the disk has, as by `--assume-unchanged`.
            if change.after != Side::WorkTree && change.after != plain && change.after != stored {
                continue;
            }
            if change.before == plain || change.before == stored {
                change.after = change.before.clone();
                continue;
            }
            change.after = Side::WorkTree;
            if plain != stored && matches!(change.before, Side::Blob(_)) {
                converted.push(change);
            }
        }
        self.name_conversions(converted)
    }

    fn name_conversions(&self, converted: Vec<&mut Change>) -> Result<()> {
        if converted.is_empty() {
            return Ok(());
        }
        let mut paths = Vec::new();
        for change in &converted {
            let inside = change.path.strip_prefix(&self.root).unwrap_or(&change.path);
            paths.extend(bytes_of(inside));
            paths.push(0);
        }
        let mut command = self.git();
        command.args(["check-attr", "-z", "--stdin"]);
        let printed = self.run(command.args(ATTRIBUTES), &paths)?;
        // Each attribute of each file has three fields: the path, its name and its value.
        let is_set = |value: &[u8]| value != b"unspecified" && value != b"unset";
        let values: Vec<bool> = records(&printed).skip(2).step_by(3).map(is_set).collect();
        for (change, values) in converted.into_iter().zip(values.chunks(ATTRIBUTES.len())) {
            match values {
                [false, false, false] => change.conversion = Conversion::LineEnds,
                [false, false, true] => change.conversion = Conversion::Ident,
                _ => change.before = Side::Unknown(UnreadableChange::Filtered),
            }
        }
        Ok(())
    }
}

impl Conversion {
    /// The `stored` text in the form of the work tree, which now has `after`. The lines that stayed
    /// are taken from `after`, since each may have its own line end.
    pub(super) fn undo(self, stored: String, after: &str) -> String {
        if self == Self::Nothing {
            return stored;
        }
        let file = EventFile {
            path: String::new(),
            relative_path: String::new(),
            is_new: false,
        };
        let Detail::Write {
            written: Some(written),
            removed,
            ..
        } = change::write(file, Some(&self.apply(&stored)), &self.apply(after))
        else {
            return stored;
        };
        let removed: HashSet<usize> = removed.iter().map(|line| line.0).collect();
        let mut kept = Vec::new();
        for (index, line) in after.split_terminator('\n').enumerate() {
            if written.binary_search(&(index + 1)).is_err() {
                kept.push(line);
            }
        }
        let mut kept = kept.into_iter();
        let mut before = String::new();
        for (index, line) in stored.split_inclusive('\n').enumerate() {
            let content = line.strip_suffix('\n').unwrap_or(line);
            let has_end = content != line;
            if removed.contains(&(index + 1)) {
                before += content;
                if has_end && !content.ends_with('\r') && after.contains("\r\n") {
                    before.push('\r');
                }
            } else {
                before += kept.next().unwrap_or(content);
            }
            if has_end {
                before.push('\n');
            }
        }
        before
    }

    fn apply(self, text: &str) -> String {
        let text = text.replace("\r\n", "\n");
        if self != Self::Ident {
            return text;
        }
        let mut result = String::new();
        let mut rest = text.as_str();
        while let Some((start, tail)) = rest.split_once("$Id:") {
            result += start;
            match tail.split_once('$') {
                Some((value, tail)) if !value.contains('\n') => {
                    result += "$Id$";
                    rest = tail;
                }
                _ => {
                    result += "$Id:";
                    rest = tail;
                }
            }
        }
        result + rest
    }
}
