//! Sends one request, and reads its answer within the limits of time and size.

use std::io::{ErrorKind, Read};
use std::time::Duration;

use serde::Serialize;
use ureq::http::{Method, Request, Response};
use ureq::{Agent, Body, Timeout};

use super::answer::HttpAnswer;
use super::{proxy, tls};
use crate::bounded_json::MAX_JSON_BYTES;
use crate::settings::variable;
use crate::{RegistryError, Result, Token, Url};

const USUAL_TIMEOUT: Duration = Duration::from_secs(20);

pub(crate) struct HttpRequest {
    method: Method,
    /// The path and the query, such as `/api/me`.
    route: String,
    json: Option<String>,
    pub timeout: Duration,
}

impl HttpRequest {
    pub fn get(route: impl Into<String>) -> Self {
        Self::new(Method::GET, route.into())
    }

    pub fn post(route: impl Into<String>) -> Self {
        Self::new(Method::POST, route.into())
    }

    fn new(method: Method, route: String) -> Self {
        Self {
            method,
            route,
            json: None,
            timeout: USUAL_TIMEOUT,
        }
    }

    pub fn json(mut self, body: &impl Serialize) -> Self {
        let json = serde_json::to_string(body).expect("a request's body has only text as keys");
        self.json = Some(json);
        self
    }

    /// Any status is an answer. An error means that no whole answer came.
    pub(super) fn send_once(
        &self,
        url: &Url,
        token: Option<&Token>,
        timeout: Duration,
    ) -> Result<HttpAnswer> {
        let explain = |cause| network_error(&cause, url, timeout);
        let agent = agent(url, timeout)?;
        let mut response = self.run(&agent, url, token).map_err(explain)?;
        let Some(bytes) = read_capped(response.body_mut()).map_err(explain)? else {
            return Err(RegistryError::NoAnswer(format!(
                "the registry's response is too large: more than {} MiB",
                MAX_JSON_BYTES >> 20
            )));
        };
        Ok(HttpAnswer {
            status: response.status().as_u16(),
            retry_after: retry_after(&response),
            body: bytes,
            token: None,
        })
    }

    fn run(
        &self,
        agent: &Agent,
        url: &Url,
        token: Option<&Token>,
    ) -> Result<Response<Body>, ureq::Error> {
        let mut request = Request::builder()
            .method(&self.method)
            .uri(format!("{url}{}", self.route))
            .header("accept", "application/json");
        if let Some(token) = token {
            request = request.header("authorization", format!("Bearer {}", token.secret()));
        }
        if self.json.is_some() {
            request = request.header("content-type", "application/json");
        }
        if self.method == Method::GET {
            agent.run(request.body(())?)
        } else {
            agent.run(request.body(self.json.as_deref().unwrap_or_default())?)
        }
    }
}

fn agent(url: &Url, timeout: Duration) -> Result<Agent> {
    let proxy = proxy::choose(url, variable)?;
    let mut config = Agent::config_builder();
    if url.is_https() || proxy.is_some() {
        config = config.tls_config(tls::config()?);
    }
    let config = config
        .proxy(proxy)
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_connect(Some(timeout / 2))
        .timeout_global(Some(timeout))
        .user_agent(concat!("wa/", env!("CARGO_PKG_VERSION")))
        .build();
    Ok(config.new_agent())
}

/// None when the body is larger than [`MAX_JSON_BYTES`].
fn read_capped(body: &mut Body) -> Result<Option<Vec<u8>>, ureq::Error> {
    let max = MAX_JSON_BYTES as u64;
    if body.content_length().is_some_and(|length| length > max) {
        return Ok(None);
    }
    // Room that is never written to costs no memory, and growing would leave copies behind.
    let mut bytes = Vec::with_capacity(MAX_JSON_BYTES + 1);
    body.as_reader().take(max + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_JSON_BYTES {
        return Ok(None);
    }
    Ok(Some(bytes))
}

fn retry_after(response: &Response<Body>) -> Option<u64> {
    let header = response.headers().get("retry-after")?.to_str().ok()?;
    header.trim().parse().ok()
}

/// Tells a request that never left (`Unreachable`) from one whose answer was lost (`NoAnswer`).
fn network_error(cause: &ureq::Error, url: &Url, timeout: Duration) -> RegistryError {
    use ureq::Error;
    match cause {
        Error::Timeout(Timeout::Connect | Timeout::Resolve) => {
            RegistryError::Unreachable(format!("{url}: connecting timed out"))
        }
        Error::Timeout(_) | Error::BodyStalled => RegistryError::NoAnswer(format!(
            "the request timed out: no complete response came in {} s",
            timeout.as_secs()
        )),
        Error::Io(error) if is_cut_connection(error.kind()) => RegistryError::NoAnswer(
            "the connection was cut before the registry had responded".to_owned(),
        ),
        Error::Io(error) if tls::is_untrusted(error) => {
            RegistryError::Untrusted(format!("{url}: {error}"))
        }
        Error::Protocol(_) | Error::LargeResponseHeader(..) | Error::Decompress(..) => {
            RegistryError::NoAnswer(format!("the registry's response is broken: {cause}"))
        }
        _ => RegistryError::Unreachable(format!("{url}: {cause}")),
    }
}

fn is_cut_connection(kind: ErrorKind) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    matches!(
        kind,
        BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof
    )
}
