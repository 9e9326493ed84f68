//! The files that git tracks in spite of an ignore rule.

use std::path::PathBuf;

use super::Repository;
use super::command::{path_of, records};
use crate::Result;

impl Repository {
    /// The tracked files below [`Self::folder`] that an ignore rule matches.
    pub fn tracked_though_ignored(&self) -> Result<Vec<PathBuf>> {
        let list = [
            "ls-files",
            "-z",
            "--cached",
            "--ignored",
            "--exclude-standard",
        ];
        let output = self.output_for_folder(&list)?;
        let paths = records(&output).map(|name| self.root.join(path_of(name)));
        Ok(paths.collect())
    }
}
