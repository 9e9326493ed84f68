//! Makes a fresh isolate for a job, from the heap image that is closest to what the job needs.

use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use rquickjs::qjs::{self, JSRuntime, JSValue};

use super::context::{EngineContext, JsResult};
use super::execute::call_scripts;
use super::heap::Heap;
use super::image::HeapImage;
use super::image_cache::ImageCache;
use super::shared_images::{PartlyLoaded, SharedImages};
use super::{allocator, bytecode, callbacks, frame};
use crate::engine::limits::MEGABYTE;
use crate::engine::{Job, PRUNE, Script, Scripts, Value};

/// Compiling and loading recurse on nested source, which the bundler has limited already.
const SETUP_STACK_BYTES: usize = 4 * MEGABYTE;
/// The garbage collector first runs at this much memory. Most runs end before that.
const FIRST_COLLECTION_BYTES: usize = 4 * MEGABYTE;
/// Loading less source than this takes no longer than saving an image of it.
const MIN_SHARED_BYTES: usize = 8 * 1024;

/// What runs before the bare image is saved.
static START_SCRIPTS: LazyLock<[Arc<Script>; 2]> = LazyLock::new(|| {
    [
        Script::internal("shapes", include_str!("shapes.js")),
        Script::internal("prune", PRUNE),
    ]
});

/// A job's scripts in an isolate, ready to run.
#[derive(Clone)]
pub(super) enum LoadedProgram {
    Scripts {
        /// What the prelude returned, if there is one.
        prelude_value: Option<JSValue>,
        /// Each script as loaded bytecode.
        scripts: Vec<JSValue>,
    },
    /// The function that an early start returned, which takes the input.
    Started(JSValue),
}

/// The one QuickJS runtime of a thread, with the images that it can go back to.
pub(super) struct ThreadEngine {
    /// In an `Rc` because the runtime points to the heap, which therefore must not move.
    pub(super) heap: Rc<Heap>,
    pub(super) runtime: *mut JSRuntime,
    pub(super) context: EngineContext,
    /// The native stack that one call of a small function takes.
    pub(super) bytes_per_call: usize,
    /// The image of the language alone.
    bare: HeapImage,
    /// Images in which a prelude has run, each with what the prelude returned.
    preludes: ImageCache<JSValue>,
    /// Images in which the scripts that programs share are loaded on top of a prelude.
    shared: SharedImages,
    /// Images in which a program is loaded on top of its prelude, and has not run.
    programs: ImageCache<LoadedProgram>,
}

impl ThreadEngine {
    pub(super) fn new() -> Option<Self> {
        let heap = Rc::new(Heap::new());
        let opaque = Rc::as_ptr(&heap).cast_mut().cast();
        // SAFETY: the functions expect a heap as their opaque value. The runtime lies in that heap,
        // so it cannot outlive it.
        let runtime = unsafe { qjs::JS_NewRuntime2(&allocator::FUNCTIONS, opaque) };
        let runtime = NonNull::new(runtime)?.as_ptr();
        // SAFETY: the runtime is live. The context is in every image, so it stays live, and raw
        // pointers keep the engine on this thread.
        let context = unsafe {
            qjs::JS_SetMaxStackSize(runtime, SETUP_STACK_BYTES as _);
            qjs::JS_SetGCThreshold(runtime, FIRST_COLLECTION_BYTES as _);
            let raw = NonNull::new(qjs::JS_NewContext(runtime))?;
            EngineContext::new(raw.as_ptr())
        };

        // Compiling the start scripts needs an image to go back to, so the bare one is saved twice.
        let mut engine = Self {
            bare: heap.save()?,
            heap,
            runtime,
            context,
            bytes_per_call: 0,
            preludes: ImageCache::new(),
            shared: SharedImages::default(),
            programs: ImageCache::new(),
        };
        engine.bytes_per_call = engine.measure_a_call().ok()??;
        engine.adjust_built_ins().ok()?;
        engine.bare = engine.heap.save()?;
        Some(engine)
    }

    fn measure_a_call(&self) -> JsResult<Option<usize>> {
        let compiled = self.compile(std::slice::from_ref(&frame::PROBE))?;
        self.restore(&self.bare);
        frame::bytes_per_call(self.context, self.context.load(compiled[0])?)
    }

    fn adjust_built_ins(&self) -> JsResult<()> {
        let context = self.context;
        let compiled = self.compile(&*START_SCRIPTS)?;
        self.restore(&self.bare);
        for script in self.load(&compiled)? {
            context.evaluate(script)?;
        }
        let random = context.function(c"random", callbacks::random)?;
        let math = context.property(context.global(), c"Math")?;
        context.set_property(math, c"random", random)
    }

