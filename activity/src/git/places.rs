//! Where git keeps its own files, found without starting it.

use std::env;
use std::path::{Path, PathBuf};

use wa_runtime::disk;

/// Where git keeps what all work trees share, for the work tree that starts at `top`.
pub(crate) fn common_folder_of(top: &Path) -> PathBuf {
    let marker = top.join(".git");
    // In a linked work tree or a submodule, `.git` is a file that names the folder.
    if let Ok(text) = disk::read_text(&marker)
        && let Some(named) = text.trim_end().strip_prefix("gitdir: ")
    {
        return common_folder(&top.join(named));
    }
    marker
}

/// The same for the work tree whose index and `HEAD` are in `git_folder`.
pub(super) fn common_folder(git_folder: &Path) -> PathBuf {
    match disk::read_text(&git_folder.join("commondir")) {
        Ok(way) => git_folder.join(way.trim_end()),
        Err(_) => git_folder.to_owned(),
    }
}

/// The files that may hold the user's settings for all repositories.
pub(crate) fn users_settings() -> Vec<PathBuf> {
    let mut files = Vec::from_iter(env::var_os("GIT_CONFIG_GLOBAL").map(PathBuf::from));
    files.extend(env::home_dir().map(|home| home.join(".gitconfig")));
    files.extend(users_folder().map(|folder| folder.join("config")));
    files
}

/// The folder with the user's `config`, `ignore` and `attributes`.
pub(super) fn users_folder() -> Option<PathBuf> {
    match env::var_os("XDG_CONFIG_HOME") {
        Some(named) if !named.is_empty() => Some(Path::new(&named).join("git")),
        _ => Some(env::home_dir()?.join(".config/git")),
    }
}
