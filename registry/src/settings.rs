//! `config.json`, which the plugin shares, and the variables that beat it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Map, Value};
use tempfile::NamedTempFile;

use crate::json_file::{filled, read_json};
use crate::{Address, HttpRegistry, RegistryError, Result, Token, Url};

const DEFAULT_REGISTRY: &str = "https://wellactually.dev";

type Config = Map<String, Value>;

pub struct RegistrySettings {
    path: PathBuf,
    registry: Option<String>,
    token: Option<String>,
    timeout: Option<Duration>,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|it| !it.trim().is_empty())
}

fn text<'a>(config: &'a Config, key: &str) -> Option<&'a str> {
    config.get(key)?.as_str().filter(|it| !it.is_empty())
}

/// The registry that the file names, which is the one that its token belongs to.
fn stored_address(config: &Config) -> Result<Address> {
    Address::parse(text(config, "registry").unwrap_or(DEFAULT_REGISTRY))
}

impl RegistrySettings {
    /// `registry` is the flag, which beats all else.
    pub fn from_environment(registry: Option<&str>) -> Self {
        let usual = || {
            std::env::home_dir()
                .unwrap_or_default()
                .join(".wellactually")
        };
        Self {
            path: variable("WELLACTUALLY_HOME")
                .map_or_else(usual, PathBuf::from)
                .join("config.json"),
            registry: registry
                .map(str::to_owned)
                .or_else(|| variable("WELLACTUALLY_REGISTRY")),
            token: variable("WELLACTUALLY_TOKEN"),
            timeout: variable("WELLACTUALLY_TIMEOUT")
                .and_then(|it| it.parse::<u16>().ok())
                .map(|it| Duration::from_secs(it.into())),
        }
    }

    fn config(&self) -> Result<Config> {
        // serde's message for another kind of value would quote it, and it might be a token.
        match read_json(&self.path)? {
            None => Ok(Config::new()),
            Some(Value::Object(config)) => Ok(config),
            Some(_) => Err(RegistryError::Unparsable {
                path: self.path.clone(),
                why: "it holds no JSON object".to_owned(),
            }),
        }
    }

    pub fn address(&self) -> Result<Address> {
        self.registry
            .as_deref()
            .map_or_else(|| stored_address(&self.config()?), Address::parse)
    }

    pub fn has_token_variable(&self) -> bool {
        self.token.is_some()
    }

    /// A client with the token that may go to `url`, if there is one.
    pub fn client(&self, url: &Url) -> Result<HttpRegistry> {
        if let Some(token) = &self.token {
            return Ok(HttpRegistry::new(
                url,
                Some(Token::new(token)?),
                None,
                self.timeout,
            ));
        }
        let config = self.config()?;
        let is_its_own = stored_address(&config).is_ok_and(|it| it == Address::Http(url.clone()));
        let stored = |key| text(&config, key).filter(|_| is_its_own);
        Ok(HttpRegistry::new(
            url,
            stored("token").map(Token::new).transpose()?,
            stored("handle"),
            self.timeout,
        ))
    }

    /// A client without a token, for signing in. It fails now if the result could not be stored.
    pub fn anonymous_client(&self, url: &Url) -> Result<HttpRegistry> {
        self.config()
            .map(|_| HttpRegistry::new(url, None, None, self.timeout))
    }

    pub fn sign_in(&self, url: &Url, token: &Token, handle: &str) -> Result<()> {
        let mut config = self.config()?;
        let values = [
            ("registry", url.to_string()),
            ("token", token.secret().to_owned()),
            ("handle", handle.to_owned()),
        ];
        config.extend(values.map(|(key, value)| (key.to_owned(), value.into())));
        self.save(&config)
    }

    /// Returns whether a token for `address` was stored.
    pub fn sign_out(&self, address: &Address) -> Result<bool> {
        let mut config = self.config()?;
        if text(&config, "token").is_none()
            || stored_address(&config).is_ok_and(|it| it != *address)
        {
            return Ok(false);
        }
        config.retain(|key, _| key != "token" && key != "handle");
        self.save(&config).map(|()| true)
    }

    fn save(&self, config: &Config) -> Result<()> {
        // Through a link, as dotfile managers make, and not over it.
        let path = self
            .path
            .canonicalize()
            .unwrap_or_else(|_| self.path.clone());
        let folder = path.parent().unwrap_or(Path::new("."));
        // A temporary file has mode 0600 from the start.
        let file = std::fs::create_dir_all(folder)
            .and_then(|()| filled(NamedTempFile::new_in(folder)?, config));
        file.and_then(|it| Ok(it.persist(&path)?))
            .map(drop)
            .map_err(RegistryError::io(&path))
    }
}
