//! The registry over HTTP.

use std::io::Read;
use std::sync::OnceLock;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use ureq::http::Request;
use ureq::{Agent, Proxy, Timeout};
use wa_bundler::Visibility;
use wa_common::text::shorten;

use crate::json_file::LARGEST_JSON;
use crate::{PrincipleName, Registry, RegistryError, Result, Url, wire};

const TIMEOUT: Duration = Duration::from_secs(20);
/// The server reruns the tests before it answers.
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(45);
/// In seconds. 502 and 503 mean that nothing was processed, so they alone are tried again.
const RETRY_AFTER: [u64; 3] = [1, 2, 4];
/// Shorter tokens are no secrets, and hiding them would garble ordinary words.
const SHORTEST_SECRET: usize = 6;

/// It has neither `Debug` nor `Display`, so it cannot be printed by accident.
pub struct Token(String);

impl Token {
    pub fn new(text: &str) -> Result<Self> {
        let text = text.trim();
        if !text.is_empty() && text.bytes().all(|it| it.is_ascii_graphic()) {
            Ok(Self(text.to_owned()))
        } else {
            Err(RegistryError::BadToken)
        }
    }

    pub(crate) fn secret(&self) -> &str {
        &self.0
    }

    /// A server may echo the token in any text. A revision's files are not output, and must stay as they are.
    fn hide_in(&self, value: &mut Value) {
        match value {
            Value::String(text) if self.0.len() >= SHORTEST_SECRET => {
                *text = text.replace(&self.0, "[token]")
            }
            Value::Array(items) => items.iter_mut().for_each(|it| self.hide_in(it)),
            Value::Object(members) => {
                members
                    .iter_mut()
                    .filter(|(key, it)| *key != "files" || !it.is_object())
                    .for_each(|(_, it)| self.hide_in(it));
            }
            _ => {}
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Anonymous,
    /// With the token, if there is one and it may travel.
    Optional,
    Required,
}

pub(crate) struct Answer {
    pub status: u16,
    pub retry_after: Option<u64>,
    /// None when it is no JSON.
    body: Option<Value>,
}

impl Answer {
    /// The body of a success, or else the error that the status means.
    pub fn parse<T: DeserializeOwned>(self) -> Result<T> {
        if !(200..300).contains(&self.status) {
            return Err(self.error());
        }
        self.body()
    }

    fn body<T: DeserializeOwned>(self) -> Result<T> {
        let strange = |why: &str| {
            RegistryError::NoAnswer(format!("the registry answered {}, but {why}", self.status))
        };
        let body = self
            .body
            .as_ref()
            .ok_or_else(|| strange("not with JSON: that may be a proxy's page"))?;
        T::deserialize(body).map_err(|it| {
            strange(&format!(
                "with something unexpected: {}",
                shorten(&it.to_string(), 200)
            ))
        })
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

pub struct HttpRegistry {
    pub(crate) url: Url,
    token: Option<Token>,
    handle: OnceLock<String>,
    timeout: Option<Duration>,
}

impl HttpRegistry {
    pub(crate) fn new(
        url: &Url,
        token: Option<Token>,
        handle: Option<&str>,
        timeout: Option<Duration>,
    ) -> Self {
        Self {
            url: url.clone(),
            token,
            handle: handle.map_or_else(OnceLock::new, |it| it.to_owned().into()),
            timeout,
        }
    }

    /// Fails unless there is a token that may travel to the registry.
    pub fn check_signed_in(&self) -> Result<()> {
        self.required_token().map(drop)
    }

    fn required_token(&self) -> Result<&Token> {
        let token = self
            .token
            .as_ref()
            .ok_or_else(|| RegistryError::NoToken(self.url.to_string()))?;
        if self.url.is_private() {
            Ok(token)
        } else {
            Err(RegistryError::Insecure(self.url.to_string()))
        }
    }

    /// Asks the registry, so it also shows whether the token still works.
    pub fn me(&self) -> Result<String> {
        #[derive(serde::Deserialize)]
        struct Me {
            handle: String,
        }
        self.request("GET", "/api/me", None, Access::Required, TIMEOUT)?
            .parse::<Me>()
            .map(|it| it.handle)
    }

    pub(crate) fn post(&self, route: &str, body: Option<&Value>, access: Access) -> Result<Answer> {
        self.request("POST", route, body, access, TIMEOUT)
    }

    fn request(
        &self,
        method: &str,
        route: &str,
        body: Option<&Value>,
        access: Access,
        timeout: Duration,
    ) -> Result<Answer> {
        let token = match access {
            Access::Anonymous => None,
            Access::Optional => self.required_token().ok(),
            Access::Required => Some(self.required_token()?),
        };
        let mut waits = RETRY_AFTER.into_iter();
        loop {
            let answer = self.send(method, route, body, token, self.timeout.unwrap_or(timeout))?;
            match waits.next().filter(|_| matches!(answer.status, 502 | 503)) {
                Some(seconds) => std::thread::sleep(Duration::from_secs(seconds)),
                None => return Ok(answer),
            }
        }
    }

    fn send(
        &self,
        method: &str,
        route: &str,
        body: Option<&Value>,
        token: Option<&Token>,
        timeout: Duration,
    ) -> Result<Answer> {
        // A proxy would carry a token for this machine elsewhere, as plain HTTP.
        let proxy = Proxy::try_from_env().filter(|_| !self.url.is_loopback);
        let config = Agent::config_builder()
            .proxy(proxy)
            .max_redirects(0)
            .http_status_as_error(false);
        let config = config
            .timeout_connect(Some(timeout / 2))
            .timeout_global(Some(timeout));
        let agent = config
            .user_agent(concat!("wa/", env!("CARGO_PKG_VERSION")))
            .build()
            .new_agent();

        let mut request = Request::builder()
            .method(method)
            .uri(format!("{}{route}", self.url))
            .header("accept", "application/json");
        if let Some(token) = token {
            request = request.header("authorization", format!("Bearer {}", token.secret()));
        }
        if body.is_some() {
            request = request.header("content-type", "application/json");
        }
        let sent = match method {
            "GET" => request.body(()).map(|it| agent.run(it)),
            _ => request
                .body(body.map(Value::to_string).unwrap_or_default())
                .map(|it| agent.run(it)),
        };
        let failed = |cause: ureq::Error| self.failure(cause, timeout);
        let mut response = sent.map_err(|it| failed(it.into()))?.map_err(failed)?;

        let too_large = || {
            RegistryError::NoAnswer(format!(
                "the registry's answer is too large: more than {} MiB",
                LARGEST_JSON >> 20
            ))
        };
        if response
            .body()
            .content_length()
            .is_some_and(|it| it > LARGEST_JSON as u64)
        {
            return Err(too_large());
        }
        let mut bytes = Vec::new();
        response
            .body_mut()
            .as_reader()
            .take(LARGEST_JSON as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(|it| failed(it.into()))?;
        if bytes.len() > LARGEST_JSON {
            return Err(too_large());
        }
        let mut body: Option<Value> = serde_json::from_slice(&bytes).ok();
        self.token
            .iter()
            .zip(&mut body)
            .for_each(|(token, body)| token.hide_in(body));
        let retry_after = response
            .headers()
            .get("retry-after")
            .and_then(|it| it.to_str().ok()?.trim().parse().ok());
        Ok(Answer {
            status: response.status().as_u16(),
            retry_after,
            body,
        })
    }

    /// Tells a request that never left from one whose answer was lost.
    fn failure(&self, cause: ureq::Error, timeout: Duration) -> RegistryError {
        use std::io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
        use ureq::Error as Ureq;
        match &cause {
            Ureq::Timeout(Timeout::Connect | Timeout::Resolve) => {
                RegistryError::Unreachable(format!("{}: connecting timed out", self.url))
            }
            Ureq::Timeout(_) | Ureq::BodyStalled => RegistryError::NoAnswer(format!(
                "the request timed out: no whole answer came in {} s",
                timeout.as_secs()
            )),
            Ureq::Io(io)
                if matches!(
                    io.kind(),
                    BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof
                ) =>
            {
                RegistryError::NoAnswer(
                    "the connection was cut before the registry had answered".to_owned(),
                )
            }
            Ureq::Protocol(_) | Ureq::LargeResponseHeader(..) | Ureq::Decompress(..) => {
                RegistryError::NoAnswer(format!("the registry's answer is broken: {cause}"))
            }
            _ => RegistryError::Unreachable(format!("{}: {cause}", self.url)),
        }
    }

    /// A route of one principle. `what` names it if the registry does not know it.
    fn principle<T: DeserializeOwned>(
        &self,
        name: &PrincipleName,
        route: &str,
        post: Option<Option<&Value>>,
        what: String,
    ) -> Result<T> {
        let route = format!("/api/principles/{name}/{route}");
        let answer = match post {
            Some(body) => self.post(&route, body, Access::Required)?,
            None => self.request("GET", &route, None, Access::Optional, TIMEOUT)?,
        };
        if answer.status == 404 {
            Err(RegistryError::NotFound(what))
        } else {
            answer.parse()
        }
    }
}

impl Registry for HttpRegistry {
    fn handle(&self) -> Result<String> {
        let handle = self.handle.get().cloned().map_or_else(|| self.me(), Ok)?;
        Ok(self.handle.get_or_init(|| handle).clone())
    }

    fn upload(&self, draft: &wire::Draft) -> Result<wire::Uploaded> {
        let uploaded = self
            .request(
                "POST",
                "/api/drafts",
                Some(&json!(draft)),
                Access::Required,
                UPLOAD_TIMEOUT,
            )
            .and_then(|answer| match answer.status {
                422 if answer.body.is_some() => answer.body(),
                _ => answer.parse().map(|it| wire::Uploaded {
                    accepted: true,
                    ..it
                }),
            });
        uploaded.map_err(|error| match error {
            RegistryError::NoAnswer(_)
            | RegistryError::Answered {
                status: 500 | 504..,
                ..
            } => RegistryError::MayHaveArrived(Box::new(error)),
            other => other,
        })
    }

    fn history(&self, name: &PrincipleName) -> Result<wire::History> {
        self.principle(name, "history", None, name.to_string())
    }

    fn source(&self, name: &PrincipleName, version: Option<u64>) -> Result<wire::Revision> {
        match version {
            Some(it) => self.principle(
                name,
                &format!("source?version={it}"),
                None,
                format!("{name}@{it}"),
            ),
            None => self.principle(name, "source", None, name.to_string()),
        }
    }

    fn release(&self, name: &PrincipleName) -> Result<wire::Released> {
        self.principle(name, "release", Some(None), name.to_string())
    }

    fn set_visibility(
        &self,
        name: &PrincipleName,
        visibility: Visibility,
    ) -> Result<wire::VisibilityAnswer> {
        self.principle(
            name,
            "visibility",
            Some(Some(&json!({ "visibility": visibility }))),
            name.to_string(),
        )
    }
}
