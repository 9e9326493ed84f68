//! A principle that was built, and the files of its upload.

use std::path::Path;
use std::sync::Arc;

use sha2::{Digest, Sha256};
use wa_common::Place;
use wa_runtime::message::Advice;
use wa_runtime::{ApiVersion, Files};

use crate::packages::Package;
use crate::{Built, Policy, PrincipleSettings, Unapproved, Vendored};

#[derive(Clone)]
pub struct Principle {
    pub id: String,
    /// The principle's own files, without those of its packages.
    pub files: Arc<Files>,
    pub advice: Advice,
    pub settings: PrincipleSettings,
    pub policy: Policy,
    /// None when the principle is advice only.
    pub built: Option<Built>,
    pub vendored: Arc<Vendored>,
}

impl Principle {
    pub fn api(&self) -> Option<ApiVersion> {
        Some(self.built.as_ref()?.detector.api())
    }

    /// Where the detector, or else a test, first imports `wa:conversation` or its test API. The
    /// plugin and a registry's server cannot build such a principle.
    pub fn conversation_import(&self) -> Option<&Place> {
        let built = self.built.as_ref()?;
        let mut bundles = std::iter::once(&built.bundle).chain(&built.tests);
        bundles.find_map(|bundle| bundle.conversation_import.as_ref())
    }

    /// The packages in the detector's bundle, so without those that only tests use.
    pub(crate) fn bundled_packages(&self) -> Vec<&Package> {
        match &self.built {
            Some(built) => self.vendored.packages_of(built.bundle.sources()),
            None => Vec::new(),
        }
    }

    /// The name and the real folder of each package in the detector's bundle that the author wrote.
    pub fn authors_packages(&self) -> Vec<(&str, &Path)> {
        let mut packages = Vec::new();
        for package in self.bundled_packages() {
            if let Some(root) = package.root().filter(|_| package.is_authors()) {
                packages.push((package.name.as_str(), root));
            }
        }
        packages
    }

    /// The packages in the detector's bundle whose licence needs approval, each with the reason.
    pub fn unapproved(&self) -> Vec<(Unapproved, String)> {
        let mut unapproved = Vec::new();
        for package in self.bundled_packages() {
            if let Some(why) = package.why_approval_is_needed() {
                unapproved.push((Unapproved::of(package), why));
            }
        }
        unapproved
    }

    /// All that the registry needs to build the principle again: its own files, and those of its
    /// packages under `node_modules/`.
    pub fn upload(&self) -> Files {
        let mut files = Files::clone(&self.files);
        files.extend(self.vendored.files.clone());
        files
    }
}

/// SHA-256, in hex, of the paths and texts in order, each after its length in bytes and a colon.
pub fn hash_of(files: &Files) -> String {
    let mut hasher = Sha256::new();
    for (path, text) in files {
        for part in [path.as_str(), text] {
            hasher.update(format!("{}:", part.len()));
            hasher.update(part);
        }
    }
    format!("{:x}", hasher.finalize())
}
