//! The [`Heap`] as the five C functions through which QuickJS gets its memory.
//!
//! Each relies on the same two things: the opaque value `heap` points to a heap that outlives the
//! engine, and a `block` that is not null is a live block of that heap.

use std::ffi::c_void;

use rquickjs::qjs::{JSMallocFunctions, size_t};

use super::heap::Heap;

pub(super) const FUNCTIONS: JSMallocFunctions = JSMallocFunctions {
    js_calloc: Some(calloc),
    js_malloc: Some(malloc),
    js_free: Some(free),
    js_realloc: Some(realloc),
    js_malloc_usable_size: Some(usable_size),
};

pub(super) unsafe extern "C" fn malloc(heap: *mut c_void, bytes: size_t) -> *mut c_void {
    // SAFETY: the opaque value is a live heap.
    let heap = unsafe { &*heap.cast::<Heap>() };
    heap.allocate(bytes as usize).cast()
}

pub(super) unsafe extern "C" fn calloc(
    heap: *mut c_void,
    count: size_t,
    size: size_t,
) -> *mut c_void {
    let bytes = count.saturating_mul(size);
    // SAFETY: the opaque value is a live heap.
    let block = unsafe { malloc(heap, bytes) };
    if !block.is_null() {
        // SAFETY: the block has `bytes` bytes.
        unsafe { block.cast::<u8>().write_bytes(0, bytes as usize) };
    }
    block
}

pub(super) unsafe extern "C" fn free(heap: *mut c_void, block: *mut c_void) {
    if !block.is_null() {
        // SAFETY: the opaque value is a live heap, and the block is one of its live blocks.
        unsafe { (*heap.cast::<Heap>()).free(block.cast()) }
    }
}

pub(super) unsafe extern "C" fn realloc(
    heap: *mut c_void,
    block: *mut c_void,
    bytes: size_t,
) -> *mut c_void {
    // SAFETY: the opaque value is a live heap.
    let heap = unsafe { &*heap.cast::<Heap>() };
    if block.is_null() {
        return heap.allocate(bytes as usize).cast();
    }
    // SAFETY: the block is one of the heap's live blocks.
    unsafe { heap.resize(block.cast(), bytes as usize).cast() }
}

pub(super) unsafe extern "C" fn usable_size(block: *const c_void) -> size_t {
    if block.is_null() {
        return 0;
    }
    // SAFETY: the block is live.
    unsafe { Heap::block_size(block.cast()) as size_t }
}
