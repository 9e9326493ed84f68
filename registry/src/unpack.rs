//! Writes a revision's files into a folder, and nowhere else.

use std::collections::BTreeSet;
use std::path::Path;

use wa_bundler::{Folder, package_of};
use wa_common::files::{NewFile, WriteOptions, read_capped, write_all_atomically};
use wa_runtime::Files;

use crate::paths::{BadPath, PathProblem, bad_paths, parents};
use crate::{PullRecord, RegistryError, Result, json_file};

/// What was written.
#[derive(Debug, Default)]
pub struct Unpacked {
    pub own_files: usize,
    pub packages: BTreeSet<String>,
    /// The packages that were not written, because the folder has links in their places.
    pub linked_packages: BTreeSet<String>,
    /// The folder's own files that the revision lacks. They stay, and would go into an upload.
    pub other_files: Vec<String>,
}

/// Checks every path, and then writes all the files, the `record` and a `.gitignore` with the
/// `ignore_rules`, or nothing.
pub fn unpack(
    files: &Files,
    record: Option<&PullRecord>,
    ignore_rules: Option<&str>,
    folder: &Path,
) -> Result<Unpacked> {
    for bad in bad_paths(files) {
        if bad.problem.applies_here() {
            return Err(RegistryError::BadPath(bad));
        }
    }
    let mut unpacked = Unpacked::default();
    let is_in_use = has_files(folder);
    let packages: BTreeSet<&str> = files.keys().filter_map(|path| package_of(path)).collect();
    for name in packages {
        // A copy would hide later changes to a workspace's package, so none is made needlessly.
        if is_in_use && is_installed(name, files, folder) {
            continue;
        }
        if passes_link(&format!("node_modules/{name}"), folder) {
            unpacked.linked_packages.insert(name.to_owned());
        } else {
            unpacked.packages.insert(name.to_owned());
        }
    }

    let mut new_files = Vec::new();
    for (path, text) in files {
        match package_of(path) {
            Some(name) if !unpacked.packages.contains(name) => continue,
            Some(_) => {}
            None => unpacked.own_files += 1,
        }
        new_files.push(new_file(path, text, folder)?);
    }
    let record_json;
    if let Some(record) = record {
        record_json = json_file::text_of(record);
        new_files.push(new_file(PullRecord::FILE, &record_json, folder)?);
    }
    if let Some(rules) = ignore_rules {
        new_files.push(new_file(".gitignore", rules, folder)?);
    }
    let options = WriteOptions {
        flush: is_in_use,
        ..WriteOptions::default()
    };
    write_all_atomically(&new_files, options)?;
    if is_in_use && let Ok(now) = Folder::read(folder) {
        let others = now.files.keys().filter(|path| !files.contains_key(*path));
        unpacked.other_files = others.cloned().collect();
    }
    Ok(unpacked)
}

pub fn has_files(folder: &Path) -> bool {
    folder
        .read_dir()
        .is_ok_and(|mut entries| entries.next().is_some())
}

/// Whether the package that `folder` finds under `name` has the revision's files already.
fn is_installed(name: &str, files: &Files, folder: &Path) -> bool {
    let has_package = |above: &&Path| above.join("node_modules").join(name).exists();
    let Some(project) = folder.ancestors().find(has_package) else {
        return false;
    };
    for (path, text) in files {
        if package_of(path) != Some(name) || path.ends_with(wa_bundler::ORIGIN_FILE) {
            continue;
        }
        let installed = read_capped(&project.join(path), text.len());
        if !installed.is_ok_and(|bytes| bytes == text.as_bytes()) {
            return false;
        }
    }
    true
}

fn passes_link(path: &str, folder: &Path) -> bool {
    let is_link = |part: &str| folder.join(part).is_symlink();
    is_link(path) || parents(path).any(is_link)
}

/// Fails if something in `folder` is in the way of `path`.
fn new_file<'a>(path: &str, text: &'a str, folder: &Path) -> Result<NewFile<'a>> {
    let refused = |problem| Err(RegistryError::BadPath(BadPath::new(path, problem)));
    if passes_link(path, folder) {
        return refused(PathProblem::ThroughLink);
    }
    let target = folder.join(path);
    let is_below_file = parents(path).any(|parent| folder.join(parent).is_file());
    if is_below_file || (target.exists() && !target.is_file()) {
        return refused(PathProblem::FileAndFolder);
    }
    Ok(NewFile {
        path: target,
        contents: text.as_bytes(),
    })
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    fn files(paths: &[&str]) -> Files {
        let entries = paths.iter().map(|&path| (path.into(), "text".into()));
        entries.collect()
    }

    #[test]
    fn nothing_is_written_if_something_is_in_the_way() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        fs::write(folder.join("file"), "").unwrap();
        fs::create_dir(folder.join("folder")).unwrap();
        symlink("elsewhere", folder.join("link")).unwrap();
        for (path, problem) in [
            ("file/a", PathProblem::FileAndFolder),
            ("folder", PathProblem::FileAndFolder),
            ("link", PathProblem::ThroughLink),
            ("link/a", PathProblem::ThroughLink),
        ] {
            match unpack(&files(&["!first", path]), None, None, folder) {
                Err(RegistryError::BadPath(bad)) => assert_eq!(bad.problem, problem, "{path}"),
                other => panic!("{path} gave {other:?}"),
            }
            assert!(!folder.join("!first").exists());
        }
    }

    #[test]
    fn a_package_that_is_linked_or_installed_already_is_left_alone() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("principle");
        unpack(&files(&["node_modules/same/a"]), None, None, root.path()).unwrap();
        fs::create_dir_all(folder.join("node_modules")).unwrap();
        symlink(root.path(), folder.join("node_modules/linked")).unwrap();

        let revision = files(&[
            "node_modules/linked/a",
            "node_modules/new/a",
            "node_modules/same/a",
        ]);
        let unpacked = unpack(&revision, None, None, &folder).unwrap();
        assert_eq!(Vec::from_iter(unpacked.packages), ["new"]);
        assert_eq!(Vec::from_iter(unpacked.linked_packages), ["linked"]);
        assert!(!root.path().join("a").exists());
        assert!(!folder.join("node_modules/same").exists());
    }
}
