//! Where a registry is: at a URL, or in a folder.

use std::fmt;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use ureq::http::Uri;
use wa_common::files::slashed;

use crate::{RegistryError, Result};

const NEEDS_SCHEME: &str = "it must start with https:// or http://";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Http(Url),
    Folder(PathBuf),
}

impl Address {
    pub fn parse(given: &str) -> Result<Self> {
        let trimmed = given.trim();
        if trimmed.is_empty() {
            return Err(bad_address("an empty text", "it names nothing"));
        }
        if trimmed.contains("://") {
            return Ok(Self::Http(Url::parse(trimmed)?));
        }
        // Whoever types registry.example.com means a server, and wants no new folder of that name.
        let first_name = trimmed.split(['/', '\\']).next().unwrap_or_default();
        if !Path::new(first_name).is_dir() {
            if first_name == "~" {
                return Err(bad_address(
                    given,
                    "write the home folder out in place of ~",
                ));
            }
            // What stands before an @ may be a password, so the message leaves it out.
            let host = first_name.rsplit('@').next().unwrap_or_default();
            let lacks_colon = trimmed.starts_with("https//") || trimmed.starts_with("http//");
            if looks_like_server(host) || lacks_colon {
                let shown = &trimmed[first_name.len() - host.len()..];
                return Err(bad_address(shown, NEEDS_SCHEME));
            }
        }
        Ok(Self::Folder(given.into()))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Http(url) => url.fmt(out),
            Self::Folder(path) => slashed(path).fmt(out),
        }
    }
}

/// A registry's URL in one spelling, so that two addresses of one registry are equal: the host is
/// in lower case, and there is no default port and no slash at the end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Url {
    text: String,
    pub(crate) host: String,
    pub(crate) port: u16,
}

impl Url {
    /// Whether nobody on the way can read a request, so that a token may be sent.
    pub fn is_private(&self) -> bool {
        self.is_loopback() || self.is_https()
    }

    pub(crate) fn is_https(&self) -> bool {
        self.text.starts_with("https:")
    }

    pub(crate) fn ip_address(&self) -> Option<IpAddr> {
        // A URL has an IPv6 address in brackets.
        self.host.trim_matches(['[', ']']).parse().ok()
    }

    pub(crate) fn is_loopback(&self) -> bool {
        match self.ip_address() {
            Some(address) => address.is_loopback(),
            None => self.host == "localhost",
        }
    }

    pub(crate) fn parse(given: &str) -> Result<Self> {
        if given.contains('@') {
            // The message leaves the address out, because it may hold a password.
            let why = "it may not hold a user or a password";
            return Err(bad_address("an address with @", why));
        }
        let Ok(uri) = given.parse::<Uri>() else {
            return Err(bad_address(given, "it is no URL"));
        };
        let (scheme, default_port) = match uri.scheme_str() {
            Some("https") => ("https", 443),
            Some("http") => ("http", 80),
            _ => return Err(bad_address(given, NEEDS_SCHEME)),
        };
        let host = uri.host().unwrap_or_default().to_lowercase();
        if host.is_empty() || uri.query().is_some() {
            return Err(bad_address(given, "it needs a host, and no query"));
        }
        if has_bad_port(&uri) {
            return Err(bad_address(given, "its port must be from 1 to 65535"));
        }
        let port = uri.port_u16().unwrap_or(default_port);
        let shown_port = if port == default_port {
            String::new()
        } else {
            format!(":{port}")
        };
        let path = uri.path().trim_end_matches('/');
        Ok(Self {
            text: format!("{scheme}://{host}{shown_port}{path}"),
            host,
            port,
        })
    }
}

