//! Carries values between an isolate and the host.

use deno_core::v8;

use crate::engine::Value;

/// `None` when a text does not fit.
pub fn to_guest<'s>(
    scope: &v8::PinScope<'s, '_>,
    value: &Value,
) -> Option<v8::Local<'s, v8::Value>> {
    Some(match value {
        Value::Undefined | Value::Other(_) => v8::undefined(scope).into(),
        Value::Null => v8::null(scope).into(),
        Value::Bool(it) => v8::Boolean::new(scope, *it).into(),
        Value::Number(it) => v8::Number::new(scope, *it).into(),
        Value::Text(it) => v8::String::new(scope, it)?.into(),
        Value::Lines(it) => {
            let lines = it
                .split('\n')
                .map(|line| Some(v8::String::new(scope, line)?.into()));
            v8::Array::new_with_elements(scope, &lines.collect::<Option<Vec<_>>>()?).into()
        }
    })
}

pub fn to_host(scope: &v8::PinScope<'_, '_>, value: v8::Local<'_, v8::Value>) -> Value {
    if let Ok(text) = value.try_cast::<v8::String>() {
        return decode(scope, text).into();
    }
    if let Ok(number) = value.try_cast::<v8::Number>() {
        return Value::Number(number.value());
    }
    match value {
        it if it.is_undefined() => Value::Undefined,
        it if it.is_null() => Value::Null,
        it if it.is_boolean() => Value::Bool(it.is_true()),
        it if it.is_array() => Value::Other("a list"),
        it if it.is_function() => Value::Other("a function"),
        it if it.is_symbol() => Value::Other("a symbol"),
        it if it.is_big_int() => Value::Other("a BigInt"),
        _ => Value::Other("an object"),
    }
}

/// On the QuickJS backend, only this way of reading makes one U+FFFD of half a surrogate pair, and not three.
fn decode(scope: &v8::PinScope<'_, '_>, text: v8::Local<'_, v8::String>) -> String {
    let mut bytes = vec![0; text.utf8_length(scope)];
    let written = text.write_utf8_v2(scope, &mut bytes, v8::WriteFlags::kReplaceInvalidUtf8, None);
    bytes.truncate(written);
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}
