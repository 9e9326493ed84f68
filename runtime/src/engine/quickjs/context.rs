//! QuickJS's C interface, as far as `wa` needs it. `rquickjs`'s own wrappers keep state outside the engine's heap,
//! so they cannot be used on a heap that is saved and put back.
//!
//! Values are never freed one by one unless a script could ask for them without end: they go with the isolate.

use std::ffi::{CStr, CString, c_int};
use std::sync::Arc;

use rquickjs::qjs::{self, JSContext, JSValue};

use crate::engine::{Script, Stop, Value};

/// The engine has an exception waiting: see [`Context::stop`].
pub struct Thrown;

pub type Outcome<T> = Result<T, Thrown>;
pub type Callback = unsafe extern "C" fn(*mut JSContext, JSValue, c_int, *mut JSValue) -> JSValue;

/// A live context on the thread that made it. Each `JSValue` that is passed to it must be a live one of its own.
#[derive(Clone, Copy)]
pub struct Context(*mut JSContext);

impl Context {
    /// # Safety
    /// The context stays live, and on this thread, for as long as the result or a copy of it is used, and only
    /// its own live values are passed to it.
    pub unsafe fn new(raw: *mut JSContext) -> Self {
        Self(raw)
    }

    pub fn raw(self) -> *mut JSContext {
        self.0
    }

    fn checked(self, value: JSValue) -> Outcome<JSValue> {
        // SAFETY: it only reads the value's tag.
        if unsafe { qjs::JS_IsException(value) } {
            Err(Thrown)
        } else {
            Ok(value)
        }
    }

    pub fn compile(self, script: &Script) -> Outcome<Vec<u8>> {
        let name = CString::new(script.name.replace('\0', "")).unwrap_or_default();
        // Not a CString, since a source may hold a NUL of its own.
        let source = [script.source.as_bytes(), &[0]].concat();
        let (flags, mut length) = (qjs::JS_EVAL_TYPE_GLOBAL | qjs::JS_EVAL_FLAG_COMPILE_ONLY, 0);
        // Only an author might ask a function for its text, and only an author's places are shown.
        let strip = if script.is_internal {
            qjs::JS_WRITE_OBJ_STRIP_SOURCE | qjs::JS_WRITE_OBJ_STRIP_DEBUG
        } else {
            0
        };
        // SAFETY: the source ends in the NUL that JS_Eval needs, and JS_WriteObject returns null or `length` bytes.
        unsafe {
            let function = self.checked(qjs::JS_Eval(
                self.0,
                source.as_ptr().cast(),
                script.source.len() as _,
                name.as_ptr(),
                flags as _,
            ))?;
            let written = qjs::JS_WriteObject(
                self.0,
                &mut length,
                function,
                (qjs::JS_WRITE_OBJ_BYTECODE | strip) as _,
            );
            if written.is_null() {
                Err(Thrown)
            } else {
                Ok(std::slice::from_raw_parts(written, length as _).to_vec())
            }
        }
    }

    /// `bytecode` is what [`Self::compile`] gave. None of it runs yet.
    pub fn load(self, bytecode: &[u8]) -> Outcome<JSValue> {
        // SAFETY: this version of the engine wrote the bytes, and the reader copies what it keeps.
        self.checked(unsafe {
            qjs::JS_ReadObject(
                self.0,
                bytecode.as_ptr(),
                bytecode.len() as _,
                qjs::JS_READ_OBJ_BYTECODE as _,
            )
        })
    }

    /// Uses up what [`Self::load`] gave.
    pub fn evaluate(self, loaded: JSValue) -> Outcome<JSValue> {
        // SAFETY: the value is live, as the type requires.
        self.checked(unsafe { qjs::JS_EvalFunction(self.0, loaded) })
    }

    pub fn call(self, function: JSValue, arguments: &mut [JSValue]) -> Outcome<JSValue> {
        // SAFETY: the pointer and the length are one slice's, of live values.
        self.checked(unsafe {
            qjs::JS_Call(
                self.0,
                function,
                qjs::JS_UNDEFINED,
                arguments.len() as _,
                arguments.as_mut_ptr(),
            )
        })
    }

    /// Uses up the items.
    pub fn list(self, items: &[JSValue]) -> Outcome<JSValue> {
        // SAFETY: the pointer and the length are one slice's, of live values.
        self.checked(unsafe { qjs::JS_NewArrayFrom(self.0, items.len() as _, items.as_ptr()) })
    }

    pub fn function(self, name: &CStr, callback: Callback) -> Outcome<JSValue> {
        // SAFETY: the callback has the signature of a generic C function.
        self.checked(unsafe {
            qjs::JS_NewCFunction2(
                self.0,
                Some(callback),
                name.as_ptr(),
                0,
                qjs::JSCFunctionEnum_JS_CFUNC_generic,
                0,
            )
        })
    }

