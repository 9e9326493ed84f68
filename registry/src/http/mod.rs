//! The registry over HTTP: its routes, which of them get the token, and when one is tried again.

mod answer;
mod proxy;
mod request;
mod tls;

use std::sync::OnceLock;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wa_bundler::Visibility;

use crate::{PrincipleName, Registry, RegistryError, Result, Token, Url, wire};
use answer::HttpAnswer;
pub(crate) use request::HttpRequest;

/// An upload gets more time than other requests, because the server reruns the tests first.
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(45);
/// The pause before each further try.
const RETRY_PAUSE_SECONDS: [u64; 3] = [1, 2, 4];

/// Whether a request carries the token.
#[derive(Clone, Copy)]
pub(crate) enum Access {
    Anonymous,
    /// The token is sent if there is one and the connection is private.
    Optional,
    Required,
}

#[derive(Deserialize)]
struct Me {
    handle: String,
}

#[derive(Serialize)]
struct VisibilityBody {
    visibility: Visibility,
}

pub struct HttpRegistry {
    pub(crate) url: Url,
    token: Option<Token>,
    /// The user's handle, from the settings or else from the first time that it is asked for.
    handle: OnceLock<String>,
    /// The user's own timeout, which replaces that of every request.
    timeout: Option<Duration>,
}

impl HttpRegistry {
    pub(crate) fn new(
        url: &Url,
        token: Option<Token>,
        handle: Option<&str>,
        timeout: Option<Duration>,
    ) -> Self {
        let handle = match handle {
            Some(handle) => OnceLock::from(handle.to_owned()),
            None => OnceLock::new(),
        };
        Self {
            url: url.clone(),
            token,
            handle,
            timeout,
        }
    }

    /// Fails unless there is a token that may be sent to the registry.
    pub fn check_signed_in(&self) -> Result<()> {
        self.sendable_token()?;
        Ok(())
    }

    /// The user's handle. This always asks the registry, so it also shows whether the token works.
    pub fn me(&self) -> Result<String> {
        let answer = self.send(&HttpRequest::get("/api/me"), Access::Required)?;
        Ok(answer.parse::<Me>()?.handle)
    }

    fn sendable_token(&self) -> Result<&Token> {
        let Some(token) = &self.token else {
            return Err(RegistryError::NoToken(self.url.to_string()));
        };
        if !self.url.is_private() {
            return Err(RegistryError::Insecure(self.url.to_string()));
        }
        Ok(token)
    }

    pub(crate) fn send(&self, request: &HttpRequest, access: Access) -> Result<HttpAnswer> {
        let token = match access {
            Access::Anonymous => None,
            Access::Optional => self.sendable_token().ok(),
            Access::Required => Some(self.sendable_token()?),
        };
        let timeout = self.timeout.unwrap_or(request.timeout);
        let mut answer = request.send_once(&self.url, token, timeout)?;
        for seconds in RETRY_PAUSE_SECONDS {
            // Only 502 and 503 mean that nothing was processed, so only they are safe to repeat.
            if !matches!(answer.status, 502 | 503) {
                break;
            }
            drop(answer);
            std::thread::sleep(Duration::from_secs(seconds));
            answer = request.send_once(&self.url, token, timeout)?;
        }
        answer.token = self.token.clone();
        Ok(answer)
    }

    /// Sends a request about one principle or revision. `subject` names it if there is none such.
    fn send_about<T: DeserializeOwned>(
        &self,
        subject: &impl ToString,
        request: &HttpRequest,
        access: Access,
    ) -> Result<T> {
        let answer = self.send(request, access)?;
        if answer.status == 404 {
            return Err(RegistryError::NotFound(subject.to_string()));
        }
        answer.parse()
    }

    fn send_draft(&self, draft: &wire::Draft) -> Result<wire::Uploaded> {
        let mut request = HttpRequest::post("/api/drafts").json(draft);
        request.timeout = UPLOAD_TIMEOUT;
        let answer = self.send(&request, Access::Required)?;
        let is_refusal_with_report = answer.status == 422 && answer.has_object();
        if is_refusal_with_report {
            return answer.parse_body();
        }
        let mut uploaded: wire::Uploaded = answer.parse()?;
        if answer.status != 201 {
            return Err(answer.unexpected("only 201 means that an upload was accepted"));
        }
        uploaded.accepted = true;
        Ok(uploaded)
    }
}

/// Whether the server may have processed a request although it ended in `error`.
fn may_have_arrived(error: &RegistryError) -> bool {
    match error {
        RegistryError::NoAnswer(_) => true,
        RegistryError::Answered { status, .. } => matches!(status, 500 | 504..),
        _ => false,
    }
}

impl Registry for HttpRegistry {
    fn handle(&self) -> Result<String> {
        if let Some(handle) = self.handle.get() {
            return Ok(handle.clone());
        }
        let handle = self.me()?;
        Ok(self.handle.get_or_init(|| handle).clone())
    }

    fn upload(&self, draft: &wire::Draft) -> Result<wire::Uploaded> {
        match self.send_draft(draft) {
            Err(error) if may_have_arrived(&error) => {
                Err(RegistryError::MayHaveArrived(Box::new(error)))
            }
            result => result,
        }
    }

    fn history(&self, name: &PrincipleName) -> Result<wire::History> {
        let request = HttpRequest::get(format!("/api/principles/{name}/history"));
        self.send_about(name, &request, Access::Optional)
    }

    fn source(&self, name: &PrincipleName, version: Option<u64>) -> Result<wire::Revision> {
        let mut route = format!("/api/principles/{name}/source");
        let mut subject = name.to_string();
        if let Some(version) = version {
            route += &format!("?version={version}");
            subject += &format!("@{version}");
        }
        self.send_about(&subject, &HttpRequest::get(route), Access::Optional)
    }

    fn release(&self, name: &PrincipleName) -> Result<wire::Released> {
        let request = HttpRequest::post(format!("/api/principles/{name}/release"));
        self.send_about(name, &request, Access::Required)
    }

    fn set_visibility(
        &self,
        name: &PrincipleName,
        visibility: Visibility,
    ) -> Result<wire::VisibilityAnswer> {
        let route = format!("/api/principles/{name}/visibility");
        let request = HttpRequest::post(route).json(&VisibilityBody { visibility });
        self.send_about(name, &request, Access::Required)
    }
}
