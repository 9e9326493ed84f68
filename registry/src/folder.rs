//! A folder as the registry. docs/publishing.md has the format.
//!
//! Every file appears whole, by a rename, and a revision's name is only taken if it is free. So a publish that is
//! killed leaves the old state or the new one, and two at once both land, without any lock.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use wa_bundler::{Builder, Visibility, hash_of};
use wa_common::files::slashed;
use wa_runtime::Files;

use crate::json_file::{read_json, write_json};
use crate::review::Review;
use crate::wire::{self, RevisionStatus};
use crate::{PrincipleName, Registry, RegistryError, Result};

const HANDLE: &str = "local";
const FORMAT: u64 = 1;
const MARKER: &str = "wa-registry.json";
const VISIBILITY: &str = "visibility.json";

#[derive(Serialize, Deserialize)]
struct Marker {
    format: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    version: u64,
    api: Option<u8>,
    hash: String,
    date: String,
    visibility: Visibility,
    /// Its `package.json` sets the visibility.
    visibility_is_set: bool,
    approved: Vec<String>,
    files: Files,
}

/// A change of visibility. It holds while `version` is the latest revision; the next one carries it on.
#[derive(Serialize, Deserialize)]
struct Switched {
    version: u64,
    visibility: Visibility,
}

pub struct FolderRegistry {
    root: PathBuf,
}

impl FolderRegistry {
    /// The folder is made by the first upload.
    pub fn open(root: &Path) -> Result<Self> {
        match read_json::<Marker>(&root.join(MARKER))? {
            Some(Marker { format }) if format > FORMAT => Err(RegistryError::NewerFormat {
                path: root.to_owned(),
                format,
            }),
            _ => Ok(Self {
                root: root.to_owned(),
            }),
        }
    }

    fn folder(&self, name: &PrincipleName) -> PathBuf {
        self.root.join("revisions").join(name.slug())
    }

    fn path(&self, name: &PrincipleName, version: u64) -> PathBuf {
        self.folder(name).join(format!("{version}.json"))
    }

    /// Oldest first.
    fn versions(&self, name: &PrincipleName) -> Result<Vec<u64>> {
        let folder = self.folder(name);
        let entries = match fs::read_dir(&folder) {
            _ if name.handle() != HANDLE => return Ok(Vec::new()),
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            listed => listed.map_err(RegistryError::io(&folder))?,
        };
        let mut versions: Vec<u64> = entries
            .flatten()
            .filter_map(|it| it.file_name().to_str()?.strip_suffix(".json")?.parse().ok())
            .collect();
        versions.sort_unstable();
        Ok(versions)
    }

    fn stored(&self, name: &PrincipleName, version: u64) -> Result<Stored> {
        let path = self.path(name, version);
        let stored = read_json::<Stored>(&path)?
            .filter(|_| name.handle() == HANDLE)
            .ok_or_else(|| RegistryError::NotFound(format!("{name}@{version}")))?;
        if stored.hash != hash_of(&stored.files) {
            return Err(RegistryError::Unparsable {
                path,
                why: "its files do not match its hash".to_owned(),
            });
        }
        Ok(stored)
    }

    /// With the visibility that it has now.
    fn latest(&self, name: &PrincipleName) -> Result<Stored> {
        let version = self
            .versions(name)?
            .pop()
            .ok_or_else(|| RegistryError::NotFound(name.to_string()))?;
        let stored = self.stored(name, version)?;
        let switched = read_json::<Switched>(&self.folder(name).join(VISIBILITY))?
            .filter(|it| it.version == version);
        Ok(Stored {
            visibility: switched.map_or(stored.visibility, |it| it.visibility),
            ..stored
        })
    }

    fn url(&self, name: &PrincipleName, version: u64) -> Option<String> {
        Some(slashed(&self.path(name, version)))
    }
}

impl Registry for FolderRegistry {
    fn handle(&self) -> Result<String> {
        Ok(HANDLE.to_owned())
    }

