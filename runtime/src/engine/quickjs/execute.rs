//! Runs a loaded program under a job's limits.

use std::cell::Cell;
use std::ptr;
use std::time::Duration;

use rquickjs::qjs::{self, JSValue};

use super::bytecode;
use super::callbacks::{self, ActiveRun};
use super::context::{EngineContext, JsResult};
use super::meter::Meter;
use super::metered_built_ins;
use super::setup::{LoadedProgram, ThreadEngine};
use super::values::{to_guest, to_host};
use crate::engine::stopwatch::Stopwatch;
use crate::engine::{Job, Observed, Stop, Value};

/// `program` is what `engine.prepare(job)` has just returned.
pub(super) fn execute(engine: &ThreadEngine, job: &Job, program: LoadedProgram) -> Observed {
    let context = engine.context;
    let new_meter = |limit| Meter::new(job, &engine.heap, limit);
    let run = ActiveRun {
        job,
        heap: &engine.heap,
        compile_time: bytecode::charged_time(&job.scripts),
        stopwatch: Stopwatch::start(),
        meter: job.limits.work.map(new_meter),
        host_panicked: Cell::new(false),
    };
    let opaque = ptr::from_ref(&run).cast_mut().cast();
    let stack_bytes = job.limits.calls * engine.bytes_per_call;
    engine.heap.end_setup(job.limits.memory);
    // SAFETY: `run` outlives the calls into the engine below. The engine is not entered again
    // before the next restore, which clears both pointers to it.
    unsafe {
        qjs::JS_SetMaxStackSize(engine.runtime, stack_bytes as _);
        qjs::JS_SetContextOpaque(context.raw(), opaque);
        qjs::JS_SetInterruptHandler(engine.runtime, Some(callbacks::should_stop), opaque);
    }

    let installed = match run.meter {
        Some(_) => metered_built_ins::install(context),
        None => Ok(()),
    };
    let mut result = installed
        .and_then(|()| call_scripts(context, program, &job.input))
        .and_then(|returned| to_host(context, returned))
        .map_err(|thrown| context.take_exception(thrown));
    if run.host_panicked.get() {
        result = Err(Stop::Engine("the host failed".into()));
    }
    let time = run.time();
    let mut work = Duration::ZERO;
    if let Some(meter) = &run.meter {
        meter.count_last_steps(context);
        work = meter.work(&engine.heap);
    }
    Observed {
        result,
        time,
        work,
        out_of_memory: engine.heap.passed_limit(),
    }
}

/// Evaluates the scripts and calls the first, as [`crate::engine::Scripts`] describes.
pub(super) fn call_scripts(
    context: EngineContext,
    program: LoadedProgram,
    input: &[Value],
) -> JsResult<JSValue> {
    let mut arguments = Vec::with_capacity(3 + input.len());
    let function = match program {
        LoadedProgram::Started(function) => function,
        LoadedProgram::Scripts {
            prelude_value,
            scripts,
        } => {
            let mut values = Vec::with_capacity(scripts.len());
            for script in scripts {
                values.push(context.evaluate(script)?);
            }
            let values = context.list(&values)?;
            arguments.push(values);
            arguments.push(context.function(c"ask", callbacks::ask)?);
            arguments.extend(prelude_value);
            context.property(values, c"0")?
        }
    };
    for value in input {
        arguments.push(to_guest(context, value)?);
    }
    context.call(function, &mut arguments)
}
