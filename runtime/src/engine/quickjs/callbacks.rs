//! What the engine calls while a script runs.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use cpu_time::ThreadTime;
use rquickjs::qjs::{self, JSContext, JSValue};

use super::context::{Context, Outcome};
use super::heap::Heap;
use crate::engine::{Job, Value};

/// The opaque value of the context and of its interrupt handler, for one run.
pub struct Running<'a> {
    pub job: &'a Job,
    pub heap: &'a Heap,
    pub started: ThreadTime,
    pub compiling: Duration,
    pub host_failed: Cell<bool>,
}

impl Running<'_> {
    pub fn time(&self) -> Duration {
        self.compiling + self.started.elapsed()
    }
}

pub unsafe extern "C" fn should_stop(_: *mut JSContext, running: *mut c_void) -> c_int {
    // SAFETY: the handler is set with a `Running` that outlives the run.
    let running = unsafe { &*running.cast::<Running<'_>>() };
    c_int::from(running.heap.passed() || running.time() > running.job.limits.time)
}

pub unsafe extern "C" fn ask(
    raw: *mut JSContext,
    _: JSValue,
    count: c_int,
    arguments: *mut JSValue,
) -> JSValue {
    // SAFETY: the engine passes its live context, whose opaque value is a `Running` during a run, and else null.
    let (context, running) = unsafe {
        (
            Context::new(raw),
            qjs::JS_GetContextOpaque(raw).cast::<Running<'_>>().as_ref(),
        )
    };
    let Some(running) = running else {
        return qjs::JS_UNDEFINED;
    };
    // SAFETY: the engine passes `count` live values.
    let values: Outcome<Vec<Value>> = (0..count as usize)
        .map(|at| context.to_host(unsafe { *arguments.add(at) }))
        .collect();
    let answer = values.and_then(|values| {
        // A panic must not unwind into C.
        let answer = catch_unwind(AssertUnwindSafe(|| (running.job.ask)(&values)));
        context.to_guest(
            &answer
                .inspect_err(|_| running.host_failed.set(true))
                .unwrap_or_default(),
        )
    });
    answer.unwrap_or(qjs::JS_EXCEPTION)
}

/// `Math.random`. The engine's own keeps its seed in the heap, so every isolate would get the same numbers.
pub extern "C" fn random(_: *mut JSContext, _: JSValue, _: c_int, _: *mut JSValue) -> JSValue {
    qjs::JS_NewFloat64(fastrand::f64())
}
