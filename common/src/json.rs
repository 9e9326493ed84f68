//! JSON as JavaScript programs write it.

use serde::de::DeserializeOwned;

/// The length of an escape such as `\ud83d`.
const ESCAPE: usize = 6;

/// A parsed value takes about a hundred bytes, however short its text is.
pub const MAX_VALUES: usize = 200_000;

/// Whether `json` has more than [`MAX_VALUES`] values and keys.
pub fn has_too_many_values(json: &[u8]) -> bool {
    if json.len() <= MAX_VALUES {
        return false;
    }
    let mut count = 0;
    let mut is_in_string = false;
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => {
                bytes.next();
            }
            b'"' => is_in_string = !is_in_string,
            b',' | b':' | b'[' | b'{' if !is_in_string => count += 1,
            _ => {}
        }
    }
    count > MAX_VALUES
}

/// Parses `json`, and takes half a surrogate pair as U+FFFD. An agent writes such a half when it
/// cuts a text in the middle of an emoji, and serde refuses it.
pub fn parse<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_str(json).or_else(|error| match without_half_pairs(json) {
        Some(repaired) => serde_json::from_str(&repaired),
        None => Err(error),
    })
}

/// None when `json` has no half pair. Every column stays where it was.
fn without_half_pairs(json: &str) -> Option<String> {
    let mut repaired = None;
    let mut offset = 0;
    while let Some(distance) = json.get(offset..).and_then(|rest| rest.find('\\')) {
        let start = offset + distance;
        offset = match (unit_at(json, start), unit_at(json, start + ESCAPE)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => start + 2 * ESCAPE,
            (Some(0xd800..=0xdfff), _) => {
                let copy = repaired.get_or_insert_with(|| json.to_owned());
                copy.replace_range(start..start + ESCAPE, "\\ufffd");
                start + ESCAPE
            }
            // The escaped character may be a backslash, which starts nothing.
            _ => start + 2,
        };
    }
    repaired
}

/// The UTF-16 unit that is escaped at `offset`.
fn unit_at(json: &str, offset: usize) -> Option<u16> {
    let digits = json.get(offset..offset + ESCAPE)?.strip_prefix("\\u")?;
    u16::from_str_radix(digits, 16).ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_half_a_pair_is_replaced() {
        let json = r#""\ud83d \ud83d\ude00 \uDE00 \\ud83d \ud83d\ud83d\ude00 é\ud83d""#;
        let text: String = super::parse(json).unwrap();
        assert_eq!(text, "\u{fffd} 😀 \u{fffd} \\ud83d \u{fffd}😀 é\u{fffd}");
    }
}
