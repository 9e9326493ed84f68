//! What `wa` does: it finds principles, and then tests, tries, probes, mutates, stresses or
//! publishes them. Each [`Operation`] leads from a typed request to a typed report. None of them
//! prints, and none knows the command line.
//!
//! This crate is internal to `wa`, and its API may change in any release.

pub mod account;
mod allow;
pub mod authoring;
pub mod build;
pub mod codes;
pub mod discover;
mod error;
mod git_ignore;
pub mod hook;
mod journal;
mod json_edit;
mod measured;
pub mod mutate;
mod notes;
mod operation;
pub mod probe;
pub mod publish;
mod pulled_ignore_rules;
pub mod replay;
pub mod report;
mod report_file;
pub mod review;
pub mod revisions;
pub mod stress;
pub mod test;
pub mod triage;
pub mod try_event;
pub mod watch;

pub use error::{OperationError, Result, write_file};
pub use measured::Measured;
pub use notes::RunNotes;
pub use operation::{Observer, Operation, Progress, Report, Unobserved};
pub use replay::{BrokenPrinciple, LoadedPrinciple};
pub use report_file::check_report_file;
pub use wa_bundler::ReportKind;
