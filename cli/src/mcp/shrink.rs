//! Cuts a report's JSON to a size that an agent's context can take.

use serde_json::Value;
use wa_common::text::shorten;

const MAX_BYTES: usize = 40_000;
pub(super) const CUT: &str = "The result was too large, and was cut: what passed went first. \
                              Choose fewer principles, tests or events to see the rest.";

/// Returns whether anything was cut. The report then has the key `truncated`.
pub(super) fn cut_to_size(report: &mut Value) -> bool {
    let fits = |report: &Value| report.to_string().len() <= MAX_BYTES;
    if fits(report) {
        return false;
    }
    let mut most_entries = 512;
    while !fits(report) && most_entries > 1 {
        most_entries /= 2;
        shrink(report, most_entries);
    }
    report["truncated"] = CUT.into();
    true
}

fn needs_no_attention(entry: &Value) -> bool {
    entry["ok"] == true
        || entry["status"] == "passed"
        || entry["verdict"] == "unselected"
        || entry["verdict"] == "quiet"
}

/// Keeps at most `most` entries of each list, those that need attention first, and cuts long texts.
fn shrink(value: &mut Value, most: usize) {
    match value {
        Value::String(text) => *text = shorten(text, (most * 64).max(1_000)),
        Value::Object(members) => {
            for member in members.values_mut() {
                shrink(member, most);
            }
        }
        Value::Array(entries) => {
            if entries.len() > most {
                entries.sort_by_key(needs_no_attention);
                entries.truncate(most);
            }
            for entry in entries {
                shrink(entry, most);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
