//! Reads JSON from outside in bounded memory, whatever its shape.
//!
//! A list of three-byte items can take a hundred times its size once it is parsed. So this stands
//! between serde_json and the type that is read, counts every value that the type keeps, and looks
//! at every text. Unknown fields are skipped, and cost nothing.

use std::cell::Cell;
use std::fmt;

use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor,
};
use wa_common::text::shorten;

use crate::Token;

/// The size of an upload at its limits, with every character escaped.
pub(crate) const MAX_JSON_BYTES: usize = 20 << 20;
/// Enough for a history of 60,000 changed files.
const MAX_ANSWER_VALUES: usize = 200_000;
const MAX_STORED_VALUES: usize = 50_000;
/// No file of an upload is larger.
const MAX_EXACT_TEXT_LENGTH: usize = 2 << 20;
const MAX_SHOWN_TEXT_LENGTH: usize = 16_000;
const MAX_SHOWN_BYTES: usize = 4 << 20;

/// Reads a server's answer. Its texts may be printed, so they are shortened and `token` is hidden
/// in them. Only a map, which is a revision's files, stays exactly as it is.
pub(crate) fn read_answer<T: DeserializeOwned>(
    json: &[u8],
    token: Option<&Token>,
) -> serde_json::Result<T> {
    read(json, MAX_ANSWER_VALUES, Texts::Shown(token))
}

/// Reads a stored file, with every text exactly as it is.
pub(crate) fn read_stored<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    read(json, MAX_STORED_VALUES, Texts::Exact)
}

fn read<T: DeserializeOwned>(
    json: &[u8],
    most_values: usize,
    texts: Texts,
) -> serde_json::Result<T> {
    let budget = Budget {
        values: Cell::new(most_values),
        shown_bytes: Cell::new(MAX_SHOWN_BYTES),
    };
    let rules = Rules {
        budget: &budget,
        texts,
    };
    let mut parser = serde_json::Deserializer::from_slice(json);
    let value = T::deserialize(rules.around(&mut parser))?;
    parser.end()?;
    Ok(value)
}

/// What may still be read.
struct Budget {
    values: Cell<usize>,
    shown_bytes: Cell<usize>,
}

fn spend<E: Error>(left: &Cell<usize>, amount: usize) -> Result<(), E> {
    let Some(rest) = left.get().checked_sub(amount) else {
        return Err(E::custom("it holds more than wa can read"));
    };
    left.set(rest);
    Ok(())
}

#[derive(Clone, Copy)]
enum Texts<'a> {
    Exact,
    Shown(Option<&'a Token>),
}

#[derive(Clone, Copy)]
struct Rules<'a> {
    budget: &'a Budget,
    texts: Texts<'a>,
}

impl<'a> Rules<'a> {
    fn around<T>(self, inner: T) -> Bounded<'a, T> {
        Bounded { inner, rules: self }
    }
}

/// Each of serde's parts (a deserializer, a visitor, a seed, a list, a map) is wrapped in this, and
/// wraps the parts that it hands on, so that the rules reach every depth.
struct Bounded<'a, T> {
    inner: T,
    rules: Rules<'a>,
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Bounded<'_, D> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        spend(&self.rules.budget.values, 1)?;
        self.inner.deserialize_any(self.rules.around(visitor))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.inner.deserialize_ignored_any(visitor)
    }

    /// A field's name is not kept.
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.inner.deserialize_identifier(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.inner.deserialize_option(self.rules.around(visitor))
    }

    fn deserialize_map<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, D::Error> {
        self.rules.texts = Texts::Exact;
        self.deserialize_any(visitor)
    }

    /// The enums of a registry are all plain names.
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        let name: String = serde::Deserialize::deserialize(self)?;
        visitor.visit_enum(serde::de::value::StringDeserializer::new(name))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct struct
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Bounded<'_, V> {
    type Value = V::Value;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.inner.expecting(out)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<V::Value, E> {
        if text.len() > MAX_EXACT_TEXT_LENGTH {
            let most = MAX_EXACT_TEXT_LENGTH >> 20;
            return Err(E::custom(format!("a text is longer than {most} MiB")));
        }
        let shown = match self.rules.texts {
            Texts::Exact => return self.inner.visit_str(text),
            Texts::Shown(Some(token)) => shorten(&token.hidden_in(text), MAX_SHOWN_TEXT_LENGTH),
            Texts::Shown(None) => shorten(text, MAX_SHOWN_TEXT_LENGTH),
        };
        spend(&self.rules.budget.shown_bytes, shown.len())?;
        self.inner.visit_string(shown)
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<V::Value, E> {
        self.inner.visit_bool(value)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<V::Value, E> {
        self.inner.visit_i64(value)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<V::Value, E> {
        self.inner.visit_u64(value)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<V::Value, E> {
        self.inner.visit_f64(value)
    }

    fn visit_unit<E: Error>(self) -> Result<V::Value, E> {
        self.inner.visit_unit()
    }

    fn visit_none<E: Error>(self) -> Result<V::Value, E> {
        self.inner.visit_none()
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<V::Value, D::Error> {
        self.inner.visit_some(self.rules.around(from))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<V::Value, A::Error> {
        self.inner.visit_seq(self.rules.around(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<V::Value, A::Error> {
        self.inner.visit_map(self.rules.around(members))
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Bounded<'_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<S::Value, D::Error> {
        self.inner.deserialize(self.rules.around(from))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Bounded<'_, A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.inner.next_element_seed(self.rules.around(seed))
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Bounded<'_, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.inner.next_key_seed(self.rules.around(seed))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.next_value_seed(self.rules.around(seed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::{History, Revision};

    #[test]
    fn a_token_is_hidden_everywhere_but_in_the_files_of_a_revision() {
        let token = Token::new("sesame").unwrap();
        let json = br#"{ "id": "no ses\u0061me", "files": { "b": "sesame" } }"#;
        let revision: Revision = read_answer(json, Some(&token)).unwrap();
        assert_eq!(revision.id.unwrap(), "no [token]");
        assert_eq!(&*revision.files["b"], "sesame");
    }

    #[test]
    fn only_values_that_are_kept_count() {
        let many = vec!["{}"; MAX_ANSWER_VALUES].join(",");
        let unknown = format!(r#"{{ "history": [{{ "later": [{many}] }}] }}"#);
        let read: History = read_answer(unknown.as_bytes(), None).unwrap();
        assert_eq!(read.history.len(), 1);

        let known = format!(r#"{{ "history": [{many}] }}"#);
        let error = read_answer::<History>(known.as_bytes(), None).unwrap_err();
        assert!(error.to_string().contains("more than wa can read"));
        assert!(read_stored::<serde_json::Value>(known.as_bytes()).is_err());
    }

    #[test]
    fn a_long_text_is_shortened_unless_it_is_a_file() {
        let long = "a".repeat(MAX_EXACT_TEXT_LENGTH);
        let json = format!(r#"{{ "id": "{long}", "files": {{ "b": "{long}" }} }}"#);
        let revision: Revision = read_answer(json.as_bytes(), None).unwrap();
        assert!(revision.id.unwrap().len() < 2 * MAX_SHOWN_TEXT_LENGTH);
        assert_eq!(revision.files["b"].len(), long.len());
    }
}
