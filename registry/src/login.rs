//! Signing in with a device code.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::json;

use crate::http::Access;
use crate::{HttpRegistry, RegistryError, Result, Token};

/// In seconds. Whatever a server asks for, polling neither floods it nor waits for ever.
const SHORTEST_WAIT: f64 = 0.1;
const LONGEST_WAIT: f64 = 3_600.0;

#[derive(Deserialize)]
pub struct Pending {
    device_code: String,
    /// What the person types in.
    pub user_code: String,
    pub verification_url: String,
    interval: f64,
    expires_in: f64,
}

#[derive(Deserialize)]
struct Granted {
    token: String,
    handle: String,
}

fn seconds(count: f64) -> Duration {
    Duration::from_secs_f64(count.clamp(SHORTEST_WAIT, LONGEST_WAIT))
}

pub fn start(registry: &HttpRegistry) -> Result<Pending> {
    if !registry.url.is_private() {
        return Err(RegistryError::Insecure(registry.url.to_string()));
    }
    registry
        .post("/api/device/start", Some(&json!({})), Access::Anonymous)?
        .parse()
}

impl Pending {
    /// Polls until the person has confirmed the code, and returns the token and the handle.
    pub fn wait(&self, registry: &HttpRegistry) -> Result<(Token, String)> {
        let (deadline, body) = (
            Instant::now() + seconds(self.expires_in),
            json!({ "device_code": self.device_code }),
        );
        let mut wait = seconds(self.interval);
        while Instant::now() < deadline {
            std::thread::sleep(wait.min(deadline.saturating_duration_since(Instant::now())));
            wait = seconds(self.interval);
            // A network error may pass before the code expires.
            let Ok(answer) = registry.post("/api/device/poll", Some(&body), Access::Anonymous)
            else {
                continue;
            };
            match answer.status {
                202 | 500.. => {}
                410 => break,
                429 => wait = answer.retry_after.map_or(wait * 2, |it| seconds(it as f64)),
                _ => {
                    return answer
                        .parse()
                        .and_then(|Granted { token, handle }| Ok((Token::new(&token)?, handle)));
                }
            }
        }
        Err(RegistryError::Expired)
    }
}
