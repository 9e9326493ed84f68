//! Where a registry is.

use std::fmt;
use std::net::IpAddr;
use std::path::PathBuf;

use ureq::http::Uri;

use crate::{RegistryError, Result};

/// Spelled one way, so that two addresses of one registry are equal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Url {
    text: String,
    pub(crate) is_loopback: bool,
}

impl Url {
    /// Whether a token may travel to it.
    pub fn is_private(&self) -> bool {
        self.is_loopback || self.text.starts_with("https:")
    }

    fn parse(given: &str) -> Result<Self> {
        if given.contains('@') {
            return Err(RegistryError::BadAddress(
                "an address with @".into(),
                "it may not hold a user or a password",
            ));
        }
        let refuse = |why| RegistryError::BadAddress(given.to_owned(), why);
        let uri: Uri = given.parse().map_err(|_| refuse("it is no URL"))?;
        let (scheme, usual_port) = match uri.scheme_str() {
            Some("https") => ("https", 443),
            Some("http") => ("http", 80),
            _ => return Err(refuse("it must start with https:// or http://")),
        };
        let host = uri
            .host()
            .filter(|it| !it.is_empty() && uri.query().is_none())
            .ok_or(refuse("it needs a host, and no query"))?
            .to_lowercase();
        let port = uri
            .port_u16()
            .filter(|it| *it != usual_port)
            .map(|it| format!(":{it}"))
            .unwrap_or_default();
        let is_loopback = host == "localhost"
            || host
                .trim_matches(['[', ']'])
                .parse::<IpAddr>()
                .is_ok_and(|it| it.is_loopback());
        Ok(Self {
            text: format!(
                "{scheme}://{host}{port}{}",
                uri.path().trim_end_matches('/')
            ),
            is_loopback,
        })
    }
}

impl fmt::Display for Url {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Http(Url),
    Folder(PathBuf),
}

impl Address {
    pub fn parse(given: &str) -> Result<Self> {
        let has_port = given
            .rsplit_once(':')
            .is_some_and(|(host, port)| !host.contains('/') && port.parse::<u16>().is_ok());
        match given.trim() {
            "" => Err(RegistryError::BadAddress(
                "an empty text".into(),
                "it names nothing",
            )),
            url if url.contains("://") => Url::parse(url).map(Self::Http),
            _ if has_port => Err(RegistryError::BadAddress(
                given.to_owned(),
                "it must start with https:// or http://",
            )),
            _ => Ok(Self::Folder(given.into())),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Http(url) => url.fmt(out),
            Self::Folder(path) => path.display().fmt(out),
        }
    }
}
