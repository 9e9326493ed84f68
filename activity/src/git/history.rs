//! What earlier commits changed, and the texts that a file had in them.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use wa_runtime::disk::MAX_FILE_BYTES;

use super::blobs::Blobs;
use super::changes::{Change, RAW_FORMAT, Side, parse_raw, writes_before_deletes};
use super::repository::{Repository, lines_of};
use super::unreadable::UnreadableChange;
use crate::{ActivityError, Result};

impl Repository {
    /// What the last `count` commits up to `revision` that touch [`Self::folder`] changed in it,
    /// oldest first. Merges do not count.
    pub(super) fn changes_of_last(&self, count: usize, revision: &str) -> Result<Vec<Change>> {
        let most = format!("--max-count={count}");
        let head = self.commit(revision)?;
        let commits = self.output_for_folder(&["rev-list", "--no-merges", &most, &head])?;
        let oldest_commits = self.shallow_commits();
        let mut all = Vec::new();
        for commit in lines_of(&commits).into_iter().rev() {
            let command = ["diff-tree", "-r", "--root", "--no-commit-id"];
            let raw = self.output_for_folder(&[&command[..], &RAW_FORMAT, &[&commit]].concat())?;
            // Where a shallow clone ends, git makes it seem that every file was new.
            let is_cut_off = oldest_commits.contains(&commit) && !self.is_first_commit(&commit);
            let commit: Arc<str> = commit.into();
            for mut change in writes_before_deletes(parse_raw(&self.root, &raw)) {
                change.commit = Some(commit.clone());
                if is_cut_off {
                    change.after = Side::Unknown(UnreadableChange::Shallow);
                }
                all.push(change);
            }
        }
        Ok(all)
    }

    fn shallow_commits(&self) -> Vec<String> {
        lines_of(&fs::read(self.common_folder().join("shallow")).unwrap_or_default())
    }

    /// The commit itself names its parents, also those that a shallow clone lacks.
    fn is_first_commit(&self, commit: &str) -> bool {
        let Ok(object) = Blobs::of(self).bytes(commit, MAX_FILE_BYTES) else {
            return false;
        };
        let lines = lines_of(&object);
        lines
            .get(1)
            .is_some_and(|line| !line.starts_with("parent "))
    }

    /// The different texts that the last `most` commits which touch a file gave it, newest first.
    /// `path` is absolute, or starts at the top of the work tree. Versions that give no event are
    /// left out.
    pub fn versions_of(&self, path: &Path, most: usize) -> Result<Vec<String>> {
        let Some(inside) = self.way_to(path) else {
            return Ok(Vec::new());
        };
        let head = match self.commit("HEAD") {
            Ok(head) => head,
            Err(ActivityError::NoCommit(_)) => return Ok(Vec::new()),
            Err(error) => return Err(error),
        };
        let mut list = self.git();
        list.args(["rev-list", &format!("--max-count={most}"), &head, "--"]);
        let commits = self.run(list.arg(inside), &[])?;
        let mut compare = self.git();
        compare.args([
            "diff-tree",
            "--stdin",
            "-r",
            "-m",
            "--root",
            "--no-commit-id",
        ]);
        let raw = self.run(compare.args(RAW_FORMAT).arg("--").arg(inside), &commits)?;

        let blobs = Blobs::of(self);
        let mut texts = Vec::new();
        for change in parse_raw(Path::new(""), &raw) {
            if change.path == inside
                && let Side::Blob(id) = &change.after
                && let Ok(text) = blobs.text(id)
                && !texts.contains(&text)
            {
                texts.push(text);
            }
        }
        Ok(texts)
    }

    /// None for a path outside the work tree.
    fn way_to<'path>(&self, path: &'path Path) -> Option<&'path Path> {
        let inside = path.strip_prefix(&self.root).unwrap_or(path);
        Some(inside).filter(|inside| super::export::stays_inside(inside))
    }
}
