//! The JSON of the registry's routes. Unknown fields are ignored, and most known ones may be missing or null.

use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use wa_bundler::{Unapproved, Visibility};
use wa_runtime::Files;

fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    from: D,
) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

/// A field that gives a reason, or only says yes or no.
fn reason<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    Ok(match Value::deserialize(from)? {
        Value::Null | Value::Bool(false) => None,
        Value::Bool(true) => Some("the registry gave no reason".to_owned()),
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    })
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Draft {
    pub slug: String,
    pub files: Files,
    pub approved: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visibility: Option<Visibility>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Uploaded {
    /// Told by the status: 201, and not 422.
    #[serde(skip)]
    pub accepted: bool,
    pub id: Option<String>,
    pub version: Option<u64>,
    pub url: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub report: Report,
    pub released: Option<bool>,
    #[serde(deserialize_with = "reason")]
    pub held: Option<String>,
    pub visibility: Option<String>,
    pub public_on_release: Option<bool>,
    #[serde(deserialize_with = "reason")]
    pub visibility_refused: Option<String>,
    pub error: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Report {
    pub ok: bool,
    #[serde(deserialize_with = "or_default")]
    pub problems: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub warnings: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub tests: Vec<Test>,
    pub slowest_ms: Option<f64>,
    #[serde(deserialize_with = "or_default")]
    pub unapproved: Vec<Unapproved>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Test {
    pub file: String,
    pub name: String,
    pub passed: bool,
    pub message: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct History {
    pub id: Option<String>,
    pub visibility: Option<String>,
    /// Newest first.
    pub history: Vec<Entry>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub version: u64,
    pub hash: Option<String>,
    /// `draft` or `released`.
    pub status: String,
    pub date: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub changed: Vec<Changed>,
}

pub const RELEASED: &str = "released";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Changed {
    pub path: String,
    /// `added`, `modified` or `removed`.
    pub change: String,
}

pub fn changes(before: &Files, after: &Files) -> Vec<Changed> {
    let paths: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    let changed = paths.into_iter().filter_map(|path| {
        let change = match (before.get(path), after.get(path)) {
            (None, _) => "added",
            (_, None) => "removed",
            (old, new) => (old != new).then_some("modified")?,
        };
        Some(Changed {
            path: path.clone(),
            change: change.to_owned(),
        })
    });
    changed.collect()
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Revision {
    pub id: Option<String>,
    pub version: Option<u64>,
    pub status: Option<String>,
    pub files: Files,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Released {
    pub id: Option<String>,
    pub version: Option<u64>,
    pub url: Option<String>,
}

/// Who can see a principle.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Seen {
    pub id: Option<String>,
    pub visibility: Option<String>,
    pub public_on_release: Option<bool>,
    pub url: Option<String>,
}
