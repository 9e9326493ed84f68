//! Looks up in a live transcript what the agent's payload lacks.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use serde_json::Value;

use crate::json;

/// How much of the file's end is searched, so that a call costs the same in a long conversation.
/// A second, longer search is for a record that holds a large output.
const SEARCHED_BYTES: [u64; 2] = [64 << 10, 4 << 20];

/// What `pick` takes from the last line of JSON that holds `needle` and suits it.
pub(super) fn find_last<T>(
    transcript: &Path,
    needle: &str,
    pick: impl Fn(&Value) -> Option<T>,
) -> Option<T> {
    // Opening a named pipe would hang.
    let length = transcript.metadata().ok().filter(|it| it.is_file())?.len();
    let mut file = File::open(transcript).ok()?;
    SEARCHED_BYTES.into_iter().find_map(|count| {
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(length.saturating_sub(count)))
            .ok()?;
        (&file).take(count).read_to_end(&mut bytes).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let mut lines = text.lines().rev().filter(|line| line.contains(needle));
        lines.find_map(|line| pick(&json::parse(line).ok()?))
    })
}
