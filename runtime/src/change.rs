//! Turns two texts of one file into the lines that were written and removed.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::event::{Detail, EventFile, RemovedLine};

/// After this long the diff settles for larger changed blocks, which are still correct.
const DIFF_TIMEOUT: Duration = Duration::from_secs(1);

/// The write that made `after` from `before`. Without an earlier text, every line is written.
pub fn write(file: EventFile, before: Option<&str>, after: &str) -> Detail {
    let Some(before) = before else {
        return Detail::Write {
            file,
            written: None,
            removed: Vec::new(),
        };
    };
    let old_lines = lines(before);
    let new_lines = lines(after);
    let deadline = Some(Instant::now() + DIFF_TIMEOUT);
    let hunks = capture_diff_slices_deadline(Algorithm::Myers, &old_lines, &new_lines, deadline);

    let mut written = Vec::new();
    let mut removed = Vec::new();
    for hunk in hunks {
        if hunk.tag() == DiffTag::Equal {
            continue;
        }
        for index in hunk.new_range() {
            written.push(index + 1);
        }
        for index in hunk.old_range() {
            removed.push(RemovedLine(index + 1, old_lines[index].to_owned()));
        }
    }
    Detail::Write {
        file,
        written: Some(written),
        removed,
    }
}

/// The empty line after a final newline is nobody's change, so it is left out.
fn lines(text: &str) -> Vec<&str> {
    text.split_terminator('\n').collect()
}
