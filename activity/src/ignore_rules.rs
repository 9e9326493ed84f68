//! Git's ignore rules, for a walk through folders that does not ask git. The walker of the `ignore`
//! crate would wait forever at a file of rules that is a named pipe. Here that counts as empty.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::git::{common_folder_of, is_pipe, users_settings};

/// The rules for the entries of one folder.
#[derive(Clone, Default)]
pub struct IgnoreRules {
    /// The most general come first.
    files: Vec<Rc<Gitignore>>,
    /// Outside a repository, a `.gitignore` means nothing.
    are_in_force: bool,
}

impl IgnoreRules {
    /// The rules that apply to `folder` itself, whose path is absolute and has no link.
    pub fn above(folder: &Path) -> Self {
        let mut way_up = Vec::new();
        for above in folder.ancestors().skip(1) {
            way_up.push(above);
            if is_top(above) {
                break;
            }
        }
        let mut rules = Self::default();
        for above in way_up.into_iter().rev() {
            rules = rules.inside(above);
        }
        rules
    }

    /// The user's own rules, as if a repository started at `folder`.
    pub(crate) fn starting_at(folder: &Path) -> Self {
        let mut files = Vec::new();
        if !users_settings().iter().any(|path| is_pipe(path)) {
            files.push(Rc::new(GitignoreBuilder::new(folder).build_global().0));
        }
        Self {
            files,
            are_in_force: true,
        }
    }

    /// The rules for the entries of `folder`, which is one of the entries that these are for.
    pub fn inside(&self, folder: &Path) -> Self {
        let mut rules = self.clone();
        if is_top(folder) {
            rules = Self::starting_at(folder);
            rules.add(folder, common_folder_of(folder).join("info/exclude"));
        }
        if rules.are_in_force {
            rules.add(folder, folder.join(".gitignore"));
        }
        rules
    }

    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        // The nearest file with a rule for the path decides.
        for file in self.files.iter().rev() {
            let found = file.matched(path, is_folder);
            if !found.is_none() {
                return found.is_ignore();
            }
        }
        false
    }

    fn add(&mut self, folder: &Path, file: PathBuf) {
        if !file.is_file() {
            return;
        }
        let mut builder = GitignoreBuilder::new(folder);
        // As in git, a line that is no valid rule is passed over.
        builder.add(file);
        self.files.extend(builder.build().map(Rc::new));
    }
}

/// Jujutsu reads the same rules as git.
fn is_top(folder: &Path) -> bool {
    folder.join(".git").exists() || folder.join(".jj").exists()
}
