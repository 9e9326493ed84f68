//! Cuts a report's JSON to a size that an agent's context can take.

use serde_json::Value;
use wa_common::text::shorten;

const MAX_BYTES: usize = 40_000;
pub(super) const CUT: &str = "The result was too large, so it was cut, starting with what passed. \
                              Choose fewer principles, tests or events to see the rest.";

pub(super) fn fits(report: &Value) -> bool {
    report.to_string().len() <= MAX_BYTES
}

/// Drops the ends of lists and long texts, and adds the key `truncated`.
pub(super) fn cut_to_size(report: &mut Value) {
    let mut max_entries = 512;
    while !fits(report) && max_entries > 1 {
        max_entries /= 2;
        shrink(report, max_entries);
    }
    report["truncated"] = CUT.into();
}

/// Keeps at most `max` entries of each list, and cuts long texts.
fn shrink(value: &mut Value, max: usize) {
    match value {
        Value::String(text) => *text = shorten(text, (max * 64).max(1_000)),
        Value::Object(members) => {
            for member in members.values_mut() {
                shrink(member, max);
            }
        }
        Value::Array(entries) => {
            entries.truncate(max);
            for entry in entries {
                shrink(entry, max);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
