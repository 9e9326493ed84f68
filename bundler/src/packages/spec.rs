//! The specs under `dependencies`: a version, a range, or where to get the package.

const GIT_SCHEMES: [&str; 4] = ["git://", "git+ssh://", "git+https://", "git+http://"];
const GITHUB_PREFIXES: [&str; 4] = [
    "github:",
    "https://github.com/",
    "git+https://github.com/",
    "",
];

/// The three numbers of one version in full, such as `1.2.0` or `1.2.0-beta.1`.
fn numbers(version: &str) -> Option<[u64; 3]> {
    if !is_made_of(version, ".+-") {
        return None;
    }
    let parts = version.split(['-', '+']).next()?.split('.');
    let numbers: Option<Vec<u64>> = parts.map(|part| part.parse().ok()).collect();
    numbers?.try_into().ok()
}

pub fn is_exact(version: &str) -> bool {
    numbers(version).is_some()
}

/// Whether `text` is not empty, and has only letters, digits and these `others`.
fn is_made_of(text: &str, others: &str) -> bool {
    let is_allowed = |next: char| next.is_ascii_alphanumeric() || others.contains(next);
    !text.is_empty() && text.chars().all(is_allowed)
}

/// Whether `spec` names a repository in a way that the registry takes.
pub fn is_repository(spec: &str) -> bool {
    if GIT_SCHEMES.iter().any(|scheme| spec.starts_with(scheme)) {
        return !spec.contains(char::is_whitespace);
    }
    let mut rests = GITHUB_PREFIXES
        .iter()
        .filter_map(|prefix| spec.strip_prefix(prefix));
    rests.any(is_github_path)
}

/// Whether `path` is `owner/repository`, with or without a `#ref`.
fn is_github_path(path: &str) -> bool {
    let address = match path.split_once('#') {
        Some((address, reference)) if is_made_of(reference, "_./-") => address,
        Some(_) => return false,
        None => path,
    };
    let Some((owner, repository)) = address.split_once('/') else {
        return false;
    };
    !owner.starts_with('.') && is_made_of(owner, "_.-") && is_made_of(repository, "_.-")
}

/// Whether the registry takes this spec.
pub fn is_portable(spec: &str) -> bool {
    is_made_of(spec, " .^~<>=|*-") || is_repository(spec)
}

/// Whether an exact, `^x.y.z` or `~x.y.z` spec excludes an installed version. The registry checks
/// no other kind, and compares only the three numbers.
pub fn excludes(spec: &str, version: &str) -> bool {
    let spec = spec.trim();
    let lowest = numbers(spec.strip_prefix(['^', '~']).unwrap_or(spec));
    let (Some(lowest), Some(installed)) = (lowest, numbers(version)) else {
        return false;
    };
    let fixed_numbers = match (spec.chars().next(), lowest) {
        (Some('^'), [(1..), _, _]) => 1,
        (Some('^'), [0, (1..), _]) | (Some('~'), _) => 2,
        _ => 3,
    };
    installed < lowest || installed[..fixed_numbers] != lowest[..fixed_numbers]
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
        for range in ["1.2.0", "^1", ">=1 <3", "*", "latest"] {
            assert!(is_portable(range) && !is_repository(range), "{range}");
        }
        for spec in [
            "a/b#main",
            "github:a/b",
            "https://github.com/a/b.git#v1",
            "git+ssh://git@h.example/b",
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
            "",
            "1.0.0+build",
            "a/b#semver:^1",
            "git@h.example:b",
            "https://h.example/b.git",
            "https://github.com/a/b/tarball/v1",
        ] {
            assert!(!is_portable(spec), "{spec}");
        }
    }

    #[test]
    fn only_exact_caret_and_tilde_specs_can_be_missed() {
        for spec in ["1.2.1", "^1.3.0", " ^2.0.0", "~1.1.0"] {
            assert!(excludes(spec, "1.2.0"), "{spec}");
        }
        for spec in [
            "1.2.0",
            "^1.0.0",
            "~1.2.0",
            "=1.2.1",
            "^2",
            "1.2.0-rc.1",
            ">=5",
            "2.x",
            "a/b",
        ] {
            assert!(!excludes(spec, "1.2.0"), "{spec}");
        }
    }
}
