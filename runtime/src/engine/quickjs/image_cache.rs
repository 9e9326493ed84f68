//! The heap images that a thread keeps, by the scripts that were loaded into them.

use std::sync::{Arc, Weak};

use super::heap::Heap;
use super::image::HeapImage;
use crate::engine::limits::MEGABYTE;
use crate::engine::{Script, Scripts};

/// A replay runs its principles in turns, so the oldest image is the one that it needs next. A full
/// cache therefore keeps what it has, and takes no more.
const MAX_BYTES: usize = 16 * MEGABYTE;

pub(super) struct CachedImage<T> {
    /// Weak, so that the image can go when nobody is left to run the scripts. Their address stays
    /// taken until then.
    scripts: Weak<[Arc<Script>]>,
    pub(super) image: HeapImage,
    /// The engine's values that were live when the image was saved. They are valid again each time
    /// this image is restored, and at no other time.
    pub(super) values: T,
}

pub(super) struct ImageCache<T>(Vec<CachedImage<T>>);

impl<T> ImageCache<T> {
    pub(super) fn new() -> Self {
        Self(Vec::new())
    }

    pub(super) fn find(&self, scripts: &Scripts) -> Option<&CachedImage<T>> {
        let wanted = Arc::as_ptr(scripts);
        self.0
            .iter()
            .find(|cached| std::ptr::addr_eq(cached.scripts.as_ptr(), wanted))
    }

    /// Keeps an image of `heap` as it is now, unless the scripts outgrew the arena or the cache is
    /// full.
    pub(super) fn save(&mut self, scripts: &Scripts, heap: &Heap, values: T) {
        self.0.retain(|cached| cached.scripts.strong_count() > 0);
        let sizes = self
            .0
            .iter()
            .map(|cached| size_of_val(&*cached.image.units));
        if sizes.sum::<usize>() + heap.used_bytes() > MAX_BYTES {
            return;
        }
        if let Some(image) = heap.save() {
            self.0.push(CachedImage {
                scripts: Arc::downgrade(scripts),
                image,
                values,
            });
        }
    }
}
