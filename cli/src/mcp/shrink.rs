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
    let mut most_entries = 512;
    while !fits(report) && most_entries > 1 {
        most_entries /= 2;
        shrink(report, most_entries);
    }
    report["truncated"] = CUT.into();
}

/// Keeps at most `most` entries of each list, and cuts long texts.
fn shrink(value: &mut Value, most: usize) {
    match value {
        Value::String(text) => *text = shorten(text, (most * 64).max(1_000)),
        Value::Object(members) => {
            for member in members.values_mut() {
                shrink(member, most);
            }
        }
        Value::Array(entries) => {
            entries.truncate(most);
            for entry in entries {
                shrink(entry, most);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
