//! The extension for pi, which has no hooks of its own. It is one file that belongs to `wa`.

use serde_json::Value;
use wa_common::text::without_bom;

use super::{BadSettings, HookCommand, WithoutHook};

/// The command in the template.
const PLACEHOLDER: &str = r#"["wa", "hook"]"#;
/// How every version of the extension starts.
const SIGNATURE: &str = "// Written by `wa hook install pi`";

pub(super) fn with_hook(
    text: &str,
    template: &str,
    command: &HookCommand,
) -> Result<String, BadSettings> {
    if !text.is_empty() && !is_own(text) {
        return Err(BadSettings::ForeignExtension);
    }
    let words = Value::from(command.words.clone()).to_string();
    let extension = template.replacen(PLACEHOLDER, &words, 1);
    // Git may have given the committed file other line ends.
    if text.lines().eq(extension.lines()) {
        return Ok(text.to_owned());
    }
    Ok(extension)
}

pub(super) fn without_hook(text: &str) -> WithoutHook {
    if is_own(text) {
        WithoutHook::Nothing
    } else {
        WithoutHook::Same
    }
}

fn is_own(text: &str) -> bool {
    without_bom(text).starts_with(SIGNATURE)
}