    /// Leaves a fresh isolate in which the job's prelude has run and its scripts are loaded.
    pub(super) fn prepare(&mut self, job: &Job) -> JsResult<LoadedProgram> {
        if let Some(cached) = self.programs.find(&job.scripts) {
            self.restore(&cached.image);
            return Ok(cached.values.clone());
        }
        let compiled = self.compile(&job.scripts)?;
        let shared = self.prepare_shared(job, &compiled)?;
        let mut scripts = Vec::with_capacity(compiled.len());
        for (loaded, bytecode) in shared.scripts.into_iter().zip(compiled) {
            scripts.push(loaded.map_or_else(|| self.context.load(bytecode), Ok)?);
        }
        let mut program = LoadedProgram::Scripts {
            prelude_value: shared.prelude_value,
            scripts,
        };
        // An image of a program that runs only once or twice would cost a copy for nothing.
        if job.is_repeat {
            if job.can_start_early {
                let started = call_scripts(self.context, program, &[Value::Null])?;
                program = LoadedProgram::Started(started);
            }
            self.programs
                .save(&job.scripts, &self.heap, program.clone());
        }
        Ok(program)
    }

    /// Leaves a fresh isolate in which the job's prelude has run, and those of its scripts are
    /// loaded that other programs have too. `compiled` has the bytecode of each script.
    fn prepare_shared(&mut self, job: &Job, compiled: &[&[u8]]) -> JsResult<PartlyLoaded> {
        let mut loaded = match self.shared.best_for(job) {
            Some(shared) => {
                self.restore(&shared.image);
                shared.values_for(job)
            }
            None => PartlyLoaded {
                prelude_value: self.prepare_prelude(job.prelude.as_ref())?,
                scripts: vec![None; job.scripts.len()],
            },
        };
        let mut missing = Vec::from_iter(0..job.scripts.len());
        missing.retain(|&index| loaded.scripts[index].is_none() && job.scripts[index].is_shared());
        let sizes = missing
            .iter()
            .map(|&index| job.scripts[index].source().len());
        if sizes.sum::<usize>() >= MIN_SHARED_BYTES {
            for index in missing {
                loaded.scripts[index] = Some(self.context.load(compiled[index])?);
            }
            self.shared.save(job, &self.heap, &loaded);
        }
        Ok(loaded)
    }

    /// Leaves a fresh isolate in which `prelude` has run, and gives what it returned.
    pub(super) fn prepare_prelude(
        &mut self,
        prelude: Option<&Scripts>,
    ) -> JsResult<Option<JSValue>> {
        let Some(prelude) = prelude else {
            self.restore(&self.bare);
            return Ok(None);
        };
        if let Some(cached) = self.preludes.find(prelude) {
            self.restore(&cached.image);
            return Ok(Some(cached.values));
        }
        let compiled = self.compile(prelude)?;
        self.restore(&self.bare);
        let program = LoadedProgram::Scripts {
            prelude_value: None,
            scripts: self.load(&compiled)?,
        };
        let returned = call_scripts(self.context, program, &[])?;
        self.preludes.save(prelude, &self.heap, returned);
        Ok(Some(returned))
    }

    /// The bytecode of each script. Compiling leaves garbage that must not get into an image, so
    /// the caller restores one before it loads anything.
    pub(super) fn compile<'a>(&self, scripts: &'a [Arc<Script>]) -> JsResult<Vec<&'a [u8]>> {
        if !scripts.iter().all(|script| bytecode::is_compiled(script)) {
            self.restore(&self.bare);
            self.heap.end_setup(usize::MAX);
        }
        let mut compiled = Vec::with_capacity(scripts.len());
        for script in scripts {
            compiled.push(bytecode::compile_once(script, self.context)?);
        }
        Ok(compiled)
    }

    fn load(&self, compiled: &[&[u8]]) -> JsResult<Vec<JSValue>> {
        compiled
            .iter()
            .map(|bytecode| self.context.load(bytecode))
            .collect()
    }

    fn restore(&self, image: &HeapImage) {
        // SAFETY: every image here is this heap's, runs do not nest on a thread, and the engine's
        // values are kept only beside their image. The runtime and the context are in every image.
        unsafe {
            self.heap.restore(image);
            qjs::JS_UpdateStackTop(self.runtime);
        }
    }
}
