//! The JavaScript that an isolate is given to run.

use std::sync::Arc;

use super::BytecodeCache;

/// Scripts that make a whole. They are evaluated in order, and then the first one's value is called
/// as `(values, ask, ...input)`, where `values` has the value of each and `ask` is the host
/// function.
pub type Scripts = Arc<[Arc<Script>]>;

/// One JavaScript expression, which may end in a `;`. An engine that can keep bytecode compiles it
/// once for all isolates.
pub struct Script {
    name: String,
    source: String,
    #[cfg_attr(
        not(feature = "rquickjs"),
        expect(dead_code, reason = "deno_core treats all scripts alike")
    )]
    pub(super) is_internal: bool,
    #[cfg_attr(
        not(feature = "rquickjs"),
        expect(dead_code, reason = "deno_core keeps nothing between runs")
    )]
    pub(super) cache: BytecodeCache,
}

impl Script {
    /// An author's script. `name` is what stack traces call it.
    pub fn new(name: impl Into<String>, source: impl Into<String>) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            source: source.into(),
            is_internal: false,
            cache: BytecodeCache::default(),
        })
    }

    /// One of `wa`'s own scripts. An engine need not charge a run for compiling it, nor keep its
    /// text and line numbers.
    pub fn internal(name: &str, source: impl Into<String>) -> Arc<Self> {
        Self::internal_with(name, source.into(), BytecodeCache::default())
    }

    /// An internal script that was compiled while `wa` was built.
    ///
    /// # Safety
    /// `bytecode` is what `Script::bytecode` made of this source, with the version of the engine
    /// that is running. The engine trusts bytecode, so any other bytes may corrupt its memory.
    pub unsafe fn precompiled(name: &str, source: &str, bytecode: &'static [u8]) -> Arc<Self> {
        Self::internal_with(name, source.into(), BytecodeCache::precompiled(bytecode))
    }

    fn internal_with(name: &str, source: String, cache: BytecodeCache) -> Arc<Self> {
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
