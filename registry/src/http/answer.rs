//! What a registry's answer means: a value, or the error that its status stands for.

use serde::de::DeserializeOwned;
use wa_common::text::shorten;

use crate::wire::ErrorBody;
use crate::{RegistryError, Result, Token, bounded_json};

pub(crate) struct HttpAnswer {
    pub status: u16,
    /// The seconds of the `Retry-After` header.
    pub retry_after: Option<u64>,
    pub body: Vec<u8>,
    /// The token to hide in the body's texts.
    pub token: Option<Token>,
}

impl HttpAnswer {
    /// The body of a success, or else the error that the status means.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        if !(200..300).contains(&self.status) {
            return Err(self.error());
        }
        // A gateway on the way may answer 200 with an error of its own.
        if let Some(message) = self.stated_error()? {
            return Err(self.unexpected(&format!("with the error: {message}")));
        }
        self.parse_body()
    }

    /// The body, whatever the status is.
    pub fn parse_body<T: DeserializeOwned>(&self) -> Result<T> {
        if !self.has_object() {
            return Err(self.unexpected("not with JSON that wa knows: that may be a proxy's page"));
        }
        bounded_json::read_answer(&self.body, self.token.as_ref()).map_err(|cause| {
            let cause = shorten(&cause.to_string(), 200);
            self.unexpected(&format!("with something unexpected: {cause}"))
        })
    }

    /// Every answer of a registry is an object. serde would also read a list as a struct.
    pub fn has_object(&self) -> bool {
        self.body.trim_ascii_start().starts_with(b"{")
    }

    pub fn unexpected(&self, how: &str) -> RegistryError {
        RegistryError::NoAnswer(format!("the registry returned {}, but {how}", self.status))
    }

    fn stated_error(&self) -> Result<Option<String>> {
        let body: ErrorBody = self.parse_body()?;
        Ok(body.error.map(|message| shorten(&message, 2_000)))
    }

    fn error(&self) -> RegistryError {
        let message = match self.stated_error() {
            Ok(Some(message)) => message,
            Ok(None) => "it gave no reason".to_owned(),
            Err(_) => "the response is not JSON, and may be a proxy's page".to_owned(),
        };
        match self.status {
            401 => RegistryError::SignedOut,
            429 => RegistryError::TooManyRequests {
                message,
                retry_after: self.retry_after,
            },
            status @ 300..=399 => RegistryError::Redirected(status),
            status => RegistryError::Answered { status, message },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codes;

    #[test]
    fn each_failing_status_has_its_code() {
        for (status, code) in [
            (200, codes::REGISTRY_FAILED),
            (307, codes::REGISTRY_REFUSED),
            (401, codes::NOT_SIGNED_IN),
            (403, codes::REGISTRY_REFUSED),
            (429, codes::REGISTRY_BUSY),
            (500, codes::REGISTRY_FAILED),
            (503, codes::REGISTRY_BUSY),
        ] {
            let without_json = HttpAnswer {
                status,
                retry_after: None,
                body: Vec::new(),
                token: None,
            };
            let error = without_json.parse::<serde_json::Value>().unwrap_err();
            assert_eq!(error.diagnostic().code, code, "{status}");
            assert!(!error.is_usage_error());
        }
    }
}
