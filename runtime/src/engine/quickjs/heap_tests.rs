//! The heap by itself, without an engine, against a simple model.
//!
//! The model is a list of the live blocks, each with a copy of what it should hold. Random
//! operations go to both, through the C functions that QuickJS calls, and after each one the two
//! must agree. The arena and the slack are tiny, so that both run out often.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr::{self, null_mut};
use std::slice;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use rquickjs::qjs::size_t;

use super::allocator;
use super::arena::Arena;
use super::heap::Heap;
use super::image::HeapImage;

const ARENA_BYTES: usize = 2_048;
const SLACK_BYTES: usize = 512;
const HEADER_BYTES: usize = 16;
const ALIGNMENT: usize = 16;

#[derive(Clone, Debug)]
enum HeapOperation {
    Allocate { bytes: usize },
    AllocateZeroed { bytes: usize },
    Resize { block: Index, bytes: usize },
    Overwrite { block: Index },
    Free { block: Index },
    EndSetup { limit: usize },
    Save,
    Restore { image: Index },
}

fn operation() -> impl Strategy<Value = HeapOperation> {
    let size = || prop_oneof![4 => 0..50_usize, 1 => 0..1_200_usize];
    let index = any::<Index>;
    prop_oneof![
        6 => size().prop_map(|bytes| HeapOperation::Allocate { bytes }),
        2 => size().prop_map(|bytes| HeapOperation::AllocateZeroed { bytes }),
        4 => (index(), size()).prop_map(|(block, bytes)| HeapOperation::Resize { block, bytes }),
        2 => index().prop_map(|block| HeapOperation::Overwrite { block }),
        4 => index().prop_map(|block| HeapOperation::Free { block }),
        1 => (0..3_000_usize).prop_map(|limit| HeapOperation::EndSetup { limit }),
        2 => Just(HeapOperation::Save),
        1 => index().prop_map(|image| HeapOperation::Restore { image }),
    ]
}

#[derive(Clone)]
struct ModelBlock {
    start: *mut c_void,
    contents: Vec<u8>,
}

impl ModelBlock {
    /// The addresses of the block and its header.
    fn addresses(&self) -> Range<usize> {
        self.start.addr() - HEADER_BYTES..self.start.addr() + self.contents.len()
    }
}

/// What the heap should be like.
#[derive(Clone, Default)]
struct HeapModel {
    blocks: Vec<ModelBlock>,
    /// How far into the arena any block has reached.
    arena_bytes: usize,
    /// None during setup.
    limit: Option<usize>,
    passed_limit: bool,
}

struct SavedHeap {
    image: HeapImage,
    model: HeapModel,
}

/// A heap and its model, side by side.
struct HeapComparison {
    heap: Heap,
    arena: Range<usize>,
    model: HeapModel,
    saved: Vec<SavedHeap>,
    /// Makes every block's contents differ from those before.
    next_byte: u8,
}

impl HeapComparison {
    fn new() -> Self {
        let arena = Arena::new(ARENA_BYTES);
        Self {
            arena: arena.addresses(),
            heap: Heap::with_sizes(arena, SLACK_BYTES),
            model: HeapModel::default(),
            saved: Vec::new(),
            next_byte: 0,
        }
    }

    fn opaque(&self) -> *mut c_void {
        ptr::from_ref(&self.heap).cast_mut().cast()
    }

    fn is_loose(&self, block: &ModelBlock) -> bool {
        !self.arena.contains(&block.addresses().start)
    }

    fn expected_used_bytes(&self) -> usize {
        let mut bytes = self.model.arena_bytes;
        for block in &self.model.blocks {
            if self.is_loose(block) {
                bytes += block.contents.len();
            }
        }
        bytes
    }

    /// Whether the heap should grant `more` bytes.
    fn expect_request(&mut self, more: usize) -> bool {
        let Some(limit) = self.model.limit else {
            return true;
        };
        let wanted = self.expected_used_bytes() + more;
        self.model.passed_limit |= wanted > limit;
        wanted <= limit + SLACK_BYTES
    }

