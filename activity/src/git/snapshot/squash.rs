//! A squash, or a cherry-pick or revert with `--no-commit`, that the same command then commits.
//! It leaves an ordinary commit and no other trace, so git is asked to make the merge once more.

use super::store::Store;
use crate::Result;
use crate::git::changes::{Change, RAW_FORMAT, parse_raw};
use crate::git::repository::{Repository, lines_of};

/// A merge that a command has asked git to leave uncommitted.
pub struct Squash {
    /// None for the common ancestor.
    pub base: Option<String>,
    pub theirs: String,
}

impl Squash {
    /// What the merge changes in the commit `ours`. It fails on a conflict, on a word that was no
    /// revision, and with a git that is too old. New objects go into the `store`.
    pub(super) fn changes(
        &self,
        repository: &Repository,
        store: &Store,
        ours: &str,
    ) -> Result<Vec<Change>> {
        let index = store.index(repository)?;
        let git = || repository.git_with_private(&index, &store.objects());
        // `HEAD` has moved since.
        let as_then = |revision: &str| match revision.strip_prefix("HEAD") {
            Some(steps) => format!("{ours}{steps}"),
            None => revision.to_owned(),
        };
        let base = self.base.as_deref().map(as_then);
        let mut merge = git();
        merge.args(["merge-tree", "--write-tree"]);
        merge.args(base.map(|base| format!("--merge-base={base}")));
        merge.args(["--end-of-options", ours, &as_then(&self.theirs)]);
        let tree = lines_of(&repository.run(&mut merge, &[])?).concat();
        let mut diff = git();
        diff.args(["diff-tree", "-r"]).args(RAW_FORMAT);
        let raw = repository.run(diff.args([ours, &tree, "--"]), &[])?;
        Ok(parse_raw(&repository.root, &raw))
    }
}
