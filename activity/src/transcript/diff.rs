//! The diffs that agents record. Their line numbers tell whether a text is the one that was edited.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use wa_common::text::without_bom;

use crate::action::{Hunk, Sign};

/// A hunk of a unified diff, with the keys that the `diff` package of npm gives it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DiffHunk {
    old_start: usize,
    new_start: usize,
    /// Each starts with a space, `-`, `+` or `\`.
    lines: Vec<String>,
}

impl DiffHunk {
    /// The hunks in the unified diff of one file. Each starts with a line like "@@ -1,3 +1,4 @@".
    pub(crate) fn parse_all(diff: &str) -> Option<Vec<Self>> {
        let mut hunks: Vec<Self> = Vec::new();
        for line in diff.split_terminator('\n') {
            if let Some(ranges) = line.strip_prefix("@@ -") {
                let (old, new) = ranges.split_once(" +")?;
                let start = |range: &str| range.split([',', ' ']).next()?.parse().ok();
                hunks.push(Self {
                    old_start: start(old)?,
                    new_start: start(new)?,
                    lines: Vec::new(),
                });
            } else if let Some(hunk) = hunks.last_mut()
                && !line.is_empty()
            {
                hunk.lines.push(line.to_owned());
            }
        }
        Some(hunks)
    }

    /// Its lines before the change.
    pub(crate) fn old_lines(&self) -> Vec<&str> {
        let signed = self.lines.iter().filter_map(|line| Sign::split(line));
        let old = signed.filter(|(sign, _)| *sign != Sign::Added);
        old.map(|(_, text)| text).collect()
    }

    /// The text of a file that this hunk deletes.
    pub(crate) fn old_file(&self) -> Option<String> {
        let end = if self.lines.last()?.starts_with('\\') {
            ""
        } else {
            "\n"
        };
        Some(self.old_lines().join("\n") + end)
    }

    /// The same as the hunk of a patch.
    pub(crate) fn to_patch(&self) -> Hunk {
        let signed = self.lines.iter().filter_map(|line| Sign::split(line));
        Hunk {
            old_start: Some(self.old_start),
            lines: signed.map(|(sign, text)| (sign, text.to_owned())).collect(),
            ..Hunk::default()
        }
    }
}

#[derive(Default)]
pub(crate) struct NumberedDiff {
    /// The removed lines and the unchanged ones around them, by their numbers before the change.
    old: BTreeMap<usize, String>,
    removed: BTreeSet<usize>,
    /// By their numbers after the change.
    added: BTreeMap<usize, String>,
    /// Whether the text ends in a newline afterwards. None when that stays as it was.
    final_newline: Option<bool>,
    /// The agent may have cut the lines' indentation, so they can confirm a text but not make one.
    pub(crate) may_be_dedented: bool,
    /// The agent takes the empty text after a final newline for a line.
    pub(crate) counts_empty_last_line: bool,
}

impl NumberedDiff {
    pub(crate) fn of_hunks(hunks: &[DiffHunk]) -> Option<Self> {
        let mut diff = Self::default();
        for hunk in hunks {
            let mut old_number = hunk.old_start;
            let mut new_number = hunk.new_start;
            let mut last_sign = Sign::Unchanged;
            for line in &hunk.lines {
                let Some((sign, text)) = Sign::split(line) else {
                    // "\ No newline at end of file" is about the line above it.
                    if line.starts_with('\\') {
                        diff.final_newline = Some(last_sign == Sign::Removed);
                    }
                    continue;
                };
                let is_added = sign == Sign::Added;
                diff.add(sign, if is_added { new_number } else { old_number }, text);
                old_number = old_number.checked_add((!is_added).into())?;
                new_number = new_number.checked_add((sign != Sign::Removed).into())?;
                last_sign = sign;
            }
        }
        Some(diff)
    }

    /// An added line has its `number` after the change, and any other its number before.
    pub(crate) fn add(&mut self, sign: Sign, number: usize, text: &str) {
        if sign == Sign::Added {
            self.added.insert(number, text.to_owned());
        } else {
            self.old.insert(number, text.to_owned());
        }
        if sign == Sign::Removed {
            self.removed.insert(number);
        }
    }

    /// Such a diff applies to every text, so it tells nothing about which one was there.
    pub(crate) fn is_empty(&self) -> bool {
        self.old.is_empty() && self.added.is_empty()
    }

    /// The text after the change. None unless `before` has each old line at its number.
    pub(super) fn apply(&self, before: &str) -> Option<String> {
        let mut old_lines: Vec<&str> = before.split('\n').collect();
        old_lines.pop_if(|last| last.is_empty() && !self.counts_empty_last_line);
        for (number, recorded) in &self.old {
            if !self.is_same_line(old_lines.get(number.checked_sub(1)?)?, recorded) {
                return None;
            }
        }
        // Only in an empty file do added lines have no line beside them.
        if self.old.is_empty() && !self.added.is_empty() && !before.is_empty() {
            return None;
        }
        let numbered = old_lines.iter().zip(1..);
        let mut kept = numbered.filter(|(_, number)| !self.removed.contains(number));
        let count = old_lines.len() - self.removed.len() + self.added.len();
        let mut after = String::with_capacity(before.len());
        for number in 1..=count {
            after += match self.added.get(&number) {
                Some(added) => added,
                None => kept.next()?.0,
            };
            after.push('\n');
        }
        let had_final_newline = before.is_empty() || before.ends_with('\n');
        if self.counts_empty_last_line || !self.final_newline.unwrap_or(had_final_newline) {
            after.pop();
        }
        Some(after)
    }

    /// Whether a `real` text is the one that [`Self::apply`] has `made`.
    pub(super) fn is_same_text(&self, real: &str, made: &str) -> bool {
        let mut pairs = real.lines().zip(made.lines());
        real.lines().count() == made.lines().count()
            && pairs.all(|(real, made)| self.is_same_line(real, made))
    }

    /// A recorded line may lack a carriage return or a byte order mark, and show tabs as spaces.
    fn is_same_line(&self, real: &str, recorded: &str) -> bool {
        let real = without_bom(real).trim_end_matches('\r');
        let recorded = without_bom(recorded).trim_end_matches('\r');
        let may_differ_in_indent = self.may_be_dedented || real.contains('\t');
        real == recorded || (may_differ_in_indent && real.trim_start() == recorded.trim_start())
    }
}
