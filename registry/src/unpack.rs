//! Writes a revision's own files into a folder, and nowhere else.

use std::path::Path;
use std::{fs, io};

use wa_bundler::{is_own_name, package_of};
use wa_common::text::{quoted, shorten};
use wa_runtime::Files;

use crate::{RegistryError, Result};

/// The most bytes that common file systems allow in the name of a file.
const LONGEST_NAME: usize = 255;

// Each of these continues "the revision has the path …, which".
const LEADS_OUTSIDE: &str = "could lead outside the folder";
const IMPOSSIBLE: &str = "no principle can have";
const THROUGH_LINK: &str = "passes through a link that could lead outside the folder";
const FILE_AND_FOLDER: &str = "would be both a file and a folder";

/// Checks every path before it writes one, and returns the paths that it wrote. Packages are left
/// to `npm install`.
pub fn own_files<'a>(files: &'a Files, folder: &Path) -> Result<Vec<&'a str>> {
    let mut own_paths = Vec::new();
    for path in files.keys() {
        if is_in_package(path) {
            continue;
        }
        if let Some(why) = why_refused(path, files, folder) {
            let path = quoted(&shorten(path, 200));
            return Err(RegistryError::BadPath { path, why });
        }
        own_paths.push(path.as_str());
    }
    for &path in &own_paths {
        let target = folder.join(path);
        write_with_folders(&target, &files[path]).map_err(RegistryError::io(&target))?;
    }
    Ok(own_paths)
}

/// A path that climbs out of its package again does not count, so that it is checked and refused.
fn is_in_package(path: &str) -> bool {
    package_of(path).is_some() && !path.split(['/', '\\']).any(|name| name == "..")
}

fn why_refused(path: &str, files: &Files, folder: &Path) -> Option<&'static str> {
    if could_lead_outside(path) {
        return Some(LEADS_OUTSIDE);
    }
    if !path.split('/').all(is_possible_name) {
        return Some(IMPOSSIBLE);
    }

    let target = folder.join(path);
    // For a/b/c, the parents are a and a/b.
    let parents: Vec<&str> = path.match_indices('/').map(|(at, _)| &path[..at]).collect();
    if target.is_symlink()
        || parents
            .iter()
            .any(|parent| folder.join(parent).is_symlink())
    {
        return Some(THROUGH_LINK);
    }
    for parent in parents {
        if files.contains_key(parent) || folder.join(parent).is_file() {
            return Some(FILE_AND_FOLDER);
        }
    }
    if target.exists() && !target.is_file() {
        return Some(FILE_AND_FOLDER);
    }
    None
}

fn could_lead_outside(path: &str) -> bool {
    let has_drive = path.as_bytes().get(1) == Some(&b':') || (cfg!(windows) && path.contains(':'));
    // An absolute path starts with an empty name.
    let climbs = path.split('/').any(|name| name.is_empty() || name == "..");
    has_drive || climbs || path.contains('\\')
}

fn is_possible_name(name: &str) -> bool {
    is_own_name(name) && name.len() <= LONGEST_NAME && !name.contains(char::is_control)
}

fn write_with_folders(target: &Path, text: &str) -> io::Result<()> {
    if let Some(parent) = target.parent() {
        fs::create_dir_all(parent)?;
    }
    fs::write(target, text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(paths: &[&str]) -> Files {
        paths
            .iter()
            .map(|&path| (path.into(), "text".into()))
            .collect()
    }

    /// Unpacks `paths` after a harmless file, which must not be written either.
    #[track_caller]
    fn assert_refused(paths: &[&str], folder: &Path, reason: &str) {
        let mut revision = files(paths);
        revision.insert("!first".into(), "text".into());
        match own_files(&revision, folder) {
            Err(RegistryError::BadPath { why, .. }) => assert_eq!(why, reason, "{paths:?}"),
            other => panic!("{paths:?} gave {other:?}"),
        }
        assert!(!folder.join("!first").exists());
    }

    #[test]
    fn own_files_are_written_and_packages_are_not() {
        let folder = tempfile::tempdir().unwrap();
        let revision = files(&[
            "detector.ts",
            "fixtures/my café/a",
            "node_modules/yaml/index.js",
        ]);
        let written = own_files(&revision, folder.path()).unwrap();
        assert_eq!(written, ["detector.ts", "fixtures/my café/a"]);
        for path in written {
            assert_eq!(
                fs::read_to_string(folder.path().join(path)).unwrap(),
                "text"
            );
        }
        assert!(!folder.path().join("node_modules").exists());
    }

    #[test]
    fn a_path_that_could_lead_outside_is_refused() {
        let outer = tempfile::tempdir().unwrap();
        let absolute = outer.path().join("a");
        for path in [
            "../a",
            "a//b",
            r"a\b",
            "C:a",
            "node_modules/yaml/../../../a",
            absolute.to_str().unwrap(),
        ] {
            assert_refused(&[path], &outer.path().join("target"), LEADS_OUTSIDE);
        }
    }

    #[test]
    fn a_name_that_no_principle_has_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let too_long = "a".repeat(LONGEST_NAME + 1);
        for path in [
            ".git/config",
            "a/./b",
            "a/node_modules/b",
            "a\nb",
            &too_long,
        ] {
            assert_refused(&[path], folder.path(), IMPOSSIBLE);
        }
    }

    #[test]
    fn a_file_cannot_also_be_a_folder() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("file"), "").unwrap();
        fs::create_dir(folder.path().join("folder")).unwrap();
        assert_refused(&["a", "a/b"], folder.path(), FILE_AND_FOLDER);
        assert_refused(&["file/a"], folder.path(), FILE_AND_FOLDER);
        assert_refused(&["folder"], folder.path(), FILE_AND_FOLDER);
    }

    #[cfg(unix)]
    #[test]
    fn no_link_is_followed() {
        let folder = tempfile::tempdir().unwrap();
        std::os::unix::fs::symlink("elsewhere", folder.path().join("link")).unwrap();
        assert_refused(&["link"], folder.path(), THROUGH_LINK);
        assert_refused(&["link/a"], folder.path(), THROUGH_LINK);
    }
}
