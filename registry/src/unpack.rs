//! Writes a revision's own files into a folder, and nowhere else.

use std::fs;
use std::path::Path;

use wa_bundler::{is_own_name, package_of};
use wa_common::text::{quoted, shorten};
use wa_runtime::Files;

use crate::{RegistryError, Result};

/// Checks every path before it writes one, and returns those that it wrote. Packages are left to `npm install`.
pub fn own_files<'a>(files: &'a Files, folder: &Path) -> Result<Vec<&'a str>> {
    let is_package =
        |path: &str| package_of(path).is_some() && !path.split(['/', '\\']).any(|it| it == "..");
    let own: Vec<_> = files.iter().filter(|(path, _)| !is_package(path)).collect();
    for (path, _) in &own {
        objection(path, files, folder).map_or(Ok(()), |why| {
            Err(RegistryError::BadPath {
                path: quoted(&shorten(path, 200)),
                why,
            })
        })?;
    }
    for (path, text) in &own {
        let target = folder.join(path);
        target
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&target, text.as_bytes()))
            .map_err(RegistryError::io(&target))?;
    }
    Ok(own.into_iter().map(|(path, _)| path.as_str()).collect())
}

fn objection(path: &str, files: &Files, folder: &Path) -> Option<&'static str> {
    let has_drive = path.as_bytes().get(1) == Some(&b':') || (cfg!(windows) && path.contains(':'));
    if path.split('/').any(|it| it.is_empty() || it == "..") || path.contains('\\') || has_drive {
        return Some("could lead outside the folder");
    }
    if !path.split('/').all(|it| is_own_name(it) && it.len() <= 255)
        || path.contains(char::is_control)
    {
        return Some("no principle can have");
    }
    let mut above = path.match_indices('/').map(|(at, _)| &path[..at]);
    if above
        .clone()
        .chain([path])
        .any(|it| folder.join(it).is_symlink())
    {
        return Some("passes through a link that could lead outside the folder");
    }
    let clashes = above.any(|it| files.contains_key(it) || folder.join(it).is_file())
        || folder.join(path).metadata().is_ok_and(|it| !it.is_file());
    clashes.then_some("would be both a file and a folder")
}
