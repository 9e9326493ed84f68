//! The summary of a principle that `wa build` shows and the registry keeps.

use serde::Serialize;
use wa_runtime::{ApiVersion, Handler};

use crate::{Enforce, Principle};

#[derive(Serialize)]
pub struct Manifest<'a> {
    pub title: &'a str,
    pub summary: &'a str,
    pub tags: &'a [String],
    pub api: Option<ApiVersion>,
    pub handlers: Vec<&'a Handler>,
    pub packages: Vec<ManifestPackage<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retired: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forkable: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enforce: Option<Enforce>,
    /// It imports `wa:conversation`.
    #[serde(rename = "waOnly", skip_serializing_if = "std::ops::Not::not")]
    pub is_wa_only: bool,
}

/// A package in the detector's bundle.
#[derive(Serialize)]
pub struct ManifestPackage<'a> {
    pub name: &'a str,
    pub version: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<&'a str>,
}

impl Principle {
    pub fn manifest(&self) -> Manifest<'_> {
        let handlers = match &self.built {
            Some(built) => built.detector.handlers().collect(),
            None => Vec::new(),
        };
        let mut packages = Vec::new();
        for package in self.bundled_packages() {
            packages.push(ManifestPackage {
                name: &package.name,
                version: package.version(),
                from: package.origin(),
            });
        }
        Manifest {
            title: &self.advice.title,
            summary: &self.advice.summary,
            tags: &self.settings.tags,
            api: self.api(),
            handlers,
            packages,
            retired: self.policy.retired.as_deref(),
            forkable: self.settings.forkable,
            enforce: self.policy.enforce,
            is_wa_only: self.conversation_import().is_some(),
        }
    }
}
