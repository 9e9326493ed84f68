//! Carries values between an isolate (the guest) and the host.

use deno_core::v8;

use crate::engine::Value;

/// None when a text does not fit.
pub(super) fn to_guest<'s>(
    scope: &v8::PinScope<'s, '_>,
    value: &Value,
) -> Option<v8::Local<'s, v8::Value>> {
    Some(match value {
        Value::Undefined | Value::Other(_) => v8::undefined(scope).into(),
        Value::Null => v8::null(scope).into(),
        Value::Bool(flag) => v8::Boolean::new(scope, *flag).into(),
        Value::Number(number) => v8::Number::new(scope, *number).into(),
        Value::Text(text) => v8::String::new(scope, text)?.into(),
        Value::Lines(text) => {
            let mut lines = Vec::new();
            for line in text.split('\n') {
                lines.push(v8::String::new(scope, line)?.into());
            }
            v8::Array::new_with_elements(scope, &lines).into()
        }
    })
}

pub(super) fn to_host(scope: &v8::PinScope<'_, '_>, value: v8::Local<'_, v8::Value>) -> Value {
    if let Ok(text) = value.try_cast::<v8::String>() {
        decode(scope, text).into()
    } else if let Ok(number) = value.try_cast::<v8::Number>() {
        Value::Number(number.value())
    } else if value.is_undefined() {
        Value::Undefined
    } else if value.is_null() {
        Value::Null
    } else if value.is_boolean() {
        Value::Bool(value.is_true())
    } else if value.is_array() {
        Value::LIST
    } else if value.is_function() {
        Value::FUNCTION
    } else if value.is_symbol() {
        Value::SYMBOL
    } else if value.is_big_int() {
        Value::BIG_INT
    } else {
        Value::OBJECT
    }
}

/// On the QuickJS backend, only this way of reading makes one U+FFFD of half a surrogate pair, and
/// not three.
fn decode(scope: &v8::PinScope<'_, '_>, text: v8::Local<'_, v8::String>) -> String {
    let mut bytes = vec![0; text.utf8_length(scope)];
    let written = text.write_utf8_v2(scope, &mut bytes, v8::WriteFlags::kReplaceInvalidUtf8, None);
    String::from_utf8_lossy(&bytes[..written]).into_owned()
}
