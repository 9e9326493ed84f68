//! A folder becomes files in memory, and those become a built principle: advice, settings, bundles
//! with their source maps, and the package files that an upload carries. Start at [`Builder`].
//!
//! This crate is internal to `wa`, and its API may change in any release.

mod advice;
mod advice_warnings;
mod allow;
mod builder;
mod built;
mod bundle;
mod cache;
pub mod codes;
mod compile;
mod folder;
mod graph;
pub mod inputs;
mod json;
mod local_tests;
mod manifest;
mod memo;
mod names;
mod packages;
mod policy;
mod principle;
mod reports;
mod sdk;
mod settings;
pub mod syntax;
mod versions;

pub use allow::allowed_codes;
pub use builder::{Build, Builder, Scope};
pub use built::{Built, LoadFailure};
pub use bundle::Bundle;
pub use cache::{BuildCache, RunnablePrinciple};
pub use folder::Folder;
pub use local_tests::{LocalTests, has_tests};
pub use manifest::{Manifest, ManifestPackage};
pub use names::{
    ADVICE_FILE, DETECTOR_FILES, check_id, is_code, is_fixture, is_own_name, is_test, package_of,
};
pub use packages::{ORIGIN_FILE, Unapproved, Vendored, workspace_lists};
pub use policy::{Enforce, Policy, ignored_policy};
pub use principle::{Principle, hash_of};
pub use reports::ReportKind;
pub use sdk::warm_up;
pub use settings::{PrincipleSettings, Visibility};
