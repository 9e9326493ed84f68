//! `"wa": { "allow": [CODE] }` in a `package.json`: the warnings and notes to silence.

use serde::Deserialize;
use serde_json::Value;
use wa_common::{Diagnostic, Source, text};

use crate::{codes, json};

const KEY: &str = "\"wa\"";

/// The codes that any `package.json` allows. They are not compared with the codes that exist.
///
/// The error is always a `bad-allow` note: the registry ignores the key, so a mistake in it
/// must not fail a build. A file that does not have the key allows nothing, even if it is not JSON.
pub fn allowed_codes(package_json: &Source) -> Result<Vec<String>, Diagnostic> {
    let ignored = |why: &str| {
        let message = format!("in {}, wa is ignored, since {why}", package_json.name);
        Diagnostic::new(codes::BAD_ALLOW, message)
            .at(json::place_of_key(package_json, "wa"))
            .help(r#"for example: "wa": { "allow": ["advice-length"] }"#)
    };
    if !package_json.text.contains(KEY) {
        return Ok(Vec::new());
    }
    let Ok(root) = serde_json::from_str::<Value>(text::without_bom(&package_json.text)) else {
        return Err(ignored("the file cannot be read as JSON"));
    };
    let Some(section) = root.get("wa") else {
        return Ok(Vec::new());
    };
    if !section.is_object() {
        return Err(ignored("it is not an object"));
    }
    let Some(list) = section.get("allow") else {
        return Ok(Vec::new());
    };
    Vec::deserialize(list).map_err(|_| ignored("its allow is not a list of codes"))
}
