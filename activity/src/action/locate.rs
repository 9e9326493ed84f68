//! Finds the lines that the new strings of an edit stand for, as `edit()` does in a test.

use std::collections::{BTreeSet, HashMap, VecDeque};

use wa_common::text::trim;

/// For each trimmed line, the numbers at which it stands and that have not been taken.
type LinesByText<'a> = HashMap<&'a str, VecDeque<usize>>;

/// The sorted numbers of the lines of `text` that `pieces` mark. What is not found is left out.
pub fn locate<'a>(text: &str, pieces: impl IntoIterator<Item = &'a str>) -> Vec<usize> {
    let mut marked = BTreeSet::new();
    let mut lines = None;
    for piece in pieces {
        if trim(piece).is_empty() {
            continue;
        }
        if let Some(offset) = text.find(piece) {
            let first = text[..offset].matches('\n').count() + 1;
            marked.extend(first..=first + piece.matches('\n').count());
        } else {
            let lines = lines.get_or_insert_with(|| lines_by_text(text));
            mark_trimmed(lines, piece, &mut marked);
        }
    }
    marked.into_iter().collect()
}

fn lines_by_text(text: &str) -> LinesByText<'_> {
    let mut lines = LinesByText::new();
    for (index, line) in text.split('\n').enumerate() {
        lines.entry(trim(line)).or_default().push_back(index + 1);
    }
    lines
}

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
