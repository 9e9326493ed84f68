//! Where a build gets its packages: from the disk, or from an upload.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use wa_common::{Diagnostic, Source};
use wa_runtime::Files;

use super::{InstalledPackages, MANIFEST_FILE, Package, licence, origin, upload_path};
use crate::inputs::{DiskCache, Inputs};

pub enum PackageStore<'a> {
    Disk(DiskStore<'a>),
    /// The files of an upload, whose `node_modules/` is flat.
    Upload(&'a Files),
}

/// What npm, pnpm or yarn installed for one principle.
pub struct DiskStore<'a> {
    pub installed: &'a InstalledPackages,
    /// The principle's real folder.
    pub folder: PathBuf,
    /// The folder to search from for a package that is not found from the importing file.
    pub fallback: Option<&'a Path>,
    pub inputs: Inputs,
}

impl PackageStore<'_> {
    /// The package `name` as seen from `importer`, which is a file of a package or of the
    /// principle.
    pub fn find(
        &mut self,
        name: &str,
        importer: &Source,
    ) -> Result<Option<Arc<Package>>, Diagnostic> {
        match self {
            Self::Disk(disk) => disk.find(name, importer),
            Self::Upload(upload) => find_in_upload(upload, name),
        }
    }

    /// The file at `path` inside `package`, if there is one.
    pub fn read(&mut self, package: &Package, path: &str) -> Result<Option<Source>, Diagnostic> {
        let text = match self {
            Self::Disk(disk) => disk.installed.read(package, path, &mut disk.inputs)?,
            Self::Upload(upload) => upload.get(&upload_path(&package.name, path)).cloned(),
        };
        Ok(text.map(|text| package.source(path, &text)))
    }

    /// The texts of the tsconfig files in the principle's folder and above.
    pub fn typescript_configs(&mut self) -> Vec<Arc<str>> {
        let mut texts = Vec::new();
        let Self::Disk(disk) = self else {
            return texts;
        };
        let cache = DiskCache::default();
        for folder in disk.folder.ancestors() {
            for name in ["tsconfig.json", "tsconfig.base.json", "jsconfig.json"] {
                if let Some(text) = cache.text(&folder.join(name), &mut disk.inputs) {
                    texts.push(text);
                }
            }
        }
        texts
    }

    /// Whether Yarn has installed with Plug'n'Play, which makes no `node_modules`.
    pub fn has_yarn_pnp(&self) -> bool {
        let Self::Disk(disk) = self else {
            return false;
        };
        let has_map = |folder: &Path| [".pnp.cjs", ".pnp.js"].map(|map| folder.join(map).exists());
        disk.folder.ancestors().flat_map(has_map).any(|found| found)
    }

    /// What the store looked at on the disk.
    pub fn into_inputs(self) -> Inputs {
        match self {
            Self::Disk(disk) => disk.inputs,
            Self::Upload(_) => Inputs::new(),
        }
    }
}

impl DiskStore<'_> {
    fn find(&mut self, name: &str, importer: &Source) -> Result<Option<Arc<Package>>, Diagnostic> {
        let file = match &importer.on_disk {
            Some(path) => path.to_path_buf(),
            None => self.folder.join(&*importer.name),
        };
        for start in [file.parent(), self.fallback].into_iter().flatten() {
            if let Some(package) = self.installed.find(name, start, &mut self.inputs)? {
                return Ok(Some(package));
            }
        }
        Ok(None)
    }
}

fn find_in_upload(upload: &Files, name: &str) -> Result<Option<Arc<Package>>, Diagnostic> {
    let prefix = upload_path(name, "");
    let mut metadata_files = Files::new();
    for (path, text) in upload {
        let Some(inner) = path.strip_prefix(&prefix) else {
            continue;
        };
        if inner == MANIFEST_FILE || inner == origin::FILE || licence::is_licence_file(inner) {
            metadata_files.insert(inner.to_owned(), text.clone());
        }
    }
    if !metadata_files.contains_key(MANIFEST_FILE) {
        return Ok(None);
    }
    let package = Package::new(name, None, metadata_files)?;
    Ok(Some(Arc::new(package)))
}
