//! What a pulled folder remembers, so that publishing it cannot undo a later revision unnoticed.
//! docs/reference/publishing.md describes the format.

use std::path::Path;

use serde::{Deserialize, Serialize};
use wa_common::files::{real_or_given, slashed};

use crate::{Address, PrincipleName, RegistryError, Result, json_file};

const FORMAT: u64 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct PullRecord {
    format: u64,
    registry: String,
    name: String,
    /// The latest revision that the folder's author knows of.
    pub latest: u64,
}

impl PullRecord {
    /// As a dot file, it never goes into an upload.
    pub const FILE: &str = ".wa-pull.json";

    pub fn new(address: &Address, name: &PrincipleName, latest: u64) -> Self {
        Self {
            format: FORMAT,
            registry: one_spelling(address),
            name: name.to_string(),
            latest,
        }
    }

    /// The record in `folder`, if it has one about this principle of this registry.
    pub fn read(folder: &Path, address: &Address, name: &PrincipleName) -> Result<Option<Self>> {
        let path = folder.join(Self::FILE);
        if let Some(format) = json_file::read_format(&path)?
            && format > FORMAT
        {
            return Err(RegistryError::NewerFormat { path, format });
        }
        let Some(record) = json_file::read::<Self>(&path)? else {
            return Ok(None);
        };
        if record.registry != one_spelling(address) || record.name != name.to_string() {
            return Ok(None);
        }
        Ok(Some(record))
    }

    /// Fails if the registry, whose latest revision is `latest`, has moved on since the pull.
    pub fn check_current(&self, latest: u64) -> Result<()> {
        if latest <= self.latest {
            return Ok(());
        }
        Err(RegistryError::StalePull {
            name: self.name.clone(),
            known: self.latest,
            latest,
        })
    }

    /// Stores that `folder` has the files of the revision `latest`.
    pub fn advance(&self, folder: &Path, latest: u64) -> Result<()> {
        if latest == self.latest {
            return Ok(());
        }
        let advanced = Self {
            latest,
            ..self.clone()
        };
        json_file::replace(&folder.join(Self::FILE), &advanced)
    }
}

/// A folder registry has the same name from wherever `wa` is run.
fn one_spelling(address: &Address) -> String {
    match address {
        Address::Http(url) => url.to_string(),
        Address::Folder(path) => slashed(&real_or_given(path)),
    }
}
