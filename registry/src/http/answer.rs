//! What a registry's answer means: a value, or the error that its status stands for.

use serde::de::DeserializeOwned;
use serde_json::Value;
use wa_common::text::shorten;

use crate::{RegistryError, Result};

pub(crate) struct HttpAnswer {
    pub status: u16,
    /// The seconds of the `Retry-After` header.
    pub retry_after: Option<u64>,
    /// None when the body is not JSON.
    pub body: Option<Value>,
}

impl HttpAnswer {
    /// The body of a success, or else the error that the status means.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        if !(200..300).contains(&self.status) {
            return Err(self.error());
        }
        self.parse_body()
    }

    /// The body, whatever the status is.
    pub fn parse_body<T: DeserializeOwned>(&self) -> Result<T> {
        let Some(body) = &self.body else {
            return Err(self.unreadable("not with JSON: that may be a proxy's page"));
        };
        T::deserialize(body).map_err(|cause| {
            let cause = shorten(&cause.to_string(), 200);
            self.unreadable(&format!("with something unexpected: {cause}"))
        })
    }

    fn unreadable(&self, how: &str) -> RegistryError {
        RegistryError::NoAnswer(format!("the registry answered {}, but {how}", self.status))
    }

    fn error(&self) -> RegistryError {
        let message = match &self.body {
            Some(body) => shorten(body["error"].as_str().unwrap_or("it gave no reason"), 2_000),
            None => "the answer is no JSON, and may be a proxy's page".to_owned(),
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
                body: None,
            };
            let error = without_json.parse::<Value>().unwrap_err();
            assert_eq!(error.diagnostic().code, code, "{status}");
            assert!(!error.is_wrong_call());
        }
    }
}
