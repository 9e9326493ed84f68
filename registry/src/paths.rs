//! Which paths a revision can have. `wa publish` tells what `wa pull` could not write on some
//! machine, so both ask here.

use std::env::consts::OS;

use unicode_normalization::UnicodeNormalization;
use wa_bundler::{ORIGIN_FILE, is_own_name, package_of};
use wa_common::text::{quoted, shorten};
use wa_runtime::Files;

use crate::windows_names::{self, WindowsNameProblem};

/// The most bytes that common file systems allow in a name, and in a path.
const MAX_NAME_LENGTH: usize = 255;
const MAX_PATH_LENGTH: usize = 1_024;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PathProblem {
    #[error("could lead outside the folder")]
    LeadsOutside,
    #[error("has a backslash, which separates folders on Windows")]
    Backslash,
    #[error("has a control character")]
    ControlCharacter,
    #[error("is not UTF-8, so it would be renamed or merged with another")]
    NotUtf8,
    #[error("is too long")]
    TooLong,
    #[error("no principle can have")]
    Reserved,
    #[error("would be both a file and a folder")]
    FileAndFolder,
    #[error("macOS or Windows would merge with {0}, since only case or Unicode form differs")]
    MergesWith(String),
    #[error("Windows cannot write, since {0}")]
    NotOnWindows(#[from] WindowsNameProblem),
    #[error("passes through a link that could lead outside the folder")]
    ThroughLink,
}

impl PathProblem {
    /// Whether the problem keeps `wa pull` from writing the path on this system.
    pub(crate) fn applies_here(&self) -> bool {
        match self {
            Self::MergesWith(_) => matches!(OS, "macos" | "windows"),
            Self::NotOnWindows(_) => OS == "windows",
            Self::NotUtf8 => false,
            _ => true,
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the path {path}, which {problem}")]
pub struct BadPath {
    /// Quoted for a message.
    path: String,
    pub problem: PathProblem,
}

impl BadPath {
    pub(crate) fn new(path: &str, problem: PathProblem) -> Self {
        let path = quoted(&shorten(path, 200));
        Self { path, problem }
    }
}

/// The paths of `files` that some machine could not write as they are.
pub(crate) fn bad_paths(files: &Files) -> Vec<BadPath> {
    let mut bad = Vec::new();
    let mut sound = Vec::new();
    for path in files.keys() {
        match problem_of(path, files) {
            Some(problem) => bad.push(BadPath::new(path, problem)),
            None => sound.push(path.as_str()),
        }
    }
    for path in &sound {
        if let Err(problem) = windows_names::check(path) {
            bad.push(BadPath::new(path, problem.into()));
        }
    }
    // In this order, names that would merge are next to each other.
    sound.sort_by_cached_key(|path| folded(path).replace('/', "\0"));
    for pair in sound.windows(2) {
        if would_merge(pair[0], pair[1]) {
            let other = quoted(&shorten(pair[0], 200));
            bad.push(BadPath::new(pair[1], PathProblem::MergesWith(other)));
        }
    }
    bad
}

/// The folders that a path is in: for a/b/c, they are a and a/b.
pub(crate) fn parents(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

fn problem_of(path: &str, files: &Files) -> Option<PathProblem> {
    let has_drive = path.as_bytes().get(1) == Some(&b':');
    // An absolute path starts with an empty name.
    if has_drive || path.split('/').any(|name| name.is_empty() || name == "..") {
        return Some(PathProblem::LeadsOutside);
    }
    if path.contains('\\') {
        return Some(PathProblem::Backslash);
    }
    if path.contains(char::is_control) {
        return Some(PathProblem::ControlCharacter);
    }
    if path.len() > MAX_PATH_LENGTH || path.split('/').any(|name| name.len() > MAX_NAME_LENGTH) {
        return Some(PathProblem::TooLong);
    }
    if is_reserved(path) {
        return Some(PathProblem::Reserved);
    }
    if parents(path).any(|parent| files.contains_key(parent)) {
        return Some(PathProblem::FileAndFolder);
    }
    // Reading the folder has put this character in place of the bytes that were not UTF-8.
    path.contains(char::REPLACEMENT_CHARACTER)
        .then_some(PathProblem::NotUtf8)
}

/// Dot files are reserved, since they include git's hooks and npm's settings.
fn is_reserved(path: &str) -> bool {
    let Some(package) = package_of(path) else {
        return !path.split('/').all(is_own_name);
    };
    let is_origin = path == format!("node_modules/{package}/{ORIGIN_FILE}");
    let checked = if is_origin { package } else { path };
    checked.split('/').any(|name| name.starts_with('.'))
}

/// A name as a file system compares it that ignores case and Unicode form.
fn folded(name: &str) -> String {
    name.to_uppercase().to_lowercase().nfd().collect()
}

/// Whether the first names in which two paths differ are one name to such a file system.
fn would_merge(one: &str, other: &str) -> bool {
    for (name, other_name) in one.split('/').zip(other.split('/')) {
        if name != other_name {
            return folded(name) == folded(other_name);
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    fn problems(paths: &[&str]) -> Vec<PathProblem> {
        let files = paths.iter().map(|&path| (path.into(), "".into())).collect();
        bad_paths(&files)
            .into_iter()
            .map(|bad| bad.problem)
            .collect()
    }

    #[test]
    fn ordinary_paths_pass() {
        let paths = [
            "a.ts",
            "fixtures/my café/A.ts",
            "fixtures/my cafe/a.ts",
            "node_modules/@scope/name/.wellactually-from",
            "node_modules/yaml/index.js",
        ];
        assert_eq!(problems(&paths), []);
    }

    #[test]
    fn each_bad_path_has_its_problem() {
        for (path, problem) in [
            ("../a", PathProblem::LeadsOutside),
            ("/a", PathProblem::LeadsOutside),
            ("a//b", PathProblem::LeadsOutside),
            ("C:a", PathProblem::LeadsOutside),
            ("node_modules/yaml/../../../a", PathProblem::LeadsOutside),
            (r"a\b", PathProblem::Backslash),
            ("a\nb", PathProblem::ControlCharacter),
            (&"a".repeat(MAX_NAME_LENGTH + 1), PathProblem::TooLong),
            ("lib/aux.ts", WindowsNameProblem::Device.into()),
            (".git/config", PathProblem::Reserved),
            ("a/./b", PathProblem::Reserved),
            ("a/node_modules/b", PathProblem::Reserved),
            ("node_modules/.bin/tsc", PathProblem::Reserved),
            ("node_modules/yaml/.git/config", PathProblem::Reserved),
        ] {
            assert_eq!(problems(&[path]), [problem], "{path}");
        }
        assert_eq!(problems(&["a", "a/b"]), [PathProblem::FileAndFolder]);
    }

    #[test]
    fn names_that_differ_in_case_or_form_would_merge() {
        for paths in [
            &["README", "b", "readme"][..],
            &["caf\u{e9}", "cafe\u{301}"],
            &["Lib/a", "lib.ts", "lib/b"],
            &["LIB", "lib-a", "lib/b"],
        ] {
            let found = problems(paths);
            assert!(
                matches!(found[..], [PathProblem::MergesWith(_)]),
                "{paths:?}"
            );
        }
    }
}
