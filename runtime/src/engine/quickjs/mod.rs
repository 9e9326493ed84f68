//! The default engine: QuickJS, through the bindings of `rquickjs`.
//!
//! Building an isolate and tearing it down would cost several times what a detector does. So each thread builds one,
//! saves its memory before any script of an author has run in it, and starts every run from a copy of that.

mod bytecode;
mod callbacks;
mod context;
mod heap;

use std::cell::{Cell, RefCell};
use std::ptr;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use cpu_time::ThreadTime;
use rquickjs::qjs::{self, JSRuntime, JSValue};

use super::{Job, Observed, PRUNE, Script, Scripts, Stop};
pub use bytecode::Cache;
use callbacks::Running;
use context::{Context, Outcome};
use heap::{Heap, Image};

pub const NAME: &str = "QuickJS through rquickjs";

/// The native stack that one call of a small function takes, measured on x86-64.
const BYTES_PER_CALL: usize = 640;
/// Compiling and loading recurse on nested source, which the bundler has limited already.
const SETUP_STACK: usize = 4 << 20;
/// Most runs end below this much memory, and so never look for cycles.
const FIRST_COLLECTION: usize = 4 << 20;
/// A probe runs its principles in turns, so more than the last program, and the last base, is kept.
const KEPT_IMAGES: usize = 8;

/// What an isolate holds before a program's first script runs.
#[derive(Clone, Default)]
struct Loaded {
    /// What the base returned.
    base: Option<JSValue>,
    functions: Vec<JSValue>,
}

/// Isolates as they were once some scripts had been loaded, the latest first.
#[derive(Default)]
struct Shelf(Vec<(Scripts, Loaded, Image)>);

impl Shelf {
    fn find(&self, scripts: &Scripts) -> Option<(&Loaded, &Image)> {
        self.0
            .iter()
            .find(|it| Arc::ptr_eq(&it.0, scripts))
            .map(|it| (&it.1, &it.2))
    }

    fn save(&mut self, scripts: &Scripts, loaded: &Loaded, heap: &Heap) {
        // Scripts that nobody else holds will not be run again.
        self.0.retain(|it| Arc::strong_count(&it.0) > 1);
        if let Some(image) = heap.save() {
            self.0.truncate(KEPT_IMAGES - 1);
            self.0.insert(0, (scripts.clone(), loaded.clone(), image));
        }
    }
}

struct Engine {
    /// The runtime points to it, so it must not move.
    heap: Rc<Heap>,
    runtime: *mut JSRuntime,
    context: Context,
    /// The language alone.
    bare: Image,
    /// Each has run.
    bases: Shelf,
    /// Each is bytecode on top of its base, and none has run.
    programs: Shelf,
}

thread_local! {
    static ENGINE: RefCell<Option<Engine>> = RefCell::new(Engine::new());
}

fn with_engine<T>(work: impl FnOnce(&mut Engine) -> Outcome<T>) -> Result<T, Stop> {
    ENGINE.with_borrow_mut(|engine| {
        let engine = engine
            .as_mut()
            .ok_or_else(|| Stop::Engine("the engine did not start".into()))?;
        work(engine).map_err(|thrown| engine.context.stop(thrown))
    })
}

pub(crate) fn run(job: &Job) -> Observed {
    with_engine(|engine| {
        engine
            .prepare(job)
            .map(|loaded| engine.execute(job, loaded))
    })
    .unwrap_or_else(|stop| Observed {
        result: Err(stop),
        time: Duration::ZERO,
        out_of_memory: false,
    })
}

pub(crate) fn warm_up(base: Option<&Scripts>) {
    // The run that needs it will meet the same failure, and tell.
    let _ = with_engine(|engine| engine.prepare_base(base));
}

impl Script {
    /// For [`Script::precompiled`].
    pub fn bytecode(self: &Arc<Self>) -> Result<Vec<u8>, Stop> {
        with_engine(|engine| Ok(engine.compile(std::slice::from_ref(self))?.concat()))
    }
}

impl Engine {
    fn new() -> Option<Self> {
        let heap = Rc::new(Heap::new());
        // SAFETY: the heap outlives the runtime, which lies in it and is never freed apart from it. Each pointer is
        // checked before it is used, and all stay on this thread.
        let (runtime, context) = unsafe {
            let runtime = ptr::NonNull::new(qjs::JS_NewRuntime2(
                &Heap::FUNCTIONS,
                Rc::as_ptr(&heap).cast_mut().cast(),
            ))?
            .as_ptr();
            qjs::JS_SetMaxStackSize(runtime, SETUP_STACK as _);
            qjs::JS_SetGCThreshold(runtime, FIRST_COLLECTION as _);
            (
                runtime,
                Context::new(ptr::NonNull::new(qjs::JS_NewContext(runtime))?.as_ptr()),
            )
        };
        let (bases, programs) = Default::default();
        let mut engine = Self {
            bare: heap.save()?,
            heap,
            runtime,
            context,
            bases,
            programs,
        };
        static SETUP: LazyLock<[Arc<Script>; 2]> = LazyLock::new(|| {
            [
                Script::internal("shapes", include_str!("shapes.js")),
                Script::internal("prune", PRUNE),
            ]
        });
        let compiled = engine.compile(&*SETUP).ok()?;
        engine.restore(&engine.bare);
        engine
            .load(&compiled)
            .ok()?
            .into_iter()
            .try_for_each(|it| context.evaluate(it).map(drop))
            .ok()?;
        context
            .function(c"random", callbacks::random)
            .and_then(|it| context.replace(c"Math", c"random", it))
            .ok()?;
        engine.bare = engine.heap.save()?;
        Some(engine)
    }

