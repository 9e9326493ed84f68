//! What every other crate needs: diagnostics with codes, source text and places, capped reads, JSON,
//! atomic writes and ordered parallel work. It knows neither swc nor an engine.
//!
//! This crate is internal to `wa`, and its API may change in any release.

mod code;
mod diagnostic;
pub mod files;
pub mod home;
pub mod json;
pub mod parallel;
mod source;
pub mod text;

pub use code::{Code, Severity};
pub use diagnostic::Diagnostic;
pub use source::{Place, Source};
