//! Finds the hunks of a patch in a file, by the rules of `apply_patch`: each at its first match
//! after the one before, exactly if possible, and else with more and more leniency.

/// Looking for an exact match of each hunk can cost hunks times lines. Past this many comparisons
/// of lines, only the most lenient match is looked for, and past twice as many none.
const MAX_COMPARISONS: usize = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Unchanged,
    Removed,
    Added,
}

impl Sign {
    /// The sign and the text of a line of a diff. An empty line is an unchanged one.
    pub(crate) fn split(line: &str) -> Option<(Self, &str)> {
        let sign = match line.bytes().next() {
            None => return Some((Self::Unchanged, "")),
            Some(b' ') => Self::Unchanged,
            Some(b'-') => Self::Removed,
            Some(b'+') => Self::Added,
            Some(_) => return None,
        };
        Some((sign, &line[1..]))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hunk {
    /// A line above the hunk, from which the search starts.
    pub heading: Option<String>,
    /// The number of its first line before the change, where a recorded diff says so.
    pub old_start: Option<usize>,
    pub lines: Vec<(Sign, String)>,
    /// The hunk's last line is the file's.
    pub is_at_end: bool,
}

impl Hunk {
    pub(crate) fn has_change(&self) -> bool {
        self.lines.iter().any(|(sign, _)| *sign != Sign::Unchanged)
    }

    /// Each run of added lines, without a final newline.
    pub(super) fn added_runs(&self) -> impl Iterator<Item = String> {
        let runs = self.lines.chunk_by(|(one, _), (next, _)| one == next);
        runs.filter(|run| run[0].0 == Sign::Added)
            .map(|run| texts_without(run, Sign::Removed).join("\n"))
    }
}

fn texts_without(lines: &[(Sign, String)], left_out: Sign) -> Vec<&str> {
    let kept = lines.iter().filter(|(sign, _)| *sign != left_out);
    kept.map(|(_, text)| text.as_str()).collect()
}

/// A file after a change, with the sorted numbers of the lines that were written.
pub(crate) struct Changed {
    pub(crate) text: String,
    pub(crate) written: Vec<usize>,
}

/// None if the patch would have failed on `before`.
pub(crate) fn apply(before: &str, hunks: &[Hunk]) -> Option<Changed> {
    let old_lines: Vec<&str> = before.split_terminator('\n').collect();
    let mut new_lines: Vec<&str> = Vec::new();
    let mut written = Vec::new();
    let mut copied = 0;
    for (start, lines) in find(&old_lines, hunks, Sign::Added)? {
        new_lines.extend(old_lines.get(copied..start)?);
        mark_added(lines, new_lines.len(), &mut written);
        copied = start;
        for (sign, text) in lines {
            match sign {
                Sign::Added => new_lines.push(text),
                Sign::Unchanged => new_lines.push(old_lines.get(copied)?),
                Sign::Removed => {}
            }
            copied += usize::from(*sign != Sign::Added);
        }
    }
    new_lines.extend(old_lines.get(copied..)?);
    let text = new_lines.iter().flat_map(|line| [*line, "\n"]).collect();
    Some(Changed { text, written })
}

/// The lines that the patch added, found in the file `after` it by the lines around them.
pub(crate) fn added_lines_in(after: &str, hunks: &[Hunk]) -> Option<Vec<usize>> {
    let file: Vec<&str> = after.split_terminator('\n').collect();
    let mut written = Vec::new();
    for (start, lines) in find(&file, hunks, Sign::Removed)? {
        mark_added(lines, start, &mut written);
    }
    Some(written)
}

/// Adds the numbers of a hunk's added lines. As for the plugin, a blank run is not written.
fn mark_added(lines: &[(Sign, String)], mut lines_above: usize, written: &mut Vec<usize>) {
    for run in lines.chunk_by(|(one, _), (next, _)| one == next) {
        let (sign, _) = run[0];
        if sign == Sign::Added && run.iter().any(|(_, text)| !text.trim().is_empty()) {
            written.extend(lines_above + 1..=lines_above + run.len());
        }
        if sign != Sign::Removed {
            lines_above += run.len();
        }
    }
}

/// The index of a hunk's first line in a file, and its lines.
type FoundHunk<'a> = (usize, &'a [(Sign, String)]);

/// The hunks in the order of `file`, which lacks their lines with the sign `absent`.
fn find<'a>(file: &[&str], hunks: &'a [Hunk], absent: Sign) -> Option<Vec<FoundHunk<'a>>> {
    let mut search = Search {
        file,
        comparisons: 0,
    };
    let mut found = Vec::new();
    let mut from = 0;
    for hunk in hunks {
        if let Some(heading) = &hunk.heading {
            from = search.first(&[heading], from)? + 1;
        }
        let mut lines = &hunk.lines[..];
        let mut wanted = texts_without(lines, absent);
        if let Some(number) = hunk.old_start.filter(|_| absent == Sign::Added) {
            found.push((number.saturating_sub(1).min(file.len()), lines));
            continue;
        }
        if wanted.is_empty() {
            found.push((file.len(), lines));
            continue;
        }
        let mut seek = |wanted: &[&str]| {
            let last_start = file.len().saturating_sub(wanted.len());
            let at_end = hunk.is_at_end.then(|| search.first(wanted, last_start));
            at_end.flatten().or_else(|| search.first(wanted, from))
        };
        let mut start = seek(&wanted);
        // An empty last line may stand for the file's final newline, or just end the hunk.
        if start.is_none()
            && let [rest @ .., (Sign::Unchanged, last)] = lines
            && last.is_empty()
        {
            lines = rest;
            wanted.pop();
            start = seek(&wanted);
        }
        from = start? + wanted.len();
        found.push((start?, lines));
    }
    found.sort_by_key(|(start, _)| *start);
    Some(found)
}

struct Search<'a> {
    file: &'a [&'a str],
    comparisons: usize,
}

impl Search<'_> {
    /// The index at which the `wanted` lines stand, from the index `from` on.
    fn first(&mut self, wanted: &[&str], from: usize) -> Option<usize> {
        let ways: [fn(&str, &str) -> bool; 4] = [
            |one, other| one.trim_end_matches('\r') == other.trim_end_matches('\r'),
            |one, other| one.trim_end() == other.trim_end(),
            |one, other| one.trim() == other.trim(),
            |one, other| plain_characters(one).eq(plain_characters(other)),
        ];
        let skipped = if self.comparisons > MAX_COMPARISONS {
            ways.len() - 1
        } else {
            0
        };
        for is_same in &ways[skipped..] {
            for start in from..=self.file.len().checked_sub(wanted.len())? {
                let pairs = self.file[start..].iter().zip(wanted);
                let count = pairs.take_while(|(one, other)| is_same(one, other)).count();
                if count == wanted.len() {
                    return Some(start);
                }
                self.comparisons += count + 1;
                if self.comparisons > 2 * MAX_COMPARISONS {
                    return None;
                }
            }
        }
        None
    }
}

/// A trimmed line with typographic dashes, quotes and spaces as those of ASCII.
fn plain_characters(line: &str) -> impl Iterator<Item = char> {
    line.trim().chars().map(|character| match character {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '\u{2018}'..='\u{201b}' => '\'',
        '\u{201c}'..='\u{201f}' => '"',
        _ if character.is_whitespace() && !character.is_ascii() => ' ',
        _ => character,
    })
}
