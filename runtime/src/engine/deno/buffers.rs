//! Counts the bytes of V8's array buffers, which lie outside its heap and its heap's limit.

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use deno_core::v8;

/// Its fields are atomic, since V8 frees buffers on other threads.
pub(super) struct BufferLimit {
    limit: usize,
    used: AtomicUsize,
    /// The length that was last refused, or 0. After a refusal V8 collects garbage, and asks for
    /// the same length again.
    refused: AtomicUsize,
    /// V8 went on to another length, so it never got the one that was refused.
    given_up: AtomicBool,
}

impl BufferLimit {
    pub(super) fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self {
            limit,
            used: 0.into(),
            refused: 0.into(),
            given_up: false.into(),
        })
    }

    /// Whether a buffer was refused for good.
    pub(super) fn passed(&self) -> bool {
        self.given_up.load(Relaxed) || self.refused.load(Relaxed) != 0
    }

    pub(super) fn allocator(self: Arc<Self>) -> v8::UniqueRef<v8::Allocator> {
        static CALLS: v8::RustAllocatorVtable<BufferLimit> = v8::RustAllocatorVtable {
            allocate,
            allocate_uninitialized: allocate,
            free,
            drop: release,
        };
        // SAFETY: the pointer holds a count of the `Arc` until `release` gives it back.
        unsafe { v8::new_rust_allocator(Arc::into_raw(self), &CALLS) }
    }
}

fn layout(length: usize) -> Option<Layout> {
    Layout::from_size_align(length.max(1), 16).ok()
}

extern "C" fn allocate(buffers: &BufferLimit, length: usize) -> *mut c_void {
    let refused = buffers.refused.swap(0, Relaxed);
    if refused != 0 && refused != length {
        buffers.given_up.store(true, Relaxed);
    }
    let fits = buffers.used.load(Relaxed).saturating_add(length) <= buffers.limit;
    let block = match layout(length) {
        // SAFETY: the layout's size is not zero.
        Some(layout) if fits => unsafe { alloc_zeroed(layout) },
        _ => null_mut(),
    };
    if block.is_null() {
        buffers.refused.store(length, Relaxed);
    } else {
        buffers.used.fetch_add(length, Relaxed);
    }
    block.cast()
}

unsafe extern "C" fn free(buffers: &BufferLimit, block: *mut c_void, length: usize) {
    if !block.is_null()
        && let Some(layout) = layout(length)
    {
        buffers.used.fetch_sub(length, Relaxed);
        // SAFETY: V8 returns a block of `allocate` with the length that it asked for.
        unsafe { dealloc(block.cast(), layout) };
    }
}

unsafe extern "C" fn release(buffers: *const BufferLimit) {
    // SAFETY: this is the pointer that `allocator` took from the `Arc`, and V8 releases it once.
    drop(unsafe { Arc::from_raw(buffers) });
}
