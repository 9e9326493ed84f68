//! What a host does with a built detector: events, globs, the isolate and its limits, project
//! files, finding checks and the agent's message. [`Detector::judge`] is the one way from an event
//! to a verdict.
//!
//! This crate is internal to `wa`, and its API may change in any release.

mod api_version;
pub mod change;
mod detector;
mod detector_host;
pub mod disk;
mod engine;
mod event;
mod excerpt;
mod findings;
pub mod globs;
mod handler_mistake;
pub mod isolate;
mod judgement;
mod logs;
mod memory;
pub mod message;
mod os;
mod program;
mod project;
mod project_view;
pub mod protocol;
mod recording;
mod worker;

pub use api_version::ApiVersion;
pub use detector::{Detector, Handler, LoadError};
pub use engine::{Bytecode, ENGINE, Limits, Script, Scripts, Stop, Value};
pub use event::{CommandStatus, Detail, Event, EventFile, EventKind, RemovedLine, TEST_ROOT};
pub use excerpt::{Excerpt, ExcerptLine};
pub use findings::{Depth, Dropped, Finding};
pub use handler_mistake::{HandlerMistake, HandlerMistakeKind};
pub use judgement::{Judgement, Unselected, Verdict};
pub use memory::{Memory, MemoryProblem};
pub use project::{Files, Project};
pub use recording::{Playback, Recording, SeenPath, SeenPaths};
