//! What a host does with a built detector: events, globs, the isolate and its limits, project files,
//! finding checks and the agent's message. [`Detector::judge`] is the one way from an event to a verdict.
//!
//! This crate is internal to `wa`, and its API may change in any release.

mod api_version;
pub mod change;
mod detector;
pub mod disk;
mod engine;
mod event;
mod findings;
pub mod globs;
pub mod isolate;
pub mod message;
mod os;
mod project;
mod worker;

pub use api_version::ApiVersion;
pub use detector::{Detector, Handler, Judgement, LoadError, Unselected, Verdict};
pub use engine::{ENGINE, Limits, Script, Scripts, Stop, Value};
pub use event::{Detail, Event, EventFile, EventKind, RemovedLine, TEST_ROOT};
pub use findings::{Dropped, Finding};
pub use project::{Files, Project};
