//! The JavaScript that an isolate is given to run.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::BytecodeCache;

/// Scripts that make a whole. They are evaluated in order, and then the first one's value is called
/// as `(values, ask, ...input)`, where `values` has the value of each and `ask` is the host
/// function.
pub type Scripts = Arc<[Arc<Script>]>;

/// What an engine made of a script.
pub struct Bytecode {
    pub bytes: Cow<'static, [u8]>,
    /// The plugin compiles an author's script on every event, so every run is charged this time.
    pub compile_time: Duration,
}

/// One JavaScript expression, which may end in a `;`. An engine that can keep bytecode compiles it
/// once for all isolates.
pub struct Script {
    name: String,
    source: String,
    pub(super) is_internal: bool,
    pub(super) cache: BytecodeCache,
    /// How many programs were made with it.
    programs: AtomicUsize,
}

impl Script {
    /// An author's script. `name` is what stack traces call it.
    pub fn new(name: impl Into<String>, source: impl Into<String>) -> Arc<Self> {
        Arc::new(Self::uncompiled(name.into(), source.into()))
    }

    /// One of `wa`'s own scripts. An engine need not charge a run for compiling it, nor keep its
    /// text and line numbers.
    pub fn internal(name: &str, source: impl Into<String>) -> Arc<Self> {
        Arc::new(Self::uncompiled_internal(name, source.into()))
    }

    /// An author's script that another process has compiled.
    ///
    /// # Safety
    /// `bytecode` is what [`Self::compiled`] gave for this name and source, in this very binary.
    /// The engine trusts bytecode, so any other bytes may corrupt its memory.
    pub unsafe fn restored(name: String, source: String, bytecode: Bytecode) -> Arc<Self> {
        Arc::new(Self {
            cache: BytecodeCache::filled(bytecode),
            ..Self::uncompiled(name, source)
        })
    }

    /// An internal script that was compiled earlier, such as while `wa` was built.
    ///
    /// # Safety
    /// `bytecode` is what the version of the engine that is running made of this source. The engine
    /// trusts bytecode, so any other bytes may corrupt its memory.
    pub unsafe fn precompiled(
        name: &str,
        source: &str,
        bytecode: impl Into<Cow<'static, [u8]>>,
    ) -> Arc<Self> {
        let bytecode = Bytecode {
            bytes: bytecode.into(),
            compile_time: Duration::ZERO,
        };
        Arc::new(Self {
            cache: BytecodeCache::filled(bytecode),
            ..Self::uncompiled_internal(name, source.into())
        })
    }

    fn uncompiled(name: String, source: String) -> Self {
        Self {
            name,
            source,
            is_internal: false,
            cache: BytecodeCache::default(),
            programs: AtomicUsize::new(0),
        }
    }

    fn uncompiled_internal(name: &str, source: String) -> Self {
        Self {
            is_internal: true,
            ..Self::uncompiled(format!("wa:{name}"), source)
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// None until a run has compiled the script.
    pub fn compiled(&self) -> Option<&Bytecode> {
        self.cache.get()
    }

    pub(crate) fn count_program(&self) {
        self.programs.fetch_add(1, Ordering::Relaxed);
    }

    /// Whether it is an author's script that is part of several programs.
    #[cfg_attr(
        not(feature = "rquickjs"),
        expect(dead_code, reason = "deno_core keeps nothing between runs")
    )]
    pub(super) fn is_shared(&self) -> bool {
        !self.is_internal && self.programs.load(Ordering::Relaxed) > 1
    }
}