    fn apply(&mut self, operation: &HeapOperation) {
        let count = self.model.blocks.len();
        match *operation {
            HeapOperation::Allocate { bytes } => self.allocate(bytes),
            HeapOperation::AllocateZeroed { bytes } => self.allocate_zeroed(bytes),
            HeapOperation::Resize { block, bytes } if count > 0 => {
                self.resize(block.index(count), bytes);
            }
            HeapOperation::Overwrite { block } if count > 0 => self.overwrite(block.index(count)),
            HeapOperation::Free { block } if count > 0 => self.free(block.index(count)),
            HeapOperation::EndSetup { limit } => {
                self.heap.end_setup(limit);
                self.model.limit = Some(limit);
            }
            HeapOperation::Save => self.save(),
            HeapOperation::Restore { image } if !self.saved.is_empty() => {
                self.restore(image.index(self.saved.len()));
            }
            // There is no block or image to choose from.
            _ => {}
        }
        self.check();
    }

    fn allocate(&mut self, bytes: usize) {
        let granted = self.expect_request(bytes);
        // SAFETY: the opaque value is the heap.
        let start = unsafe { allocator::malloc(self.opaque(), bytes as size_t) };
        assert_eq!(!start.is_null(), granted);
        if granted {
            let index = self.add_new_block(start, bytes);
            self.overwrite(index);
        }
    }

    fn allocate_zeroed(&mut self, bytes: usize) {
        let granted = self.expect_request(bytes * 2);
        // SAFETY: the opaque value is the heap.
        let start = unsafe { allocator::calloc(self.opaque(), 2, bytes as size_t) };
        assert_eq!(!start.is_null(), granted);
        if granted {
            self.add_new_block(start, bytes * 2);
        }
    }

    /// Checks where a new block was put, and adds it to the model with zeroes as its contents.
    fn add_new_block(&mut self, start: *mut c_void, bytes: usize) -> usize {
        let contents = vec![0; bytes];
        let block = ModelBlock { start, contents };
        let in_setup = self.model.limit.is_none();
        if self.is_loose(&block) {
            let fits = self.model.arena_bytes + HEADER_BYTES + bytes <= ARENA_BYTES;
            assert!(!(in_setup && fits), "setup passed over room in the arena");
        } else {
            assert!(in_setup, "a run took room in the arena");
            let end = (block.addresses().end - self.arena.start).next_multiple_of(ALIGNMENT);
            assert!(end <= ARENA_BYTES, "a block sticks out of the arena");
            self.model.arena_bytes = self.model.arena_bytes.max(end);
        }
        self.model.blocks.push(block);
        self.model.blocks.len() - 1
    }

    fn resize(&mut self, index: usize, bytes: usize) {
        let old = self.model.blocks[index].clone();
        // A loose block grows where it is counted already. One in the arena is copied.
        let was_loose = self.is_loose(&old);
        let counted = if was_loose { old.contents.len() } else { 0 };
        let granted = self.expect_request(bytes.saturating_sub(counted));
        // SAFETY: the opaque value is the heap, and the model lists only live blocks.
        let start = unsafe { allocator::realloc(self.opaque(), old.start, bytes as size_t) };
        assert_eq!(!start.is_null(), granted);
        if !granted {
            return;
        }

        let kept = bytes.min(old.contents.len());
        // SAFETY: the new block has at least `kept` bytes, and the heap has copied them.
        let contents = unsafe { slice::from_raw_parts(start.cast::<u8>(), kept) };
        assert_eq!(contents, &old.contents[..kept]);

        self.model.blocks.remove(index);
        if was_loose {
            let contents = vec![0; bytes];
            self.model.blocks.push(ModelBlock { start, contents });
        } else {
            self.add_new_block(start, bytes);
        }
        self.overwrite(self.model.blocks.len() - 1);
    }

    fn overwrite(&mut self, index: usize) {
        let block = &mut self.model.blocks[index];
        for byte in &mut block.contents {
            self.next_byte = self.next_byte % 251 + 1;
            *byte = self.next_byte;
        }
        let (source, length) = (block.contents.as_ptr(), block.contents.len());
        // SAFETY: the block is live, and as long as the model's copy.
        unsafe { ptr::copy_nonoverlapping(source, block.start.cast(), length) };
    }

