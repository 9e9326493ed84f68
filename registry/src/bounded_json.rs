//! Reads JSON from a server or a stored file in bounded memory.

use serde::de::{DeserializeOwned, Error};
use serde_json::Value;
use wa_common::json::{self, MAX_VALUES};
use wa_common::text::shorten;

use crate::Token;

/// The size of an upload at its limits, with every character escaped.
pub(crate) const MAX_JSON_BYTES: usize = 20 << 20;
const MAX_SHOWN_TEXT_LENGTH: usize = 16_000;

/// Reads a server's answer. Its texts may be printed, so they are shortened and `token` is hidden
/// in them. Only a revision's files stay exactly as they are.
pub(crate) fn read_answer<T: DeserializeOwned>(
    bytes: &[u8],
    token: Option<&Token>,
) -> serde_json::Result<T> {
    let mut answer: serde_json::Map<String, Value> = read_exactly(bytes)?;
    for (key, member) in &mut answer {
        if key != "files" || !member.is_object() {
            make_printable(member, token);
        }
    }
    T::deserialize(Value::Object(answer))
}

pub(crate) fn read_exactly<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    if json::has_too_many_values(bytes) {
        return Err(Error::custom(format!(
            "it has more than {MAX_VALUES} JSON values"
        )));
    }
    serde_json::from_slice(bytes)
}

fn make_printable(value: &mut Value, token: Option<&Token>) {
    match value {
        Value::String(text) => {
            let hidden = token.map(|token| token.hidden_in(text));
            *text = shorten(hidden.as_ref().unwrap_or(text), MAX_SHOWN_TEXT_LENGTH);
        }
        Value::Array(all) => all.iter_mut().for_each(|one| make_printable(one, token)),
        Value::Object(all) => all.values_mut().for_each(|one| make_printable(one, token)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::Revision;

    #[test]
    fn a_token_is_hidden_everywhere_but_in_the_files_of_a_revision() {
        let token = Token::new("sesame").unwrap();
        let json = br#"{ "id": "no ses\u0061me", "files": { "b": "sesame" } }"#;
        let revision: Revision = read_answer(json, Some(&token)).unwrap();
        assert_eq!(revision.id.unwrap(), "no [token]");
        assert_eq!(&*revision.files["b"], "sesame");
    }

    #[test]
    fn a_long_text_is_shortened_unless_it_is_a_file() {
        let long = "a".repeat(3 * MAX_SHOWN_TEXT_LENGTH);
        let json = format!(r#"{{ "id": "{long}", "files": {{ "b": "{long}" }} }}"#);
        let revision: Revision = read_answer(json.as_bytes(), None).unwrap();
        assert!(revision.id.unwrap().len() < 2 * MAX_SHOWN_TEXT_LENGTH);
        assert_eq!(revision.files["b"].len(), long.len());
    }
}
