//! Where a repository and git's own files are, found without starting git.

use std::path::{Path, PathBuf};

use wa_common::files::real_or_given;
use wa_runtime::disk;

/// Whether a work tree starts at `folder`. In a linked worktree or a submodule, `.git` is a file.
pub fn is_repository_top(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// The top of the nearest work tree that holds the absolute `path`. Links are not resolved.
pub fn repository_top(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| is_repository_top(folder))
}

/// The home folder and `/` hold much that belongs to no project, even where git tracks them.
pub fn is_home_or_root(folder: &Path) -> bool {
    let folder = real_or_given(folder);
    let is_home = std::env::home_dir().is_some_and(|home| real_or_given(&home) == folder);
    is_home || folder.parent().is_none()
}

/// The folder of the main work tree that `folder` stands for. None outside a linked worktree.
pub fn in_main_work_tree(folder: &Path) -> Option<PathBuf> {
    let top = repository_top(folder).filter(|top| top.join(".git").is_file())?;
    let common = real_or_given(&common_folder(&git_folder(top)));
    // That of a submodule or of a bare repository has another name.
    let mut main = common
        .parent()
        .filter(|_| common.ends_with(".git"))?
        .to_owned();
    main.extend(folder.strip_prefix(top).ok()?);
    Some(main)
}

/// Where git keeps the index and `HEAD` of the work tree that starts at `top`.
pub(super) fn git_folder(top: &Path) -> PathBuf {
    let marker = top.join(".git");
    let text = disk::read_text(&marker).unwrap_or_default();
    match text.trim_end().strip_prefix("gitdir: ") {
        Some(named) => top.join(named),
        None => marker,
    }
}

/// Where git keeps what all worktrees share, for the one whose `HEAD` is in `git_folder`.
pub(super) fn common_folder(git_folder: &Path) -> PathBuf {
    match disk::read_text(&git_folder.join("commondir")) {
        Ok(way) => git_folder.join(way.trim_end()),
        Err(_) => git_folder.to_owned(),
    }
}
