//! Measures the native stack that one call of a small function takes.
//!
//! QuickJS limits the stack's size, not the number of calls. The size of its frames depends on the
//! C compiler, its flags and the processor, so it is measured when the engine starts.

use std::ffi::c_int;
use std::hint::black_box;
use std::ptr;
use std::sync::{Arc, LazyLock};

use rquickjs::qjs::{self, JSContext, JSValue};

use super::context::{EngineContext, JsResult};
use super::values::to_host;
use crate::engine::{Script, Value};

/// It compares where the stack is, with and without one more call of `down` on it.
pub(super) static PROBE: LazyLock<Arc<Script>> = LazyLock::new(|| {
    let source = "(position) => {
        const down = (n) => (n ? 0 + down(n - 1) : 0 + position());
        return down(0) - down(1);
    }";
    Script::internal("frame", source)
});

/// `probe` is [`PROBE`], loaded. None if it gives no size.
pub(super) fn bytes_per_call(context: EngineContext, probe: JSValue) -> JsResult<Option<usize>> {
    let position = context.function(c"position", stack_position)?;
    let bytes = context.call(context.evaluate(probe)?, &mut [position])?;
    match to_host(context, bytes)? {
        Value::Number(bytes) if bytes > 0.0 => Ok(Some(bytes as usize)),
        _ => Ok(None),
    }
}

/// An address has at most 48 bits, so a JavaScript number holds it exactly.
extern "C" fn stack_position(
    _context: *mut JSContext,
    _this: JSValue,
    _count: c_int,
    _arguments: *mut JSValue,
) -> JSValue {
    let marker = 0_u8;
    qjs::JS_NewFloat64(ptr::from_ref(black_box(&marker)).addr() as f64)
}
