//! The seam around the JavaScript engine: load scripts, give them input and one host function, run them under
//! limits, and get a value or the reason that they stopped. Nothing outside this module names an engine.

use std::sync::Arc;
use std::time::Duration;

use wa_common::text;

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
use quickjs as backend;

#[cfg(any(feature = "deno-quickjs", feature = "deno-v8"))]
mod deno;
#[cfg(any(feature = "deno-quickjs", feature = "deno-v8"))]
use deno as backend;

/// The engine of this build, for people to read.
pub const ENGINE: &str = backend::NAME;

pub(crate) use backend::{run, warm_up};

/// Removes the built-ins that the plugin's engine lacks. It runs first in every isolate.
const PRUNE: &str = include_str!("prune.js");

/// One JavaScript expression, which a last `;` may end. An engine that can compiles it once for all isolates.
pub struct Script {
    name: String,
    source: String,
    #[cfg_attr(
        not(feature = "rquickjs"),
        expect(dead_code, reason = "deno_core treats all scripts alike")
    )]
    is_internal: bool,
    #[cfg_attr(
        not(feature = "rquickjs"),
        expect(dead_code, reason = "deno_core keeps nothing between runs")
    )]
    cache: backend::Cache,
}

impl Script {
    /// An author's script. `name` is what stack traces call it.
    pub fn new(name: impl Into<String>, source: impl Into<String>) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            source: source.into(),
            is_internal: false,
            cache: Default::default(),
        })
    }

    /// One of `wa`'s own. An engine need not charge a run for compiling it, nor keep its text and its places.
    pub fn internal(name: &str, source: impl Into<String>) -> Arc<Self> {
        Self::internal_with(name, source.into(), Default::default())
    }

    /// An internal script that was compiled while `wa` was built.
    ///
    /// # Safety
    /// `bytecode` is what `Script::bytecode` made of this source, with the engine's version that is running.
    pub unsafe fn precompiled(name: &str, source: &str, bytecode: &'static [u8]) -> Arc<Self> {
        Self::internal_with(name, source.into(), bytecode.into())
    }

    fn internal_with(name: &str, source: String, cache: backend::Cache) -> Arc<Self> {
        Arc::new(Self {
            name: format!("wa:{name}"),
            source,
            is_internal: true,
            cache,
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn source(&self) -> &str {
        &self.source
    }
}

/// What crosses between an isolate and the host: primitives, and the kind of anything else.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    /// Half a surrogate pair arrives as one U+FFFD.
    Text(Arc<str>),
    /// Enters an isolate as the list that `text.split("\n")` gives, which is several times quicker.
    Lines(Arc<str>),
    /// "an object", "a list", "a function", "a symbol" or "a BigInt". It enters an isolate as `undefined`.
    Other(&'static str),
}

impl Value {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self {
            Some(text)
        } else {
            None
        }
    }

    pub fn whole(&self) -> Option<usize> {
        match self {
            Self::Number(number) if number.fract() == 0.0 && *number >= 0.0 => {
                Some(*number as usize)
            }
            _ => None,
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Undefined => out.write_str("undefined"),
            Self::Null => out.write_str("null"),
            Self::Bool(it) => it.fmt(out),
            Self::Number(it) if it.abs() >= 1e21 => write!(out, "{it:e}"),
            Self::Number(it) => it.fmt(out),
            Self::Text(it) => out.write_str(&text::quoted(&text::shorten(it, 60))),
            Self::Lines(_) => out.write_str("a list"),
            Self::Other(kind) => out.write_str(kind),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// CPU time of the isolate's thread.
    pub time: Duration,
    pub memory: usize,
    /// About how deep a small function may call itself.
    pub calls: usize,
}

impl Limits {
    /// One detector on one event, as in the plugin.
    pub const EVENT: Self = Self {
        time: Duration::from_millis(100),
        memory: 32 << 20,
        calls: 1_400,
    };
    /// Loading a detector to learn its handlers.
    pub const LOAD: Self = Self {
        time: Duration::from_secs(2),
        ..Self::EVENT
    };
    /// All tests of one principle.
    pub const TESTS: Self = Self {
        time: Duration::from_secs(5),
        memory: 64 << 20,
        ..Self::EVENT
    };
}

/// Why a run gave no value. A `stack` is the engine's own text, and may be empty.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    #[error("threw {message}")]
    Threw { message: String, stack: String },
    #[error("passed the time limit of {}", duration(*limit))]
    Time { limit: Duration, stack: String },
    #[error("passed the memory limit of {} MB", limit >> 20)]
    Memory { limit: usize, stack: String },
    /// The engine or the system failed, not the script.
    #[error("could not be run: {0}")]
    Engine(String),
}

impl Stop {
    /// `member` reads a property of the thrown value, if that is text.
    fn threw(member: impl Fn(&str) -> Option<Arc<str>>) -> Self {
        let message = match (member("name"), member("message")) {
            (Some(name), Some(message)) => format!("{name}: {message}"),
            _ => "a value that is no error".to_owned(),
        };
        Self::Threw {
            message,
            stack: member("stack").as_deref().unwrap_or_default().to_owned(),
        }
    }

    pub fn stack(&self) -> &str {
        match self {
            Self::Threw { stack, .. } | Self::Time { stack, .. } | Self::Memory { stack, .. } => {
                stack
            }
            Self::Engine(_) => "",
        }
    }
}

fn duration(time: Duration) -> String {
    if time.subsec_millis() == 0 {
        format!("{} s", time.as_secs())
    } else {
        format!("{} ms", time.as_millis())
    }
}

/// The host function. Its first argument says what is asked.
pub(crate) type Ask = Arc<dyn Fn(&[Value]) -> Value + Send + Sync>;

/// They are evaluated in order, and then the first one's value is called as `(values, ask, ...input)`.
pub type Scripts = Arc<[Arc<Script>]>;

/// One run in a fresh isolate.
pub(crate) struct Job {
    /// Runs first, without input, and what it returns goes before the input. See `Program::on`.
    pub base: Option<Scripts>,
    pub scripts: Scripts,
    /// The scripts have run before, so they probably will again.
    #[cfg_attr(
        not(feature = "rquickjs"),
        expect(dead_code, reason = "deno_core keeps nothing between runs")
    )]
    pub is_repeat: bool,
    pub input: Vec<Value>,
    pub ask: Ask,
    pub limits: Limits,
}

/// What an engine saw. Whether a limit was passed is decided from it in one place, for every engine.
pub(crate) struct Observed {
    pub result: Result<Value, Stop>,
    /// CPU time, with what compiling the scripts cost, and without the engine's own start.
    pub time: Duration,
    /// The script wanted more memory than the limit, even if it caught the error.
    pub out_of_memory: bool,
}
