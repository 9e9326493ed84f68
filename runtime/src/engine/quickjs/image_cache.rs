//! The heap images that a thread keeps, by the scripts that were loaded into them.

use std::sync::Arc;

use super::heap::Heap;
use super::image::HeapImage;
use crate::engine::Scripts;

/// A probe runs its principles in turns, so keeping only the latest image would not do.
const MAX_IMAGES: usize = 8;

pub(super) struct CachedImage<T> {
    scripts: Scripts,
    pub(super) image: HeapImage,
    /// The engine's values that were live when the image was saved. They are valid again each time
    /// this image is restored, and at no other time.
    pub(super) values: T,
}

/// The newest image comes first.
pub(super) struct ImageCache<T>(Vec<CachedImage<T>>);

impl<T> ImageCache<T> {
    pub(super) fn new() -> Self {
        Self(Vec::new())
    }

    pub(super) fn find(&self, scripts: &Scripts) -> Option<&CachedImage<T>> {
        self.0
            .iter()
            .find(|cached| Arc::ptr_eq(&cached.scripts, scripts))
    }

    /// Keeps an image of `heap` as it is now, unless the scripts outgrew the arena.
    pub(super) fn save(&mut self, scripts: &Scripts, heap: &Heap, values: T) {
        // Scripts that nobody else holds will not be run again.
        self.0
            .retain(|cached| Arc::strong_count(&cached.scripts) > 1);
        let Some(image) = heap.save() else {
            return;
        };
        let cached = CachedImage {
            scripts: scripts.clone(),
            image,
            values,
        };
        self.0.insert(0, cached);
        self.0.truncate(MAX_IMAGES);
    }
}
