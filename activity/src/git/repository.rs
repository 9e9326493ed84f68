//! Runs git, and asks it about a repository's commits and files.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use wa_common::files::{absolute, write_atomically};
use wa_common::text::tidy_path;

use super::blobs::Blobs;
use crate::{ActivityError, Result};

/// No file that a principle's build can use is larger.
const LARGEST_EXPORTED: usize = 4 << 20;

pub(super) fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).stdin(Stdio::null());
    command.args(["--literal-pathspecs", "-c", "core.fsmonitor=false"]);
    command
        .env("GIT_OPTIONAL_LOCKS", "0")
        .env("GIT_NO_LAZY_FETCH", "1");
    command
}

/// What git prints when it is run in `folder`.
pub(super) fn output(
    folder: &Path,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
) -> Result<String> {
    let done = git(folder)
        .args(arguments)
        .output()
        .map_err(ActivityError::GitMissing)?;
    if !done.status.success() {
        let said = String::from_utf8_lossy(&done.stderr);
        return Err(ActivityError::GitFailed(said.trim().to_owned()));
    }
    Ok(String::from_utf8_lossy(&done.stdout).into_owned())
}

pub struct Repository {
    /// The top of the work tree, spelled as the folder that it was found from.
    pub root: PathBuf,
}

impl Repository {
    /// The repository that the absolute `folder` is in.
    pub fn around(folder: &Path) -> Result<Self> {
        let has_git_folder = || folder.ancestors().any(|above| above.join(".git").exists());
        match output(folder, ["rev-parse", "--show-cdup"]) {
            Ok(way_up) => Ok(Self {
                root: absolute(folder, Path::new(way_up.trim_end())),
            }),
            Err(ActivityError::GitFailed(_)) if !has_git_folder() => {
                Err(ActivityError::NoRepository(folder.to_owned()))
            }
            Err(error) => Err(error),
        }
    }

    /// The id of the commit that `revision` names.
    pub fn commit(&self, revision: &str) -> Result<String> {
        let commit = format!("{revision}^{{commit}}");
        let arguments = [
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &commit,
        ];
        match output(&self.root, arguments) {
            Ok(id) => Ok(id.trim().to_owned()),
            Err(_) => Err(ActivityError::NoCommit(revision.to_owned())),
        }
    }

    /// The files below `folder` that git does not ignore.
    pub fn files(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let listed = output(
            folder,
            [
                "ls-files",
                "-z",
                "--cached",
                "--others",
                "--exclude-standard",
            ],
        )?;
        Ok(listed
            .split_terminator('\0')
            .map(|path| folder.join(path))
            .collect())
    }

    /// The last `count` commits that touch `folder` and are no merges, oldest first.
    pub(super) fn last_commits(&self, folder: &Path, count: usize) -> Result<Vec<String>> {
        let most = format!("--max-count={count}");
        let head = self.commit("HEAD")?;
        let mut arguments = vec!["rev-list", "--no-merges", &most, &head, "--"];
        if folder != self.root {
            arguments.push(".");
        }
        Ok(output(folder, arguments)?
            .lines()
            .rev()
            .map(str::to_owned)
            .collect())
    }

    /// Writes the regular files of `commit` into the folder `target`.
    pub fn export(&self, commit: &str, target: &Path) -> Result<()> {
        let blobs = Blobs::open(self)?;
        // An entry is "mode type id", a tab and the path.
        for entry in output(&self.root, ["ls-tree", "-r", "-z", commit])?.split_terminator('\0') {
            let Some((facts, path)) = entry.split_once('\t') else {
                continue;
            };
            let is_regular = facts.starts_with("100");
            let id = facts.rsplit(' ').next().unwrap_or_default();
            if is_regular
                && let Some(inside) = tidy_path(path)
                && let Ok(bytes) = blobs.bytes(id, LARGEST_EXPORTED)
            {
                let path = target.join(inside);
                write_atomically(&path, &bytes)
                    .map_err(|cause| ActivityError::Unwritable { path, cause })?;
            }
        }
        Ok(())
    }
}
