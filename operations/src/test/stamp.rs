//! A number for what a principle's own files hold. A save that changes nothing leaves it as it is,
//! so watch mode starts no run.

use std::path::Path;

use wa_bundler::inputs::stamp_of;
use wa_bundler::{Build, Folder};
use wa_common::Diagnostic;
use wa_runtime::Files;

const EDITORS_ENDINGS: [&str; 9] = [
    "~",
    ".swp",
    ".swo",
    ".swx",
    ".tmp",
    ".bak",
    ".crswap",
    "___jb_tmp___",
    "___jb_old___",
];

/// Whether an editor left the file beside another while it works. Such files whose names start with
/// a dot are no principle's files anyway.
fn is_editors(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    // Vim tries whether it can write by making a file named 4913.
    name == "4913"
        || (name.starts_with('#') && name.ends_with('#'))
        || name.contains(".tmp.")
        || EDITORS_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn of_files(files: &Files) -> u64 {
    let kept: Vec<_> = files.iter().filter(|(path, _)| !is_editors(path)).collect();
    stamp_of(&kept)
}

fn of_unreadable(why: Option<&Diagnostic>) -> u64 {
    stamp_of(&why.map(Diagnostic::to_string))
}

/// The stamp of the files as `build` read them.
pub(super) fn of_build(build: &Build) -> u64 {
    match &build.files {
        Some(files) => of_files(files),
        None => of_unreadable(build.diagnostics.first()),
    }
}

/// The stamp of the files as they are now.
pub fn of_folder(folder: &Path) -> u64 {
    match Folder::read(folder) {
        Ok(read) => of_files(&read.files),
        Err(why) => of_unreadable(Some(&why)),
    }
}
