//! QuickJS's C interface, as far as `wa` needs it. The safe wrappers of `rquickjs` keep state
//! outside the engine's heap, so they cannot be used on a heap that is saved and put back.
//!
//! Values are not freed one by one, unless a script could ask for them without end: the next
//! restore drops them all. Where a method "takes over" a value, the caller must not use it again.

use std::ffi::{CStr, CString, c_int};
use std::slice;
use std::sync::Arc;

use rquickjs::qjs::{self, JSContext, JSValue};

use super::values::to_host;
use crate::engine::{Script, Stop, Value};

/// The engine has an exception waiting, which [`EngineContext::take_exception`] describes.
pub(super) struct PendingException;

pub(super) type JsResult<T> = Result<T, PendingException>;

/// A function that scripts can call. It gets the context, `this`, and the arguments with their
/// count.
type NativeFunction = unsafe extern "C" fn(*mut JSContext, JSValue, c_int, *mut JSValue) -> JSValue;

/// The same, with the number and the values that it was made with.
type NativeClosure = unsafe extern "C" fn(
    *mut JSContext,
    JSValue,
    c_int,
    *mut JSValue,
    c_int,
    *mut JSValue,
) -> JSValue;

/// A live context, on the thread that made it. Each `JSValue` that is passed to it must be one of
/// its own live values. Every `unsafe` block below relies on that.
#[derive(Clone, Copy)]
pub(super) struct EngineContext(*mut JSContext);

impl EngineContext {
    /// # Safety
    /// The context stays live, and on this thread, for as long as the result or a copy of it is
    /// used, and only its own live values are passed to it.
    pub(super) unsafe fn new(raw: *mut JSContext) -> Self {
        Self(raw)
    }

    pub(super) fn raw(self) -> *mut JSContext {
        self.0
    }

    /// The script's bytecode. None of the script runs.
    pub(super) fn compile(self, script: &Script) -> JsResult<Vec<u8>> {
        let function = self.parse(script)?;
        let mut flags = qjs::JS_WRITE_OBJ_BYTECODE;
        // Only an author might ask a function for its text, and only an author's lines are shown.
        if script.is_internal {
            flags |= qjs::JS_WRITE_OBJ_STRIP_SOURCE | qjs::JS_WRITE_OBJ_STRIP_DEBUG;
        }
        let mut length = 0;
        // SAFETY: the function is live, and the pointer is to a local.
        let bytes = unsafe { qjs::JS_WriteObject(self.0, &mut length, function, flags as _) };
        if bytes.is_null() {
            return Err(PendingException);
        }
        // SAFETY: the engine has written `length` bytes there.
        Ok(unsafe { slice::from_raw_parts(bytes, length as _) }.to_vec())
    }

    fn parse(self, script: &Script) -> JsResult<JSValue> {
        let name = CString::new(script.name().replace('\0', "")).unwrap_or_default();
        // Not a `CString`, since a source may hold a NUL of its own.
        let with_nul = [script.source().as_bytes(), &[0]].concat();
        let source = with_nul.as_ptr().cast();
        let length = script.source().len();
        let flags = qjs::JS_EVAL_TYPE_GLOBAL | qjs::JS_EVAL_FLAG_COMPILE_ONLY;
        // SAFETY: the source has `length` bytes, and then the NUL that `JS_Eval` needs.
        checked(unsafe { qjs::JS_Eval(self.0, source, length as _, name.as_ptr(), flags as _) })
    }

    /// Reads what [`Self::compile`] gave. None of it runs yet.
    pub(super) fn load(self, bytecode: &[u8]) -> JsResult<JSValue> {
        let length = bytecode.len();
        let flags = qjs::JS_READ_OBJ_BYTECODE;
        // SAFETY: this version of the engine wrote the bytes, and the reader copies what it keeps.
        checked(unsafe { qjs::JS_ReadObject(self.0, bytecode.as_ptr(), length as _, flags as _) })
    }

    /// Runs what [`Self::load`] gave, and takes it over.
    pub(super) fn evaluate(self, loaded: JSValue) -> JsResult<JSValue> {
        // SAFETY: the value is live.
        checked(unsafe { qjs::JS_EvalFunction(self.0, loaded) })
    }

