//! The values that cross between an isolate and the host.

use std::fmt;
use std::sync::Arc;

use wa_common::text;

/// How much of a text a message shows, in UTF-16 units.
const MAX_SHOWN_LENGTH: usize = 60;
/// JavaScript writes a number of this size or more with an exponent.
const EXPONENT_FROM: f64 = 1e21;

/// What crosses between an isolate and the host: primitives, and the kind of anything else.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    /// Half a surrogate pair arrives as one U+FFFD.
    Text(Arc<str>),
    /// Enters an isolate as the list that `text.split("\n")` gives. The host splits several times
    /// quicker than a script does.
    Lines(Arc<str>),
    /// The kind of a value that cannot cross, in words for a message: "an object", "a list",
    /// "a function", "a symbol" or "a BigInt". It enters an isolate as `undefined`.
    Other(&'static str),
}

impl Value {
    pub(super) const OBJECT: Self = Self::Other("an object");
    pub(super) const LIST: Self = Self::Other("a list");
    pub(super) const FUNCTION: Self = Self::Other("a function");
    pub(super) const SYMBOL: Self = Self::Other("a symbol");
    pub(super) const BIG_INT: Self = Self::Other("a BigInt");

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The number, if it is whole and not negative.
    pub fn whole(&self) -> Option<usize> {
        match *self {
            Self::Number(number) if number.fract() == 0.0 && number >= 0.0 => Some(number as usize),
            _ => None,
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Undefined => out.write_str("undefined"),
            Self::Null => out.write_str("null"),
            Self::Bool(flag) => flag.fmt(out),
            Self::Number(number) if number.abs() >= EXPONENT_FROM => write!(out, "{number:e}"),
            Self::Number(number) => number.fmt(out),
            Self::Text(full) => {
                out.write_str(&text::quoted(&text::shorten(full, MAX_SHOWN_LENGTH)))
            }
            Self::Lines(_) => Self::LIST.fmt(out),
            Self::Other(kind) => out.write_str(kind),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_number_that_can_count_is_whole() {
        assert_eq!(Value::Number(0.0).whole(), Some(0));
        assert_eq!(Value::Number(7.0).whole(), Some(7));
        for number in [-1.0, 1.5, f64::NAN, f64::INFINITY] {
            assert_eq!(Value::Number(number).whole(), None, "{number}");
        }
        assert_eq!(Value::from("7").whole(), None);
    }

    #[test]
    fn a_value_is_shown_briefly() {
        assert_eq!(Value::Number(1.5).to_string(), "1.5");
        assert_eq!(Value::Number(-1e300).to_string(), "-1e300");
        assert_eq!(Value::from("a\nb").to_string(), r#""a\nb""#);
        assert_eq!(Value::Lines("a\nb".into()).to_string(), "a list");
        let long = Value::from("x".repeat(61));
        assert_eq!(long.to_string(), format!("\"{}…\"", "x".repeat(60)));
    }
}
