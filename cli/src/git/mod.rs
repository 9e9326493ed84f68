//! Asks git about a repository. Only commands that write nothing are used, so its index stays untouched too.

mod blobs;
mod changes;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::error::{Error, Result};
pub use blobs::Blobs;
pub use changes::{Change, Changed};

pub struct Repository {
    /// The top of the work tree, spelled as the folder that it was found from.
    pub root: PathBuf,
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command
        .current_dir(folder)
        .args(["--literal-pathspecs", "-c", "core.fsmonitor=false"]);
    command
        .env("GIT_OPTIONAL_LOCKS", "0")
        .env("GIT_NO_LAZY_FETCH", "1")
        .stdin(Stdio::null());
    command
}

fn not_started(cause: std::io::Error) -> Error {
    Error::failed(
        format!("git could not be run: {cause}"),
        "install git, and put it on the PATH",
    )
}

fn output<S: AsRef<OsStr>>(
    folder: &Path,
    arguments: impl IntoIterator<Item = S>,
) -> Result<String> {
    let done = git(folder).args(arguments).output().map_err(not_started)?;
    if !done.status.success() {
        let said = String::from_utf8_lossy(&done.stderr);
        return Err(Error::failed(
            format!("git failed: {}", said.trim()),
            "see whether `git status` works there",
        ));
    }
    Ok(String::from_utf8_lossy(&done.stdout).into_owned())
}

impl Repository {
    /// The one that the absolute `folder` is in.
    pub fn around(folder: &Path) -> Result<Self> {
        let up = output(folder, ["rev-parse", "--show-cdup"]).map_err(|error| {
            match error.diagnostic.message.contains("not a git repository") {
                true => Error::usage(
                    format!("{} is not in a git repository", folder.display()),
                    "run this in one, or `git init` first",
                ),
                false => error,
            }
        })?;
        Ok(Self {
            root: wa_common::files::absolute(folder, Path::new(up.trim_end())),
        })
    }

    /// The id of the commit that `revision` names.
    pub fn commit(&self, revision: &str) -> Result<String> {
        let id = output(
            &self.root,
            [
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                &format!("{revision}^{{commit}}"),
            ],
        );
        id.map(|it| it.trim().to_owned()).map_err(|_| {
            Error::usage(
                format!("git knows no commit {revision}"),
                "name a branch, a tag or a commit, as `git log` shows them",
            )
        })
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
            .map(|it| folder.join(it))
            .collect())
    }

    /// The last `count` commits that touch `folder` and are no merges, oldest first.
    pub fn last_commits(&self, folder: &Path, count: usize) -> Result<Vec<String>> {
        let (most, head) = (format!("--max-count={count}"), self.commit("HEAD")?);
        let only_here: &[&str] = if folder == self.root { &[] } else { &["."] };
        let listed = output(
            folder,
            ["rev-list", "--no-merges", &most, &head, "--"]
                .iter()
                .chain(only_here),
        )?;
        Ok(listed.lines().rev().map(str::to_owned).collect())
    }

    /// Writes the regular files of `commit` into the folder `to`.
    pub fn export(&self, commit: &str, to: &Path) -> Result<()> {
        const LARGEST: usize = 4 << 20;
        let blobs = Blobs::open(self)?;
        for entry in output(&self.root, ["ls-tree", "-r", "-z", commit])?.split_terminator('\0') {
            let Some((facts, path)) = entry.split_once('\t') else {
                continue;
            };
            let bytes = facts
                .strip_prefix("100")
                .and_then(|it| blobs.bytes(it.rsplit(' ').next()?, LARGEST).ok());
            if let Some((inside, bytes)) = wa_common::text::tidy_path(path).zip(bytes) {
                crate::error::write_file(&to.join(inside), bytes)?;
            }
        }
        Ok(())
    }
}
