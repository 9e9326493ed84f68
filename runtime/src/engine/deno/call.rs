//! Calls a job's scripts, and lets them call the host.

use std::sync::Arc;

use deno_core::v8;

use super::script;
use super::values::{to_guest, to_host};
use crate::engine::{Ask, Job, Script, Value};

/// Runs the job's prelude, and then its scripts.
pub(super) fn call_job(scope: &mut v8::PinScope<'_, '_>, job: &Job) -> Option<Value> {
    let mut input = Vec::new();
    if let Some(prelude) = &job.prelude {
        input.push(call_scripts(scope, prelude, Vec::new())?);
    }
    for value in &job.input {
        input.push(to_guest(scope, value)?);
    }
    let result = call_scripts(scope, &job.scripts, input)?;
    Some(to_host(scope, result))
}

/// Evaluates the scripts and calls the first, as [`crate::engine::Scripts`] describes.
fn call_scripts<'s>(
    scope: &mut v8::PinScope<'s, '_>,
    scripts: &[Arc<Script>],
    input: Vec<v8::Local<'s, v8::Value>>,
) -> Option<v8::Local<'s, v8::Value>> {
    let mut values = Vec::new();
    for script in scripts {
        values.push(script::evaluate(scope, script)?);
    }
    let mut arguments = vec![
        v8::Array::new_with_elements(scope, &values).into(),
        v8::Function::new(scope, ask)?.into(),
    ];
    arguments.extend(input);
    call_function(scope, *values.first()?, &arguments)
}

pub(super) fn call_function<'s>(
    scope: &v8::PinScope<'s, '_>,
    function: v8::Local<'s, v8::Value>,
    arguments: &[v8::Local<'s, v8::Value>],
) -> Option<v8::Local<'s, v8::Value>> {
    let function = function.try_cast::<v8::Function>().ok()?;
    function.call(scope, v8::undefined(scope).into(), arguments)
}

/// The host function, as a script sees it.
fn ask(
    scope: &mut v8::PinScope<'_, '_>,
    arguments: v8::FunctionCallbackArguments<'_>,
    mut answer: v8::ReturnValue<'_>,
) {
    let mut values = Vec::new();
    for index in 0..arguments.length() {
        values.push(to_host(scope, arguments.get(index)));
    }
    let Some(host) = scope.get_slot::<Ask>() else {
        return;
    };
    if let Some(value) = to_guest(scope, &host(&values)) {
        answer.set(value);
    }
}
