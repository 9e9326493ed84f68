//! Where real events come from: files, git's changes and history, agents' transcripts, and files
//! of events. Each source gives the same stream, an [`Activity`].
//!
//! This crate is internal to `wa`, and its API may change in any release.

pub mod action;
pub mod agents;
mod error;
pub mod event_lines;
mod event_maker;
pub mod files;
pub mod git;
pub mod hook;
mod input;
mod lines;
mod parse_problem;
mod place;
mod step;
pub mod transcript;
pub mod walk;

use wa_common::json;

pub use error::{ActivityError, Result};
pub use event_maker::{EventMaker, WrittenLines};
pub use input::Input;
pub use parse_problem::{BadLine, NoEventsReason, ParseProblem};
pub use place::NamedPlace;
pub use step::{Activity, Occurrence, Origin, PendingStep, Skipped, Step};
