//! Parses a JSON file, and points at its first mistake.

use crate::codes;
use serde::de::DeserializeOwned;

use wa_common::{Diagnostic, Place, Source};

pub fn parse<T: DeserializeOwned>(source: &Source) -> Result<T, Diagnostic> {
    serde_json::from_str(&source.text).map_err(|error| {
        let line_start: usize = source
            .text
            .split_inclusive('\n')
            .take(error.line().saturating_sub(1))
            .map(str::len)
            .sum();
        let at = line_start + error.column().saturating_sub(1);
        let text = error.to_string();
        let (why, help) = match text.split(" at line ").next().unwrap_or_default() {
            "recursion limit exceeded" => ("it is nested more than 127 levels deep", "flatten it"),
            why => (
                why,
                "JSON has double quotes, no comments and no trailing commas",
            ),
        };
        Diagnostic::new(
            codes::INVALID_JSON,
            format!("{} cannot be read as JSON: {why}", source.name),
        )
        .at(source.at(at..at + 1))
        .help(help)
    })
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
