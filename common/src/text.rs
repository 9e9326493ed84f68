//! Text as JavaScript sees it: lengths in UTF-16 units, and its idea of whitespace.

/// The byte order mark.
pub const BOM: char = '\u{feff}';

pub fn units(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

/// `String.prototype.trim`, which takes the byte order mark and leaves U+0085.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|it: char| it == BOM || (it.is_whitespace() && it != '\u{85}'))
}

/// The longest start of `text` with at most `most` units.
pub fn first_units(text: &str, most: usize) -> &str {
    let mut used = 0;
    let past = text.char_indices().find(|(_, it)| {
        used += it.len_utf16();
        used > most
    });
    past.map_or(text, |(at, _)| &text[..at])
}

/// `text` cut at `most` units, with `…` where something was cut.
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
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "48 bytes" or "64 KB".
pub fn size(bytes: usize) -> String {
    if bytes < 1024 {
        counted(bytes, "byte")
    } else {
        format!("{} KB", (bytes + 512) >> 10)
    }
}

/// A slash-separated path without its `.` and empty parts, each `..` applied. None if it climbs above its start.
pub fn tidy_path(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}