impl fmt::Display for Url {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

fn bad_address(shown: &str, why: &'static str) -> RegistryError {
    RegistryError::BadAddress(shown.to_owned(), why)
}

/// `Uri` reads a port that is no number, or too large, as no port at all.
pub(crate) fn has_bad_port(uri: &Uri) -> bool {
    let (Some(authority), Some(host)) = (uri.authority(), uri.host()) else {
        return false;
    };
    let host_and_port = authority.as_str().rsplit('@').next().unwrap_or_default();
    host_and_port != host && matches!(uri.port_u16(), None | Some(0))
}

/// Whether the first name of a path reads as a host, a host with a port, or a mistyped scheme.
fn looks_like_server(name: &str) -> bool {
    let name = name.to_lowercase();
    let (host, port) = name.rsplit_once(':').unwrap_or((&name, ""));
    let has_port = !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit());
    let has_scheme = name.starts_with("http:") || name.starts_with("https:");
    let is_in_host = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
    let is_domain = host.contains('.') && !host.starts_with('.') && host.chars().all(is_in_host);
    let is_ipv6 = name.starts_with('[') && name.contains(':');
    has_port || has_scheme || is_domain || is_ipv6 || host == "localhost"
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(given: &str) -> Url {
        match Address::parse(given) {
            Ok(Address::Http(url)) => url,
            other => panic!("{given} gave {other:?}"),
        }
    }

    #[test]
    fn a_url_gets_one_spelling() {
        for (given, spelled) in [
            (
                " HTTPS://Registry.Example:443/ ",
                "https://registry.example",
            ),
            ("http://registry.example:80//", "http://registry.example"),
            ("http://registry.example:443", "http://registry.example:443"),
            (
                "https://registry.example/Team/",
                "https://registry.example/Team",
            ),
            ("http://[::1]:8080/", "http://[::1]:8080"),
        ] {
            assert_eq!(url(given).to_string(), spelled);
        }
    }

    #[test]
    fn only_https_and_this_machine_are_private() {
        for (given, is_private) in [
            ("https://registry.example", true),
            ("http://LOCALHOST:8080", true),
            ("http://127.0.0.1", true),
            ("http://[::1]", true),
            ("http://registry.example", false),
            ("http://localhost.example", false),
            ("http://127.0.0.1.example", false),
            ("http://192.0.2.1", false),
        ] {
            assert_eq!(url(given).is_private(), is_private, "{given}");
        }
    }

    #[test]
    fn a_path_is_a_folder() {
        for given in [
            "registry",
            "../my café",
            r"C:\registry",
            "./backup:8080",
            "./name.with.dots",
            ".registry",
            "a/b.c",
        ] {
            assert_eq!(
                Address::parse(given).unwrap(),
                Address::Folder(given.into())
            );
        }
    }

    #[test]
    fn a_bad_address_is_a_usage_error_with_its_reason() {
        for (given, reason) in [
            (" ", "names nothing"),
            ("localhost:8080", "must start with"),
            ("localhost", "must start with"),
            ("registry.example", "must start with"),
            ("registry.example/team", "must start with"),
            ("me@registry.example", "must start with"),
            ("git@registry.example:team/rules", "must start with"),
            ("[2001:db8::1]", "must start with"),
            ("https//registry.example", "must start with"),
            ("~/registry", "home folder"),
            ("192.0.2.1:99999", "must start with"),
            ("https:/registry.example", "must start with"),
            ("https://registry.example:99999", "its port"),
            ("https://registry.example:80a/team", "its port"),
            ("http://[::1]:0", "its port"),
            ("ftp://registry.example", "must start with"),
            ("https://registry.example/?team=1", "no query"),
            ("https://my registry", "no URL"),
        ] {
            let error = Address::parse(given).unwrap_err();
            assert!(error.is_usage_error(), "{error}");
            assert!(error.to_string().contains(reason), "{error}");
        }
    }

    #[test]
    fn a_password_is_refused_and_not_repeated() {
        for scheme in ["https://", ""] {
            let error = Address::parse(&format!("{scheme}me:sesame@a.example")).unwrap_err();
            let said = error.diagnostic().to_string();
            assert!(!said.contains("sesame"), "{error}");
        }
    }
}
