//! The default engine: QuickJS, through the raw bindings of `rquickjs`.
//!
//! Building an isolate and tearing it down would cost several times what a detector does. So each
//! thread builds one, saves its memory before any author's script has run, and starts every run
//! from a copy. Read [`image`] first: it explains that copy, and why it is sound.
//!
//! A run has two halves. [`setup`] makes a fresh isolate that holds the job's scripts, and
//! [`execute`] runs them under the limits.

mod allocator;
mod arena;
mod bytecode;
mod callbacks;
mod context;
mod execute;
mod frame;
mod heap;
#[cfg(test)]
mod heap_tests;
mod image;
mod image_cache;
mod meter;
mod metered_built_ins;
mod setup;
mod shared_images;
mod values;

use std::cell::RefCell;
use std::sync::Arc;

use super::{Job, Observed, Script, Scripts, Stop};
pub(super) use bytecode::BytecodeCache;
use context::JsResult;
use setup::ThreadEngine;

pub(super) const NAME: &str = "QuickJS through rquickjs";

thread_local! {
    /// None if the engine could not start.
    static ENGINE: RefCell<Option<ThreadEngine>> = RefCell::new(ThreadEngine::new());
}

pub(crate) fn run(job: &Job) -> Observed {
    let observed = with_engine(|engine| {
        let program = engine.prepare(job)?;
        Ok(execute::execute(engine, job, program))
    });
    observed.unwrap_or_else(Observed::unmeasured)
}

/// Starts this thread's engine and runs `prelude`, so that the first job need not wait for either.
pub(crate) fn warm_up(prelude: Option<&Scripts>) {
    // A failure is not lost: the first job will meet it again, and report it.
    let _ = with_engine(|engine| engine.prepare_prelude(prelude));
}

impl Script {
    /// Compiles the script, for [`Script::precompiled`].
    pub fn bytecode(self: &Arc<Self>) -> Result<Vec<u8>, Stop> {
        with_engine(|engine| {
            let compiled = engine.compile(std::slice::from_ref(self))?;
            Ok(compiled.concat())
        })
    }
}

/// Lends this thread's engine to `work`, and describes what it throws.
fn with_engine<T>(work: impl FnOnce(&mut ThreadEngine) -> JsResult<T>) -> Result<T, Stop> {
    ENGINE.with_borrow_mut(|engine| {
        let Some(engine) = engine else {
            return Err(Stop::Engine("the engine did not start".into()));
        };
        work(engine).map_err(|thrown| engine.context.take_exception(thrown))
    })
}