    fn free(&mut self, index: usize) {
        let block = self.model.blocks.remove(index);
        // SAFETY: the opaque value is the heap, and the model lists only live blocks.
        unsafe { allocator::free(self.opaque(), block.start) };
    }

    fn save(&mut self) {
        let has_loose = self.model.blocks.iter().any(|block| self.is_loose(block));
        let image = self.heap.save();
        assert_eq!(image.is_none(), has_loose);
        if let Some(image) = image {
            let model = self.model.clone();
            self.saved.push(SavedHeap { image, model });
        }
    }

    fn restore(&mut self, index: usize) {
        let saved = &self.saved[index];
        // SAFETY: the image is this heap's, and the model goes back to the blocks of that moment.
        unsafe { self.heap.restore(&saved.image) };
        self.model = HeapModel {
            limit: None,
            passed_limit: false,
            ..saved.model.clone()
        };
    }

    fn check(&self) {
        assert_eq!(self.heap.used_bytes(), self.expected_used_bytes());
        assert_eq!(self.heap.passed_limit(), self.model.passed_limit);

        let mut taken = Vec::new();
        for block in &self.model.blocks {
            assert_eq!(block.start.addr() % ALIGNMENT, 0);
            // SAFETY: the model lists only live blocks.
            let size = unsafe { allocator::usable_size(block.start) } as usize;
            assert_eq!(size, block.contents.len());
            // SAFETY: the block is live, and all its bytes have been written.
            let contents = unsafe { slice::from_raw_parts(block.start.cast::<u8>(), size) };
            assert_eq!(contents, block.contents);
            taken.push(block.addresses());
        }
        taken.sort_by_key(|addresses| addresses.start);
        for pair in taken.windows(2) {
            assert!(pair[0].end <= pair[1].start, "two blocks overlap");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_heap_agrees_with_its_model(operations in prop::collection::vec(operation(), 1..150)) {
        let mut comparison = HeapComparison::new();
        for operation in &operations {
            comparison.apply(operation);
        }
    }
}

#[test]
fn room_that_setup_frees_is_used_again() {
    let mut comparison = HeapComparison::new();
    comparison.allocate(112);
    comparison.allocate(1);
    let used = comparison.heap.used_bytes();
    comparison.free(0);
    comparison.allocate(48);
    comparison.allocate(48);
    comparison.check();
    assert_eq!(comparison.heap.used_bytes(), used);
}

#[test]
fn the_limit_and_the_slack_end_at_the_exact_byte() {
    let mut comparison = HeapComparison::new();
    comparison.apply(&HeapOperation::EndSetup { limit: 100 });
    comparison.allocate(100);
    assert!(!comparison.heap.passed_limit());
    comparison.allocate(1);
    assert!(comparison.heap.passed_limit());
    comparison.allocate(SLACK_BYTES - 1);
    assert!(comparison.heap.allocate(1).is_null());
}

#[test]
fn an_impossible_size_is_refused() {
    let mut comparison = HeapComparison::new();
    comparison.allocate(8);
    comparison.allocate(ARENA_BYTES);
    let heap = comparison.opaque();
    // SAFETY: the opaque value is the heap, and a block stays live when it cannot be resized.
    unsafe {
        assert!(allocator::malloc(heap, size_t::MAX).is_null());
        assert!(allocator::calloc(heap, size_t::MAX / 2 + 1, 2).is_null());
        for block in &comparison.model.blocks {
            assert!(allocator::realloc(heap, block.start, size_t::MAX).is_null());
        }
    }
    comparison.check();
}

#[test]
fn null_is_treated_as_in_c() {
    let comparison = HeapComparison::new();
    let heap = comparison.opaque();
    // SAFETY: the opaque value is the heap, and each function accepts null.
    unsafe {
        allocator::free(heap, null_mut());
        assert_eq!(allocator::usable_size(null_mut()), 0);
        let block = allocator::realloc(heap, null_mut(), 5);
        assert_eq!(allocator::usable_size(block), 5);
    }
}