    pub(super) fn call(self, function: JSValue, arguments: &mut [JSValue]) -> JsResult<JSValue> {
        let this = qjs::JS_UNDEFINED;
        let count = arguments.len();
        // SAFETY: the pointer and the count are those of one slice of live values.
        checked(unsafe { qjs::JS_Call(self.0, function, this, count as _, arguments.as_mut_ptr()) })
    }

    /// An array, which takes over the items.
    pub(super) fn list(self, items: &[JSValue]) -> JsResult<JSValue> {
        // SAFETY: the pointer and the length are those of one slice of live values.
        checked(unsafe { qjs::JS_NewArrayFrom(self.0, items.len() as _, items.as_ptr()) })
    }

    pub(super) fn string(self, text: &str) -> JsResult<JSValue> {
        // SAFETY: the pointer and the length are those of one string.
        checked(unsafe { qjs::JS_NewStringLen(self.0, text.as_ptr().cast(), text.len() as _) })
    }

    pub(super) fn function(self, name: &CStr, native: NativeFunction) -> JsResult<JSValue> {
        let kind = qjs::JSCFunctionEnum_JS_CFUNC_generic;
        // SAFETY: `NativeFunction` is the signature of that kind of function.
        checked(unsafe { qjs::JS_NewCFunction2(self.0, Some(native), name.as_ptr(), 0, kind, 0) })
    }

    /// A function that gets `number` and `values` with each call.
    pub(super) fn closure(
        self,
        native: NativeClosure,
        number: c_int,
        values: &mut [JSValue],
    ) -> JsResult<JSValue> {
        let count = values.len() as c_int;
        let values = values.as_mut_ptr();
        // SAFETY: the pointer and the count are those of one slice of live values.
        checked(unsafe { qjs::JS_NewCFunctionData(self.0, Some(native), 0, number, count, values) })
    }

    /// Takes over `value`.
    pub(super) fn free(self, value: JSValue) {
        // SAFETY: the value is live.
        unsafe { qjs::JS_FreeValue(self.0, value) }
    }

    /// Throws an error that no script can catch, as an interrupt does. A native function returns
    /// the result.
    pub(super) fn interrupt(self) -> JSValue {
        // SAFETY: the format has no placeholder, and `JS_Throw` takes the live error over.
        unsafe {
            qjs::JS_ThrowInternalError(self.0, c"interrupted".as_ptr());
            let error = qjs::JS_GetException(self.0);
            qjs::JS_SetUncatchableError(self.0, error);
            qjs::JS_Throw(self.0, error)
        }
    }

    pub(super) fn global(self) -> JSValue {
        // SAFETY: the context is live.
        unsafe { qjs::JS_GetGlobalObject(self.0) }
    }

    pub(super) fn property(self, object: JSValue, key: &CStr) -> JsResult<JSValue> {
        // SAFETY: the object is live.
        checked(unsafe { qjs::JS_GetPropertyStr(self.0, object, key.as_ptr()) })
    }

    /// The object takes over `value`.
    pub(super) fn set_property(self, object: JSValue, key: &CStr, value: JSValue) -> JsResult<()> {
        // SAFETY: both values are live.
        let status = unsafe { qjs::JS_SetPropertyStr(self.0, object, key.as_ptr(), value) };
        if status < 0 {
            return Err(PendingException);
        }
        Ok(())
    }

    pub(super) fn take_exception(self, _: PendingException) -> Stop {
        // SAFETY: the context is live.
        let thrown = unsafe { qjs::JS_GetException(self.0) };
        Stop::threw(|key| self.text_property(thrown, key))
    }

    /// None when the property is no text, or when reading it throws.
    fn text_property(self, object: JSValue, key: &str) -> Option<Arc<str>> {
        let key = CString::new(key).ok()?;
        let property = self.property(object, &key).ok()?;
        match to_host(self, property) {
            Ok(Value::Text(text)) => Some(text),
            _ => None,
        }
    }
}

/// QuickJS returns a special value in place of a result when it has thrown.
pub(super) fn checked(value: JSValue) -> JsResult<JSValue> {
    // SAFETY: the function only reads the value's tag.
    if unsafe { qjs::JS_IsException(value) } {
        return Err(PendingException);
    }
    Ok(value)
}
