//! All memory of one thread's engine.
//!
//! The heap can be saved and put back, which [`super::image`] explains, along with the words
//! *setup*, *arena* and *loose*. It also enforces the memory limit, because QuickJS's own limit
//! leaves no trace once a script has caught the error.

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::ptr::{self, null_mut};

use super::arena::{Arena, UNIT_BYTES};
use super::image::HeapImage;
use crate::engine::limits::MEGABYTE;

/// Only the pages in use cost memory. A program that needs more gets no image, and is set up anew
/// for every run.
const ARENA_BYTES: usize = 4 * MEGABYTE;
/// Past its limit a run has failed, but the engine gets this much more memory, to unwind and to
/// write a stack trace.
const SLACK_BYTES: usize = 8 * MEGABYTE;

/// QuickJS cuts its small objects from blocks of this size. How often it takes one depends on what
/// lies beside them, so only larger blocks count as work.
const MAX_SMALL_BLOCK_BYTES: usize = 4096;

/// What the heap knows of a block. It lies right before the bytes that the engine sees.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct BlockHeader {
    /// The block's index in `Heap::loose`, or [`IN_ARENA`]. An `Option` would double the header.
    loose_index: usize,
    /// The size that the engine asked for.
    bytes: usize,
}

const IN_ARENA: usize = usize::MAX;
const HEADER_BYTES: usize = size_of::<BlockHeader>();
// A block is aligned because its header fills exactly one unit.
const _: () = assert!(HEADER_BYTES == UNIT_BYTES);

#[derive(Clone, Copy, PartialEq, Eq)]
enum HeapPhase {
    /// Blocks come from the arena while it has room, and there is no limit.
    Setup,
    /// All new blocks are loose, and the heap may hold `limit` bytes.
    Run { limit: usize },
}

/// Its methods take `&self`, because the engine calls them while Rust holds a reference.
pub(super) struct Heap {
    arena: Arena,
    /// The live blocks outside the arena.
    loose: RefCell<Vec<*mut BlockHeader>>,
    loose_bytes: Cell<usize>,
    phase: Cell<HeapPhase>,
    slack_bytes: usize,
    passed_limit: Cell<bool>,
    large_bytes_given: Cell<usize>,
}

impl Heap {
    /// An empty heap, in the setup phase.
    pub(super) fn new() -> Self {
        Self::with_sizes(Arena::new(ARENA_BYTES), SLACK_BYTES)
    }

    pub(super) fn with_sizes(arena: Arena, slack_bytes: usize) -> Self {
        Self {
            arena,
            loose: RefCell::default(),
            loose_bytes: Cell::new(0),
            phase: Cell::new(HeapPhase::Setup),
            slack_bytes,
            passed_limit: Cell::new(false),
            large_bytes_given: Cell::new(0),
        }
    }

    /// From now until the next restore, new blocks are loose and the heap may hold `limit` bytes.
    pub(super) fn end_setup(&self, limit: usize) {
        self.phase.set(HeapPhase::Run { limit });
    }

    /// What counts towards the limit: the used part of the arena, and the loose blocks.
    pub(super) fn used_bytes(&self) -> usize {
        self.arena.used_bytes() + self.loose_bytes.get()
    }

    /// Whether more than the limit was asked for since the last restore.
    pub(super) fn passed_limit(&self) -> bool {
        self.passed_limit.get()
    }

    /// The bytes of all large blocks so far, freed or not. The count wraps around.
    pub(super) fn large_bytes_given(&self) -> usize {
        self.large_bytes_given.get()
    }

    /// None while some block is loose, since an image would lack it.
    pub(super) fn save(&self) -> Option<HeapImage> {
        if !self.loose.borrow().is_empty() {
            return None;
        }
        Some(self.arena.save())
    }

    /// Goes back to the moment when `image` was saved, and to the setup phase.
    ///
    /// # Safety
    /// `image` is this heap's, no call into the engine is under way, and from now on only the
    /// blocks that were live when the image was saved are used.
    pub(super) unsafe fn restore(&self, image: &HeapImage) {
        self.free_all_loose();
        // SAFETY: the caller promises what the arena asks for.
        unsafe { self.arena.restore(image) };
        self.phase.set(HeapPhase::Setup);
        self.passed_limit.set(false);
    }

    /// A block of `bytes` bytes that is aligned to 16, or null.
    pub(super) fn allocate(&self, bytes: usize) -> *mut u8 {
        let Some(layout) = layout_with_header(bytes) else {
            return null_mut();
        };
        if !self.request(bytes) {
            return null_mut();
        }
        if self.phase.get() == HeapPhase::Setup
            && let Some(room) = self.arena.take(layout.size())
        {
            // SAFETY: the room is aligned, and fits a header and `bytes`.
            return unsafe { start_block(room.cast(), IN_ARENA, bytes) };
        }

        // SAFETY: the layout includes a header, so its size is not zero.
        let header = unsafe { alloc::alloc(layout) }.cast::<BlockHeader>();
        if header.is_null() {
            return null_mut();
        }
        let mut loose = self.loose.borrow_mut();
        let index = loose.len();
        loose.push(header);
        self.loose_bytes.update(|total| total + bytes);
        // SAFETY: the allocation is aligned, and fits a header and `bytes`.
        unsafe { start_block(header, index, bytes) }
    }

