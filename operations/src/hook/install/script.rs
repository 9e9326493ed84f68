//! The script for an agent that has no command hooks. It is one file that belongs to `wa`, and its
//! last line holds a checksum of the rest, which tells whether the user has edited it.

use serde_json::Value;
use sha2::{Digest, Sha256};
use wa_common::text::without_bom;

use super::command::HookCommand;
use super::file::{BadSettings, FoundHook, WithoutHook};

/// The command in a template.
const PLACEHOLDER: &str = r#"["wa", "hook"]"#;
/// How every version of every script starts.
const SIGNATURE: &str = "// Written by `wa hook install ";
const CHECKSUM_LINE: &str = "// wa replaces this file only while it has this checksum: ";
/// The checksum of the template for pi in wa 0.1.0, whose scripts state none.
const FIRST_TEMPLATE: &str = "0bba4acb41be1928";

pub(super) fn with_hook(
    text: &str,
    template: &str,
    command: &HookCommand,
) -> Result<String, BadSettings> {
    if !text.is_empty() {
        check_is_unedited(text)?;
    }
    let script = script_with(template, command);
    // Git may have given the committed file other line ends.
    if normalised(text) == script {
        return Ok(text.to_owned());
    }
    Ok(script)
}

pub(super) fn without_hook(text: &str) -> Result<WithoutHook, BadSettings> {
    match check_is_unedited(text) {
        Ok(()) => Ok(WithoutHook::Nothing),
        Err(BadSettings::ForeignScript) => Ok(WithoutHook::Same),
        Err(edited) => Err(edited),
    }
}

pub(super) fn find_hook(text: &str, template: &str) -> FoundHook {
    if !without_bom(text).starts_with(SIGNATURE) {
        return FoundHook::default();
    }
    let words = command_in(text).and_then(|json| serde_json::from_str::<Vec<String>>(json).ok());
    let Some(command) = words.as_deref().and_then(HookCommand::from_words) else {
        return FoundHook {
            has_custom_command: true,
            ..FoundHook::default()
        };
    };
    let is_current = normalised(text) == script_with(template, &command);
    FoundHook {
        is_outdated: !is_current && check_is_unedited(text).is_ok(),
        lacks_end_of_turn: !text.contains(r#""Stop""#),
        commands: vec![command],
        ..FoundHook::default()
    }
}

fn script_with(template: &str, command: &HookCommand) -> String {
    let words = Value::from(command.words()).to_string();
    let script = normalised(template).replacen(PLACEHOLDER, &words, 1);
    format!("{script}{CHECKSUM_LINE}{}\n", checksum(&script))
}

fn check_is_unedited(text: &str) -> Result<(), BadSettings> {
    let text = normalised(text);
    if !text.starts_with(SIGNATURE) {
        return Err(BadSettings::ForeignScript);
    }
    let is_unedited = match text.rsplit_once(CHECKSUM_LINE) {
        Some((script, stated)) => checksum(script) == stated.trim_end(),
        None => command_in(&text)
            .is_some_and(|json| checksum(&text.replacen(json, PLACEHOLDER, 1)) == FIRST_TEMPLATE),
    };
    is_unedited.then_some(()).ok_or(BadSettings::EditedScript)
}

/// The JSON that stands in the place of [`PLACEHOLDER`].
fn command_in(text: &str) -> Option<&str> {
    let line = text
        .lines()
        .find(|line| line.starts_with("const COMMAND"))?;
    line.split_once(" = ")?.1.strip_suffix(';')
}

fn normalised(text: &str) -> String {
    without_bom(text).replace("\r\n", "\n")
}

fn checksum(text: &str) -> String {
    let mut digits = format!("{:x}", Sha256::digest(text));
    digits.truncate(FIRST_TEMPLATE.len());
    digits
}
