//! Describes why a script stopped, and where it was.

use std::sync::Arc;

use deno_core::v8;

use super::ON_V8;
use super::values::to_host;
use crate::engine::{Stop, Value};

/// The same as `stackTraceLimit` in the pruning scripts.
const MAX_FRAMES: usize = 24;

pub(super) fn take_exception(
    scope: &mut v8::PinnedRef<'_, v8::TryCatch<'_, '_, v8::HandleScope<'_>>>,
) -> Stop {
    // While a run is being ended, the exception that tells where it was cannot be read.
    scope.cancel_terminate_execution();
    let Some(thrown) = scope.exception() else {
        return Stop::Engine("the first script is no function, or a text is too long".into());
    };
    let thrown_at = match scope.message() {
        Some(message) if ON_V8 => frame_of(scope, message),
        _ => None,
    };
    let mut stop = Stop::threw(|key| text_property(scope, thrown, key));
    // V8 puts no frame into the stack of a syntax error.
    if let Some(frame) = thrown_at
        && let Stop::Threw { stack, .. } = &mut stop
        && !stack.contains("\n    at ")
    {
        *stack = frame;
    }
    stop
}

/// None when the property is no text, or when reading it throws.
fn text_property(
    scope: &v8::PinScope<'_, '_>,
    object: v8::Local<'_, v8::Value>,
    key: &str,
) -> Option<Arc<str>> {
    let object = object.try_cast::<v8::Object>().ok()?;
    let key = v8::String::new(scope, key)?;
    match to_host(scope, object.get(scope, key.into())?) {
        Value::Text(text) => Some(text),
        _ => None,
    }
}

/// Where an exception was thrown, as a line of a stack trace.
fn frame_of(scope: &v8::PinScope<'_, '_>, message: v8::Local<'_, v8::Message>) -> Option<String> {
    let name = message.get_script_resource_name(scope)?;
    let line = message.get_line_number(scope)?;
    let column = message.get_start_column() + 1;
    Some(frame_line(&name.to_rust_string_lossy(scope), line, column))
}

/// Where the running script is, as a stack trace.
pub(super) fn current_stack(scope: &v8::PinScope<'_, '_>) -> String {
    let mut text = String::new();
    let Some(stack) = v8::StackTrace::current_stack_trace(scope, MAX_FRAMES) else {
        return text;
    };
    for index in 0..stack.get_frame_count() {
        if let Some(frame) = stack.get_frame(scope, index)
            && frame.get_line_number() > 0
            && let Some(name) = frame.get_script_name(scope)
        {
            let name = name.to_rust_string_lossy(scope);
            text += &frame_line(&name, frame.get_line_number(), frame.get_column());
        }
    }
    text
}

fn frame_line(name: &str, line: usize, column: usize) -> String {
    format!("    at {name}:{line}:{column}\n")
}
