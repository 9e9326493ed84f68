//! One piece of memory at a fixed address, from which the heap cuts blocks during setup.

use std::cell::{Cell, RefCell};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::{ptr, slice};

use super::image::HeapImage;

/// The arena hands out whole units, which keeps every block aligned.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(super) struct ArenaUnit([u8; 16]);

pub(super) const UNIT_BYTES: usize = size_of::<ArenaUnit>();

pub(super) struct Arena {
    /// A raw pointer, because the engine writes to this memory while the arena is borrowed.
    memory: *mut [MaybeUninit<ArenaUnit>],
    /// How many units from the start have been handed out.
    used_units: Cell<usize>,
    /// The used units that were given back since the last restore. They are handed out again,
    /// because every run would otherwise pay for copying them.
    holes: RefCell<Vec<Range<usize>>>,
}

impl Arena {
    pub(super) fn new(bytes: usize) -> Self {
        Self {
            memory: Box::into_raw(Box::new_uninit_slice(bytes / UNIT_BYTES)),
            used_units: Cell::new(0),
            holes: RefCell::default(),
        }
    }

    fn start(&self) -> *mut MaybeUninit<ArenaUnit> {
        self.memory.cast()
    }

    /// The size that an image would have now. Holes count.
    pub(super) fn used_bytes(&self) -> usize {
        self.used_units.get() * UNIT_BYTES
    }

    /// Hands out room for `bytes`, or None if the arena is too full.
    pub(super) fn take(&self, bytes: usize) -> Option<*mut ArenaUnit> {
        let units = bytes.div_ceil(UNIT_BYTES);
        let first = match self.take_from_hole(units) {
            Some(first) => first,
            None => self.take_from_end(units)?,
        };
        Some(self.start().wrapping_add(first).cast())
    }

    fn take_from_hole(&self, units: usize) -> Option<usize> {
        let mut holes = self.holes.borrow_mut();
        let hole = holes.iter_mut().find(|hole| hole.len() >= units)?;
        let first = hole.start;
        hole.start += units;
        Some(first)
    }

    fn take_from_end(&self, units: usize) -> Option<usize> {
        let first = self.used_units.get();
        if first + units > self.memory.len() {
            return None;
        }
        self.used_units.set(first + units);
        Some(first)
    }

    /// # Safety
    /// `room` is what [`Self::take`] returned for `bytes`, and it is not used again.
    pub(super) unsafe fn give_back(&self, room: *mut ArenaUnit, bytes: usize) {
        // SAFETY: `take` returns only pointers to whole units of this memory.
        let first = unsafe { room.offset_from_unsigned(self.start().cast()) };
        let mut holes = self.holes.borrow_mut();
        holes.retain(|hole| !hole.is_empty());
        holes.push(first..first + bytes.div_ceil(UNIT_BYTES));
    }

    pub(super) fn save(&self) -> HeapImage {
        // SAFETY: the used units lie inside the memory, and as `MaybeUninit` they may be read
        // whatever they hold.
        let used = unsafe { slice::from_raw_parts(self.start(), self.used_units.get()) };
        HeapImage { units: used.into() }
    }

    /// # Safety
    /// `image` was saved from this arena, and no room that was taken since then is used again.
    pub(super) unsafe fn restore(&self, image: &HeapImage) {
        let units = &image.units;
        // SAFETY: the image came from this arena, so it fits, and it is an allocation of its own.
        unsafe { ptr::copy_nonoverlapping(units.as_ptr(), self.start(), units.len()) };
        self.used_units.set(units.len());
        self.holes.borrow_mut().clear();
    }

    #[cfg(test)]
    pub(super) fn addresses(&self) -> Range<usize> {
        let start = self.start().addr();
        start..start + self.memory.len() * UNIT_BYTES
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        // SAFETY: the pointer came from `Box::into_raw`, and the engine that used the memory is
        // dropped together with its arena.
        drop(unsafe { Box::from_raw(self.memory) });
    }
}
