//! Counts a run's work, which unlike its time is the same on every run and on every machine.
//!
//! Each thing that is counted has a cost: roughly its time on an idle 2 GHz Xeon. So work is a
//! [`Duration`], and compares with the time limit. Three things are counted:
//!
//! - Steps. The engine calls its interrupt handler after a fixed number of jumps and calls, and
//!   after as many steps of one regular expression.
//! - The bytes of large blocks of memory, which stand for copying.
//! - What the built-ins read that go through a whole text or list in one step: see
//!   [`super::metered_built_ins`].

use std::cell::Cell;
use std::ffi::c_int;
use std::time::Duration;

use rquickjs::qjs::{self, JSContext, JSValue};

use super::context::EngineContext;
use super::heap::Heap;
use crate::engine::{Job, Value};

/// `JS_INTERRUPT_COUNTER_INIT` in quickjs.c, and `INTERRUPT_COUNTER_INIT` in libregexp.c.
pub(super) const STEPS_PER_INTERRUPT: f64 = 10_000.0;

// The costs, in nanoseconds.
const SCRIPT_STEP: f64 = 70.0;
pub(super) const PATTERN_STEP: f64 = 10.0;
const COPIED_BYTE: f64 = 0.15;
const COMPILED_BYTE: f64 = 50.0;
const INPUT_BYTE: f64 = 2.0;
const INPUT_LINE: f64 = 200.0;

pub(super) struct Meter {
    nanoseconds: Cell<f64>,
    /// An interrupt does not tell whose steps it stands for, and a pattern's are much quicker.
    pub(super) is_in_pattern: Cell<bool>,
    copied_before: usize,
    limit: Duration,
}

impl Meter {
    /// Starts with what the job costs before its first step.
    pub(super) fn new(job: &Job, heap: &Heap, limit: Duration) -> Self {
        let mut nanoseconds = 0.0;
        for script in job.scripts.iter().filter(|script| !script.is_internal) {
            nanoseconds += COMPILED_BYTE * script.source().len() as f64;
        }
        for value in &job.input {
            if let Value::Lines(text) = value {
                nanoseconds += INPUT_BYTE * text.len() as f64;
                nanoseconds += INPUT_LINE * text.matches('\n').count() as f64;
            }
        }
        Self {
            nanoseconds: Cell::new(nanoseconds),
            is_in_pattern: Cell::new(false),
            copied_before: heap.large_bytes_given(),
            limit,
        }
    }

    pub(super) fn charge(&self, nanoseconds: f64) {
        self.nanoseconds.update(|total| total + nanoseconds);
    }

    pub(super) fn count_interrupt(&self) {
        let step = if self.is_in_pattern.get() {
            PATTERN_STEP
        } else {
            SCRIPT_STEP
        };
        self.charge(step * STEPS_PER_INTERRUPT);
    }

    /// Counts the steps since the last interrupt, once the scripts have ended. The engine does not
    /// tell them, so this takes steps until the next interrupt comes, and takes those off again.
    pub(super) fn count_last_steps(&self, context: EngineContext) {
        let Ok(step) = context.function(c"step", do_nothing) else {
            return;
        };
        let before = self.nanoseconds.get();
        let mut steps = 0.0;
        while self.nanoseconds.get() == before && steps < STEPS_PER_INTERRUPT {
            // The interrupt may end the call, which makes no difference any more.
            let _ = context.call(step, &mut []);
            steps += 1.0;
        }
        self.charge(-steps * SCRIPT_STEP);
    }

    pub(super) fn work(&self, heap: &Heap) -> Duration {
        let copied = heap.large_bytes_given().wrapping_sub(self.copied_before);
        Duration::from_nanos((self.nanoseconds.get() + COPIED_BYTE * copied as f64) as u64)
    }

    pub(super) fn passed_limit(&self, heap: &Heap) -> bool {
        self.work(heap) > self.limit
    }
}

extern "C" fn do_nothing(_: *mut JSContext, _: JSValue, _: c_int, _: *mut JSValue) -> JSValue {
    qjs::JS_UNDEFINED
}
