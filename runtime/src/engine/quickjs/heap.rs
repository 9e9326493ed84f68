//! All memory of one thread's engine. It is counted, since QuickJS's own limit leaves no trace once a script catches
//! the error, and it can be saved and put back, which is how a fresh isolate costs one copy.
//!
//! While an isolate is being set up, blocks come from an arena at a fixed address, so a copy of the arena's bytes is
//! the whole isolate. While it runs, they come from the global allocator, and are freed together afterwards.

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::{self, null_mut};

use rquickjs::qjs::{JSMallocFunctions, size_t};

/// Only the pages in use cost memory. A program that needs more is set up anew for every run.
const ARENA_BYTES: usize = 4 << 20;
/// Past the limit the run has failed, but the engine gets this much more to unwind and to write a stack trace.
const SLACK: usize = 8 << 20;
const IN_ARENA: usize = usize::MAX;

/// It stands right before every block. Sizes are counted in these units, which keeps every block aligned.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Header {
    /// The block's index in `Heap::loose`, or `IN_ARENA`.
    index: usize,
    bytes: usize,
}

const UNIT: usize = size_of::<Header>();

/// The arena's bytes at some moment.
pub struct Image(Box<[MaybeUninit<Header>]>);

pub struct Heap {
    /// A raw pointer, because the engine writes into it while the heap is borrowed.
    arena: *mut [MaybeUninit<Header>],
    /// The units of the arena that are taken.
    top: Cell<usize>,
    /// The units below `top` that were freed during this setting up. Every run copies what is not reused.
    holes: RefCell<Vec<Range<usize>>>,
    setting_up: Cell<bool>,
    loose: RefCell<Vec<*mut Header>>,
    loose_bytes: Cell<usize>,
    limit: Cell<usize>,
    passed: Cell<bool>,
}

fn layout(bytes: usize) -> Option<Layout> {
    Layout::from_size_align(bytes.checked_add(UNIT)?, UNIT).ok()
}

impl Heap {
    /// Each takes a pointer to the heap as its opaque value.
    pub const FUNCTIONS: JSMallocFunctions = JSMallocFunctions {
        js_calloc: Some(calloc),
        js_malloc: Some(malloc),
        js_free: Some(free),
        js_realloc: Some(realloc),
        js_malloc_usable_size: Some(usable_size),
    };

    /// It starts out setting up.
    pub fn new() -> Self {
        Self {
            arena: Box::into_raw(Box::new_uninit_slice(ARENA_BYTES / UNIT)),
            top: Cell::new(0),
            holes: RefCell::default(),
            setting_up: Cell::new(true),
            loose: RefCell::default(),
            loose_bytes: Cell::new(0),
            limit: Cell::new(usize::MAX),
            passed: Cell::new(false),
        }
    }

    /// Whether more than the limit was asked for since the last restore.
    pub fn passed(&self) -> bool {
        self.passed.get()
    }

    /// Ends the setting up.
    pub fn limit_to(&self, bytes: usize) {
        self.setting_up.set(false);
        self.limit.set(bytes);
    }

    /// None when some block lies outside the arena.
    pub fn save(&self) -> Option<Image> {
        // SAFETY: the arena has at least `top` units, and as `MaybeUninit` they may be read whatever they hold.
        let taken = unsafe { std::slice::from_raw_parts(self.arena.cast(), self.top.get()) };
        self.loose.borrow().is_empty().then(|| Image(taken.into()))
    }

    /// Goes back to a saved moment, and to setting up.
    ///
    /// # Safety
    /// `image` is this heap's, no call into the engine is under way, and nothing that the engine made after the
    /// image was saved is used again.
    pub unsafe fn restore(&self, image: &Image) {
        self.free_loose();
        // SAFETY: the image came from this arena, so it fits, and it is an allocation of its own.
        unsafe { ptr::copy_nonoverlapping(image.0.as_ptr(), self.arena.cast(), image.0.len()) };
        self.top.set(image.0.len());
        self.holes.borrow_mut().clear();
        self.setting_up.set(true);
        self.limit.set(usize::MAX);
        self.passed.set(false);
    }

    fn free_loose(&self) {
        for header in self.loose.borrow_mut().drain(..) {
            // SAFETY: every listed header starts a live allocation with the layout of its `bytes`.
            unsafe {
                alloc::dealloc(
                    header.cast(),
                    Layout::from_size_align_unchecked((*header).bytes + UNIT, UNIT),
                )
            };
        }
        self.loose_bytes.set(0);
    }

    /// Notes that `more` bytes are wanted, and says whether they may be had.
    fn grants(&self, more: usize) -> bool {
        let wanted = (self.top.get() * UNIT + self.loose_bytes.get()).saturating_add(more);
        self.passed.set(self.passed() || wanted > self.limit.get());
        wanted <= self.limit.get().saturating_add(SLACK)
    }

    /// Where the arena has room for that many units, which are taken from now on.
    fn take_units(&self, units: usize) -> Option<usize> {
        if let Some(hole) = self
            .holes
            .borrow_mut()
            .iter_mut()
            .find(|it| it.len() >= units)
        {
            hole.start += units;
            return Some(hole.start - units);
        }
        let end = self.top.get() + units;
        (end <= self.arena.len()).then(|| self.top.replace(end))
    }

