//! The secret that signs a user in, and keeping it out of all output.

use crate::{RegistryError, Result};

/// Shorter tokens are no secrets, and hiding them would garble ordinary words.
const MIN_SECRET_LENGTH: usize = 6;

/// A token has neither `Debug` nor `Display`, so it cannot be printed by accident.
#[derive(Clone)]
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

    /// A text of a server's answer without the token, since a server may repeat it.
    pub(crate) fn hidden_in(&self, text: &str) -> String {
        if self.0.len() < MIN_SECRET_LENGTH {
            return text.to_owned();
        }
        text.replace(&self.0, "[token]")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_trimmed_and_must_fit_in_a_header() {
        assert_eq!(Token::new(" sesame\r\n").unwrap().secret(), "sesame");
        for text in ["", " ", "two words", "two\nlines", "café"] {
            assert!(Token::new(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_very_short_token_is_not_hidden() {
        let token = Token::new("test").unwrap();
        assert_eq!(token.hidden_in("a test failed"), "a test failed");
    }
}