    fn restore(&self, image: &Image) {
        // SAFETY: every image is this heap's, runs do not nest on a thread, and of the engine's values only those
        // that were saved with an image are kept. The runtime and the context are in every image.
        unsafe {
            self.heap.restore(image);
            qjs::JS_UpdateStackTop(self.runtime);
        }
    }

    /// Leaves a fresh isolate in which the job's base has run, and which holds the bytecode of its scripts.
    fn prepare(&mut self, job: &Job) -> Outcome<Loaded> {
        if let Some((loaded, image)) = self.programs.find(&job.scripts) {
            self.restore(image);
            return Ok(loaded.clone());
        }
        let compiled = self.compile(&job.scripts)?;
        let loaded = Loaded {
            base: self.prepare_base(job.base.as_ref())?,
            functions: self.load(&compiled)?,
        };
        if job.is_repeat {
            self.programs.save(&job.scripts, &loaded, &self.heap);
        }
        Ok(loaded)
    }

    /// Leaves a fresh isolate in which `base` has run, and gives what it returned.
    fn prepare_base(&mut self, base: Option<&Scripts>) -> Outcome<Option<JSValue>> {
        if let Some((loaded, image)) = base.and_then(|it| self.bases.find(it)) {
            self.restore(image);
            return Ok(loaded.base);
        }
        let compiled = self.compile(base.map_or(&[], |it| it))?;
        self.restore(&self.bare);
        let Some(base) = base else { return Ok(None) };
        let returned = Some(start(self.context, self.load(&compiled)?, [])?);
        self.bases.save(
            base,
            &Loaded {
                base: returned,
                ..Loaded::default()
            },
            &self.heap,
        );
        Ok(returned)
    }

    /// Compiling leaves waste, which must not get into an image: restore one afterwards.
    fn compile<'a>(&self, scripts: &'a [Arc<Script>]) -> Outcome<Vec<&'a [u8]>> {
        if !scripts.iter().all(|it| it.is_compiled()) {
            self.restore(&self.bare);
            self.heap.limit_to(usize::MAX);
        }
        scripts.iter().map(|it| it.compiled(self.context)).collect()
    }

    fn load(&self, compiled: &[&[u8]]) -> Outcome<Vec<JSValue>> {
        compiled.iter().map(|it| self.context.load(it)).collect()
    }

    fn execute(&self, job: &Job, Loaded { base, functions }: Loaded) -> Observed {
        let compiling = job.scripts.iter().map(|it| it.charge()).sum();
        let running = Running {
            job,
            heap: &self.heap,
            started: ThreadTime::now(),
            compiling,
            host_failed: Cell::new(false),
        };
        let opaque = ptr::from_ref(&running).cast_mut().cast();
        self.heap.limit_to(job.limits.memory);
        // SAFETY: `running` outlives the calls below, and the next restore takes both pointers out again.
        unsafe {
            qjs::JS_SetMaxStackSize(self.runtime, (job.limits.calls * BYTES_PER_CALL) as _);
            qjs::JS_SetContextOpaque(self.context.raw(), opaque);
            qjs::JS_SetInterruptHandler(self.runtime, Some(callbacks::should_stop), opaque);
        }
        let context = self.context;
        let input = base
            .map(Ok)
            .into_iter()
            .chain(job.input.iter().map(|it| context.to_guest(it)));
        let result = start(context, functions, input)
            .and_then(|it| context.to_host(it))
            .map_err(|it| context.stop(it));
        let result = if running.host_failed.get() {
            Err(Stop::Engine("the host failed".into()))
        } else {
            result
        };
        Observed {
            result,
            time: running.time(),
            out_of_memory: self.heap.passed(),
        }
    }
}

/// Runs loaded [`Scripts`].
fn start(
    context: Context,
    functions: Vec<JSValue>,
    input: impl IntoIterator<Item = Outcome<JSValue>>,
) -> Outcome<JSValue> {
    let values: Vec<JSValue> = functions
        .into_iter()
        .map(|it| context.evaluate(it))
        .collect::<Outcome<_>>()?;
    let list = context.list(&values)?;
    let given = [Ok(list), context.function(c"ask", callbacks::ask)]
        .into_iter()
        .chain(input);
    context.call(
        context.member(list, c"0")?,
        &mut given.collect::<Outcome<Vec<_>>>()?,
    )
}
