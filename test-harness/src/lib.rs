//! Runs a built principle's tests and applies the gates ([`test`]), and measures how strong the
//! tests are ([`coverage`], [`mutate`], [`stress`]). All of it works from memory.
//!
//! This crate is internal to `wa`, and its API may change in any release.

pub mod answers;
pub mod as_test;
mod async_code;
pub mod codes;
mod conversation;
pub mod coverage;
mod detect_result;
mod gates;
mod mistakes;
pub mod mutate;
mod recorder;
mod report;
pub mod shrink;
mod slow_run;
pub mod stress;
mod suite;
mod test_event;
mod test_options;

pub use gates::test;
pub use report::{Call, TestFailure, TestResult, TestRun, TestStatus, outcome};
pub use slow_run::slow_run_note;
pub use suite::Suite;
pub use test_options::{BadPattern, NameFilter, TestOptions};
