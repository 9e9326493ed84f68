//! Finds a repository, and asks git about its commits and files.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use wa_common::files::{absolute, real_or_given, real_path};

use super::command::{git, path_of, records, run, timeout};
use super::places::{self, repository_top};
use crate::{ActivityError, Result};

#[derive(Clone)]
pub struct Repository {
    /// The top of the work tree. It is spelled as the folder that it was found from, unless a link
    /// led from there into the middle of the work tree.
    pub root: PathBuf,
    /// The way from the top to the folder that it was found from, without links.
    pub inside: PathBuf,
    /// Where git keeps this work tree's index and `HEAD`.
    pub(super) git_folder: PathBuf,
    /// When every call of git has to have ended. Without it, each call has its own timeout.
    pub(super) deadline: Option<Instant>,
    /// Whether only the environment ties the work tree to the git folder.
    is_named: bool,
}

impl Repository {
    /// The repository that the absolute `folder` is in.
    pub fn around(folder: &Path) -> Result<Self> {
        let no_repository = || ActivityError::NoRepository(folder.to_owned());
        let real = real_path(folder).map_err(|_| no_repository())?;
        if let Some(named) = Self::named_by_environment(&real) {
            return Ok(named);
        }
        let mut command = git(&real);
        command.args(["rev-parse", "--is-inside-work-tree", "--show-cdup"]);
        let printed = match run(command.arg("--absolute-git-dir"), &[], timeout()) {
            Ok(printed) => printed,
            Err(ActivityError::GitFailed(_)) if repository_top(&real).is_none() => {
                return Err(no_repository());
            }
            Err(error) => return Err(error),
        };
        // Only in a work tree is there a line with the way up.
        let mut lines = printed.trim_ascii_end().splitn(3, |byte| *byte == b'\n');
        let mut way_up = PathBuf::new();
        if lines.next() == Some(b"true") {
            way_up = path_of(lines.next().unwrap_or_default());
        }
        let real_root = absolute(&real, &way_up);
        let inside = real.strip_prefix(&real_root).unwrap_or(&real).to_owned();
        let mut root = absolute(folder, &way_up);
        if real_path(&root).ok().as_ref() != Some(&real_root) {
            root = real_root;
        }
        Ok(Self {
            root,
            inside,
            git_folder: path_of(lines.last().unwrap_or_default()),
            deadline: None,
            is_named: false,
        })
    }

    /// The same for the hook, which must not wait for one more process. It finds only work trees.
    pub(super) fn without_asking_git(folder: &Path) -> Option<Self> {
        let real = real_path(folder).ok()?;
        if let Some(named) = Self::named_by_environment(&real) {
            return Some(named);
        }
        let real_root = repository_top(&real)?;
        let root = repository_top(folder).filter(|top| real_or_given(top) == real_root);
        let git_folder = places::git_folder(real_root);
        git_folder.join("HEAD").is_file().then_some(Self {
            root: root.unwrap_or(real_root).to_owned(),
            inside: real.strip_prefix(real_root).ok()?.to_owned(),
            git_folder,
            deadline: None,
            is_named: false,
        })
    }

    /// `GIT_DIR` counts together with a `GIT_WORK_TREE` that holds the folder, unless the folder is
    /// in another repository below that.
    fn named_by_environment(real: &Path) -> Option<Self> {
        let named = |name| real_path(Path::new(&std::env::var_os(name)?)).ok();
        let git_folder = named("GIT_DIR")?;
        let root = named("GIT_WORK_TREE")?;
        let inside = real.strip_prefix(&root).ok()?.to_owned();
        if repository_top(real).is_some_and(|top| !root.starts_with(top)) {
            return None;
        }
        Some(Self {
            root,
            inside,
            git_folder,
            deadline: None,
            is_named: true,
        })
    }

    /// The folder that the repository was found from, below [`Self::root`].
    pub fn folder(&self) -> PathBuf {
        absolute(&self.root, &self.inside)
    }

    /// Git, at the top of the work tree.
    pub(super) fn git(&self) -> Command {
        let mut command = git(&self.root);
        if self.is_named {
            command.env("GIT_DIR", &self.git_folder);
            command.env("GIT_WORK_TREE", &self.root);
        }
        command
    }

    /// What a `command` from [`Self::git`] prints when it is given `input`.
    pub(super) fn run(&self, command: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
        let left = (self.deadline).map(|end| end.saturating_duration_since(Instant::now()));
        run(command, input, left.unwrap_or_else(timeout))
    }

    pub(super) fn output(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        self.run(self.git().args(arguments), &[])
    }

    pub(super) fn lines(&self, arguments: &[&str]) -> Result<Vec<String>> {
        Ok(lines_of(&self.output(arguments)?))
    }

    /// What git prints about the folder that the repository was found from.
    pub(super) fn output_for_folder(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let mut command = self.git();
        command.args(arguments).arg("--");
        if self.inside != OsStr::new("") {
            command.arg(&self.inside);
        }
        self.run(&mut command, &[])
    }

    /// Where git keeps what all work trees share, such as the objects.
    pub(super) fn common_folder(&self) -> PathBuf {
        places::common_folder(&self.git_folder)
    }

    /// The id of the commit that `revision` names.
    pub fn commit(&self, revision: &str) -> Result<String> {
        let commit = format!("{revision}^{{commit}}");
        let verify = ["rev-parse", "--verify", "--quiet", "--end-of-options"];
        match self.lines(&[&verify[..], &[&commit]].concat()) {
            Ok(lines) => Ok(lines.concat()),
            Err(ActivityError::GitFailed(_)) => Err(ActivityError::NoCommit(revision.to_owned())),
            Err(error) => Err(error),
        }
    }

    /// The files below [`Self::folder`] that git does not ignore.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        let mut plain_folders = HashSet::new();
        let mut paths = Vec::new();
        for path in self.listed(&["ls-files", "-z", "-c", "--others", "--exclude-standard"])? {
            let folder = path.parent().unwrap_or(&self.root);
            if !plain_folders.contains(folder) {
                if self.is_behind_link(&path) {
                    continue;
                }
                plain_folders.insert(folder.to_owned());
            }
            paths.push(path);
        }
        Ok(paths)
    }

    /// The files below [`Self::folder`] that git tracks.
    pub fn tracked(&self) -> Result<Vec<PathBuf>> {
        self.listed(&["ls-files", "-z"])
    }

    /// The tracked files below [`Self::folder`] that an ignore rule matches.
    pub fn tracked_though_ignored(&self) -> Result<Vec<PathBuf>> {
        self.listed(&["ls-files", "-z", "-c", "--ignored", "--exclude-standard"])
    }

    fn listed(&self, arguments: &[&str]) -> Result<Vec<PathBuf>> {
        let output = self.output_for_folder(arguments)?;
        let paths = records(&output).map(|name| self.root.join(path_of(name)));
        Ok(paths.collect())
    }

    /// Whether a folder on the way to `path` is a link. For git, no file is there then.
    pub(super) fn is_behind_link(&self, path: &Path) -> bool {
        let folders = path.ancestors().skip(1);
        folders
            .take_while(|folder| *folder != self.root)
            .any(Path::is_symlink)
    }
}

pub(super) fn lines_of(output: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(output);
    text.lines().map(str::to_owned).collect()
}
