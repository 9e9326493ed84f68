//! The boundary around the JavaScript engine. Nothing outside this module names an engine.
//!
//! A [`Job`] goes in: scripts, their input, one host function and the limits. What the engine
//! [`Observed`] comes out: a value, or the reason why the scripts stopped.
//!
//! A job may have a *prelude*: scripts of `wa`'s own, such as the SDK, that run before the
//! author's. A prelude takes no input and does the same every time, so an engine may run it once
//! and start every later isolate from a copy of what it left. `docs/contributing/engines.md` has
//! the overview.

mod limits;
mod script;
mod stop;
mod stopwatch;
mod value;

use std::sync::Arc;
use std::time::Duration;

pub use limits::Limits;
pub(crate) use limits::MEGABYTE;
pub use script::{Bytecode, Script, Scripts};
pub use stop::Stop;
pub use value::Value;

#[cfg(not(any(feature = "rquickjs", feature = "deno-quickjs", feature = "deno-v8")))]
compile_error!("turn on one engine: the feature rquickjs, deno-quickjs or deno-v8");
#[cfg(all(
    feature = "rquickjs",
    any(feature = "deno-quickjs", feature = "deno-v8")
))]
compile_error!("a binary has one engine: add --no-default-features");

#[cfg(feature = "rquickjs")]
mod quickjs;
#[cfg(feature = "rquickjs")]
use quickjs::{self as backend, BytecodeCache};

#[cfg(any(feature = "deno-quickjs", feature = "deno-v8"))]
mod deno;
#[cfg(any(feature = "deno-quickjs", feature = "deno-v8"))]
use deno::{self as backend, NoCache as BytecodeCache};

pub(crate) use backend::{run, warm_up};

/// The engine of this build, for people to read.
pub const ENGINE: &str = backend::NAME;

/// Removes the built-ins that the plugin's engine lacks. It runs first in every isolate.
const PRUNE: &str = include_str!("prune.js");

/// The host function: the one way in which a script reaches anything outside its isolate.
pub(crate) type Ask = Arc<dyn Fn(&[Value]) -> Value + Send + Sync>;

/// One run in a fresh isolate.
pub(crate) struct Job {
    /// The prelude. What it returns is passed to `scripts` ahead of `input`.
    pub prelude: Option<Scripts>,
    /// One list of scripts always comes with the same prelude, so an engine may know a program by
    /// this list alone.
    pub scripts: Scripts,
    /// The scripts have run several times, so they probably will again.
    #[cfg_attr(
        not(feature = "rquickjs"),
        expect(dead_code, reason = "deno_core keeps nothing between runs")
    )]
    pub is_repeat: bool,
    /// See `Program::starting_early`.
    #[cfg_attr(
        not(feature = "rquickjs"),
        expect(dead_code, reason = "deno_core keeps nothing between runs")
    )]
    pub can_start_early: bool,
    pub input: Vec<Value>,
    pub ask: Ask,
    pub limits: Limits,
}

/// What an engine saw of a run. `isolate::run` decides from it whether a limit was passed, so
/// that the rule is the same for every engine.
pub(crate) struct Observed {
    pub result: Result<Value, Stop>,
    /// CPU time, with what compiling the scripts cost, and without the engine's own start.
    pub time: Duration,
    /// The counted work. Zero without [`Limits::work`], and in an engine that cannot count.
    pub work: Duration,
    /// The script wanted more memory than the limit, even if it caught the error.
    pub out_of_memory: bool,
}

impl Observed {
    /// A run that was stopped before it could be measured.
    pub(crate) fn unmeasured(stop: Stop) -> Self {
        Self {
            result: Err(stop),
            time: Duration::ZERO,
            work: Duration::ZERO,
            out_of_memory: false,
        }
    }
}
