//! A number for what a principle's files hold. A save that changes nothing leaves it, and so starts no run.

use std::path::Path;

use wa_bundler::Folder;
use wa_bundler::inputs::stamp_of;
use wa_common::Diagnostic;
use wa_runtime::Files;

/// What editors leave beside a file while they work. Those that start with a dot are no principle's files anyway.
fn is_editors(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let endings = [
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
    // Vim tries whether it can write by making a file of this name.
    name == "4913"
        || (name.starts_with('#') && name.ends_with('#'))
        || name.contains(".tmp.")
        || endings.iter().any(|it| name.ends_with(it))
}

/// The error is why the folder could not be read.
pub fn of_files(files: Result<&Files, Option<&Diagnostic>>) -> u64 {
    match files {
        Ok(files) => stamp_of(
            &files
                .iter()
                .filter(|(path, _)| !is_editors(path))
                .collect::<Vec<_>>(),
        ),
        Err(problem) => stamp_of(&problem.map(|it| &it.message)),
    }
}

pub fn of_folder(folder: &Path) -> u64 {
    of_files(
        Folder::read(folder)
            .as_ref()
            .map(|it| &*it.files)
            .map_err(Some),
    )
}
