//! A folder becomes files in memory, and those become a built principle: advice, settings, bundles with their
//! source maps, and the package files that an upload carries. Start at [`Builder`].
//!
//! This crate is internal to `wa`, and its API may change in any release.

mod advice;
mod advice_warnings;
mod allow;
mod builder;
mod bundle;
pub mod codes;
mod folder;
mod graph;
pub mod inputs;
mod json;
mod packages;
mod principle;
mod sdk;
mod settings;
pub mod syntax;
mod versions;

pub use allow::allowed_codes;
pub use builder::{Build, Builder, Scope};
pub use bundle::Bundle;
pub use folder::{
    ADVICE_FILE, DETECTOR_FILES, Folder, check_id, is_code, is_fixture, is_own_name, is_test,
};
pub use packages::{Carried, Unapproved, package_of};
pub use principle::{Built, Manifest, Principle, hash_of};
pub use sdk::warm_up;
pub use settings::{PrincipleSettings, Visibility};
