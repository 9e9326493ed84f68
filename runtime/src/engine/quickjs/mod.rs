//! The default engine: QuickJS, through the bindings of `rquickjs`.
//!
//! Building an isolate and tearing it down would cost several times what a detector does. So each thread builds one,
//! saves its memory before any script has run in it, and starts every run from a copy of that.

mod callbacks;
mod context;
mod heap;

use std::cell::{Cell, RefCell};
use std::ptr;
use std::rc::Rc;
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use cpu_time::ThreadTime;
use rquickjs::qjs::{self, JSRuntime, JSValue};

use super::{Job, Observed, PRUNE, Script, Stop, Value};
use callbacks::Running;
use context::{Context, Outcome};
use heap::{Heap, Image};

pub const NAME: &str = "QuickJS through rquickjs";

/// The native stack that one call of a small function takes, measured on x86-64.
const BYTES_PER_CALL: usize = 640;
/// Compiling and loading recurse on nested source, which the bundler has limited already.
const SETUP_STACK: usize = 4 << 20;
/// Most runs end below this much memory, and so never look for cycles.
const FIRST_COLLECTION: usize = 2 << 20;
/// A probe runs its principles in turns, so more than the last one is kept.
const KEPT_PROGRAMS: usize = 8;

pub type Cache = OnceLock<Bytecode>;

pub struct Bytecode {
    bytes: Vec<u8>,
    /// The plugin compiles on every event, so every run is charged this.
    cost: Duration,
}

impl Script {
    /// Whether it is `wa`'s own. What compiling those costs is not charged to a run.
    fn is_internal(&self) -> bool {
        self.name.starts_with("wa:")
    }
}

/// An isolate with a program's bytecode in it, none of which has run.
struct Loaded {
    scripts: Arc<[Arc<Script>]>,
    functions: Vec<JSValue>,
    image: Image,
}

struct Engine {
    /// The runtime points to it, so it must not move.
    heap: Rc<Heap>,
    runtime: *mut JSRuntime,
    context: Context,
    /// The language alone.
    bare: Image,
    /// The latest first.
    programs: Vec<Loaded>,
}

thread_local! {
    static ENGINE: RefCell<Option<Engine>> = RefCell::new(Engine::new());
}

pub(crate) fn run(job: &Job) -> Observed {
    ENGINE.with_borrow_mut(|engine| {
        let ready = engine.as_mut().ok_or_else(|| Stop::Engine("the engine did not start".into())).and_then(|engine| {
            engine.prepare(&job.scripts).map_err(|thrown| engine.context.stop(thrown)).map(|it| (engine, it))
        });
        match ready {
            Ok((engine, functions)) => engine.execute(job, functions),
            Err(stop) => Observed { result: Err(stop), time: Duration::ZERO, out_of_memory: false },
        }
    })
}

impl Engine {
    fn new() -> Option<Self> {
        let heap = Rc::new(Heap::new());
        // SAFETY: the heap outlives the runtime, which lies in it and is never freed apart from it. Each pointer is
        // checked before it is used, and all stay on this thread.
        let (runtime, context) = unsafe {
            let runtime =
                ptr::NonNull::new(qjs::JS_NewRuntime2(&Heap::FUNCTIONS, Rc::as_ptr(&heap).cast_mut().cast()))?.as_ptr();
            qjs::JS_SetMaxStackSize(runtime, SETUP_STACK as _);
            qjs::JS_SetGCThreshold(runtime, FIRST_COLLECTION as _);
            (runtime, Context::new(ptr::NonNull::new(qjs::JS_NewContext(runtime))?.as_ptr()))
        };
        let mut engine = Self { bare: heap.save()?, heap, runtime, context, programs: Vec::new() };
        // Compiling leaves waste, which must not get into the image that every run copies.
        static PRUNING: LazyLock<[Arc<Script>; 1]> = LazyLock::new(|| [Script::new("wa:prune", PRUNE)]);
        let bytecode = engine.compile(&*PRUNING).ok()?.pop()?;
        engine.restore(&engine.bare);
        context.load(&bytecode.bytes).and_then(|it| context.evaluate(it)).ok()?;
        context.function(c"random", callbacks::random).and_then(|it| context.replace(c"Math", c"random", it)).ok()?;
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

    /// Leaves a fresh isolate that holds the scripts' bytecode, and returns that.
    fn prepare(&mut self, scripts: &Arc<[Arc<Script>]>) -> Outcome<Vec<JSValue>> {
        if let Some(loaded) = self.programs.iter().find(|it| Arc::ptr_eq(&it.scripts, scripts)) {
            self.restore(&loaded.image);
            return Ok(loaded.functions.clone());
        }
        let compiled = self.compile(scripts)?;
        self.restore(&self.bare);
        let functions: Vec<JSValue> = compiled.iter().map(|it| self.context.load(&it.bytes)).collect::<Outcome<_>>()?;
        // A program that nobody else holds will not be run again.
        self.programs.retain(|it| Arc::strong_count(&it.scripts) > 1);
        if let Some(image) = self.heap.save() {
            self.programs.truncate(KEPT_PROGRAMS - 1);
            self.programs.insert(0, Loaded { scripts: scripts.clone(), functions: functions.clone(), image });
        }
        Ok(functions)
    }

    fn compile<'a>(&self, scripts: &'a [Arc<Script>]) -> Outcome<Vec<&'a Bytecode>> {
        if scripts.iter().any(|it| it.cache.get().is_none()) {
            self.restore(&self.bare);
            self.heap.limit_to(usize::MAX);
        }
        let compile = |script: &'a Script| {
            let started = ThreadTime::now();
            let bytes = self.context.compile(script)?;
            Ok(script.cache.get_or_init(|| Bytecode { bytes, cost: started.elapsed() }))
        };
        scripts.iter().map(|it| it.cache.get().map_or_else(|| compile(it), Ok)).collect()
    }

    fn execute(&self, job: &Job, functions: Vec<JSValue>) -> Observed {
        let compiling =
            job.scripts.iter().filter(|it| !it.is_internal()).filter_map(|it| it.cache.get()).map(|it| it.cost).sum();
        let running =
            Running { job, heap: &self.heap, started: ThreadTime::now(), compiling, host_failed: Cell::new(false) };
        let opaque = ptr::from_ref(&running).cast_mut().cast();
        self.heap.limit_to(job.limits.memory);
        // SAFETY: `running` outlives the calls below, and the next restore takes both pointers out again.
        unsafe {
            qjs::JS_SetMaxStackSize(self.runtime, (job.limits.calls * BYTES_PER_CALL) as _);
            qjs::JS_SetContextOpaque(self.context.raw(), opaque);
            qjs::JS_SetInterruptHandler(self.runtime, Some(callbacks::should_stop), opaque);
        }
        let result = call(self.context, functions, &job.input).map_err(|thrown| self.context.stop(thrown));
        let result = if running.host_failed.get() { Err(Stop::Engine("the host failed".into())) } else { result };
        Observed { result, time: running.time(), out_of_memory: self.heap.passed() }
    }
}

fn call(context: Context, functions: Vec<JSValue>, input: &[Value]) -> Outcome<Value> {
    let values: Vec<JSValue> = functions.into_iter().map(|it| context.evaluate(it)).collect::<Outcome<_>>()?;
    let list = context.list(&values)?;
    let given = [Ok(list), context.function(c"ask", callbacks::ask)]
        .into_iter()
        .chain(input.iter().map(|it| context.to_guest(it)));
    let mut arguments: Vec<JSValue> = given.collect::<Outcome<_>>()?;
    context.to_host(context.call(context.member(list, c"0")?, &mut arguments)?)
}
