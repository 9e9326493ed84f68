//! Compiles a script once, and loads its bytecode into any number of isolates.

use std::ffi::CString;
use std::sync::OnceLock;
use std::time::Duration;

use cpu_time::ThreadTime;
use rquickjs::{Ctx, Error, Result, Value, qjs};

use crate::engine::Script;

pub type Cache = OnceLock<Bytecode>;

pub struct Bytecode {
    bytes: Vec<u8>,
    /// The plugin compiles on every event, so every run is charged this.
    pub cost: Duration,
}

impl Bytecode {
    pub fn of<'a>(script: &'a Script, ctx: &Ctx<'_>) -> Result<&'a Self> {
        if let Some(bytecode) = script.cache.get() {
            return Ok(bytecode);
        }
        let bytecode = Self::compile(script, ctx)?;
        Ok(script.cache.get_or_init(|| bytecode))
    }

    fn compile(script: &Script, ctx: &Ctx<'_>) -> Result<Self> {
        let started = ThreadTime::now();
        let name = CString::new(script.name.as_str())?;
        // Not a CString, since a source may hold a NUL of its own.
        let source = [script.source.as_bytes(), &[0]].concat();
        let (raw, flags) = (ctx.as_raw().as_ptr(), qjs::JS_EVAL_TYPE_GLOBAL | qjs::JS_EVAL_FLAG_COMPILE_ONLY);
        // SAFETY: the context is live, the source ends in the NUL that JS_Eval needs, and its result is ours to own.
        let function = unsafe {
            let length = script.source.len() as _;
            owned(ctx, qjs::JS_Eval(raw, source.as_ptr().cast(), length, name.as_ptr(), flags as _))?
        };
        let cost = started.elapsed();
        let mut length = 0;
        // SAFETY: JS_WriteObject returns null or `length` bytes, which are copied before they are freed.
        unsafe {
            let written = qjs::JS_WriteObject(raw, &mut length, function.as_raw(), qjs::JS_WRITE_OBJ_BYTECODE as _);
            if written.is_null() {
                return Err(Error::Exception);
            }
            let bytes = std::slice::from_raw_parts(written, length as _).to_vec();
            qjs::js_free(raw, written.cast());
            Ok(Self { bytes, cost })
        }
    }

    pub fn evaluate<'js>(&self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        let (raw, flags) = (ctx.as_raw().as_ptr(), qjs::JS_READ_OBJ_BYTECODE as _);
        // SAFETY: this process's engine wrote the bytes. JS_EvalFunction takes over the function that was read.
        unsafe {
            let function = qjs::JS_ReadObject(raw, self.bytes.as_ptr(), self.bytes.len() as _, flags);
            if qjs::JS_IsException(function) {
                return Err(Error::Exception);
            }
            owned(ctx, qjs::JS_EvalFunction(raw, function))
        }
    }
}

/// # Safety
/// `value` must belong to `ctx`, and the caller must own a reference to it, which passes to the result.
unsafe fn owned<'js>(ctx: &Ctx<'js>, value: qjs::JSValue) -> Result<Value<'js>> {
    // SAFETY: as the caller promises.
    unsafe { if qjs::JS_IsException(value) { Err(Error::Exception) } else { Ok(Value::from_raw(ctx.clone(), value)) } }
}
