//! What the text in an import names: a file, one of Node's modules, or a package.

/// The names that the registry takes as Node's without `node:`.
const NODE_MODULES: &str = "assert buffer child_process crypto events fs http https module net os \
    path process stream string_decoder tty url util worker_threads zlib";
/// The rest of Node's modules. To the registry these names are packages.
const OTHER_NODE_MODULES: &str = "async_hooks cluster console constants dgram diagnostics_channel \
    dns domain http2 inspector perf_hooks readline repl sys timers tls trace_events v8 vm wasi";

pub fn is_other_node_module(name: &str) -> bool {
    OTHER_NODE_MODULES.split(' ').any(|known| known == name)
}

fn first_part(specifier: &str) -> &str {
    specifier.split('/').next().unwrap_or_default()
}

pub fn is_relative(specifier: &str) -> bool {
    matches!(first_part(specifier), "." | "..")
}

/// The Node module that `specifier` names, without `node:`.
pub fn node_module(specifier: &str) -> Option<&str> {
    if let Some(name) = specifier.strip_prefix("node:") {
        return Some(name);
    }
    // `buffer/` is the usual way to ask for the package of the same name.
    if specifier.ends_with('/') {
        return None;
    }
    let first = first_part(specifier);
    if NODE_MODULES.split(' ').any(|name| name == first) {
        return Some(specifier);
    }
    None
}

/// A path that starts with a package's name, such as `@scope/name/lib/a.js`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PackagePath<'a> {
    pub name: &'a str,
    /// The path inside the package, which may be empty.
    pub subpath: &'a str,
}

impl<'a> PackagePath<'a> {
    /// None when `specifier` cannot name a package.
    pub fn parse(specifier: &'a str) -> Option<Self> {
        let mut name_length = first_part(specifier).len();
        if specifier.starts_with('@') {
            let after_scope = specifier.get(name_length + 1..)?;
            name_length += 1 + first_part(after_scope).len();
        }
        let (name, rest) = specifier.split_at(name_length);
        for part in name.split('/') {
            if part.is_empty() || part.starts_with(['.', '#']) || part.contains([':', '\\']) {
                return None;
            }
        }
        let subpath = rest.trim_start_matches('/');
        Some(Self { name, subpath })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_path_has_a_name_and_a_subpath() {
        for (specifier, name, subpath) in [
            ("a", "a", ""),
            ("a/", "a", ""),
            ("a/lib/x.js", "a", "lib/x.js"),
            ("@s/a", "@s/a", ""),
            ("@s/é/x", "@s/é", "x"),
        ] {
            assert_eq!(
                PackagePath::parse(specifier),
                Some(PackagePath { name, subpath })
            );
        }
    }

    #[test]
    fn paths_and_addresses_name_no_package() {
        for specifier in [
            "",
            "/a",
            "./a",
            "#a",
            "@s",
            "@s/",
            "@s/..",
            "https://a",
            r"a\b",
        ] {
            assert_eq!(PackagePath::parse(specifier), None, "{specifier}");
        }
    }

    #[test]
    fn nodes_modules_need_no_prefix() {
        assert_eq!(node_module("node:test"), Some("test"));
        assert_eq!(node_module("fs/promises"), Some("fs/promises"));
        for package in ["test", "fs-extra", "buffer/", "punycode", ""] {
            assert_eq!(node_module(package), None, "{package}");
        }
    }
}
