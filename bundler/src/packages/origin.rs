//! The origin of a package that was installed from a git repository: the repository and the commit.

/// The file in which an upload states a package's origin.
pub const FILE: &str = ".wellactually-from";

/// The origin for what npm's lock file records as `resolved`, without any credentials in it. None
/// for a package from a registry.
pub fn from_resolved(resolved: &str) -> Option<String> {
    if resolved.starts_with("github:") {
        return Some(resolved.to_owned());
    }
    let (scheme, rest) = resolved.split_once("://")?;
    if !scheme.starts_with("git") {
        return None;
    }
    let (authority, rest) = rest.split_once('/')?;
    let host = authority.rsplit('@').next()?;
    let (path_and_query, commit) = rest.split_at(rest.find('#').unwrap_or(rest.len()));
    let path = path_and_query.split('?').next()?;
    if host == "github.com" {
        return Some(format!("github:{}{commit}", path.trim_end_matches(".git")));
    }
    Some(format!("{scheme}://{host}/{path}{commit}"))
}

#[cfg(test)]
mod tests {
    use super::from_resolved;

    #[test]
    fn an_origin_has_the_repository_and_the_commit_but_no_credentials() {
        for (resolved, origin) in [
            ("github:a/b#c1", "github:a/b#c1"),
            ("git+ssh://git@github.com/a/b.git#c1", "github:a/b#c1"),
            (
                "git+https://me:pw@h.example/b.git?key=k#c1",
                "git+https://h.example/b.git#c1",
            ),
            ("git://h.example/b", "git://h.example/b"),
        ] {
            assert_eq!(from_resolved(resolved).as_deref(), Some(origin));
        }
    }

    #[test]
    fn a_tarball_or_a_folder_has_no_origin() {
        assert_eq!(from_resolved("https://h.example/a/-/a-1.0.0.tgz"), None);
        assert_eq!(from_resolved("file:../a"), None);
    }
}
