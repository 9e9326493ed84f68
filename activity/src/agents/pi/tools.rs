//! pi's tools.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::action::FileEffect;
use crate::agents::Tool;
use crate::agents::tool::EditKeys;

const EDIT_KEYS: EditKeys = EditKeys {
    old: "oldText",
    new: "newText",
    everywhere: None,
};

pub(super) fn tool(name: &str, input: &Value) -> Option<Tool> {
    let path = &Value::from(input["path"].as_str().map(plain_path));
    match name {
        "bash" | "powershell" => Tool::shell(&input["command"]),
        "read" => Tool::file(path, FileEffect::Read),
        "write" => Tool::write(path, &input["content"]),
        "edit" => Tool::edit(path, input, &EDIT_KEYS),
        // A script acts only through other tools, whose calls are reported one by one.
        "codemode" | "find" | "grep" | "ls" | "tool_search" => Some(Tool::ReadOnly),
        _ => Tool::prefixed_mcp(name, input),
    }
}

/// pi also takes a path after an `@`, and a file URL. A `~` stays, since a replay has another home.
fn plain_path(typed: &str) -> String {
    let path = typed.strip_prefix('@').unwrap_or(typed);
    let Some(encoded) = path.strip_prefix("file://") else {
        return path.to_owned();
    };
    let has_drive = encoded.as_bytes().get(2) == Some(&b':');
    let encoded = encoded
        .strip_prefix('/')
        .filter(|_| has_drive)
        .unwrap_or(encoded);
    percent_decode_str(encoded).decode_utf8_lossy().into_owned()
}
