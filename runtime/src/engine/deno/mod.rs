//! The second engine: `deno_core`, on its QuickJS backend or on V8. The V8 build is untested.
//!
//! A run has a bare isolate, not a `JsRuntime`, which takes twice as long to start and is never
//! wholly freed. What only V8 needs is chosen by [`ON_V8`] and not by `cfg`, so that either build
//! checks its types.
//!
//! As in V8's own interface, a result of `None` means that an exception is waiting to be caught.

mod buffers;
mod call;
mod clock;
mod errors;
mod memory;
mod script;
mod values;

use std::sync::{Arc, LazyLock, Mutex, Once, PoisonError};

use deno_core::{JsRuntime, v8};

use super::{Job, Observed, PRUNE, Script, Scripts, Stop};
use clock::RunClock;
use memory::MemoryLimit;

const ON_V8: bool = cfg!(feature = "deno-v8");

pub(super) const NAME: &str = if ON_V8 {
    "V8 through deno_core"
} else {
    "QuickJS through deno_core"
};

/// The native stack that one call of a small function takes. It is measured on x86-64 for QuickJS,
/// and estimated for V8.
const BYTES_PER_CALL: usize = if ON_V8 { 100 } else { 712 };
/// The engine's own start runs scripts under the same stack limit, and needs this much.
const MIN_STACK_BYTES: usize = 128 * 1024;

static COMMON_PRUNING: LazyLock<Arc<Script>> = LazyLock::new(|| Script::internal("prune", PRUNE));
static OWN_PRUNING: LazyLock<Arc<Script>> =
    LazyLock::new(|| Script::internal("prune-deno", include_str!("prune.js")));

/// The QuickJS backend cannot keep bytecode, so every run compiles and is charged for it.
#[derive(Default)]
pub(crate) struct NoCache(());

impl NoCache {
    pub(crate) fn filled(_bytecode: super::Bytecode) -> Self {
        Self(())
    }

    /// Every script counts as compiled, to no bytes.
    pub(crate) fn get(&self) -> Option<&super::Bytecode> {
        static EMPTY: super::Bytecode = super::Bytecode {
            bytes: std::borrow::Cow::Borrowed(&[]),
            compile_time: std::time::Duration::ZERO,
        };
        Some(&EMPTY)
    }
}

/// Does nothing, since every run builds its isolate from the start.
pub(crate) fn warm_up(_prelude: Option<&Scripts>) {}

pub(crate) fn run(job: &Job) -> Observed {
    // Declared before the isolate, whose callbacks use it until the isolate is dropped.
    let memory = MemoryLimit::new(job.limits.memory);
    let mut isolate = new_isolate(memory.parameters(), job.limits.calls);
    // SAFETY: `memory` does not move, and the isolate is dropped first.
    unsafe { memory.watch(&mut isolate) };
    // Nobody runs the promise jobs, as in the plugin.
    isolate.set_microtasks_policy(v8::MicrotasksPolicy::Explicit);
    isolate.set_slot(job.ask.clone());
    let observed = run_in(&mut isolate, &memory, job);

    // Dropping an isolate counts references to the process's platform, and the QuickJS backend
    // does not count atomically. Two threads at once could free the platform.
    static DISPOSAL: Mutex<()> = Mutex::new(());
    let _disposal = DISPOSAL.lock().unwrap_or_else(PoisonError::into_inner);
    drop(isolate);
    observed
}

fn run_in(isolate: &mut v8::OwnedIsolate, memory: &MemoryLimit, job: &Job) -> Observed {
    v8::scope!(let scope, isolate);
    let context = v8::Context::new(scope, v8::ContextOptions::default());
    let scope = &mut v8::ContextScope::new(scope, context);
    if let Err(stop) = prune(scope) {
        return Observed::unmeasured(stop);
    }
    let clock = match RunClock::start(scope, job.limits.time) {
        Ok(clock) => clock,
        Err(stop) => return Observed::unmeasured(stop),
    };

    v8::tc_scope!(let scope, scope);
    let value = call::call_job(scope, job);
    // Only the clock and the memory limit end a run from outside. This is read first, because
    // reading the exception clears it.
    let ended_by_memory = scope.is_execution_terminating() && clock.stack().is_none();
    let limit = job.limits.time;
    let result = match (value, clock.stack()) {
        (Some(value), _) => Ok(value),
        (None, Some(stack)) => Err(Stop::Time { limit, stack }),
        (None, None) => Err(errors::take_exception(scope)),
    };
    Observed {
        result,
        time: clock.elapsed(),
        work: std::time::Duration::ZERO,
        out_of_memory: ended_by_memory || memory.passed(),
    }
}

fn new_isolate(parameters: v8::CreateParams, calls: usize) -> v8::OwnedIsolate {
    static PLATFORM: Once = Once::new();
    PLATFORM.call_once(|| JsRuntime::init_platform(None));

    let stack_bytes = (calls * BYTES_PER_CALL).max(MIN_STACK_BYTES);
    if ON_V8 {
        // The stack grows downwards from about where this local lies.
        let here = (&raw const stack_bytes).cast::<u32>();
        let lowest = here.wrapping_byte_sub(stack_bytes).cast_mut();
        // SAFETY: V8 only compares its stack pointer with the address, and runs on this thread.
        return v8::Isolate::new(unsafe { parameters.set_stack_limit(lowest) });
    }
    // The QuickJS backend ignores that parameter, and reads a flag of the whole process instead.
    // The lock keeps other threads from changing the flag before this isolate has read it.
    static FLAG: Mutex<()> = Mutex::new(());
    let _flag = FLAG.lock().unwrap_or_else(PoisonError::into_inner);
    v8::V8::set_flags_from_string(&format!("--stack-size={}", stack_bytes / 1024));
    v8::Isolate::new(parameters)
}

/// Leaves the isolate with the plugin's built-ins.
fn prune(scope: &mut v8::PinScope<'_, '_>) -> Result<(), Stop> {
    v8::tc_scope!(let scope, scope);
    if run_pruning_scripts(scope).is_none() {
        let stop = errors::take_exception(scope);
        return Err(Stop::Engine(format!("the engine's start {stop}")));
    }
    Ok(())
}

fn run_pruning_scripts(scope: &mut v8::PinScope<'_, '_>) -> Option<()> {
    script::evaluate(scope, &COMMON_PRUNING)?;
    let own = script::evaluate(scope, &OWN_PRUNING)?;
    call::call_function(scope, own, &[v8::Boolean::new(scope, ON_V8).into()])?;
    Some(())
}
