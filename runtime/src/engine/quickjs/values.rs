//! Carries values between an isolate (the guest) and the host.

use std::slice;
use std::sync::Arc;

use rquickjs::qjs::{self, JSValue};

use super::context::{EngineContext, JsResult, PendingException};
use crate::engine::Value;

/// The first of the three bytes that QuickJS writes for half a surrogate pair.
const SURROGATE_START: u8 = 0xed;

pub(super) fn to_guest(context: EngineContext, value: &Value) -> JsResult<JSValue> {
    match value {
        Value::Undefined | Value::Other(_) => Ok(qjs::JS_UNDEFINED),
        Value::Null => Ok(qjs::JS_NULL),
        Value::Bool(true) => Ok(qjs::JS_TRUE),
        Value::Bool(false) => Ok(qjs::JS_FALSE),
        Value::Number(number) => Ok(qjs::JS_NewFloat64(*number)),
        Value::Text(text) => context.string(text),
        Value::Lines(text) => {
            let mut lines = Vec::new();
            for line in text.split('\n') {
                lines.push(context.string(line)?);
            }
            context.list(&lines)
        }
    }
}

/// Copies one of the context's live values. No script runs for that, not even a `toString`.
pub(super) fn to_host(context: EngineContext, value: JSValue) -> JsResult<Value> {
    // SAFETY: the value is live, and each payload is read under its own tag.
    let copy = unsafe {
        match qjs::JS_VALUE_GET_NORM_TAG(value) {
            qjs::JS_TAG_UNDEFINED => Value::Undefined,
            qjs::JS_TAG_NULL => Value::Null,
            qjs::JS_TAG_BOOL => Value::Bool(qjs::JS_VALUE_GET_BOOL(value)),
            qjs::JS_TAG_INT => Value::Number(qjs::JS_VALUE_GET_INT(value).into()),
            qjs::JS_TAG_FLOAT64 => Value::Number(qjs::JS_VALUE_GET_FLOAT64(value)),
            qjs::JS_TAG_STRING | qjs::JS_TAG_STRING_ROPE => Value::Text(copy_text(context, value)?),
            qjs::JS_TAG_SYMBOL => Value::SYMBOL,
            qjs::JS_TAG_BIG_INT | qjs::JS_TAG_SHORT_BIG_INT => Value::BIG_INT,
            _ if qjs::JS_IsFunction(context.raw(), value) => Value::FUNCTION,
            _ if qjs::JS_IsArray(value) => Value::LIST,
            _ => Value::OBJECT,
        }
    };
    Ok(copy)
}

fn copy_text(context: EngineContext, string: JSValue) -> JsResult<Arc<str>> {
    let mut length = 0;
    // SAFETY: the string is live, and the pointer is to a local.
    let bytes = unsafe { qjs::JS_ToCStringLen2(context.raw(), &mut length, string, false) };
    if bytes.is_null() {
        return Err(PendingException);
    }
    // SAFETY: the engine has returned `length` bytes, and they are copied before they are freed.
    unsafe {
        let text = decode(slice::from_raw_parts(bytes.cast(), length as _));
        qjs::JS_FreeCString(context.raw(), bytes);
        Ok(text)
    }
}

/// Half a surrogate pair must become one U+FFFD, or the offsets after it would shift.
/// `String::from_utf8_lossy` would make three.
fn decode(bytes: &[u8]) -> Arc<str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        if chunk.invalid() == [SURROGATE_START] {
            text.push(char::REPLACEMENT_CHARACTER);
        }
    }
    text.into()
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn each_half_of_a_surrogate_pair_becomes_one_character() {
        assert_eq!(&*decode(b"a\xed\xa0\xbdb"), "a\u{fffd}b");
        assert_eq!(&*decode(b"\xed\xb8\x80\xed\xa0\xbd"), "\u{fffd}\u{fffd}");
    }

    #[test]
    fn a_letter_that_starts_like_a_surrogate_is_kept() {
        assert_eq!(&*decode(b"\xed\x95\x9c\xed\xa0\xbd"), "한\u{fffd}");
    }
}