    fn allocate(&self, bytes: usize) -> *mut Header {
        let Some(layout) = layout(bytes).filter(|_| self.grants(bytes)) else {
            return null_mut();
        };
        let in_arena = self
            .setting_up
            .get()
            .then(|| self.take_units(layout.size().div_ceil(UNIT)))
            .flatten();
        // SAFETY: the header lies inside the arena, or starts a new allocation of at least one unit.
        unsafe {
            if let Some(start) = in_arena {
                let header = self.arena.cast::<Header>().add(start);
                header.write(Header {
                    index: IN_ARENA,
                    bytes,
                });
                return header.add(1);
            }
            let header = alloc::alloc(layout).cast::<Header>();
            if header.is_null() {
                return null_mut();
            }
            let mut loose = self.loose.borrow_mut();
            header.write(Header {
                index: loose.len(),
                bytes,
            });
            loose.push(header);
            self.loose_bytes.set(self.loose_bytes.get() + bytes);
            header.add(1)
        }
    }

    /// # Safety
    /// `header` is that of a live block of this heap.
    unsafe fn release(&self, header: *mut Header) {
        // SAFETY: as the caller promises. A loose block is listed at its index, and has the layout of its `bytes`.
        // Any other lies in the arena.
        unsafe {
            let Header { index, bytes } = *header;
            if index != IN_ARENA {
                let mut loose = self.loose.borrow_mut();
                loose.swap_remove(index);
                loose
                    .get(index)
                    .into_iter()
                    .for_each(|moved| (**moved).index = index);
                self.loose_bytes.set(self.loose_bytes.get() - bytes);
                alloc::dealloc(
                    header.cast(),
                    Layout::from_size_align_unchecked(bytes + UNIT, UNIT),
                );
            } else if self.setting_up.get() {
                let (start, mut holes) = (
                    header.offset_from_unsigned(self.arena.cast()),
                    self.holes.borrow_mut(),
                );
                holes.retain(|it| !it.is_empty());
                holes.push(start..start + 1 + bytes.div_ceil(UNIT));
            }
        }
    }

    /// # Safety
    /// `header` is that of a live block of this heap.
    unsafe fn resize(&self, header: *mut Header, new_bytes: usize) -> *mut Header {
        // SAFETY: as the caller promises. The old block stays live unless a new one is returned.
        unsafe {
            let Header { index, bytes } = *header;
            if index == IN_ARENA {
                let block = self.allocate(new_bytes);
                if !block.is_null() {
                    ptr::copy_nonoverlapping(
                        header.add(1).cast::<u8>(),
                        block.cast(),
                        bytes.min(new_bytes),
                    );
                    self.release(header);
                }
                return block;
            }
            let Some(new) =
                layout(new_bytes).filter(|_| self.grants(new_bytes.saturating_sub(bytes)))
            else {
                return null_mut();
            };
            let moved = alloc::realloc(
                header.cast(),
                Layout::from_size_align_unchecked(bytes + UNIT, UNIT),
                new.size(),
            )
            .cast::<Header>();
            if moved.is_null() {
                return null_mut();
            }
            (*moved).bytes = new_bytes;
            self.loose.borrow_mut()[index] = moved;
            self.loose_bytes
                .set(self.loose_bytes.get() - bytes + new_bytes);
            moved.add(1)
        }
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        self.free_loose();
        // SAFETY: the pointer came from `Box::into_raw`, and the engine that used it goes with the heap.
        drop(unsafe { Box::from_raw(self.arena) });
    }
}

unsafe extern "C" fn malloc(heap: *mut c_void, bytes: size_t) -> *mut c_void {
    // SAFETY: the opaque value is the heap, which outlives its engine.
    unsafe { (*heap.cast::<Heap>()).allocate(bytes as usize).cast() }
}

unsafe extern "C" fn calloc(heap: *mut c_void, count: size_t, size: size_t) -> *mut c_void {
    let bytes = count.saturating_mul(size);
    // SAFETY: as in `malloc`, and a block that is not null has `bytes` bytes.
    unsafe {
        let block = malloc(heap, bytes);
        if !block.is_null() {
            block.cast::<u8>().write_bytes(0, bytes as usize);
        }
        block
    }
}

unsafe extern "C" fn free(heap: *mut c_void, block: *mut c_void) {
    if !block.is_null() {
        // SAFETY: as in `malloc`, and the engine passes only live blocks, each of which follows its header.
        unsafe { (*heap.cast::<Heap>()).release(block.cast::<Header>().sub(1)) }
    }
}

unsafe extern "C" fn realloc(heap: *mut c_void, block: *mut c_void, bytes: size_t) -> *mut c_void {
    // SAFETY: as in `free`.
    unsafe {
        if block.is_null() {
            malloc(heap, bytes)
        } else {
            (*heap.cast::<Heap>())
                .resize(block.cast::<Header>().sub(1), bytes as usize)
                .cast()
        }
    }
}

unsafe extern "C" fn usable_size(block: *const c_void) -> size_t {
    if block.is_null() {
        return 0;
    }
    // SAFETY: as in `free`.
    unsafe { (*block.cast::<Header>().sub(1)).bytes as size_t }
}
