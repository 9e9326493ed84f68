//! Limits an isolate's memory.
//!
//! The QuickJS backend counts array buffers with the heap, and ends a run at the limit unless a
//! near-heap-limit callback is registered. V8 ends the whole process without that callback, and
//! keeps array buffers outside its heap.

use std::cell::{Cell, OnceCell};
use std::ffi::c_void;
use std::sync::Arc;

use deno_core::v8;

use super::ON_V8;
use super::buffers::BufferLimit;
use crate::engine::limits::MEGABYTE;

/// What the engine's own start holds, which is not charged to the script.
const START_BYTES: usize = if ON_V8 { 4 * MEGABYTE } else { 1_280 * 1024 };

pub(super) struct MemoryLimit {
    limit: usize,
    buffers: Arc<BufferLimit>,
    isolate: OnceCell<v8::IsolateHandle>,
    passed: Cell<bool>,
}

impl MemoryLimit {
    pub(super) fn new(limit: usize) -> Self {
        Self {
            limit,
            buffers: BufferLimit::new(limit),
            isolate: OnceCell::new(),
            passed: Cell::new(false),
        }
    }

    pub(super) fn parameters(&self) -> v8::CreateParams {
        let bytes = self.limit + START_BYTES;
        let parameters = v8::CreateParams::default().set_max_old_generation_size_in_bytes(bytes);
        if ON_V8 {
            parameters.array_buffer_allocator(self.buffers.clone().allocator())
        } else {
            parameters
        }
    }

    /// # Safety
    /// `self` must stay where it is until `isolate` is dropped.
    pub(super) unsafe fn watch(&self, isolate: &mut v8::Isolate) {
        if ON_V8 {
            self.isolate.get_or_init(|| isolate.thread_safe_handle());
            let opaque = std::ptr::from_ref(self).cast_mut().cast();
            isolate.add_near_heap_limit_callback(near_limit, opaque);
        }
    }

    /// Whether V8 passed the limit. On the QuickJS backend the only sign of that is that the run is
    /// being ended.
    pub(super) fn passed(&self) -> bool {
        self.passed.get() || self.buffers.passed()
    }
}

/// Ends the run, and returns a limit that leaves room to unwind.
unsafe extern "C" fn near_limit(opaque: *mut c_void, current: usize, _initial: usize) -> usize {
    // SAFETY: `watch` passed a `MemoryLimit` that outlives the isolate, and V8 calls this on the
    // isolate's thread.
    let memory = unsafe { &*opaque.cast::<MemoryLimit>() };
    memory.passed.set(true);
    if let Some(isolate) = memory.isolate.get() {
        isolate.terminate_execution();
    }
    current.saturating_mul(2)
}
