//! The specs under `dependencies`, and the names in import specifiers.

use nodejs_semver::{Range, Version};

const NODE_MODULES: &str = "assert async_hooks buffer child_process cluster console constants crypto dgram \
    diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks process \
    punycode querystring readline repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi \
    worker_threads zlib";

/// The Node module that `specifier` names, without its prefix.
pub fn node_module(specifier: &str) -> Option<&str> {
    let is_listed = || {
        !specifier.ends_with('/')
            && NODE_MODULES
                .split(' ')
                .any(|it| specifier.split('/').next() == Some(it))
    };
    specifier
        .strip_prefix("node:")
        .or_else(|| is_listed().then_some(specifier))
}

/// The package's name, and the path inside it, which may be empty. None when it cannot be a package.
pub fn split(specifier: &str) -> Option<(&str, &str)> {
    let parts = if specifier.starts_with('@') { 2 } else { 1 };
    let end = specifier
        .match_indices('/')
        .nth(parts - 1)
        .map_or(specifier.len(), |(at, _)| at);
    let name = &specifier[..end];
    let is_plain = |part: &str| {
        !part.is_empty() && !part.starts_with(['.', '#']) && !part.contains([':', '\\'])
    };
    (name.split('/').count() == parts && name.split('/').all(is_plain))
        .then(|| (name, specifier[end..].trim_start_matches('/')))
}

pub fn is_exact(version: &str) -> bool {
    let core = version.split(['-', '+']).next().unwrap_or_default();
    core.split('.').count() == 3
        && core.bytes().all(|it| it.is_ascii_digit() || it == b'.')
        && Version::parse(version).is_ok()
}

fn is_tarball(spec: &str) -> bool {
    [".tgz", ".tar.gz", ".tar"]
        .iter()
        .any(|it| spec.ends_with(it))
        || spec.contains("/tarball/")
}

pub fn is_repository(spec: &str) -> bool {
    let prefixes = [
        "github:",
        "git:",
        "git+https:",
        "git+http:",
        "git+ssh:",
        "git@",
        "https://github.com/",
    ];
    let address = spec.split('#').next().unwrap_or_default();
    let is_word = |it: &str| {
        !it.is_empty()
            && !it.starts_with('.')
            && it
                .chars()
                .all(|it| it.is_alphanumeric() || "-_.".contains(it))
    };
    let is_short = address
        .split_once('/')
        .is_some_and(|(owner, repository)| is_word(owner) && is_word(repository));
    !is_tarball(spec)
        && (is_short
            || prefixes.iter().any(|it| spec.starts_with(it))
            || (spec.starts_with("http") && address.ends_with(".git")))
}

/// Whether the registry takes this spec.
pub fn is_portable(spec: &str) -> bool {
    is_repository(spec)
        || (!spec.contains([':', '/']) && !is_tarball(spec) && Range::parse(spec).is_ok())
}

/// Whether an installed version misses an exact, `^` or `~` spec. The registry checks no other kind.
pub fn misses(spec: &str, version: &str) -> bool {
    let spec = spec.trim();
    let is_checked = spec.starts_with(['^', '~']) || is_exact(spec.trim_start_matches(['=', 'v']));
    is_checked
        && Range::parse(spec)
            .ok()
            .zip(Version::parse(version).ok())
            .is_some_and(|(range, it)| !range.satisfies(&it))
}

/// The marker's text for what npm recorded as `resolved`. None for a package from a registry.
pub fn marker(resolved: &str) -> Option<String> {
    if resolved.starts_with("github:") {
        return Some(resolved.to_owned());
    }
    let (scheme, rest) = resolved
        .split_once("://")
        .filter(|(scheme, _)| scheme.starts_with("git"))?;
    let (authority, path) = rest.split_once('/')?;
    let host = authority.rsplit('@').next()?;
    let (path, commit) = path
        .split_once('#')
        .map_or((path, String::new()), |(path, commit)| {
            (path, format!("#{commit}"))
        });
    let path = path.split('?').next()?;
    Some(match host {
        "github.com" => format!("github:{}{commit}", path.trim_end_matches(".git")),
        _ => format!("{scheme}://{host}/{path}{commit}"),
    })
}
