//! Whether a file could get into a commit, and where to keep it out.

use std::path::{Path, PathBuf};

use super::Repository;
use super::places::common_folder;
use crate::Result;

impl Repository {
    /// The file of ignore rules that is itself never committed.
    pub fn exclude_file(&self) -> PathBuf {
        common_folder(&self.git_folder).join("info/exclude")
    }

    /// Whether git tracks the file at `path`, which starts at the top of the work tree.
    pub fn is_tracked(&self, path: &Path) -> Result<bool> {
        self.lists(&["--cached"], path)
    }

    /// Whether `git add --all` would take the file at `path`.
    pub fn would_add(&self, path: &Path) -> Result<bool> {
        self.lists(&["--cached", "--others", "--exclude-standard"], path)
    }

    fn lists(&self, flags: &[&str], path: &Path) -> Result<bool> {
        let mut command = self.git();
        command.arg("ls-files").args(flags).arg("--").arg(path);
        Ok(!self.run(&mut command, &[])?.is_empty())
    }
}
