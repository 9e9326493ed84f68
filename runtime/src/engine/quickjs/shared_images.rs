//! Heap images with the scripts that several programs have in common, such as a helper, so that a
//! thread reads their bytecode only once.
//!
//! A program starts only from an image that holds nothing but scripts of its own. So it takes the
//! memory that it would take alone, and has no way to reach another program's code.

use std::rc::Rc;
use std::sync::Arc;

use rquickjs::qjs::JSValue;

use super::heap::Heap;
use super::image::HeapImage;
use crate::engine::{Job, Script, Scripts};

/// One is needed for each combination of helpers and prelude.
const MAX_IMAGES: usize = 16;

/// The engine's values in an isolate into which some of a job's scripts are loaded.
pub(super) struct PartlyLoaded {
    pub(super) prelude_value: Option<JSValue>,
    /// The loaded bytecode of each script of the job, as far as there is any yet.
    pub(super) scripts: Vec<Option<JSValue>>,
}

pub(super) struct SharedImage {
    pub(super) image: HeapImage,
    prelude: Option<Scripts>,
    /// Like all values beside an image, these are valid only after it is restored.
    prelude_value: Option<JSValue>,
    scripts: Vec<(Arc<Script>, JSValue)>,
}

impl SharedImage {
    /// What `job` finds when this image is restored. No value is given twice.
    pub(super) fn values_for(&self, job: &Job) -> PartlyLoaded {
        let mut scripts = vec![None; job.scripts.len()];
        for (script, value) in &self.scripts {
            if let Some(index) = index_in(job, script) {
                scripts[index] = Some(*value);
            }
        }
        PartlyLoaded {
            prelude_value: self.prelude_value,
            scripts,
        }
    }

    fn suits(&self, job: &Job) -> bool {
        let mut scripts = self.scripts.iter();
        self.prelude.as_ref().map(Arc::as_ptr) == job.prelude.as_ref().map(Arc::as_ptr)
            && scripts.all(|(script, _)| index_in(job, script).is_some())
    }
}

fn index_in(job: &Job, script: &Arc<Script>) -> Option<usize> {
    job.scripts.iter().position(|own| Arc::ptr_eq(own, script))
}

/// The image that was used last comes first.
#[derive(Default)]
pub(super) struct SharedImages(Vec<Rc<SharedImage>>);

impl SharedImages {
    /// The image that has the most of the job's code.
    pub(super) fn best_for(&mut self, job: &Job) -> Option<Rc<SharedImage>> {
        let suitable = self.0.iter().enumerate().filter(|(_, one)| one.suits(job));
        let (index, _) = suitable.max_by_key(|(_, one)| one.image.units.len())?;
        self.0[..=index].rotate_right(1);
        self.0.first().cloned()
    }

    /// Keeps an image of `heap`, which holds what is `loaded`, unless that outgrew the arena.
    pub(super) fn save(&mut self, job: &Job, heap: &Heap, loaded: &PartlyLoaded) {
        let Some(image) = heap.save() else {
            return;
        };
        let all = job.scripts.iter().zip(&loaded.scripts);
        let scripts = all.filter_map(|(script, value)| Some((script.clone(), (*value)?)));
        let shared = SharedImage {
            image,
            prelude: job.prelude.clone(),
            prelude_value: loaded.prelude_value,
            scripts: scripts.collect(),
        };
        self.0.insert(0, Rc::new(shared));
        self.0.truncate(MAX_IMAGES);
    }
}
