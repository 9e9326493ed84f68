//! Small helpers for text. Lengths and whitespace are as JavaScript sees them, so that a limit
//! means the same here as in the plugin.

/// The byte order mark.
pub const BOM: char = '\u{feff}';

/// Whitespace to Rust, but not to JavaScript.
const NEXT_LINE: char = '\u{85}';

/// The length of `text` in UTF-16 units, which is JavaScript's `length`.
pub fn units(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

/// JavaScript's `trim`, which removes the byte order mark and leaves U+0085.
pub fn trim(text: &str) -> &str {
    text.trim_matches(is_javascript_whitespace)
}

fn is_javascript_whitespace(character: char) -> bool {
    character == BOM || (character.is_whitespace() && character != NEXT_LINE)
}

/// The longest start of `text` with at most `most` UTF-16 units. No character is split.
pub fn first_units(text: &str, most: usize) -> &str {
    let mut used = 0;
    for (offset, character) in text.char_indices() {
        used += character.len_utf16();
        if used > most {
            return &text[..offset];
        }
    }
    text
}

/// `text` cut at `most` UTF-16 units, with `…` where something was cut.
pub fn shorten(text: &str, most: usize) -> String {
    let kept = first_units(text, most);
    if kept.len() < text.len() {
        format!("{kept}…")
    } else {
        kept.to_owned()
    }
}

pub fn without_bom(text: &str) -> &str {
    text.strip_prefix(BOM).unwrap_or(text)
}

/// `text` as a JSON string.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// "1 file" or "2 files".
pub fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{ending}")
}

/// A share from 0 to 1 as "97.5%". It is rounded down, so that "100.0%" means all.
pub fn percent(share: f64) -> String {
    const TOLERANCE: f64 = 1e-9;
    format!("{:.1}%", (share * 1000.0 + TOLERANCE).floor() / 10.0)
}

/// "48 bytes", or "64 KB" to the nearest kilobyte.
pub fn size(bytes: usize) -> String {
    const KILOBYTE: usize = 1024;
    if bytes < KILOBYTE {
        counted(bytes, "byte")
    } else {
        format!("{} KB", (bytes + KILOBYTE / 2) / KILOBYTE)
    }
}

/// A slash-separated path without its `.` and empty parts, and with each `..` applied. None if it
/// climbs above its start.
pub fn tidy_path(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop()?;
            }
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_emoji_is_two_units_and_is_never_split() {
        assert_eq!(units("aé😀"), 4);
        assert_eq!(first_units("a😀b", 2), "a");
        assert_eq!(first_units("a😀b", 3), "a😀");
    }

    #[test]
    fn only_a_text_that_was_cut_gets_an_ellipsis() {
        assert_eq!(shorten("abc", 3), "abc");
        assert_eq!(shorten("abcd", 3), "abc…");
    }

    #[test]
    fn whitespace_is_what_javascript_trims() {
        assert_eq!(trim("\u{feff}\u{a0} a b\r\n"), "a b");
        assert_eq!(trim("\u{85}a"), "\u{85}a");
    }

    #[test]
    fn a_size_is_rounded_to_the_nearest_kilobyte() {
        assert_eq!(size(1), "1 byte");
        assert_eq!(size(1_023), "1023 bytes");
        assert_eq!(size(1_535), "1 KB");
        assert_eq!(size(1_536), "2 KB");
    }

    #[test]
    fn a_tidy_path_cannot_climb_above_its_start() {
        assert_eq!(tidy_path("./a//b/../c/").as_deref(), Some("a/c"));
        assert_eq!(tidy_path("a/..").as_deref(), Some(""));
        assert_eq!(tidy_path("a/../../a"), None);
    }
}
