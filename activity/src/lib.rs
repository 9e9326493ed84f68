//! Where real events come from: files, git's changes and history, and files of events. Each source
//! gives the same stream, an [`Activity`].
//!
//! This crate is internal to `wa`, and its API may change in any release.

pub mod action;
mod error;
pub mod event_lines;
mod event_maker;
pub mod files;
pub mod git;
mod input;
pub mod json;
mod step;

pub use error::{ActivityError, Result};
pub use event_maker::{EventMaker, WrittenLines};
pub use input::Input;
pub use step::{Activity, Occurrence, PendingStep, Skipped, Step};
