//! Revisions of principles: the HTTP client, the folder registry, and the settings that choose between them.
//!
//! This crate is internal to `wa`, and its API may change in any release.

mod address;
pub mod codes;
mod error;
mod folder;
mod http;
mod json_file;
pub mod login;
mod name;
pub mod review;
mod settings;
pub mod unpack;
pub mod wire;

pub use address::{Address, Url};
pub use error::RegistryError;
pub use folder::FolderRegistry;
pub use http::{HttpRegistry, Token};
pub use name::{PrincipleName, Reference};
pub use settings::RegistrySettings;
use wa_bundler::Visibility;

pub type Result<T> = std::result::Result<T, RegistryError>;

/// What both kinds of registry do. A principle that does not exist, or may not be seen, is [`RegistryError::NotFound`].
pub trait Registry {
    /// Whose principles a bare slug names.
    fn handle(&self) -> Result<String>;
    /// A refusal is an outcome, not an error.
    fn upload(&self, draft: &wire::Draft) -> Result<wire::Uploaded>;
    fn history(&self, name: &PrincipleName) -> Result<wire::History>;
    /// The latest revision, unless `version` names one.
    fn source(&self, name: &PrincipleName, version: Option<u64>) -> Result<wire::Revision>;
    fn release(&self, name: &PrincipleName) -> Result<wire::Released>;
    fn set_visibility(
        &self,
        name: &PrincipleName,
        visibility: Visibility,
    ) -> Result<wire::VisibilityAnswer>;
}
