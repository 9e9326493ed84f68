//! Makes the replacements of an edit tool as the agents do, and notes where the new texts stand.

use std::ops::Range;

use wa_common::text::trim;
use wa_runtime::disk::MAX_FILE_BYTES;

use super::Replacement;
use super::hunks::Changed;
use super::locate::{LineStarts, MAX_SEARCHED_BYTES};

/// None if the edit would have failed on `before`.
pub(crate) fn apply(before: &str, replacements: &[Replacement]) -> Option<Changed> {
    // The agents write `\n` in their strings, and keep the file's own line ends.
    let first_line = before.split_inclusive('\n').next().unwrap_or_default();
    let mut replacements = replacements.to_vec();
    if first_line.ends_with("\r\n") {
        for Replacement { old, new, .. } in &mut replacements {
            *old = with_crlf(old);
            *new = with_crlf(new);
        }
    }
    let (text, ranges) =
        in_turn(before, &replacements).or_else(|| at_once(before, &replacements))?;
    let starts = LineStarts::of(&text);
    let mut written: Vec<usize> = Vec::new();
    for range in ranges {
        let lines = starts.lines_of(range);
        let first_unmarked = written.last().map_or(1, |last| last + 1);
        written.extend(first_unmarked.max(*lines.start())..=*lines.end());
    }
    Some(Changed { text, written })
}

fn with_crlf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\n', "\r\n")
}

/// A text, and the bytes of it that are new strings, sorted by their start.
type Replaced = (String, Vec<Range<usize>>);

/// Each replacement is made in the result of the one before.
fn in_turn(before: &str, replacements: &[Replacement]) -> Option<Replaced> {
    let mut text = before.to_owned();
    let mut ranges: Vec<Range<usize>> = Vec::new();
    let mut searched = 0;
    for replacement in replacements {
        let Replacement { old, new, .. } = replacement;
        let offsets: Vec<usize> = text.match_indices(old).map(|(offset, _)| offset).collect();
        let size = text.len() + offsets.len().saturating_mul(new.len());
        searched += size + size_of_val(&ranges[..]);
        if offsets.is_empty()
            || (offsets.len() > 1 && !replacement.is_everywhere)
            || size > 4 * MAX_FILE_BYTES
            || searched > MAX_SEARCHED_BYTES
        {
            return None;
        }
        let moved = |position: usize| {
            let count = offsets.partition_point(|offset| offset + old.len() <= position);
            // A position inside an old string goes to the start of the new one.
            let position = offsets
                .get(count)
                .map_or(position, |next| position.min(*next));
            position + count * new.len() - count * old.len()
        };
        for range in &mut ranges {
            *range = moved(range.start)..moved(range.end);
        }
        ranges.retain(|range| !range.is_empty());
        if !trim(new).is_empty() {
            for (count, offset) in offsets.iter().enumerate() {
                let start = offset + count * new.len() - count * old.len();
                ranges.push(start..start + new.len());
            }
        }
        text = text.replace(old, new);
    }
    ranges.sort_by_key(|range| range.start);
    Some((text, ranges))
}

/// Every old string is looked for in the original, so a new string may repeat one of them.
fn at_once(before: &str, replacements: &[Replacement]) -> Option<Replaced> {
    if before.len().saturating_mul(replacements.len()) > MAX_SEARCHED_BYTES {
        return None;
    }
    let mut by_offset = Vec::new();
    for replacement in replacements {
        let mut found = before.match_indices(&replacement.old);
        let (offset, _) = found.next()?;
        if found.next().is_some() {
            return None;
        }
        by_offset.push((offset, replacement));
    }
    by_offset.sort_by_key(|(offset, _)| *offset);
    let mut text = String::new();
    let mut ranges = Vec::new();
    let mut copied = 0;
    for (offset, Replacement { old, new, .. }) in by_offset {
        text += before.get(copied..offset)?;
        if !trim(new).is_empty() {
            ranges.push(text.len()..text.len() + new.len());
        }
        text += new;
        copied = offset + old.len();
    }
    Some((text + &before[copied..], ranges))
}
