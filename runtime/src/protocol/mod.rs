//! What an isolate and its host say to each other.
//!
//! An isolate has one way out: it calls `ask(name, ...arguments)`, and waits for the answer. Only
//! primitive values cross, each by itself, so a large text is copied once and never escaped.
//!
//! | Step | TypeScript | Rust |
//! |---|---|---|
//! | A detector's isolate starts | `main` in `sdk/ts/detector/main.ts` | `input.rs` |
//! | An isolate asks | an overload of `ask` in `sdk/ts/host.d.ts` | [`Request`] |
//! | The host answers | that overload's return type | [`Answer`] |
//!
//! To add a request, add its overload, its variant and its arm in [`Request::decode`]. The compiler
//! then points at every [`Host`], and `tests/runtime/protocol.rs` fails until the two sides agree
//! on the names and the order of the arguments.

mod answer;
pub(crate) mod input;
mod request;

pub use answer::{Answer, DetectError, EntryKind, FileError, FileStats, FolderEntry};
pub use request::{
    FileCall, Request, SentDetail, TestMistake, Thrown, VitestFeature, YieldedObject,
};

/// Answers a program's requests. [`crate::isolate::run`] itself takes [`Request::Log`],
/// [`Request::Threw`] and [`Request::Hits`], so a host never sees those.
pub trait Host: Send + 'static {
    fn answer(&mut self, request: Request<'_>) -> Answer;
}

/// The host of a program that has nothing to ask.
impl Host for () {
    fn answer(&mut self, _: Request<'_>) -> Answer {
        Answer::Nothing
    }
}
