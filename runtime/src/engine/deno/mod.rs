//! The second engine: `deno_core`, on its QuickJS backend or on V8. The V8 build is untested.
//!
//! A run has a bare isolate, not a `JsRuntime`, which takes twice as long to start and is never wholly freed.
//! What only V8 needs is chosen by [`ON_V8`] and not by `cfg`, so that either build checks its types.

mod buffers;
mod clock;
mod heap;
mod script;
mod values;

use std::sync::{Arc, LazyLock, Mutex, Once, PoisonError};
use std::time::Duration;

use deno_core::{JsRuntime, v8};

use super::{Ask, Job, Observed, PRUNE, Script, Scripts, Stop, Value};
use clock::Clock;
use heap::Heap;
use values::{to_guest, to_host};

const ON_V8: bool = cfg!(feature = "deno-v8");

pub const NAME: &str = if ON_V8 {
    "V8 through deno_core"
} else {
    "QuickJS through deno_core"
};

/// The QuickJS backend has no code cache, so every run compiles and is charged for it.
#[derive(Default)]
pub struct Cache(());

impl From<&'static [u8]> for Cache {
    fn from(_bytecode: &[u8]) -> Self {
        Self(())
    }
}

/// The native stack that one call of a small function takes: measured on x86-64 for QuickJS, estimated for V8.
const BYTES_PER_CALL: usize = if ON_V8 { 100 } else { 712 };
/// The engine's own start runs scripts under the same limit.
const LEAST_STACK: usize = 128 << 10;

static PRUNING: LazyLock<[Arc<Script>; 2]> = LazyLock::new(|| {
    [
        Script::internal("prune", PRUNE),
        Script::internal("prune-deno", include_str!("prune.js")),
    ]
});

/// Every run builds its isolate from nothing.
pub(crate) fn warm_up(_base: Option<&Scripts>) {}

pub(crate) fn run(job: &Job) -> Observed {
    // Declared before the isolate, whose callbacks use it until the isolate is dropped.
    let heap = Heap::new(job.limits.memory);
    let mut isolate = new_isolate(heap.parameters(), job.limits.calls);
    // SAFETY: the isolate is dropped first.
    unsafe { heap.watch(&mut isolate) };
    isolate.set_microtasks_policy(v8::MicrotasksPolicy::Explicit);
    isolate.set_slot(job.ask.clone());

    v8::scope!(let scope, &mut isolate);
    let context = v8::Context::new(scope, v8::ContextOptions::default());
    let scope = &mut v8::ContextScope::new(scope, context);
    let clock = match prune(scope).and_then(|()| Clock::start(scope, job.limits.time)) {
        Ok(clock) => clock,
        Err(stop) => {
            return Observed {
                result: Err(stop),
                time: Duration::ZERO,
                out_of_memory: false,
            };
        }
    };

    v8::tc_scope!(let scope, scope);
    let value = call(scope, job);
    // Only the clock and the heap's limit end a run from outside. Reading an exception forgets that it was ended.
    let ended_by_heap = scope.is_execution_terminating() && clock.stack().is_none();
    let result = value.ok_or_else(|| match clock.stack() {
        Some(stack) => Stop::Time {
            limit: job.limits.time,
            stack,
        },
        None => caught(scope),
    });
    Observed {
        result,
        time: clock.elapsed(),
        out_of_memory: ended_by_heap || heap.passed(),
    }
}

fn new_isolate(parameters: v8::CreateParams, calls: usize) -> v8::OwnedIsolate {
    static PLATFORM: Once = Once::new();
    PLATFORM.call_once(|| JsRuntime::init_platform(None));

    let stack = (calls * BYTES_PER_CALL).max(LEAST_STACK);
    if ON_V8 {
        let limit = (&raw const stack)
            .cast::<u32>()
            .wrapping_byte_sub(stack)
            .cast_mut();
        // SAFETY: V8 only compares its stack pointer with the address, and runs on this thread alone.
        return v8::Isolate::new(unsafe { parameters.set_stack_limit(limit) });
    }
    // The QuickJS backend ignores that parameter. It reads a flag of the whole process instead.
    static FLAG: Mutex<()> = Mutex::new(());
    let _flag = FLAG.lock().unwrap_or_else(PoisonError::into_inner);
    v8::V8::set_flags_from_string(&format!("--stack-size={}", stack >> 10));
    v8::Isolate::new(parameters)
}

