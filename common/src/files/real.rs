//! Paths without links, spelled as users and other programs spell them.

use std::io;
use std::path::{Path, PathBuf};

/// The absolute path of what `path` names, with every link followed.
///
/// On Windows `canonicalize` starts a path with `\\?\`. Such a path equals no path that a user or
/// an agent gives, and git and Node refuse it. Long paths lose the prefix too, so that a file's
/// path starts with its folder's. Rust puts it back where the system needs it.
#[expect(clippy::disallowed_methods, reason = "the rest of wa calls this")]
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
    if cfg!(windows)
        && let Some(plain) = real.to_str().and_then(without_verbatim_prefix)
    {
        return Ok(plain.into());
    }
    Ok(real)
}

/// [`real_path`], or `path` itself if it leads nowhere.
pub fn real_or_given(path: &Path) -> PathBuf {
    real_path(path).unwrap_or_else(|_| path.to_owned())
}

/// None for a path that has no such prefix, or no other spelling.
fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    if let Some(share) = rest.strip_prefix(r"UNC\") {
        return Some(format!(r"\\{share}"));
    }
    if rest.get(1..3) == Some(r":\") {
        return Some(rest.to_owned());
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drives_and_shares_lose_the_prefix() {
        for (verbatim, plain) in [
            (r"\\?\C:\my café\a", Some(r"C:\my café\a")),
            (r"\\?\D:\", Some(r"D:\")),
            (r"\\?\UNC\server\share\a", Some(r"\\server\share\a")),
            (r"\\?\Volume{1234}\a", None),
            (r"C:\a", None),
        ] {
            assert_eq!(without_verbatim_prefix(verbatim).as_deref(), plain);
        }
    }

    #[test]
    fn the_real_path_of_the_working_folder_starts_like_it() {
        let cwd = std::env::current_dir().unwrap();
        let real = real_path(Path::new(".")).unwrap();
        assert_eq!(real.components().next(), cwd.components().next());
    }
}
