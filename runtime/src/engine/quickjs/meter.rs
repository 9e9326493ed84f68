//! Counts a run's work, which unlike its time is the same on every run and on every machine.
//!
//! Each thing that is counted has a price: roughly its time on an idle 2 GHz Xeon. So work is a
//! [`Duration`], and compares with the time limit. Three things are counted:
//!
//! - Steps. The engine calls its interrupt handler after a fixed number of jumps and calls, and
//!   after as many steps of one regular expression.
//! - The bytes of large blocks of memory, which stand for copying.
//! - What the built-ins read that go through a whole text or list in one step: see
//!   [`super::metered_built_ins`].

use std::cell::Cell;
use std::time::Duration;

use super::heap::Heap;
use crate::engine::{Job, Value};

/// `JS_INTERRUPT_COUNTER_INIT` in quickjs.c, and `INTERRUPT_COUNTER_INIT` in libregexp.c.
pub(super) const STEPS_PER_INTERRUPT: f64 = 10_000.0;

// The prices, in nanoseconds.
const SCRIPT_STEP: f64 = 45.0;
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
        // The steps after the last interrupt go unseen. On average they are half of one.
        let mut nanoseconds = SCRIPT_STEP * STEPS_PER_INTERRUPT / 2.0;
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

    pub(super) fn work(&self, heap: &Heap) -> Duration {
        let copied = heap.large_bytes_given().wrapping_sub(self.copied_before);
        Duration::from_nanos((self.nanoseconds.get() + COPIED_BYTE * copied as f64) as u64)
    }

    pub(super) fn passed_limit(&self, heap: &Heap) -> bool {
        self.work(heap) > self.limit
    }
}
