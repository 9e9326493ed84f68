//! The diffs that agents record. Their line numbers tell whether a text is the one that was edited.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use wa_common::text::without_bom;

/// An entry of Claude Code's `structuredPatch`, or what follows a line with `@@`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Hunk {
    old_start: usize,
    new_start: usize,
    /// Each starts with a space, `-`, `+` or `\`.
    lines: Vec<String>,
}

#[derive(Default)]
pub(super) struct NumberedDiff {
    /// The removed lines and the unchanged ones around them, by their numbers before the change.
    old: BTreeMap<usize, String>,
    removed: BTreeSet<usize>,
    /// By their numbers after the change.
    added: BTreeMap<usize, String>,
    /// Whether the text ends in a newline afterwards. None when that stays as it was.
    final_newline: Option<bool>,
}

impl NumberedDiff {
    /// None when there is no hunk.
    pub(super) fn of_hunks(hunks: Vec<Hunk>) -> Option<Self> {
        if hunks.is_empty() {
            return None;
        }
        let mut diff = Self::default();
        for hunk in hunks {
            let mut old_number = hunk.old_start;
            let mut new_number = hunk.new_start;
            let mut last_sign = "";
            for line in &hunk.lines {
                let (sign, text) = line.split_at_checked(1).unwrap_or_default();
                match sign {
                    "+" => diff.add(sign, new_number, text),
                    "-" | " " => diff.add(sign, old_number, text),
                    // "\ No newline at end of file" is about the line above it.
                    "\\" => diff.final_newline = Some(last_sign == "-"),
                    _ => {}
                }
                old_number = old_number.checked_add(matches!(sign, "-" | " ").into())?;
                new_number = new_number.checked_add(matches!(sign, "+" | " ").into())?;
                last_sign = sign;
            }
        }
        Some(diff)
    }

    /// A hunk starts with a line such as "@@ -1,3 +1,4 @@". A file that was only moved has none.
    pub(super) fn of_unified(text: &str) -> Option<Self> {
        let mut hunks: Vec<Hunk> = Vec::new();
        for line in text.split_terminator('\n') {
            if let Some(ranges) = line.strip_prefix("@@ -") {
                let (old, new) = ranges.split_once(" +")?;
                let start = |range: &str| range.split([',', ' ']).next()?.parse().ok();
                hunks.push(Hunk {
                    old_start: start(old)?,
                    new_start: start(new)?,
                    lines: Vec::new(),
                });
            } else if let Some(hunk) = hunks.last_mut() {
                hunk.lines.push(line.to_owned());
            }
        }
        Some(Self::of_hunks(hunks).unwrap_or_default())
    }

    /// Each of pi's lines has its own number, as in "- 12 the text".
    pub(super) fn of_pi(text: &str) -> Option<Self> {
        let mut diff = Self::default();
        for line in text.lines() {
            if line.trim() == "..." {
                continue;
            }
            let (sign, rest) = line.split_at_checked(1)?;
            let (number, text) = rest.trim_start().split_once(' ')?;
            diff.add(sign, number.parse().ok()?, text);
        }
        Some(diff)
    }

    fn add(&mut self, sign: &str, number: usize, text: &str) {
        if sign == "+" {
            self.added.insert(number, text.to_owned());
        } else {
            self.old.insert(number, text.to_owned());
        }
        if sign == "-" {
            self.removed.insert(number);
        }
    }

    /// Such a diff applies to every text, so it tells nothing about which one was there.
    pub(super) fn is_empty(&self) -> bool {
        self.old.is_empty() && self.added.is_empty()
    }

    /// The text after the change. None unless `before` has each old line at its number.
    pub(super) fn apply(&self, before: &str) -> Option<String> {
        let old_lines: Vec<&str> = before.split_terminator('\n').collect();
        for (number, recorded) in &self.old {
            if !is_same_line(old_lines.get(number.checked_sub(1)?)?, recorded) {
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
        if !self.final_newline.unwrap_or(had_final_newline) {
            after.pop();
        }
        Some(after)
    }
}

/// A recorded diff may lack a carriage return or a byte order mark, and may show tabs as spaces.
pub(super) fn is_same_line(real: &str, recorded: &str) -> bool {
    let real = without_bom(real).trim_end_matches('\r');
    let recorded = without_bom(recorded).trim_end_matches('\r');
    real == recorded || (real.contains('\t') && real.trim_start() == recorded.trim_start())
}
