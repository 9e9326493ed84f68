//! Fits the memory of a real conversation to a test.

use serde_json::Value;
use wa_common::text::quoted;
use wa_runtime::{Event, Memory, TEST_ROOT};

use crate::shrink::fewest;

const MAX_RUNS: usize = 100;

/// As few of the memories, and of the items of their lists, as the search finds.
pub(super) fn shrunk(memory: &Memory, holds: impl Fn(&Memory) -> bool) -> Memory {
    let memory_of = |entries: &[(String, Value)]| Memory(entries.iter().cloned().collect());
    let all = Vec::from_iter(memory.0.clone());
    let mut kept = fewest(&all, MAX_RUNS, |entries| holds(&memory_of(entries)));
    for index in 0..kept.len() {
        let Value::Array(items) = kept[index].1.clone() else {
            continue;
        };
        let needed = fewest(&items, MAX_RUNS, |items| {
            kept[index].1 = items.into();
            holds(&memory_of(&kept))
        });
        kept[index].1 = needed.into();
    }
    memory_of(&kept)
}

/// The memory with each path in the event's project moved to the tests' root. None if it has no
/// such path.
pub(super) fn moved_to_test_root(memory: &Memory, event: &Event) -> Option<Memory> {
    let root = quoted(event.project.as_deref()?);
    let open_root = root.strip_suffix('"')?;
    let json = serde_json::to_string(memory).ok()?;
    let json = json
        .replace(&root, &quoted(TEST_ROOT))
        .replace(&format!("{open_root}/"), &format!("\"{TEST_ROOT}/"));
    serde_json::from_str(&json)
        .ok()
        .filter(|moved| moved != memory)
}
