//! What the principles that `wa new` builds around a helper have in common.

use std::path::Path;

use serde::Serialize;
use serde_json::{Map, Value, json};
use wa_bundler::Enforce;
use wa_templates::{Helper, SHARED_PACKAGE};

use crate::authoring::add::{Plan, shared};
use crate::authoring::pretty_json;
use crate::{OperationError, Result};

#[derive(Serialize)]
struct Settings<'a> {
    private: bool,
    r#type: &'a str,
    tags: [&'a str; 1],
    #[serde(skip_serializing_if = "Map::is_empty")]
    dependencies: Map<String, Value>,
}

pub(super) fn helper(name: &str) -> Result<Helper> {
    wa_templates::helper(name).ok_or_else(|| {
        OperationError::usage(format!("this wa has no {name} helper"), "install it again")
    })
}

/// What the detector imports the helper from.
pub(super) fn import(helper: &Helper, is_shared: bool) -> String {
    if is_shared {
        shared::import_of(helper)
    } else {
        format!("./{}", helper.entry.name)
    }
}

/// The name and the text of the principle's `package.json`.
pub(super) fn settings(tag: &str, is_shared: bool) -> (String, String) {
    let shared = is_shared.then(|| (SHARED_PACKAGE.to_owned(), shared::SPEC.into()));
    let settings = Settings {
        private: true,
        r#type: "module",
        tags: [tag],
        dependencies: Map::from_iter(shared),
    };
    ("package.json".to_owned(), pretty_json(&settings))
}

/// Adds `enforce` to the planned `package.json` of the principle in `folder`, or plans one.
pub(super) fn enforce(plan: &mut Plan, folder: &Path, enforce: Enforce) -> Result<()> {
    let detector = plan.text_of(&folder.join("detector.ts"));
    let handles = |text: &str| {
        Enforce::EVENTS
            .iter()
            .any(|kind| text.contains(kind.handler()))
    };
    if !detector.is_some_and(|text| handles(text)) {
        return Err(OperationError::usage(
            "this template cannot be enforced, since its findings are always advice",
            "leave out --enforce, or start from a command, a tool or a write",
        ));
    }
    let file = folder.join("package.json");
    let planned = plan.text_of(&file);
    let settings = planned
        .as_ref()
        .and_then(|text| serde_json::from_str(text).ok());
    let mut settings: Value = settings.unwrap_or(json!({ "private": true, "type": "module" }));
    settings["wa"]["enforce"] = json!(enforce);
    match planned {
        Some(text) => *text = pretty_json(&settings),
        None => plan.add_new(file, &pretty_json(&settings)),
    }
    Ok(())
}

/// Plans `files` in `folder`, with its own copy of the helper or the shared one.
pub(super) fn plan(
    plan: &mut Plan,
    folder: &Path,
    files: Vec<(String, String)>,
    helper: &Helper,
    is_shared: bool,
) -> Result<()> {
    for (name, text) in files {
        plan.add_new(folder.join(name), &text);
    }
    if is_shared {
        shared::provide(plan, helper, folder)
    } else {
        plan.copy_helper(helper, folder)
    }
}

/// "No json clone" for `no-json-clone`.
pub(super) fn title(id: &str) -> String {
    let mut title = id.replace('-', " ");
    if let Some(first_letter) = title.get_mut(..1) {
        first_letter.make_ascii_uppercase();
    }
    title
}
