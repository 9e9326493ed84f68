//! Counts the bytes of V8's array buffers, which lie outside its heap and its heap's limit.

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use deno_core::v8;

/// Atomic, since V8 frees buffers on other threads.
pub struct Buffers {
    limit: usize,
    used: AtomicUsize,
    /// The length that was last refused, or 0. V8 then collects garbage and asks for the same again.
    refused: AtomicUsize,
    given_up: AtomicBool,
}

impl Buffers {
    pub fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self {
            limit,
            used: 0.into(),
            refused: 0.into(),
            given_up: false.into(),
        })
    }

    /// Whether a buffer was refused for good.
    pub fn passed(&self) -> bool {
        self.given_up.load(Relaxed) || self.refused.load(Relaxed) != 0
    }

    pub fn allocator(self: Arc<Self>) -> v8::UniqueRef<v8::Allocator> {
        static CALLS: v8::RustAllocatorVtable<Buffers> = v8::RustAllocatorVtable {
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

extern "C" fn allocate(buffers: &Buffers, length: usize) -> *mut c_void {
    let refused = buffers.refused.swap(0, Relaxed);
    buffers
        .given_up
        .fetch_or(refused != 0 && refused != length, Relaxed);
    let block = match layout(length)
        .filter(|_| buffers.used.load(Relaxed).saturating_add(length) <= buffers.limit)
    {
        // SAFETY: the layout's size is not zero.
        Some(layout) => unsafe { alloc_zeroed(layout) },
        None => null_mut(),
    };
    if block.is_null() {
        buffers.refused.store(length, Relaxed);
    } else {
        buffers.used.fetch_add(length, Relaxed);
    }
    block.cast()
}

unsafe extern "C" fn free(buffers: &Buffers, block: *mut c_void, length: usize) {
    if let Some(layout) = layout(length).filter(|_| !block.is_null()) {
        buffers.used.fetch_sub(length, Relaxed);
        // SAFETY: V8 returns a block of `allocate` with the length that it asked for.
        unsafe { dealloc(block.cast(), layout) };
    }
}

unsafe extern "C" fn release(buffers: *const Buffers) {
    // SAFETY: this is the pointer that `allocator` took from the `Arc`, and V8 releases it once.
    drop(unsafe { Arc::from_raw(buffers) });
}
