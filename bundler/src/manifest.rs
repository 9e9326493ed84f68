//! The summary of a principle that `wa build` shows and the registry keeps.

use schemars::JsonSchema;
use serde::Serialize;
use wa_runtime::{ApiVersion, Handler};

use crate::{Enforce, Principle};

#[derive(Serialize, JsonSchema)]
pub struct Manifest {
    pub title: String,
    pub summary: String,
    pub tags: Vec<String>,
    #[schemars(with = "Option<u8>")]
    pub api: Option<ApiVersion>,
    /// Each is `{ event, globs }`.
    #[schemars(with = "Vec<serde_json::Map<String, serde_json::Value>>")]
    pub handlers: Vec<Handler>,
    pub packages: Vec<ManifestPackage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retired: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forkable: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enforce: Option<Enforce>,
    /// It imports `wa:conversation`.
    #[serde(rename = "waOnly", skip_serializing_if = "std::ops::Not::not")]
    pub is_wa_only: bool,
}

/// A package in the detector's bundle.
#[derive(Serialize, JsonSchema)]
pub struct ManifestPackage {
    pub name: String,
    pub version: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
}

impl Principle {
    pub fn manifest(&self) -> Manifest {
        let handlers = match &self.built {
            Some(built) => built.detector.handlers().cloned().collect(),
            None => Vec::new(),
        };
        let mut packages = Vec::new();
        for package in self.bundled_packages() {
            packages.push(ManifestPackage {
                name: package.name.clone(),
                version: package.version().to_owned(),
                from: package.origin().map(str::to_owned),
            });
        }
        Manifest {
            title: self.advice.title.clone(),
            summary: self.advice.summary.clone(),
            tags: self.settings.tags.clone(),
            api: self.api(),
            handlers,
            packages,
            retired: self.policy.retired.clone(),
            forkable: self.settings.forkable,
            enforce: self.policy.enforce,
            is_wa_only: self.conversation_import().is_some(),
        }
    }
}
