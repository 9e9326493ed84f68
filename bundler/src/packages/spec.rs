//! The specs under `dependencies`: a version, a range, or where to get the package.

use nodejs_semver::{Range, Version};

const TARBALL_ENDINGS: [&str; 3] = [".tgz", ".tar.gz", ".tar"];
const REPOSITORY_PREFIXES: [&str; 7] = [
    "github:",
    "git:",
    "git+https:",
    "git+http:",
    "git+ssh:",
    "git@",
    "https://github.com/",
];

/// Whether `version` is one version in full, such as `1.2.0` or `1.2.0-beta.1`.
pub fn is_exact(version: &str) -> bool {
    let numbers = version.split(['-', '+']).next().unwrap_or_default();
    numbers.split('.').count() == 3
        && numbers
            .bytes()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'.'))
        && Version::parse(version).is_ok()
}

fn is_tarball(spec: &str) -> bool {
    spec.contains("/tarball/") || TARBALL_ENDINGS.iter().any(|ending| spec.ends_with(ending))
}

pub fn is_repository(spec: &str) -> bool {
    if is_tarball(spec) {
        return false;
    }
    let address = spec.split('#').next().unwrap_or_default();
    is_github_shorthand(address)
        || REPOSITORY_PREFIXES
            .iter()
            .any(|prefix| spec.starts_with(prefix))
        || (spec.starts_with("http") && address.ends_with(".git"))
}

/// Whether `address` is `owner/repository`.
fn is_github_shorthand(address: &str) -> bool {
    let is_allowed = |character: char| character.is_alphanumeric() || "-_.".contains(character);
    let is_name =
        |name: &str| !name.is_empty() && !name.starts_with('.') && name.chars().all(is_allowed);
    match address.split_once('/') {
        Some((owner, repository)) => is_name(owner) && is_name(repository),
        None => false,
    }
}

/// Whether the registry takes this spec.
pub fn is_portable(spec: &str) -> bool {
    if is_repository(spec) {
        return true;
    }
    !spec.contains([':', '/']) && !is_tarball(spec) && Range::parse(spec).is_ok()
}

/// Whether an installed version misses an exact, `^` or `~` spec. The registry checks no other
/// kind.
pub fn misses(spec: &str, version: &str) -> bool {
    let spec = spec.trim();
    let is_checked = spec.starts_with(['^', '~']) || is_exact(spec.trim_start_matches(['=', 'v']));
    if !is_checked {
        return false;
    }
    match (Range::parse(spec), Version::parse(version)) {
        (Ok(range), Ok(version)) => !range.satisfies(&version),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exact_version_has_three_numbers() {
        for version in ["1.2.0", "1.2.0-beta.1", "1.2.0+build"] {
            assert!(is_exact(version), "{version}");
        }
        for version in ["", "1.2", "1.2.x", "v1.2.0", "^1.2.0", "1..0"] {
            assert!(!is_exact(version), "{version}");
        }
    }

    #[test]
    fn ranges_and_repositories_are_portable() {
        for range in ["1.2.0", "^1", ">=1 <3", "*"] {
            assert!(is_portable(range) && !is_repository(range), "{range}");
        }
        for spec in [
            "a/b#main",
            "github:a/b",
            "git@h.example:b",
            "https://h.example/b.git#v1",
        ] {
            assert!(is_portable(spec) && is_repository(spec), "{spec}");
        }
    }

    #[test]
    fn folders_aliases_and_tarballs_are_not_portable() {
        for spec in [
            "../a",
            "a/b/c",
            "npm:b@1",
            "a/b.tgz",
            "https://github.com/a/b/tarball/v1",
        ] {
            assert!(!is_portable(spec), "{spec}");
        }
    }

    #[test]
    fn only_exact_caret_and_tilde_specs_can_be_missed() {
        for spec in ["1.2.1", "=1.2.1", " ^2.0.0", "~1.1.0"] {
            assert!(misses(spec, "1.2.0"), "{spec}");
        }
        for spec in ["1.2.0", "^1.0.0", "~1.2.0", ">=5", "2.x", "a/b"] {
            assert!(!misses(spec, "1.2.0"), "{spec}");
        }
    }
}
