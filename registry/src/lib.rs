//! Revisions of principles: the HTTP client, the folder registry, and the settings that choose
//! between them.
//!
//! This crate is internal to `wa`, and its API may change in any release.

#![cfg_attr(
    test,
    allow(clippy::disallowed_methods, reason = "tests write plain files")
)]

mod address;
mod bounded_json;
mod changes;
pub mod codes;
mod error;
mod folder;
mod http;
mod json_file;
pub mod login;
mod name;
mod paths;
mod pull_record;
pub mod review;
mod settings;
mod token;
pub mod unpack;
mod windows_names;
pub mod wire;

pub use address::{Address, Url};
pub use error::RegistryError;
pub use folder::FolderRegistry;
pub use http::HttpRegistry;
pub use name::{PrincipleName, Reference};
pub use paths::{BadPath, PathProblem};
pub use pull_record::PullRecord;
pub use settings::RegistrySettings;
pub use token::Token;

use wa_bundler::Visibility;

pub type Result<T, E = RegistryError> = std::result::Result<T, E>;

/// What both kinds of registry do. A principle that does not exist, or may not be seen, is
/// [`RegistryError::NotFound`].
pub trait Registry {
    /// The handle of the current user, whose principles a slug without a handle names.
    fn handle(&self) -> Result<String>;

    /// Adds a revision. A refused upload is no error: the result says that it was not accepted.
    fn upload(&self, draft: &wire::Draft) -> Result<wire::Uploaded>;

    fn history(&self, name: &PrincipleName) -> Result<wire::History>;

    /// The latest revision, unless `version` names one.
    fn source(&self, name: &PrincipleName, version: Option<u64>) -> Result<wire::Revision>;

    /// Releases the latest revision.
    fn release(&self, name: &PrincipleName) -> Result<wire::Released>;

    fn set_visibility(
        &self,
        name: &PrincipleName,
        visibility: Visibility,
    ) -> Result<wire::VisibilityAnswer>;
}
