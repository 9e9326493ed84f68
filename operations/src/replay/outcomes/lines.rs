//! Tells where the lines of a file went. Only a hash of each line is kept, so the hook's state
//! holds no text.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

/// After this long the diff settles for larger changed blocks, which are still correct.
const MAX_DIFF_TIME: Duration = Duration::from_millis(200);

pub(super) fn short_hash(value: impl Hash) -> u32 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish() as u32
}

/// The hash of each line, without the space around it: a line that is indented anew is the same.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct LineHashes(Vec<u32>);

impl LineHashes {
    pub(super) fn of(text: &str) -> Self {
        let hash = |line: &str| short_hash(line.trim());
        Self(text.split('\n').map(hash).collect())
    }

    /// Lines are numbered from 1, here and below.
    pub(super) fn get(&self, line: usize) -> Option<u32> {
        self.0.get(line.checked_sub(1)?).copied()
    }

    pub(super) fn count(&self) -> usize {
        self.0.len()
    }
}

/// What became of one line.
#[derive(Clone)]
pub(super) enum LineFate {
    KeptAt(usize),
    /// These lines stand where it and its changed neighbours were. There may be none.
    ReplacedBy(Range<usize>),
}

/// The difference between two texts of a file.
pub(super) struct LineChanges {
    fates: Vec<LineFate>,
    /// The new lines that no old line explains.
    pub(super) added: Vec<usize>,
}

impl LineChanges {
    pub(super) fn between(old: &LineHashes, new: &LineHashes) -> Self {
        let deadline = Some(Instant::now() + MAX_DIFF_TIME);
        let (mut fates, mut added) = (Vec::new(), Vec::new());
        for hunk in capture_diff_slices_deadline(Algorithm::Myers, &old.0, &new.0, deadline) {
            let new_lines = hunk.new_range().start + 1..hunk.new_range().end + 1;
            if hunk.tag() == DiffTag::Equal {
                fates.extend(new_lines.map(LineFate::KeptAt));
                continue;
            }
            fates.extend(
                hunk.old_range()
                    .map(|_| LineFate::ReplacedBy(new_lines.clone())),
            );
            added.extend(new_lines);
        }
        Self { fates, added }
    }

    pub(super) fn fate_of(&self, old_line: usize) -> Option<&LineFate> {
        self.fates.get(old_line.checked_sub(1)?)
    }

    pub(super) fn kept_at(&self, old_line: usize) -> Option<usize> {
        match self.fate_of(old_line)? {
            LineFate::KeptAt(line) => Some(*line),
            LineFate::ReplacedBy(_) => None,
        }
    }
}
