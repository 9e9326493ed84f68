//! The secret that signs a user in, and keeping it out of all output.

use serde_json::Value;

use crate::{RegistryError, Result};

/// Shorter tokens are no secrets, and hiding them would garble ordinary words.
const SHORTEST_SECRET: usize = 6;

/// A token has neither `Debug` nor `Display`, so it cannot be printed by accident.
pub struct Token(String);

impl Token {
    pub fn new(text: &str) -> Result<Self> {
        let text = text.trim();
        if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(RegistryError::BadToken);
        }
        Ok(Self(text.to_owned()))
    }

    pub(crate) fn secret(&self) -> &str {
        &self.0
    }

    /// Replaces the token in every text of a server's answer, since a server may repeat it.
    pub(crate) fn hide_in(&self, value: &mut Value) {
        if self.0.len() < SHORTEST_SECRET {
            return;
        }
        match value {
            Value::String(text) => *text = text.replace(&self.0, "[token]"),
            Value::Array(items) => {
                for item in items {
                    self.hide_in(item);
                }
            }
            Value::Object(members) => {
                for (key, member) in members {
                    // A revision's files are not printed, and must stay as they are.
                    let is_revision_files = key == "files" && member.is_object();
                    if !is_revision_files {
                        self.hide_in(member);
                    }
                }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hidden(token: &str, json: &str) -> String {
        let mut value = serde_json::from_str(json).unwrap();
        Token::new(token).unwrap().hide_in(&mut value);
        value.to_string()
    }

    #[test]
    fn a_token_is_trimmed_and_must_fit_in_a_header() {
        assert_eq!(Token::new(" sesame\r\n").unwrap().secret(), "sesame");
        for text in ["", " ", "two words", "two\nlines", "café"] {
            assert!(Token::new(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_token_is_hidden_everywhere_but_in_the_files_of_a_revision() {
        assert_eq!(
            hidden(
                "sesame",
                r#"{"a":[{"files":"no sesame"}],"files":{"b":"sesame"}}"#
            ),
            r#"{"a":[{"files":"no [token]"}],"files":{"b":"sesame"}}"#
        );
    }

    #[test]
    fn a_very_short_token_is_not_hidden() {
        assert_eq!(hidden("test", r#""a test failed""#), r#""a test failed""#);
    }
}
