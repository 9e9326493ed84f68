//! Which registry to use, and with which token. A flag beats an environment variable, which beats
//! `config.json`.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Map, Value};

use crate::{Address, HttpRegistry, RegistryError, Result, Token, Url, json_file};

const DEFAULT_REGISTRY: &str = "https://wellactually.dev";

/// The content of `config.json`. The plugin shares the file, so every key that `wa` does not know
/// is kept, in its order.
#[derive(Default)]
struct ConfigFile(Map<String, Value>);

impl ConfigFile {
    fn text(&self, key: &str) -> Option<&str> {
        let text = self.0.get(key)?.as_str()?;
        if text.is_empty() { None } else { Some(text) }
    }

    fn set(&mut self, key: &str, text: &str) {
        self.0.insert(key.to_owned(), text.into());
    }

    /// The registry that the file names, which is the one that its token belongs to.
    fn address(&self) -> Result<Address> {
        Address::parse(self.text("registry").unwrap_or(DEFAULT_REGISTRY))
    }
}

pub struct RegistrySettings {
    config_path: PathBuf,
    /// From the flag or the environment.
    registry: Option<String>,
    /// From the environment.
    token: Option<String>,
    timeout: Option<Duration>,
}

impl RegistrySettings {
    /// `registry` is the value of the `--registry` flag.
    pub fn from_environment(registry: Option<&str>) -> Self {
        let home = wa_common::home::folder();
        let registry = match registry {
            Some(flag) => Some(flag.to_owned()),
            None => variable("WELLACTUALLY_REGISTRY"),
        };
        Self {
            config_path: home.join("config.json"),
            registry,
            token: variable("WELLACTUALLY_TOKEN"),
            timeout: timeout_variable(),
        }
    }

    pub fn address(&self) -> Result<Address> {
        match &self.registry {
            Some(given) => Address::parse(given),
            None => self.read_config()?.address(),
        }
    }

    pub fn has_token_variable(&self) -> bool {
        self.token.is_some()
    }

    /// A client for `url`. It gets the stored token only if that token came from `url`.
    pub fn client(&self, url: &Url) -> Result<HttpRegistry> {
        if let Some(text) = &self.token {
            let token = Token::new(text)?;
            return Ok(HttpRegistry::new(url, Some(token), None, self.timeout));
        }
        let config = self.read_config()?;
        if config.address().ok() != Some(Address::Http(url.clone())) {
            return Ok(HttpRegistry::new(url, None, None, self.timeout));
        }
        let token = match config.text("token") {
            Some(text) => Some(Token::new(text)?),
            None => None,
        };
        Ok(HttpRegistry::new(
            url,
            token,
            config.text("handle"),
            self.timeout,
        ))
    }

    /// A client without a token, for signing in.
    pub fn anonymous_client(&self, url: &Url) -> Result<HttpRegistry> {
        // If the token could not be stored, the user should learn it before confirming a code.
        self.read_config()?;
        Ok(HttpRegistry::new(url, None, None, self.timeout))
    }

    pub fn sign_in(&self, url: &Url, token: &Token, handle: &str) -> Result<()> {
        let mut config = self.read_config()?;
        config.set("registry", &url.to_string());
        config.set("token", token.secret());
        config.set("handle", handle);
        self.write_config(&config)
    }

    /// Forgets the token for `address`, and returns whether one was stored.
    pub fn sign_out(&self, address: &Address) -> Result<bool> {
        let mut config = self.read_config()?;
        let is_for_another = config.address().is_ok_and(|stored| stored != *address);
        if is_for_another || config.text("token").is_none() {
            return Ok(false);
        }
        config.0.retain(|key, _| key != "token" && key != "handle");
        self.write_config(&config)?;
        Ok(true)
    }

    fn read_config(&self) -> Result<ConfigFile> {
        // This reads any value, because serde's message for a wrong type would quote the value,
        // which might be a token.
        match json_file::read(&self.config_path)? {
            None => Ok(ConfigFile::default()),
            Some(Value::Object(members)) => Ok(ConfigFile(members)),
            Some(_) => Err(RegistryError::Unparsable {
                path: self.config_path.clone(),
                why: "it holds no JSON object".to_owned(),
            }),
        }
    }

    fn write_config(&self, config: &ConfigFile) -> Result<()> {
        json_file::replace_secret(&self.config_path, &config.0)
    }
}

/// A blank variable counts as not set.
pub(crate) fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    if value.trim().is_empty() {
        None
    } else {
        Some(value)
    }
}

fn timeout_variable() -> Option<Duration> {
    let seconds: u16 = variable("WELLACTUALLY_TIMEOUT")?.parse().ok()?;
    Some(Duration::from_secs(seconds.into()))
}
