//! The functions that the engine calls while a script runs.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use rquickjs::qjs::{self, JSContext, JSValue};

use super::context::EngineContext;
use super::heap::Heap;
use super::meter::Meter;
use super::values::{to_guest, to_host};
use crate::engine::stopwatch::Stopwatch;
use crate::engine::{Job, Value};

/// What the callbacks know of the run that is under way. It is the opaque value of the context and
/// of the interrupt handler.
pub(super) struct ActiveRun<'a> {
    pub(super) job: &'a Job,
    pub(super) heap: &'a Heap,
    pub(super) compile_time: Duration,
    pub(super) stopwatch: Stopwatch,
    /// Only a run with a limit on its work has one.
    pub(super) meter: Option<Meter>,
    pub(super) host_panicked: Cell<bool>,
}

impl ActiveRun<'_> {
    /// The CPU time that counts towards the limit.
    pub(super) fn time(&self) -> Duration {
        self.compile_time + self.stopwatch.elapsed(self.time_for_running())
    }

    fn time_for_running(&self) -> Duration {
        self.job.limits.time.saturating_sub(self.compile_time)
    }

    /// A panic must not unwind into C, so it is noted here and fails the run afterwards.
    fn ask_host(&self, arguments: &[Value]) -> Value {
        match catch_unwind(AssertUnwindSafe(|| (self.job.ask)(arguments))) {
            Ok(answer) => answer,
            Err(_) => {
                self.host_panicked.set(true);
                Value::Undefined
            }
        }
    }
}

/// The interrupt handler, which the engine calls now and then. A result of 1 ends the run with an
/// error that no script can catch.
pub(super) unsafe extern "C" fn should_stop(_: *mut JSContext, run: *mut c_void) -> c_int {
    // SAFETY: the handler is set together with an `ActiveRun` that outlives the run.
    let run = unsafe { &*run.cast::<ActiveRun<'_>>() };
    if let Some(meter) = &run.meter {
        meter.count_interrupt();
        if meter.passed_limit(run.heap) {
            return 1;
        }
    }
    c_int::from(run.heap.passed_limit() || run.stopwatch.has_passed(run.time_for_running()))
}

/// The host function, as a script sees it.
pub(super) unsafe extern "C" fn ask(
    raw: *mut JSContext,
    _this: JSValue,
    count: c_int,
    arguments: *mut JSValue,
) -> JSValue {
    // SAFETY: the engine passes its live context.
    let context = unsafe { EngineContext::new(raw) };
    // SAFETY: the opaque value is a live `ActiveRun` during a run, and null during setup.
    let run = unsafe { qjs::JS_GetContextOpaque(raw).cast::<ActiveRun>().as_ref() };
    let Some(run) = run else {
        // A prelude has no host to ask.
        return qjs::JS_UNDEFINED;
    };

    let mut values = Vec::with_capacity(count as usize);
    for index in 0..count as usize {
        // SAFETY: the engine passes `count` live values.
        let argument = unsafe { *arguments.add(index) };
        let Ok(value) = to_host(context, argument) else {
            return qjs::JS_EXCEPTION;
        };
        values.push(value);
    }
    to_guest(context, &run.ask_host(&values)).unwrap_or(qjs::JS_EXCEPTION)
}

/// `Math.random`. The engine's own keeps its seed in the heap, so every isolate that starts from
/// one image would get the same numbers.
pub(super) extern "C" fn random(
    _context: *mut JSContext,
    _this: JSValue,
    _count: c_int,
    _arguments: *mut JSValue,
) -> JSValue {
    qjs::JS_NewFloat64(fastrand::f64())
}
