//! Chooses the proxy for a request from the environment's variables.

use std::net::IpAddr;

use ureq::Proxy;

use crate::address::has_bad_port;
use crate::{RegistryError, Result, Url};

/// The variables in the order in which they count: the scheme's own comes first.
const FOR_HTTPS: [&str; 6] = [
    "HTTPS_PROXY",
    "https_proxy",
    "ALL_PROXY",
    "all_proxy",
    "HTTP_PROXY",
    "http_proxy",
];
const FOR_HTTP: [&str; 6] = [
    "HTTP_PROXY",
    "http_proxy",
    "ALL_PROXY",
    "all_proxy",
    "HTTPS_PROXY",
    "https_proxy",
];

/// The proxy for `url`, if any. `variable` gives the value of a variable that is set. A proxy that
/// cannot be used is an error, since going round it may be just what the user must not do.
pub(super) fn choose(
    url: &Url,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<Option<Proxy>> {
    // A proxy would carry a token for this machine elsewhere, as plain HTTP.
    if url.is_loopback() {
        return Ok(None);
    }
    let exceptions = variable("NO_PROXY").or_else(|| variable("no_proxy"));
    let exceptions = exceptions.unwrap_or_default().to_lowercase();
    let is_separator = |letter: char| letter == ',' || letter.is_whitespace();
    for exception in exceptions.split(is_separator) {
        if !exception.is_empty() && covers(exception, url) {
            return Ok(None);
        }
    }
    for name in if url.is_https() { FOR_HTTPS } else { FOR_HTTP } {
        let Some(address) = variable(name) else {
            continue;
        };
        return match Proxy::new(address.trim()) {
            Ok(proxy) if !has_bad_port(proxy.uri()) => Ok(Some(proxy)),
            // The message leaves the value out, because it may hold a password.
            _ => Err(RegistryError::BadVariable {
                variable: name,
                why: "it is not the address of an HTTP, HTTPS or SOCKS proxy".to_owned(),
            }),
        };
    }
    Ok(None)
}

/// Whether one entry of `NO_PROXY` stands for `url`.
fn covers(exception: &str, url: &Url) -> bool {
    let with_port = format!(":{}", url.port);
    let pattern = exception.strip_suffix(&with_port).unwrap_or(exception);
    if let Some(address) = url.ip_address()
        && (is_in_network(address, exception) || is_in_network(address, pattern))
    {
        return true;
    }
    // `*`, `10.*` and `10.` give the start of a host.
    if pattern.ends_with(['*', '.']) {
        return url.host.starts_with(pattern.trim_end_matches('*'));
    }
    let domain = pattern.trim_start_matches(['*', '.']);
    url.host == domain || url.host.ends_with(&format!(".{domain}"))
}

/// `network` is one address, or a range such as `10.0.0.0/8`.
fn is_in_network(address: IpAddr, network: &str) -> bool {
    let (first, length) = network.split_once('/').unwrap_or((network, "128"));
    let Ok(length) = length.parse::<u32>() else {
        return false;
    };
    let (shared_bits, all_bits) = match (address, first.trim_matches(['[', ']']).parse()) {
        (IpAddr::V4(address), Ok(IpAddr::V4(first))) => {
            ((address.to_bits() ^ first.to_bits()).leading_zeros(), 32)
        }
        (IpAddr::V6(address), Ok(IpAddr::V6(first))) => {
            ((address.to_bits() ^ first.to_bits()).leading_zeros(), 128)
        }
        _ => return false,
    };
    shared_bits >= length.min(all_bits)
}

#[cfg(test)]
mod tests {
    use super::*;

    const REGISTRY: &str = "https://wa.corp.example";

    fn chosen(url: &str, variables: &[(&str, &str)]) -> Result<Option<String>> {
        let variable = |wanted: &str| {
            let (_, value) = variables.iter().find(|(name, _)| *name == wanted)?;
            Some(value.to_string())
        };
        let proxy = choose(&Url::parse(url).unwrap(), variable)?;
        Ok(proxy.map(|proxy| format!("{} {}:{}", proxy.protocol(), proxy.host(), proxy.port())))
    }

    #[test]
    fn the_variable_of_the_scheme_beats_all_proxy() {
        let all = [
            ("ALL_PROXY", "socks5h://all"),
            ("https_proxy", " secure:3128 "),
            ("HTTP_PROXY", "http://plain"),
        ];
        for (url, variables, proxy) in [
            (REGISTRY, &all[..], Some("HTTP secure:3128")),
            ("http://wa.corp.example", &all[..], Some("HTTP plain:80")),
            (REGISTRY, &all[..1], Some("SOCKS5h all:1080")),
            (REGISTRY, &all[2..], Some("HTTP plain:80")),
            (REGISTRY, &all[..0], None),
            ("http://localhost:8080", &all[..], None),
        ] {
            assert_eq!(chosen(url, variables).unwrap().as_deref(), proxy);
        }
    }

    #[test]
    fn no_proxy_is_read_as_people_write_it() {
        for (url, exceptions, is_direct) in [
            (REGISTRY, "localhost, wa.corp.example", true),
            (REGISTRY, "localhost WA.Corp.Example ", true),
            (REGISTRY, "corp.example", true),
            (REGISTRY, ".corp.example", true),
            (REGISTRY, "*.corp.example", true),
            (REGISTRY, "corp.example:443", true),
            (REGISTRY, "*", true),
            (REGISTRY, "corp.example:8443", false),
            (REGISTRY, "orp.example", false),
            (REGISTRY, ", ,", false),
            ("https://192.0.2.7", "192.0.2.0/24", true),
            ("https://192.0.2.7", "192.0.*", true),
            ("https://192.0.2.7", "192.0.3.0/24,192.0.2.70", false),
            ("https://[2001:db8::1]", "2001:db8::1", true),
        ] {
            let variables = [("HTTPS_PROXY", "proxy:3128"), ("no_proxy", exceptions)];
            let proxy = chosen(url, &variables).unwrap();
            assert_eq!(proxy.is_none(), is_direct, "{url} with {exceptions}");
        }
    }

    #[test]
    fn a_proxy_that_cannot_be_used_is_an_error_without_its_password() {
        for address in ["ftp://me:sesame@proxy", "http://me:sesame@proxy:99999"] {
            let error = chosen(REGISTRY, &[("ALL_PROXY", address)]).unwrap_err();
            let said = error.diagnostic().to_string();
            assert!(said.contains("ALL_PROXY") && !said.contains("sesame"));
        }
    }
}
