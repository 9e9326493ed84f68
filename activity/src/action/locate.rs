//! Finds the lines that an edit or a patch wrote.
//!
//! The place is known when making the change on the earlier text gives the later one. Otherwise the
//! new strings are searched for, as `edit()` does in a test.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::ops::{Range, RangeInclusive};

use wa_common::text::trim;

use super::hunks::{self, Changed, Hunk};
use super::{Replacement, replace};

/// Searching a file for each of very many strings stops after this many bytes in all.
pub(super) const MAX_SEARCHED_BYTES: usize = 128 << 20;

/// A file around a change.
pub(super) struct Versions<'a> {
    pub(super) before: Option<&'a str>,
    pub(super) after: &'a str,
    /// The sorted lines of `after` that differ from `before`. Empty without that.
    pub(super) differing: &'a [usize],
}

impl Versions<'_> {
    /// The sorted numbers of the lines at which the new strings stand.
    pub(super) fn written_by_edit(&self, replacements: &[Replacement]) -> Vec<usize> {
        let pieces = replacements.iter();
        self.confirmed(|before| replace::apply(before, replacements))
            .unwrap_or_else(|| self.search(pieces.map(|it| (it.new.clone(), it.is_everywhere))))
    }

    /// The sorted numbers of the added lines.
    pub(super) fn written_by_patch(&self, hunks: &[Hunk]) -> Vec<usize> {
        let by_context = || match self.before {
            None => hunks::added_lines_in(self.after, hunks),
            Some(_) => None,
        };
        let runs = hunks.iter().flat_map(Hunk::added_runs);
        self.confirmed(|before| hunks::apply(before, hunks))
            .or_else(by_context)
            .unwrap_or_else(|| self.search(runs.map(|run| (run, false))))
    }

    /// What `change` wrote, if it turns the earlier text into the later one.
    fn confirmed(&self, change: impl Fn(&str) -> Option<Changed>) -> Option<Vec<usize>> {
        let Changed { text, mut written } = change(self.before?)?;
        // Agents differ in what they do with line ends, and with the space in unchanged lines.
        let is_same =
            text == self.after || (text.lines().map(trim)).eq(self.after.lines().map(trim));
        let last = self.after.matches('\n').count() + 1;
        written.retain(|number| *number <= last);
        is_same.then_some(written)
    }

    /// A piece marks its first occurrence, or all if its flag is set. Where lines are known to
    /// differ, only an occurrence among them counts. What is not found is left out.
    fn search(&self, pieces: impl Iterator<Item = (String, bool)>) -> Vec<usize> {
        let text = self.after.replace("\r\n", "\n");
        let starts = LineStarts::of(&text);
        let mut marked = BTreeSet::new();
        let mut by_text = None;
        let mut searched = 0;
        for (piece, is_everywhere) in pieces.filter(|(piece, _)| !trim(piece).is_empty()) {
            let piece = piece.replace("\r\n", "\n");
            let mut places = Vec::new();
            searched += text.len();
            if searched <= MAX_SEARCHED_BYTES {
                let found = text.match_indices(&piece).map(|(offset, _)| {
                    searched += size_of::<Range<usize>>();
                    starts.lines_of(offset..offset + piece.len())
                });
                let most = if is_everywhere { usize::MAX } else { 1 };
                places.extend(found.filter(|lines| self.may_be_new(lines)).take(most));
            }
            if places.is_empty() {
                let by_text = by_text.get_or_insert_with(|| self.lines_by_text());
                mark_trimmed(by_text, &piece, &mut marked);
            }
            marked.extend(places.into_iter().flatten());
        }
        marked.into_iter().collect()
    }

    fn may_be_new(&self, lines: &RangeInclusive<usize>) -> bool {
        let index = self.differing.partition_point(|line| line < lines.start());
        let next = self.differing.get(index);
        self.differing.is_empty() || next.is_some_and(|line| lines.contains(line))
    }

    /// The lines that differ come first.
    fn lines_by_text(&self) -> LinesByText<'_> {
        let numbered = self.after.split('\n').zip(1..);
        let (differing, others): (Vec<_>, Vec<_>) =
            numbered.partition(|(_, number)| self.differing.binary_search(number).is_ok());
        let mut lines = LinesByText::new();
        for (line, number) in differing.into_iter().chain(others) {
            lines.entry(trim(line)).or_default().push_back(number);
        }
        lines
    }
}

/// For each trimmed line, the numbers at which it stands and that have not been taken.
type LinesByText<'a> = HashMap<&'a str, VecDeque<usize>>;

/// Each line of `piece` that is not blank marks the first unmarked line that is equal to it,
/// whatever space stands around either.
fn mark_trimmed(lines: &mut LinesByText<'_>, piece: &str, marked: &mut BTreeSet<usize>) {
    for wanted in piece.split('\n').map(trim) {
        if wanted.is_empty() {
            continue;
        }
        let Some(numbers) = lines.get_mut(wanted) else {
            continue;
        };
        while let Some(number) = numbers.pop_front() {
            if marked.insert(number) {
                break;
            }
        }
    }
}

/// The offset of each line of a text, except the first.
pub(super) struct LineStarts(Vec<usize>);

impl LineStarts {
    pub(super) fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(end, _)| end + 1).collect())
    }

    /// As for the plugin, bytes that end in a newline include the line after it.
    pub(super) fn lines_of(&self, bytes: Range<usize>) -> RangeInclusive<usize> {
        let line_at = |offset: usize| self.0.partition_point(|start| *start <= offset) + 1;
        line_at(bytes.start)..=line_at(bytes.end)
    }
}
