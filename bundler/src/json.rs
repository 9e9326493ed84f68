//! Parses a JSON file, and finds places in it: its first mistake, or a key.

use serde_json::Value;
use wa_common::{Diagnostic, Place, Source};

use crate::codes;

/// The nesting limit of serde_json.
const MAX_DEPTH: usize = 127;

pub fn parse(source: &Source) -> Result<Value, Diagnostic> {
    wa_common::json::parse(&source.text).map_err(|error| explain(source, &error))
}

fn explain(source: &Source, error: &serde_json::Error) -> Diagnostic {
    let lines = source.text.split_inclusive('\n');
    let lines_before = lines.take(error.line().saturating_sub(1));
    let line_start: usize = lines_before.map(str::len).sum();
    let offset = line_start + error.column().saturating_sub(1);
    let place = source.at(offset..offset + 1);

    let refuse = |why: &str| {
        let message = format!("{} cannot be read as JSON: {why}", source.name);
        Diagnostic::new(codes::INVALID_JSON, message).at(place.clone())
    };
    if depth_after(&source.text[..place.bytes.end]) > MAX_DEPTH {
        let why = format!("it is nested more than {MAX_DEPTH} levels deep");
        return refuse(&why).help("flatten it");
    }
    // The diagnostic has a place of its own, so serde's is left out.
    let position = format!(" at line {} column {}", error.line(), error.column());
    refuse(error.to_string().trim_end_matches(&position))
        .help("JSON has double quotes, no comments and no trailing commas")
}

/// How many arrays and objects are open after this start of a JSON text.
fn depth_after(start: &str) -> usize {
    let mut depth: usize = 0;
    let mut in_string = false;
    let mut bytes = start.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => {
                bytes.next();
            }
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    depth
}

/// Where `key` is first written as a key and not as a value, or else the start of the file.
pub fn place_of_key(source: &Source, key: &str) -> Place {
    let written = wa_common::text::quoted(key);
    for (start, _) in source.text.match_indices(&written) {
        let end = start + written.len();
        if source.text[end..].trim_start().starts_with(':') {
            return source.at(start..end);
        }
    }
    source.at(0..0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_in_strings_do_not_nest() {
        assert_eq!(depth_after(r#"{ "a[": [[], "\"[[", "\\", {"#), 3);
    }
}
