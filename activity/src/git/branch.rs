//! What a branch has changed: where it left its base, and which files it only renamed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wa_common::files::write_atomically;

use super::changes::{Change, Side, writes_before_deletes};
use super::command::{bytes_of, path_of, quoted, records};
use super::repository::Repository;
use crate::{ActivityError, Result};

/// Where the default branch is looked for if no remote names it. CI checkouts have no such name.
const USUAL_BRANCHES: [&str; 4] = ["origin/main", "origin/master", "main", "master"];
/// Git compares each deleted file with each new one, and gives up past this many of either.
const RENAME_LIMIT: &str = "-l5000";

/// The commit at which the current branch left another.
#[derive(Clone)]
pub struct MergeBase {
    /// The name of the other branch.
    pub revision: String,
    pub commit: String,
}

impl Repository {
    /// The merge base of `HEAD` and `revision`, which by default is the remote's default branch.
    pub fn merge_base(&self, revision: Option<&str>) -> Result<MergeBase> {
        let candidates = match revision {
            // A clone in CI has the base only as a remote branch.
            Some(name) => vec![name.to_owned(), format!("origin/{name}")],
            None => self.default_branches()?,
        };
        let is_shallow = self.common_folder().join("shallow").exists();
        let name = revision.unwrap_or("the default branch").to_owned();
        for revision in candidates {
            let other = match self.commit(&revision) {
                Err(ActivityError::NoCommit(_)) => continue,
                other => other?,
            };
            let head = self.commit("HEAD")?;
            return match self.lines(&["merge-base", &other, &head]) {
                Ok(lines) => Ok(MergeBase {
                    revision,
                    commit: lines.concat(),
                }),
                Err(ActivityError::GitFailed(_)) if is_shallow => Err(ActivityError::Shallow(name)),
                Err(ActivityError::GitFailed(_)) => Err(ActivityError::NoMergeBase(revision)),
                Err(error) => Err(error),
            };
        }
        Err(match revision {
            _ if is_shallow => ActivityError::Shallow(name),
            Some(_) => ActivityError::NoCommit(name),
            None => ActivityError::NoDefaultBranch,
        })
    }

    /// The names that the default branch may have, the most likely first.
    fn default_branches(&self) -> Result<Vec<String>> {
        let mut names = self.lines(&[
            "for-each-ref",
            "--format=%(symref:short)",
            "refs/remotes/*/HEAD",
        ])?;
        names.retain(|name| !name.is_empty());
        names.sort_by_key(|name| !name.starts_with("origin/"));
        names.extend(USUAL_BRANCHES.map(str::to_owned));
        Ok(names)
    }

    /// Like [`Self::changes_since`], but a renamed file is one change, from its old text.
    pub(super) fn changes_with_renames(&self, commit: &str) -> Result<Vec<Change>> {
        let changes = self.changes_since(Some(commit))?;
        let is_new = |change: &&Change| change.before == Side::Absent;
        let new = Vec::from_iter(changes.iter().filter(is_new).map(|change| &*change.path));
        if new.is_empty() || changes.iter().all(|change| change.after != Side::Absent) {
            return Ok(changes);
        }
        let renames = self.renames(commit, &new)?;
        let mut by_path = BTreeMap::from_iter(changes.into_iter().map(|it| (it.path.clone(), it)));
        let mut renamed = Vec::new();
        for (from, to) in renames {
            let is_gone = by_path
                .get(&from)
                .is_some_and(|it| it.after == Side::Absent);
            if is_gone
                && let Some(new) = by_path.remove(&to)
                && let Some(old) = by_path.remove(&from)
            {
                renamed.push(Change::new(to, old.before, new.after));
            }
        }
        self.compare_with_disk(&mut renamed)?;
        by_path.extend(renamed.into_iter().map(|it| (it.path.clone(), it)));
        Ok(writes_before_deletes(by_path.into_values().collect()))
    }

    /// The old and the new path of each renamed file. Git finds renames only among the files of an
    /// index, so the `new` ones, which may be untracked, are announced in a temporary copy of it.
    fn renames(&self, commit: &str, new: &[&Path]) -> Result<Vec<(PathBuf, PathBuf)>> {
        let prepare = || {
            let scratch = tempfile::tempdir()?;
            let index = std::fs::read(self.git_folder.join("index"))?;
            write_atomically(&scratch.path().join("index"), &index)?;
            Ok(scratch)
        };
        let path = std::env::temp_dir();
        let scratch = prepare().map_err(|cause| ActivityError::Unwritable { path, cause })?;
        let git = || self.git_with_private(&scratch.path().join("index"), scratch.path());

        let mut paths = Vec::new();
        for path in new
            .iter()
            .filter(|path| self.on_disk(path) == Side::WorkTree)
        {
            paths.extend(bytes_of(path.strip_prefix(&self.root).unwrap_or(path)));
            paths.push(0);
        }
        let add = ["add", "--intent-to-add", "--force", "--pathspec-file-nul"];
        // If git refuses, as outside a sparse checkout, it still finds the tracked renames.
        let _ = self.run(git().args(add).arg("--pathspec-from-file=-"), &paths);

        let compare = ["diff-index", "-M", RENAME_LIMIT, "--diff-filter=R"];
        let mut command = git();
        command
            .args(compare)
            .args(["--name-status", "-z", commit, "--"]);
        let printed = self.run(&mut command, &[])?;
        // Each rename has three fields: its status, the old path and the new one.
        let fields = Vec::from_iter(records(&printed).map(|it| self.root.join(path_of(it))));
        let renames = fields.chunks_exact(3);
        Ok(renames.map(|it| (it[1].clone(), it[2].clone())).collect())
    }

    /// Git with an `index` and a folder for new `objects` of its own, which it may write to.
    pub(super) fn git_with_private(&self, index: &Path, objects: &Path) -> std::process::Command {
        let real_objects = self.common_folder().join("objects");
        let mut command = self.git();
        command
            .env("GIT_INDEX_FILE", index)
            .env("GIT_OBJECT_DIRECTORY", objects)
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted(&real_objects))
            .env("GIT_OPTIONAL_LOCKS", "1");
        // One part of a split index would be written into the repository.
        command.args(["-c", "core.splitIndex=false"]);
        command
    }
}
