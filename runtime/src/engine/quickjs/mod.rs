//! The default engine: QuickJS through `rquickjs`.

mod bytecode;
mod meter;

use std::cell::Cell;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use cpu_time::ThreadTime;
use rquickjs::context::intrinsic::{Date, Eval, Json, MapSet, Promise, Proxy, RegExp, TypedArrays, WeakRef};
use rquickjs::function::Rest;
use rquickjs::{Array, Context, Ctx, Function, Runtime, Type};

use super::{Job, Observed, PRUNE, Script, Stop, Value};
use bytecode::Bytecode;
pub use bytecode::Cache;
use meter::{Meter, Metered};

pub const NAME: &str = "QuickJS through rquickjs";

/// The native stack that one call of a small function takes, measured on x86-64.
const BYTES_PER_CALL: usize = 640;
/// Compiling recurses on nested source, which the bundler has limited already.
const COMPILE_STACK: usize = 4 << 20;

type Language = (Date, Eval, RegExp, Json, Proxy, MapSet, TypedArrays, Promise, WeakRef);

static PRUNING: LazyLock<Arc<Script>> = LazyLock::new(|| Script::new("wa:prune", PRUNE));

pub(crate) fn run(job: &Job) -> Observed {
    let meter = Meter::new(job.limits.memory);
    let time = Cell::new(Duration::ZERO);
    let result = run_metered(job, &meter, &time);
    Observed { result, time: time.get(), out_of_memory: meter.passed() }
}

fn run_metered(job: &Job, meter: &Rc<Meter>, time: &Cell<Duration>) -> Result<Value, Stop> {
    let failed = |error: rquickjs::Error| Stop::Engine(error.to_string());
    let runtime = Runtime::new_with_alloc(Metered(meter.clone())).map_err(failed)?;
    runtime.set_max_stack_size(COMPILE_STACK);
    let context = Context::custom::<Language>(&runtime).map_err(failed)?;
    let compiled = context.with(|ctx| prepare(job, &ctx).map_err(|error| stopped(&ctx, &error)))?;

    let compiling: Duration = compiled.iter().map(|it| it.cost).sum();
    let (started, limit, meter) = (ThreadTime::now(), job.limits.time, meter.clone());
    runtime.set_max_stack_size(job.limits.calls * BYTES_PER_CALL);
    runtime.set_interrupt_handler(Some(Box::new(move || meter.passed() || compiling + started.elapsed() > limit)));
    let result = context.with(|ctx| call(job, &compiled, &ctx).map_err(|error| stopped(&ctx, &error)));
    time.set(compiling + started.elapsed());
    result
}

fn prepare<'a>(job: &'a Job, ctx: &Ctx<'_>) -> rquickjs::Result<Vec<&'a Bytecode>> {
    Bytecode::of(&PRUNING, ctx)?.evaluate(ctx)?;
    job.scripts.iter().map(|script| Bytecode::of(script, ctx)).collect()
}

fn call<'js>(job: &Job, compiled: &[&Bytecode], ctx: &Ctx<'js>) -> rquickjs::Result<Value> {
    let values = Array::new(ctx.clone())?;
    for (index, bytecode) in compiled.iter().enumerate() {
        values.set(index, bytecode.evaluate(ctx)?)?;
    }
    let host = job.ask.clone();
    let ask = Function::new(ctx.clone(), move |ctx: Ctx<'js>, arguments: Rest<rquickjs::Value<'js>>| {
        let arguments = arguments.iter().map(to_host).collect::<rquickjs::Result<Vec<_>>>()?;
        to_guest(&ctx, &host(&arguments))
    })?;
    let input = job.input.iter().map(|it| to_guest(ctx, it)).collect::<rquickjs::Result<Vec<_>>>()?;
    to_host(&values.get::<Function>(0)?.call((values, ask, Rest(input)))?)
}

fn stopped(ctx: &Ctx<'_>, error: &rquickjs::Error) -> Stop {
    if !error.is_exception() {
        return Stop::Engine(error.to_string());
    }
    let thrown = ctx.catch();
    Stop::threw(|key| match to_host(&thrown.as_object()?.get(key).ok()?) {
        Ok(Value::Text(text)) => Some(text),
        _ => None,
    })
}

fn to_guest<'js>(ctx: &Ctx<'js>, value: &Value) -> rquickjs::Result<rquickjs::Value<'js>> {
    let ctx = ctx.clone();
    Ok(match value {
        Value::Undefined | Value::Other(_) => rquickjs::Value::new_undefined(ctx),
        Value::Null => rquickjs::Value::new_null(ctx),
        Value::Bool(it) => rquickjs::Value::new_bool(ctx, *it),
        Value::Number(it) => rquickjs::Value::new_number(ctx, *it),
        Value::Text(it) => rquickjs::String::from_str(ctx, it)?.into_value(),
    })
}

fn to_host(value: &rquickjs::Value<'_>) -> rquickjs::Result<Value> {
    if let Some(text) = value.as_string() {
        return Ok(Value::Text(decode(text.clone().to_cstring()?.as_bytes())));
    }
    let primitive = value.as_number().map(Value::Number).or(value.as_bool().map(Value::Bool));
    Ok(primitive.unwrap_or_else(|| match value.type_of() {
        Type::Undefined | Type::Uninitialized => Value::Undefined,
        Type::Null => Value::Null,
        Type::Array => Value::Other("a list"),
        Type::Function | Type::Constructor => Value::Other("a function"),
        Type::Symbol => Value::Other("a symbol"),
        Type::BigInt => Value::Other("a BigInt"),
        _ => Value::Other("an object"),
    }))
}

/// QuickJS writes half a surrogate pair as three bytes. They must become one character, or offsets would shift.
fn decode(bytes: &[u8]) -> Arc<str> {
    str::from_utf8(bytes).map(Arc::from).unwrap_or_else(|_| {
        let pieces =
            bytes.utf8_chunks().flat_map(|it| [it.valid(), if it.invalid() == [0xed] { "\u{fffd}" } else { "" }]);
        pieces.collect::<String>().into()
    })
}