    pub fn member(self, object: JSValue, key: &CStr) -> Outcome<JSValue> {
        // SAFETY: the value is live, as the type requires.
        self.checked(unsafe { qjs::JS_GetPropertyStr(self.0, object, key.as_ptr()) })
    }

    /// Sets `owner.key`, where `owner` is a global. Uses up the value.
    pub fn replace(self, owner: &CStr, key: &CStr, value: JSValue) -> Outcome<()> {
        // SAFETY: the values are live, as the type requires.
        let set = unsafe {
            qjs::JS_SetPropertyStr(
                self.0,
                self.member(qjs::JS_GetGlobalObject(self.0), owner)?,
                key.as_ptr(),
                value,
            )
        };
        if set < 0 { Err(Thrown) } else { Ok(()) }
    }

    pub fn to_guest(self, value: &Value) -> Outcome<JSValue> {
        Ok(match value {
            Value::Undefined | Value::Other(_) => qjs::JS_UNDEFINED,
            Value::Null => qjs::JS_NULL,
            Value::Bool(true) => qjs::JS_TRUE,
            Value::Bool(false) => qjs::JS_FALSE,
            Value::Number(it) => qjs::JS_NewFloat64(*it),
            Value::Text(it) => self.string(it)?,
            Value::Lines(it) => self.list(
                &it.split('\n')
                    .map(|line| self.string(line))
                    .collect::<Outcome<Vec<_>>>()?,
            )?,
        })
    }

    fn string(self, text: &str) -> Outcome<JSValue> {
        // SAFETY: the pointer and the length are one string's.
        self.checked(unsafe { qjs::JS_NewStringLen(self.0, text.as_ptr().cast(), text.len() as _) })
    }

    /// It runs no script.
    pub fn to_host(self, value: JSValue) -> Outcome<Value> {
        // SAFETY: the value is live, and each payload is read under its own tag.
        unsafe {
            Ok(match qjs::JS_VALUE_GET_NORM_TAG(value) {
                qjs::JS_TAG_UNDEFINED => Value::Undefined,
                qjs::JS_TAG_NULL => Value::Null,
                qjs::JS_TAG_BOOL => Value::Bool(qjs::JS_VALUE_GET_BOOL(value)),
                qjs::JS_TAG_INT => Value::Number(qjs::JS_VALUE_GET_INT(value).into()),
                qjs::JS_TAG_FLOAT64 => Value::Number(qjs::JS_VALUE_GET_FLOAT64(value)),
                qjs::JS_TAG_STRING | qjs::JS_TAG_STRING_ROPE => Value::Text(self.text(value)?),
                qjs::JS_TAG_SYMBOL => Value::Other("a symbol"),
                qjs::JS_TAG_BIG_INT | qjs::JS_TAG_SHORT_BIG_INT => Value::Other("a BigInt"),
                _ if qjs::JS_IsFunction(self.0, value) => Value::Other("a function"),
                _ if qjs::JS_IsArray(value) => Value::Other("a list"),
                _ => Value::Other("an object"),
            })
        }
    }

    fn text(self, string: JSValue) -> Outcome<Arc<str>> {
        let mut length = 0;
        // SAFETY: the engine returns null or `length` bytes, which are copied before they are freed.
        unsafe {
            let bytes = qjs::JS_ToCStringLen2(self.0, &mut length, string, false);
            if bytes.is_null() {
                return Err(Thrown);
            }
            let text = decode(std::slice::from_raw_parts(bytes.cast(), length as _));
            qjs::JS_FreeCString(self.0, bytes);
            Ok(text)
        }
    }

    /// Takes the waiting exception.
    pub fn stop(self, _: Thrown) -> Stop {
        // SAFETY: the context is live.
        let thrown = unsafe { qjs::JS_GetException(self.0) };
        Stop::threw(
            |key| match self.to_host(self.member(thrown, &CString::new(key).ok()?).ok()?) {
                Ok(Value::Text(text)) => Some(text),
                _ => None,
            },
        )
    }
}

/// QuickJS writes half a surrogate pair as three bytes. They must become one character, or offsets would shift.
fn decode(bytes: &[u8]) -> Arc<str> {
    str::from_utf8(bytes).map(Arc::from).unwrap_or_else(|_| {
        let pieces = bytes.utf8_chunks().flat_map(|it| {
            [
                it.valid(),
                if it.invalid() == [0xed] {
                    "\u{fffd}"
                } else {
                    ""
                },
            ]
        });
        pieces.collect::<String>().into()
    })
}
