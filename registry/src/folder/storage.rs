//! The files of a folder registry. docs/reference/publishing.md describes the format.
//!
//! Every file appears whole, by a rename, and a revision's number is only taken if it is free. So a
//! publish that is killed leaves the old state or the new one, and two at once both land, without
//! any lock.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use wa_bundler::{Visibility, hash_of};
use wa_runtime::Files;

use crate::json_file::{self, FormatMarker};
use crate::{PrincipleName, RegistryError, Result};

/// A folder has no accounts, so all of its principles have this handle.
pub(super) const HANDLE: &str = "local";
const FORMAT: u64 = 1;
const FORMAT_FILE: &str = "wa-registry.json";
const VISIBILITY_FILE: &str = "visibility.json";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct StoredRevision {
    pub version: u64,
    pub api: Option<u8>,
    pub hash: String,
    pub date: String,
    pub visibility: Visibility,
    /// Whether the revision's `package.json` sets the visibility.
    pub visibility_is_set: bool,
    pub approved: Vec<String>,
    pub files: Files,
}

/// A change of visibility after an upload. It holds while `version` is the latest revision, and the
/// next revision inherits it.
#[derive(Serialize, Deserialize)]
pub(super) struct VisibilityChange {
    pub version: u64,
    pub visibility: Visibility,
}

pub(super) struct FolderStorage {
    root: PathBuf,
}

impl FolderStorage {
    pub fn open(root: &Path) -> Result<Self> {
        let root = root.to_owned();
        if let Some(format) = json_file::read_format(&root.join(FORMAT_FILE))?
            && format > FORMAT
        {
            return Err(RegistryError::NewerFormat { path: root, format });
        }
        Ok(Self { root })
    }

    /// Makes the folder and states its format, unless that was done before.
    pub fn create(&self) -> Result<()> {
        let marker = FormatMarker { format: FORMAT };
        json_file::create(&self.root.join(FORMAT_FILE), &marker)?;
        Ok(())
    }

    fn principle_folder(&self, name: &PrincipleName) -> PathBuf {
        self.root.join("revisions").join(name.slug())
    }

    pub fn revision_path(&self, name: &PrincipleName, version: u64) -> PathBuf {
        self.principle_folder(name).join(format!("{version}.json"))
    }

    /// The numbers of a principle's revisions, oldest first.
    pub fn versions(&self, name: &PrincipleName) -> Result<Vec<u64>> {
        if name.handle() != HANDLE {
            return Ok(Vec::new());
        }
        let folder = self.principle_folder(name);
        let entries = match fs::read_dir(&folder) {
            Ok(entries) => entries,
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            Err(cause) => return Err(RegistryError::io(&folder)(cause)),
        };
        let mut versions = Vec::new();
        for entry in entries.flatten() {
            if let Some(digits) = entry.file_name().to_string_lossy().strip_suffix(".json")
                && let Ok(version) = digits.parse()
            {
                versions.push(version);
            }
        }
        versions.sort_unstable();
        Ok(versions)
    }

    /// A revision as it was uploaded.
    pub fn revision(&self, name: &PrincipleName, version: u64) -> Result<StoredRevision> {
        let path = self.revision_path(name, version);
        let revision = match json_file::read::<StoredRevision>(&path)? {
            Some(revision) if name.handle() == HANDLE => revision,
            _ => return Err(RegistryError::NotFound(format!("{name}@{version}"))),
        };
        if revision.hash != hash_of(&revision.files) {
            let why = "its files do not match its hash".to_owned();
            return Err(RegistryError::Unparsable { path, why });
        }
        Ok(revision)
    }

    /// The latest revision, with the visibility that the principle has now.
    pub fn latest(&self, name: &PrincipleName) -> Result<StoredRevision> {
        let Some(version) = self.versions(name)?.pop() else {
            return Err(RegistryError::NotFound(name.to_string()));
        };
        let mut revision = self.revision(name, version)?;
        let path = self.principle_folder(name).join(VISIBILITY_FILE);
        if let Some(change) = json_file::read::<VisibilityChange>(&path)?
            && change.version == version
        {
            revision.visibility = change.visibility;
        }
        Ok(revision)
    }

    /// Returns false if the revision's number is taken.
    pub fn add(&self, name: &PrincipleName, revision: &StoredRevision) -> Result<bool> {
        let path = self.revision_path(name, revision.version);
        json_file::create(&path, revision)
    }

    pub fn change_visibility(&self, name: &PrincipleName, change: &VisibilityChange) -> Result<()> {
        let path = self.principle_folder(name).join(VISIBILITY_FILE);
        json_file::replace(&path, change)
    }
}
