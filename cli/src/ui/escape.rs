//! Keeps the text of users and servers from acting on a terminal.

use serde::Serialize;

fn is_hidden(character: char) -> bool {
    let changes_direction = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_no_character = matches!(character, '\u{fffe}' | '\u{ffff}');
    let is_control = character.is_control() && !matches!(character, '\n' | '\t');
    changes_direction || is_no_character || is_control
}

fn escape_hidden(text: &str, escape: fn(char) -> String) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if is_hidden(character) {
            escaped += &escape(character);
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Text that cannot move the cursor, change colours or reorder a line. Line ends and tabs stay.
pub fn safe(text: &str) -> String {
    escape_hidden(&text.replace("\r\n", "\n"), |hidden| {
        hidden.escape_default().to_string()
    })
}

/// The same as [`safe`], on one line.
pub fn safe_line(text: &str) -> String {
    safe(text).replace('\n', "\\n")
}

/// JSON on one line. JSON by itself escapes only the first 32 control characters.
pub fn safe_json(value: &impl Serialize) -> String {
    // Only a path that is not Unicode can fail, and no report has one as a path.
    let json = serde_json::to_string(value).unwrap_or_default();
    escape_hidden(&json, |hidden| format!("\\u{:04x}", u32::from(hidden)))
}
