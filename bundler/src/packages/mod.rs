//! Packages: where they are found, which of their files an import means, and what an upload carries
//! of them.

pub(crate) mod entry;
mod installed;
pub(crate) mod licence;
mod licence_text;
mod origin;
pub(crate) mod spec;
pub(crate) mod specifier;
mod store;
mod vendored;
mod workspace;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use wa_common::{Diagnostic, Source};
use wa_runtime::Files;

use crate::json;
pub(crate) use installed::InstalledPackages;
pub use licence::Unapproved;
pub use origin::FILE as ORIGIN_FILE;
pub(crate) use store::{DiskStore, PackageStore};
pub use vendored::Vendored;
pub use workspace::workspace_lists;

const MANIFEST_FILE: &str = "package.json";

/// One package, on the disk or in an upload.
pub(crate) struct Package {
    /// The name by which the package is imported.
    pub name: String,
    /// The package's own `package.json`.
    pub manifest: Value,
    /// The package's real folder. None in an upload.
    root: Option<PathBuf>,
    /// The files that an upload carries whatever is imported: `package.json`, the licence files
    /// and the file with the origin.
    metadata_files: Files,
}

impl Package {
    fn new(name: &str, root: Option<PathBuf>, metadata_files: Files) -> Result<Self, Diagnostic> {
        let mut package = Self {
            name: name.to_owned(),
            manifest: Value::Null,
            root,
            metadata_files,
        };
        package.manifest = json::parse(&package.manifest_source())?;
        Ok(package)
    }

    pub fn manifest_source(&self) -> Source {
        let text = self.metadata_files.get(MANIFEST_FILE).cloned();
        self.source(MANIFEST_FILE, &text.unwrap_or_default())
    }

    /// The source for the file at `path` inside the package.
    fn source(&self, path: &str, text: &Arc<str>) -> Source {
        let mut source = Source::new(&upload_path(&self.name, path), text);
        if let Some(root) = &self.root {
            source.on_disk = Some(Arc::new(root.join(path)));
        }
        source
    }

    /// The path inside the package of one of its sources.
    pub fn inner_path<'a>(&self, source: &'a Source) -> &'a str {
        &source.name[upload_path(&self.name, "").len()..]
    }

    /// The package's real folder. None in an upload.
    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    /// Whether the package lives in the author's repository, and was not downloaded.
    pub fn is_authors(&self) -> bool {
        let root = self.root.as_ref();
        root.is_some_and(|root| root.iter().all(|part| part != "node_modules"))
    }

    /// Empty when the package states none.
    pub fn version(&self) -> &str {
        self.manifest["version"].as_str().unwrap_or_default()
    }

    /// The repository and commit that the package came from. None for one from a registry.
    pub fn origin(&self) -> Option<&str> {
        self.metadata_files.get(origin::FILE).map(Arc::as_ref)
    }

    /// `name@version` or `name@origin`. It is also the key of an approval.
    fn key(&self) -> String {
        format!("{}@{}", self.name, self.origin().unwrap_or(self.version()))
    }
}

/// Where an upload has the file at `path` inside the package `name`.
fn upload_path(name: &str, path: &str) -> String {
    format!("node_modules/{name}/{path}")
}
