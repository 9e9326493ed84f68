//! A folder as the registry. It reviews an upload as a server does, and releases it at once.

mod storage;

use std::path::Path;

use wa_bundler::{Builder, Principle, Visibility, hash_of};
use wa_common::files::slashed;
use wa_runtime::{ApiVersion, Files};

use crate::review::Review;
use crate::wire::{self, RevisionStatus};
use crate::{PrincipleName, Registry, RegistryError, Result};
use storage::{FolderStorage, HANDLE, StoredRevision, VisibilityChange};

pub struct FolderRegistry {
    storage: FolderStorage,
}

impl FolderRegistry {
    /// The folder need not exist: the first upload makes it.
    pub fn open(root: &Path) -> Result<Self> {
        let storage = FolderStorage::open(root)?;
        Ok(Self { storage })
    }

    /// What stands for a revision's web page: the path of its file.
    fn url(&self, name: &PrincipleName, version: u64) -> String {
        slashed(&self.storage.revision_path(name, version))
    }

    /// Stores the draft under the next free number.
    fn add_revision(
        &self,
        name: &PrincipleName,
        draft: &wire::Draft,
        principle: &Principle,
    ) -> Result<StoredRevision> {
        self.storage.create()?;
        let in_package_json = principle.settings.visibility;
        // When another publish takes the number first, the next round tries the one after it.
        loop {
            let last_version = self.storage.versions(name)?.pop().unwrap_or(0);
            let inherited = if last_version == 0 {
                Visibility::Private
            } else {
                self.storage.latest(name)?.visibility
            };
            let revision = StoredRevision {
                version: last_version + 1,
                api: principle.api().map(ApiVersion::number),
                hash: hash_of(&draft.files),
                date: format!("{:.0}", jiff::Timestamp::now()),
                visibility: in_package_json.or(draft.visibility).unwrap_or(inherited),
                visibility_is_set: in_package_json.is_some(),
                approved: draft.approved.clone(),
                files: draft.files.clone(),
            };
            if self.storage.add(name, &revision)? {
                return Ok(revision);
            }
        }
    }
}

impl Registry for FolderRegistry {
    fn handle(&self) -> Result<String> {
        Ok(HANDLE.to_owned())
    }

    fn upload(&self, draft: &wire::Draft) -> Result<wire::Uploaded> {
        let review = Review::of(draft, &Builder::default());
        let report = review.wire();
        let principle = match &review.principle {
            Some(principle) if review.passes() => principle,
            _ => {
                return Ok(wire::Uploaded {
                    accepted: false,
                    report,
                    ..wire::Uploaded::default()
                });
            }
        };
        let name = PrincipleName::new(HANDLE, &draft.slug)?;
        let revision = self.add_revision(&name, draft, principle)?;
        let visibility_refused = match draft.visibility {
            Some(asked) if asked != revision.visibility => {
                Some(RegistryError::VisibilityIsSet.to_string())
            }
            _ => None,
        };
        Ok(wire::Uploaded {
            accepted: true,
            id: Some(name.to_string()),
            version: Some(revision.version),
            url: Some(self.url(&name, revision.version)),
            report,
            released: Some(true),
            visibility: Some(revision.visibility.name().to_owned()),
            visibility_refused,
            ..wire::Uploaded::default()
        })
    }

    fn history(&self, name: &PrincipleName) -> Result<wire::History> {
        let visibility = self.storage.latest(name)?.visibility;
        let mut history = Vec::new();
        let mut files_before = Files::new();
        for version in self.storage.versions(name)? {
            let revision = self.storage.revision(name, version)?;
            history.push(wire::HistoryEntry {
                version,
                hash: Some(revision.hash),
                status: RevisionStatus::Released,
                date: Some(revision.date),
                changed: wire::changes(&files_before, &revision.files),
            });
            files_before = revision.files;
        }
        history.reverse();
        Ok(wire::History {
            id: Some(name.to_string()),
            visibility: Some(visibility.name().to_owned()),
            history,
        })
    }

    fn source(&self, name: &PrincipleName, version: Option<u64>) -> Result<wire::Revision> {
        let revision = match version {
            Some(version) => self.storage.revision(name, version)?,
            None => self.storage.latest(name)?,
        };
        Ok(wire::Revision {
            id: Some(name.to_string()),
            version: Some(revision.version),
            status: Some(RevisionStatus::Released),
            files: revision.files,
        })
    }

    /// A folder holds nothing back, so its latest revision is released already.
    fn release(&self, name: &PrincipleName) -> Result<wire::Released> {
        let version = self.storage.latest(name)?.version;
        Ok(wire::Released {
            id: Some(name.to_string()),
            version: Some(version),
            url: Some(self.url(name, version)),
        })
    }

    fn set_visibility(
        &self,
        name: &PrincipleName,
        visibility: Visibility,
    ) -> Result<wire::VisibilityAnswer> {
        let latest = self.storage.latest(name)?;
        if latest.visibility_is_set {
            return Err(RegistryError::VisibilityIsSet);
        }
        let change = VisibilityChange {
            version: latest.version,
            visibility,
        };
        self.storage.change_visibility(name, &change)?;
        Ok(wire::VisibilityAnswer {
            id: Some(name.to_string()),
            visibility: Some(visibility.name().to_owned()),
            public_on_release: Some(false),
            url: Some(self.url(name, latest.version)),
        })
    }
}
