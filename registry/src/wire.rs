//! The JSON of the registry's routes. Unknown fields are ignored, and most known ones may be
//! missing or null.

use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use wa_bundler::{Unapproved, Visibility};
use wa_runtime::Files;

pub use crate::changes::changes;

/// Reads null as the default value. `#[serde(default)]` alone covers only a missing field.
fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    from: D,
) -> Result<T, D::Error> {
    let value: Option<T> = Option::deserialize(from)?;
    Ok(value.unwrap_or_default())
}

/// Reads a field that gives a reason, or only says yes or no.
fn reason<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Stated {
        Text(String),
        Flag(bool),
        Other(IgnoredAny),
    }
    Ok(match Option::deserialize(from)? {
        None | Some(Stated::Flag(false)) => None,
        Some(Stated::Text(text)) => Some(text),
        Some(_) => Some("the registry gave no reason".to_owned()),
    })
}

/// What any answer may say about a failure.
#[derive(Deserialize)]
pub(crate) struct ErrorBody {
    #[serde(default, deserialize_with = "reason")]
    pub error: Option<String>,
}

/// What an upload sends.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Draft {
    pub slug: String,
    pub files: Files,
    /// The packages whose licences the author has approved.
    pub approved: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visibility: Option<Visibility>,
}

/// The answer to an upload.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Uploaded {
    /// Not in the JSON: the status is 201 for an accepted upload and 422 for a refused one.
    #[serde(skip)]
    pub accepted: bool,
    pub id: Option<String>,
    pub version: Option<u64>,
    pub url: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub report: ServerReport,
    pub released: Option<bool>,
    #[serde(deserialize_with = "reason")]
    /// Why the revision waits for a review, if it does.
    pub held: Option<String>,
    pub visibility: Option<String>,
    pub public_on_release: Option<bool>,
    #[serde(deserialize_with = "reason")]
    pub visibility_refused: Option<String>,
    pub error: Option<String>,
}

/// What the registry found when it rebuilt and retested an upload.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServerReport {
    pub ok: bool,
    #[serde(deserialize_with = "or_default")]
    pub problems: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub warnings: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub tests: Vec<ServerTest>,
    pub slowest_ms: Option<f64>,
    #[serde(deserialize_with = "or_default")]
    pub unapproved: Vec<Unapproved>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ServerTest {
    pub file: String,
    pub name: String,
    pub passed: bool,
    pub message: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct History {
    pub id: Option<String>,
    pub visibility: Option<String>,
    /// Newest first.
    pub history: Vec<HistoryEntry>,
}

impl History {
    pub fn latest_version(&self) -> Option<u64> {
        self.history.first().map(|entry| entry.version)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct HistoryEntry {
    pub version: u64,
    pub hash: Option<String>,
    pub status: RevisionStatus,
    pub date: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub changed: Vec<ChangedFile>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RevisionStatus {
    #[default]
    Draft,
    Released,
    /// A status that a later server has added.
    #[serde(untagged)]
    Other(String),
}

impl RevisionStatus {
    pub fn name(&self) -> &str {
        match self {
            Self::Draft => "draft",
            Self::Released => "released",
            Self::Other(name) => name,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Modified,
    Removed,
    /// A kind of change that a later server has added.
    #[serde(untagged)]
    Other(String),
}

impl ChangeKind {
    pub fn name(&self) -> &str {
        match self {
            Self::Added => "added",
            Self::Modified => "modified",
            Self::Removed => "removed",
            Self::Other(name) => name,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ChangedFile {
    pub path: String,
    pub change: ChangeKind,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Revision {
    pub id: Option<String>,
    pub version: Option<u64>,
    pub status: Option<RevisionStatus>,
    pub files: Files,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Released {
    /// It may be null, but an answer without it is not the registry's.
    #[serde(deserialize_with = "Option::deserialize")]
    pub id: Option<String>,
    pub version: Option<u64>,
    pub url: Option<String>,
}

/// Who can see a principle.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VisibilityAnswer {
    pub id: Option<String>,
    /// An answer without it is not the registry's.
    #[serde(deserialize_with = "Option::deserialize")]
    pub visibility: Option<String>,
    pub public_on_release: Option<bool>,
    pub url: Option<String>,
}
