//! Limits an isolate's memory.
//!
//! The QuickJS backend counts buffers with the heap, and ends a run at the limit unless a near-heap-limit callback
//! is registered. V8 ends the whole process without that callback, and keeps buffers outside its heap.

use std::cell::{Cell, OnceCell};
use std::ffi::c_void;
use std::sync::Arc;

use deno_core::v8;

use super::ON_V8;
use super::buffers::Buffers;

/// What the engine's own start holds, which is not charged to the script.
const START: usize = if ON_V8 { 4 << 20 } else { 1_280 << 10 };

pub struct Heap {
    limit: usize,
    buffers: Arc<Buffers>,
    isolate: OnceCell<v8::IsolateHandle>,
    passed: Cell<bool>,
}

impl Heap {
    pub fn new(limit: usize) -> Self {
        Self {
            limit,
            buffers: Buffers::new(limit),
            isolate: OnceCell::new(),
            passed: Cell::new(false),
        }
    }

    pub fn parameters(&self) -> v8::CreateParams {
        let parameters =
            v8::CreateParams::default().set_max_old_generation_size_in_bytes(self.limit + START);
        if ON_V8 {
            parameters.array_buffer_allocator(self.buffers.clone().allocator())
        } else {
            parameters
        }
    }

    /// # Safety
    /// `self` must stay where it is until `isolate` is dropped.
    pub unsafe fn watch(&self, isolate: &mut v8::Isolate) {
        if ON_V8 {
            self.isolate.get_or_init(|| isolate.thread_safe_handle());
            isolate.add_near_heap_limit_callback(
                near_limit,
                std::ptr::from_ref(self).cast_mut().cast(),
            );
        }
    }

    /// Whether V8 passed the limit. On the QuickJS backend the only sign is that the run is being ended.
    pub fn passed(&self) -> bool {
        self.passed.get() || self.buffers.passed()
    }
}

/// Ends the run, and returns a limit that leaves room to unwind.
unsafe extern "C" fn near_limit(heap: *mut c_void, current: usize, _initial: usize) -> usize {
    // SAFETY: `watch` passed a `Heap` that outlives the isolate, and V8 calls this on the isolate's thread.
    let heap = unsafe { &*heap.cast::<Heap>() };
    heap.passed.set(true);
    if let Some(isolate) = heap.isolate.get() {
        isolate.terminate_execution();
    }
    current.saturating_mul(2)
}
