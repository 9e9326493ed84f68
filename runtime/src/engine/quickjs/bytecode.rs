//! A script's bytecode, which is made once and shared by all threads.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::context::{EngineContext, JsResult};
use crate::engine::stopwatch::Stopwatch;
use crate::engine::{Bytecode, Script};

/// Empty until its script is compiled.
#[derive(Default)]
pub(crate) struct BytecodeCache(OnceLock<Bytecode>);

impl BytecodeCache {
    pub(crate) fn filled(bytecode: Bytecode) -> Self {
        Self(OnceLock::from(bytecode))
    }

    pub(crate) fn get(&self) -> Option<&Bytecode> {
        self.0.get()
    }
}

pub(super) fn is_compiled(script: &Script) -> bool {
    script.cache.0.get().is_some()
}

/// The script's bytecode. Two threads may both compile it, and then the first result is kept.
pub(super) fn compile_once(script: &Script, context: EngineContext) -> JsResult<&[u8]> {
    let cache = &script.cache.0;
    if let Some(known) = cache.get() {
        return Ok(&known.bytes);
    }
    let stopwatch = Stopwatch::start();
    let bytes = context.compile(script)?.into();
    let compiled = Bytecode {
        bytes,
        compile_time: stopwatch.at_least(),
    };
    Ok(&cache.get_or_init(|| compiled).bytes)
}

/// What compiling the author's scripts cost. The plugin compiles them on every event, so every run
/// is charged this time.
pub(super) fn charged_time(scripts: &[Arc<Script>]) -> Duration {
    let mut time = Duration::ZERO;
    for script in scripts {
        if !script.is_internal
            && let Some(bytecode) = script.cache.0.get()
        {
            time += bytecode.compile_time;
        }
    }
    time
}