    fn upload(&self, draft: &wire::Draft) -> Result<wire::Uploaded> {
        let review = Review::of(draft, &Builder::default());
        let refused = wire::Uploaded {
            report: review.wire(),
            ..wire::Uploaded::default()
        };
        let Some(principle) = review.principle.as_ref().filter(|_| review.passes()) else {
            return Ok(refused);
        };
        let (name, set) = (
            PrincipleName::new(HANDLE, &draft.slug)?,
            principle.settings.visibility,
        );
        write_json(&self.root.join(MARKER), &Marker { format: FORMAT }, false)?;
        loop {
            let count = self.versions(&name)?.pop().unwrap_or(0);
            let (version, last) = (
                count + 1,
                (count > 0).then(|| self.latest(&name)).transpose()?,
            );
            let stored = Stored {
                version,
                api: principle.api().map(wa_runtime::ApiVersion::number),
                hash: hash_of(&draft.files),
                date: format!("{:.0}", jiff::Timestamp::now()),
                visibility: set
                    .or(draft.visibility)
                    .or(last.map(|it| it.visibility))
                    .unwrap_or(Visibility::Private),
                visibility_is_set: set.is_some(),
                approved: draft.approved.clone(),
                files: draft.files.clone(),
            };
            if write_json(&self.path(&name, version), &stored, false)? {
                let is_overruled = set
                    .zip(draft.visibility)
                    .is_some_and(|(set, asked)| set != asked);
                return Ok(wire::Uploaded {
                    accepted: true,
                    id: Some(name.to_string()),
                    version: Some(version),
                    url: self.url(&name, version),
                    released: Some(true),
                    visibility: Some(stored.visibility.name().to_owned()),
                    visibility_refused: is_overruled
                        .then(|| RegistryError::VisibilityIsSet.to_string()),
                    ..refused
                });
            }
        }
    }

    fn history(&self, name: &PrincipleName) -> Result<wire::History> {
        let visibility = Some(self.latest(name)?.visibility.name().to_owned());
        let (mut history, mut before) = (Vec::new(), Files::new());
        for version in self.versions(name)? {
            let Stored {
                hash, date, files, ..
            } = self.stored(name, version)?;
            let changed = wire::changes(&before, &files);
            history.push(wire::HistoryEntry {
                version,
                hash: Some(hash),
                status: RevisionStatus::Released,
                date: Some(date),
                changed,
            });
            before = files;
        }
        history.reverse();
        Ok(wire::History {
            id: Some(name.to_string()),
            visibility,
            history,
        })
    }

    fn source(&self, name: &PrincipleName, version: Option<u64>) -> Result<wire::Revision> {
        let Stored { version, files, .. } =
            version.map_or_else(|| self.latest(name), |it| self.stored(name, it))?;
        Ok(wire::Revision {
            id: Some(name.to_string()),
            version: Some(version),
            status: Some(RevisionStatus::Released),
            files,
        })
    }

    /// A folder holds nothing back, so its latest revision is released already.
    fn release(&self, name: &PrincipleName) -> Result<wire::Released> {
        let version = self.latest(name)?.version;
        Ok(wire::Released {
            id: Some(name.to_string()),
            version: Some(version),
            url: self.url(name, version),
        })
    }

    fn set_visibility(
        &self,
        name: &PrincipleName,
        visibility: Visibility,
    ) -> Result<wire::VisibilityAnswer> {
        let Stored {
            version,
            visibility_is_set: false,
            ..
        } = self.latest(name)?
        else {
            return Err(RegistryError::VisibilityIsSet);
        };
        write_json(
            &self.folder(name).join(VISIBILITY),
            &Switched {
                version,
                visibility,
            },
            true,
        )?;
        let visibility = Some(visibility.name().to_owned());
        Ok(wire::VisibilityAnswer {
            id: Some(name.to_string()),
            visibility,
            public_on_release: Some(false),
            url: self.url(name, version),
        })
    }
}
