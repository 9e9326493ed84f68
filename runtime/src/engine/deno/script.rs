//! Compiles and evaluates a script, and writes places in it as stack frames.

use deno_core::v8;
use v8::script_compiler::{CompileOptions, NoCacheReason, Source, compile_function};

use crate::engine::Script;

/// Runs the script as the body of a function. The QuickJS backend would compile a `v8::Script` twice, and keep
/// its bytecode in the user's cache folder for ever. `None` leaves an exception to be caught.
pub fn evaluate<'s>(
    scope: &mut v8::PinScope<'s, '_>,
    script: &Script,
) -> Option<v8::Local<'s, v8::Value>> {
    let expression = shielded(script.source.trim_end().trim_end_matches(';'));
    let body = v8::String::new(scope, &format!("return (\n{expression}\n)"))?;
    let mut source = Source::new(body, Some(&origin(scope, script, -1)?));
    let (options, reason) = (CompileOptions::NoCompileOptions, NoCacheReason::NoReason);
    if let Some(function) = compile_function(scope, &mut source, &[], &[], options, reason) {
        return function.call(scope, scope.get_current_context().global(scope).into(), &[]);
    }
    // The QuickJS backend counts the wrapping lines in a syntax error, so have it thrown again without them.
    v8::Script::compile(
        scope,
        v8::String::new(scope, &script.source)?,
        Some(&origin(scope, script, 0)?),
    );
    None
}

/// The QuickJS backend rewrites `import.source(` and `import.defer(` wherever they stand, even in a string.
/// With one letter escaped they mean the same, and it does not see them.
fn shielded(source: &str) -> String {
    let is_call = |rest: &str| rest.trim_start_matches([' ', '\t']).starts_with('(');
    let mut pieces = source.split("import.");
    let mut shielded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rewritten = ["source", "defer"]
            .iter()
            .any(|phase| piece.strip_prefix(phase).is_some_and(is_call));
        shielded.extend([
            if rewritten {
                r"impor\u0074."
            } else {
                "import."
            },
            piece,
        ]);
    }
    shielded
}

fn origin<'s>(
    scope: &v8::PinScope<'s, '_>,
    script: &Script,
    line_offset: i32,
) -> Option<v8::ScriptOrigin<'s>> {
    let name = v8::String::new(scope, &script.name)?.into();
    Some(v8::ScriptOrigin::new(
        scope,
        name,
        line_offset,
        0,
        false,
        0,
        None,
        false,
        false,
        false,
        None,
    ))
}

/// Where an exception was thrown.
pub fn place(scope: &v8::PinScope<'_, '_>, message: v8::Local<'_, v8::Message>) -> Option<String> {
    let name = message
        .get_script_resource_name(scope)?
        .to_rust_string_lossy(scope);
    Some(frame(
        &name,
        message.get_line_number(scope)?,
        message.get_start_column() + 1,
    ))
}

/// Where the running script is.
pub fn current_stack(scope: &v8::PinScope<'_, '_>) -> String {
    const MOST_FRAMES: usize = 24;
    let Some(stack) = v8::StackTrace::current_stack_trace(scope, MOST_FRAMES) else {
        return String::new();
    };
    let written = |index| {
        let it = stack
            .get_frame(scope, index)
            .filter(|it| it.get_line_number() > 0)?;
        Some(frame(
            &it.get_script_name(scope)?.to_rust_string_lossy(scope),
            it.get_line_number(),
            it.get_column(),
        ))
    };
    (0..stack.get_frame_count()).filter_map(written).collect()
}

fn frame(name: &str, line: usize, column: usize) -> String {
    format!("    at {name}:{line}:{column}\n")
}
