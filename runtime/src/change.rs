//! Turns two texts of one file into the lines that were written and removed.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::event::{Detail, EventFile, RemovedLine};

/// After this long the diff settles for larger changed blocks, which are still correct.
const PATIENCE: Duration = Duration::from_secs(1);

/// The write that made `after` from `before`. Without an earlier text, every line is written.
pub fn write(file: EventFile, before: Option<&str>, after: &str) -> Detail {
    let Some(before) = before else {
        return Detail::Write {
            file,
            written: None,
            removed: Vec::new(),
        };
    };
    let (old, new) = (lines(before), lines(after));
    let (mut written, mut removed) = (Vec::new(), Vec::new());
    for step in capture_diff_slices_deadline(
        Algorithm::Myers,
        &old,
        &new,
        Some(Instant::now() + PATIENCE),
    ) {
        if step.tag() != DiffTag::Equal {
            written.extend(step.new_range().map(|at| at + 1));
            removed.extend(
                step.old_range()
                    .map(|at| RemovedLine(at + 1, old[at].to_owned())),
            );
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
