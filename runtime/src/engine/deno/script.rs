//! Compiles and evaluates a script.

use deno_core::v8;
use v8::script_compiler::{self, CompileOptions, NoCacheReason, compile_function};

use crate::engine::Script;

/// Runs the script as the body of a function. The QuickJS backend would compile a `v8::Script`
/// twice, and keep its bytecode in the user's cache folder for ever.
pub(super) fn evaluate<'s>(
    scope: &mut v8::PinScope<'s, '_>,
    script: &Script,
) -> Option<v8::Local<'s, v8::Value>> {
    let expression = hide_import_calls(script.source().trim_end().trim_end_matches(';'));
    let body = v8::String::new(scope, &format!("return (\n{expression}\n)"))?;
    // The offset takes back the line that `return (` adds.
    let mut source = script_compiler::Source::new(body, Some(&origin(scope, script, -1)?));
    let options = CompileOptions::NoCompileOptions;
    let reason = NoCacheReason::NoReason;
    if let Some(function) = compile_function(scope, &mut source, &[], &[], options, reason) {
        let global = scope.get_current_context().global(scope);
        return function.call(scope, global.into(), &[]);
    }
    // The QuickJS backend counts the wrapping lines in a syntax error. Compiling the source as it
    // is throws the error again, with the right line.
    let unwrapped = v8::String::new(scope, script.source())?;
    v8::Script::compile(scope, unwrapped, Some(&origin(scope, script, 0)?));
    None
}

/// The QuickJS backend rewrites `import.source(` and `import.defer(` wherever they stand, even in a
/// string. With one letter escaped they mean the same, and the backend does not see them.
fn hide_import_calls(source: &str) -> String {
    let mut pieces = source.split("import.");
    let mut hidden = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if starts_with_call(piece, "source") || starts_with_call(piece, "defer") {
            hidden.push_str(r"impor\u0074.");
        } else {
            hidden.push_str("import.");
        }
        hidden.push_str(piece);
    }
    hidden
}

fn starts_with_call(code: &str, function: &str) -> bool {
    code.strip_prefix(function)
        .is_some_and(|rest| rest.trim_start_matches([' ', '\t']).starts_with('('))
}

fn origin<'s>(
    scope: &v8::PinScope<'s, '_>,
    script: &Script,
    line_offset: i32,
) -> Option<v8::ScriptOrigin<'s>> {
    let name = v8::String::new(scope, script.name())?.into();
    Some(v8::ScriptOrigin::new(
        scope,
        name,
        line_offset,
        0,     // column offset
        false, // shared across origins
        0,     // script id
        None,  // source map
        false, // opaque
        false, // WebAssembly
        false, // module
        None,  // host options
    ))
}
