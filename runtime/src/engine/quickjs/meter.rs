//! Counts an isolate's memory. QuickJS's own limit leaves no trace once a script catches the error.

use std::cell::Cell;
use std::ptr::null_mut;
use std::rc::Rc;

use rquickjs::allocator::{Allocator, RustAllocator};

/// Past the limit the run has failed, but the engine gets this much more to unwind and to write a stack trace.
const SLACK: usize = 8 << 20;

pub struct Meter {
    limit: usize,
    used: Cell<usize>,
    passed: Cell<bool>,
}

impl Meter {
    pub fn new(limit: usize) -> Rc<Self> {
        Rc::new(Self { limit, used: Cell::new(0), passed: Cell::new(false) })
    }

    pub fn passed(&self) -> bool {
        self.passed.get()
    }

    /// Replaces a block of `old` bytes by the one that `allocate` makes, if `new` bytes may be had.
    fn exchange(&self, old: usize, new: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
        let others = self.used.get() - old;
        let wanted = others.saturating_add(new);
        self.passed.set(self.passed() || wanted > self.limit);
        let block = if wanted > self.limit + SLACK { null_mut() } else { allocate() };
        if !block.is_null() {
            // SAFETY: every caller's `allocate` returns a block of `RustAllocator`, and this one is not null.
            self.used.set(others + unsafe { RustAllocator::usable_size(block) });
        }
        block
    }
}

pub struct Metered(pub Rc<Meter>);

// SAFETY: every block comes from `RustAllocator` and goes back to it unchanged; a refusal is a null pointer.
unsafe impl Allocator for Metered {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        self.0.exchange(0, size, || RustAllocator.alloc(size))
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        self.0.exchange(0, count.saturating_mul(size), || RustAllocator.calloc(count, size))
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        // SAFETY: the caller promises a live block of this allocator.
        unsafe {
            self.0.used.set(self.0.used.get() - RustAllocator::usable_size(block));
            RustAllocator.dealloc(block);
        }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        if block.is_null() {
            return self.alloc(size);
        }
        // SAFETY: the caller promises a live block of this allocator.
        unsafe { self.0.exchange(RustAllocator::usable_size(block), size, || RustAllocator.realloc(block, size)) }
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        // SAFETY: the caller promises a live block of this allocator.
        unsafe { RustAllocator::usable_size(block) }
    }
}
