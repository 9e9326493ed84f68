//! Makes the replacements of an edit tool, as the agents do.

use wa_runtime::disk::MAX_FILE_BYTES;

use crate::action::Replacement;

/// The text after the edit. None if the edit would have failed on `before`.
pub(super) fn apply(before: &str, replacements: &[Replacement]) -> Option<String> {
    // The agents write `\n` in their strings, and keep the file's own line ends.
    let first_line = before.split_inclusive('\n').next().unwrap_or_default();
    let mut replacements = replacements.to_vec();
    if first_line.ends_with("\r\n") {
        for Replacement { old, new, .. } in &mut replacements {
            *old = with_crlf(old);
            *new = with_crlf(new);
        }
    }
    in_turn(before, &replacements).or_else(|| at_once(before, &replacements))
}

fn with_crlf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\n', "\r\n")
}

/// Claude Code makes each replacement in the result of the one before.
fn in_turn(before: &str, replacements: &[Replacement]) -> Option<String> {
    let mut text = before.to_owned();
    for Replacement {
        old,
        new,
        is_everywhere,
    } in replacements
    {
        let count = text.matches(old).count();
        let is_too_large = text.len() + count.saturating_mul(new.len()) > 4 * MAX_FILE_BYTES;
        if count == 0 || (count > 1 && !is_everywhere) || is_too_large {
            return None;
        }
        text = text.replace(old, new);
    }
    Some(text)
}

/// pi looks for every old string in the original, so a new string may repeat one of them.
fn at_once(before: &str, replacements: &[Replacement]) -> Option<String> {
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
    let mut after = String::new();
    let mut copied = 0;
    for (offset, Replacement { old, new, .. }) in by_offset {
        after += before.get(copied..offset)?;
        after += new;
        copied = offset + old.len();
    }
    Some(after + &before[copied..])
}