    /// # Safety
    /// `block` is a live block of this heap, and is not used again.
    pub(super) unsafe fn free(&self, block: *mut u8) {
        let header = header_of(block);
        // SAFETY: a live block follows its header.
        let BlockHeader { loose_index, bytes } = unsafe { *header };
        if loose_index == IN_ARENA {
            // A run takes nothing from the arena, so it has no use for holes.
            if self.phase.get() == HeapPhase::Setup {
                // SAFETY: `allocate` took this room with this size.
                unsafe { self.arena.give_back(header.cast(), HEADER_BYTES + bytes) };
            }
            return;
        }

        let mut loose = self.loose.borrow_mut();
        loose.swap_remove(loose_index);
        if let Some(&moved) = loose.get(loose_index) {
            // SAFETY: every listed header is live.
            unsafe { (*moved).loose_index = loose_index };
        }
        self.loose_bytes.update(|total| total - bytes);
        // SAFETY: the block is loose and live, and no longer listed.
        unsafe { alloc::dealloc(header.cast(), layout_of(header)) };
    }

    /// Like C's `realloc`: a block of `new_bytes` with the contents of `block`, which it replaces.
    /// After a result of null, `block` is live and unchanged.
    ///
    /// # Safety
    /// `block` is a live block of this heap.
    pub(super) unsafe fn resize(&self, block: *mut u8, new_bytes: usize) -> *mut u8 {
        let header = header_of(block);
        // SAFETY: a live block follows its header.
        let BlockHeader { loose_index, bytes } = unsafe { *header };
        if loose_index == IN_ARENA {
            let new_block = self.allocate(new_bytes);
            if !new_block.is_null() {
                // SAFETY: both blocks are live, so they do not overlap, and the length fits both.
                unsafe {
                    ptr::copy_nonoverlapping(block, new_block, bytes.min(new_bytes));
                    self.free(block);
                }
            }
            return new_block;
        }

        let Some(new_layout) = layout_with_header(new_bytes) else {
            return null_mut();
        };
        if !self.request(new_bytes.saturating_sub(bytes)) {
            return null_mut();
        }
        // SAFETY: the block is loose and live, and the new size is that of a valid layout.
        let moved = unsafe { alloc::realloc(header.cast(), layout_of(header), new_layout.size()) };
        if moved.is_null() {
            return null_mut();
        }
        self.loose.borrow_mut()[loose_index] = moved.cast();
        self.loose_bytes.update(|total| total - bytes + new_bytes);
        // SAFETY: the allocation is aligned, and fits a header and `new_bytes`.
        unsafe { start_block(moved.cast(), loose_index, new_bytes) }
    }

    /// The size that was asked for.
    ///
    /// # Safety
    /// `block` is a live block of a heap.
    pub(super) unsafe fn block_size(block: *const u8) -> usize {
        // SAFETY: a live block follows its header.
        unsafe { (*header_of(block.cast_mut())).bytes }
    }

    /// Notes that `more` bytes are wanted, and says whether they may be had.
    fn request(&self, more: usize) -> bool {
        let HeapPhase::Run { limit } = self.phase.get() else {
            return true;
        };
        let wanted = self.used_bytes().saturating_add(more);
        if wanted > limit {
            self.passed_limit.set(true);
        } else if more > MAX_SMALL_BLOCK_BYTES {
            self.large_bytes_given
                .update(|total| total.wrapping_add(more));
        }
        wanted <= limit.saturating_add(self.slack_bytes)
    }

    fn free_all_loose(&self) {
        for header in self.loose.borrow_mut().drain(..) {
            // SAFETY: every listed header starts a live loose block.
            unsafe { alloc::dealloc(header.cast(), layout_of(header)) };
        }
        self.loose_bytes.set(0);
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        self.free_all_loose();
    }
}

/// None for a size that no allocation can have.
fn layout_with_header(bytes: usize) -> Option<Layout> {
    let total = bytes.checked_add(HEADER_BYTES)?;
    Layout::from_size_align(total, align_of::<BlockHeader>()).ok()
}

/// The layout that a loose block was allocated with.
///
/// # Safety
/// `header` starts a live block.
unsafe fn layout_of(header: *mut BlockHeader) -> Layout {
    // SAFETY: the header is live, and `layout_with_header` accepted its size before.
    unsafe {
        let total = HEADER_BYTES + (*header).bytes;
        Layout::from_size_align_unchecked(total, align_of::<BlockHeader>())
    }
}

fn header_of(block: *mut u8) -> *mut BlockHeader {
    block.wrapping_sub(HEADER_BYTES).cast()
}

/// Writes a header, and returns the block that follows it.
///
/// # Safety
/// `header` is aligned, and has room for itself and `bytes`.
unsafe fn start_block(header: *mut BlockHeader, loose_index: usize, bytes: usize) -> *mut u8 {
    // SAFETY: the caller promises the room.
    unsafe {
        header.write(BlockHeader { loose_index, bytes });
        header.add(1).cast()
    }
}