fn prune(scope: &mut v8::PinScope<'_, '_>) -> Result<(), Stop> {
    v8::tc_scope!(let scope, scope);
    let pruned = (|| {
        let [common, own] = &*PRUNING;
        script::evaluate(scope, common)?;
        let own = script::evaluate(scope, own)?;
        invoke(scope, own, &[v8::Boolean::new(scope, ON_V8).into()])
    })();
    pruned
        .map(drop)
        .ok_or_else(|| Stop::Engine(format!("the engine's start {}", caught(scope))))
}

/// `None` leaves an exception to be caught.
fn call(scope: &mut v8::PinScope<'_, '_>, job: &Job) -> Option<Value> {
    let mut input = Vec::new();
    if let Some(base) = &job.base {
        input.push(start(scope, base, Vec::new())?);
    }
    for value in &job.input {
        input.push(to_guest(scope, value)?);
    }
    let result = start(scope, &job.scripts, input)?;
    Some(to_host(scope, result))
}

fn start<'s>(
    scope: &mut v8::PinScope<'s, '_>,
    scripts: &[Arc<Script>],
    input: Vec<v8::Local<'s, v8::Value>>,
) -> Option<v8::Local<'s, v8::Value>> {
    let values = scripts
        .iter()
        .map(|it| script::evaluate(scope, it))
        .collect::<Option<Vec<_>>>()?;
    let mut arguments = vec![
        v8::Array::new_with_elements(scope, &values).into(),
        v8::Function::new(scope, ask)?.into(),
    ];
    arguments.extend(input);
    invoke(scope, *values.first()?, &arguments)
}

fn invoke<'s>(
    scope: &v8::PinScope<'s, '_>,
    function: v8::Local<'s, v8::Value>,
    arguments: &[v8::Local<'s, v8::Value>],
) -> Option<v8::Local<'s, v8::Value>> {
    function
        .try_cast::<v8::Function>()
        .ok()?
        .call(scope, v8::undefined(scope).into(), arguments)
}

fn ask(
    scope: &mut v8::PinScope<'_, '_>,
    arguments: v8::FunctionCallbackArguments<'_>,
    mut answer: v8::ReturnValue<'_>,
) {
    let arguments: Vec<_> = (0..arguments.length())
        .map(|index| to_host(scope, arguments.get(index)))
        .collect();
    if let Some(value) = scope
        .get_slot::<Ask>()
        .and_then(|host| to_guest(scope, &host(&arguments)))
    {
        answer.set(value);
    }
}

fn caught(scope: &mut v8::PinnedRef<'_, v8::TryCatch<'_, '_, v8::HandleScope<'_>>>) -> Stop {
    // While a run is being ended, the exception that tells where it was cannot be read.
    scope.cancel_terminate_execution();
    let Some(thrown) = scope.exception() else {
        return Stop::Engine("the first script is no function, or a text is too long".into());
    };
    let place = scope
        .message()
        .filter(|_| ON_V8)
        .and_then(|it| script::place(scope, it));
    let member = |key: &str| {
        let value = thrown
            .try_cast::<v8::Object>()
            .ok()?
            .get(scope, v8::String::new(scope, key)?.into())?;
        if let Value::Text(text) = to_host(scope, value) {
            Some(text)
        } else {
            None
        }
    };
    match (Stop::threw(member), place) {
        // V8 gives a syntax error no frame.
        (Stop::Threw { message, stack }, Some(place)) if !stack.contains("\n    at ") => {
            Stop::Threw {
                message,
                stack: place,
            }
        }
        (stop, _) => stop,
    }
}
