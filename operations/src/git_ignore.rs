//! Tells which files git ignores. Those often hold secrets, so they go into no upload and into no
//! answer of `wa triage`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use ignore::IncrementalIgnore;
use wa_activity::ActivityError;
use wa_activity::git::{Repository, repository_top};
use wa_activity::walk::walker;

use crate::Result;

/// What git ignores below one folder. All paths are absolute, and lead through no link.
pub(crate) struct GitIgnore {
    folder: PathBuf,
    /// The files that git does not ignore. It is empty when git did not answer, or ignores the whole
    /// folder.
    listed: BTreeSet<PathBuf>,
    /// The ignore rules, for the paths that the list says nothing about.
    rules: Mutex<Option<IncrementalIgnore>>,
}

impl GitIgnore {
    /// Asks git, which knows what is tracked in spite of a rule. Without git, the rules decide.
    pub(crate) fn below(folder: &Path) -> Result<Self> {
        let mut ignore = Self::by_rules(folder, true);
        match Repository::around(folder).and_then(|repository| repository.files()) {
            Ok(files) => ignore.listed = files.into_iter().collect(),
            // What blocked git would block the reading of the rules too.
            Err(error @ ActivityError::TimedOut { .. }) => return Err(error.into()),
            Err(_) => {}
        }
        Ok(ignore)
    }

    /// Only reads the rules, which is quicker. They also count before `git init` has been run.
    pub(crate) fn by_rules(folder: &Path, with_rules_above: bool) -> Self {
        let mut walker = walker(folder);
        walker.require_git(repository_top(folder).is_some() && with_rules_above);
        walker.parents(with_rules_above);
        Self {
            folder: folder.to_owned(),
            listed: BTreeSet::new(),
            rules: Mutex::new(walker.build_matchers().pop()),
        }
    }

    /// Whether a rule that starts with `!` has the last word on the file at `path`.
    pub(crate) fn reincludes(&self, path: &Path) -> bool {
        let mut rules = self.rules.lock().unwrap_or_else(PoisonError::into_inner);
        let found = rules.as_mut().zip(path.strip_prefix(&self.folder).ok());
        found.is_some_and(|(rules, inside)| rules.matched(inside, false).is_whitelist())
    }

    /// The file need not exist any more.
    pub(crate) fn ignores(&self, path: &Path) -> bool {
        let Ok(inside) = path.strip_prefix(&self.folder) else {
            return false;
        };
        let next_listed = self.listed.range(path.to_owned()..).next();
        if next_listed.is_some_and(|listed| listed.starts_with(path)) {
            return false;
        }
        // Git lists a submodule without the files in it.
        let is_in_submodule = path.ancestors().any(|above| self.listed.contains(above));
        if path.is_file() && !self.listed.is_empty() && !is_in_submodule {
            return true;
        }
        let mut rules = self.rules.lock().unwrap_or_else(PoisonError::into_inner);
        let rules = rules.as_mut();
        rules.is_some_and(|rules| rules.matched(inside, path.is_dir()).is_ignore())
    }
}
