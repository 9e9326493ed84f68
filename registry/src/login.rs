//! Signing in with a device code: the registry gives a code, the user confirms it in a browser, and
//! `wa` polls until the registry hands out a token.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::http::{Access, HttpRequest};
use crate::{HttpRegistry, RegistryError, Result, Token};

/// Whatever a server asks for, polling neither floods it nor waits for ever.
const MIN_WAIT_SECONDS: f64 = 0.1;
const MAX_WAIT_SECONDS: f64 = 3_600.0;

/// A sign-in that the user has yet to confirm.
#[derive(Deserialize)]
pub struct Pending {
    device_code: String,
    /// The code that the user types in at `verification_url`.
    pub user_code: String,
    pub verification_url: String,
    /// The seconds between two polls.
    interval: f64,
    /// The seconds for which the code is valid.
    expires_in: f64,
}

#[derive(Serialize)]
struct StartBody {}

#[derive(Serialize)]
struct PollBody<'a> {
    device_code: &'a str,
}

#[derive(Deserialize)]
struct Granted {
    token: String,
    handle: String,
}

/// Asks the registry for a code.
pub fn start(registry: &HttpRegistry) -> Result<Pending> {
    if !registry.url.is_private() {
        return Err(RegistryError::Insecure(registry.url.to_string()));
    }
    let request = HttpRequest::post("/api/device/start").json(&StartBody {});
    registry.send(&request, Access::Anonymous)?.parse()
}

impl Pending {
    /// Polls until the user has confirmed the code, and returns the token and the handle.
    pub fn wait(&self, registry: &HttpRegistry) -> Result<(Token, String)> {
        let poll = HttpRequest::post("/api/device/poll").json(&PollBody {
            device_code: &self.device_code,
        });
        let deadline = Instant::now() + bounded_wait(self.expires_in);
        let interval = bounded_wait(self.interval);
        let mut pause = interval;
        while Instant::now() < deadline {
            let time_left = deadline.saturating_duration_since(Instant::now());
            std::thread::sleep(pause.min(time_left));
            pause = interval;
            // A network error may pass before the code expires.
            let Ok(answer) = registry.send(&poll, Access::Anonymous) else {
                continue;
            };
            match answer.status {
                // The code is not confirmed yet, or the server has trouble that may pass.
                202 | 500.. => {}
                410 => return Err(RegistryError::Expired),
                429 => {
                    pause = match answer.retry_after {
                        Some(seconds) => bounded_wait(seconds as f64),
                        None => interval * 2,
                    };
                }
                _ => {
                    let granted: Granted = answer.parse()?;
                    return Ok((Token::new(&granted.token)?, granted.handle));
                }
            }
        }
        Err(RegistryError::Expired)
    }
}

fn bounded_wait(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds.clamp(MIN_WAIT_SECONDS, MAX_WAIT_SECONDS))
}
