//! The files that are going to be written. All are decided first, so a refusal changes nothing.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use wa_common::files::{shown, slashed};
use wa_common::text::without_bom;
use wa_runtime::disk;
use wa_templates::{CopyState, Helper};

use crate::error::write_files;
use crate::{OperationError, Result, codes};

#[derive(Serialize, JsonSchema)]
pub struct AddedFile {
    pub path: String,
    pub change: FileChange,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FileChange {
    Written,
    /// It was the unedited copy of an earlier release.
    Updated,
    /// It is a `package.json` that now names the shared package.
    Extended,
    Kept,
}

pub(crate) struct Plan<'a> {
    pub cwd: &'a Path,
    pub notes: Vec<String>,
    pub files: Vec<AddedFile>,
    texts: Vec<(PathBuf, String)>,
}

impl<'a> Plan<'a> {
    pub fn new(cwd: &'a Path) -> Self {
        Self {
            cwd,
            notes: Vec::new(),
            files: Vec::new(),
            texts: Vec::new(),
        }
    }

    pub fn add(&mut self, file: PathBuf, text: &str, change: FileChange) {
        let path = shown(self.cwd, &file);
        self.files.push(AddedFile { path, change });
        if change != FileChange::Kept {
            self.texts.push((file, text.to_owned()));
        }
    }

    pub fn add_new(&mut self, file: PathBuf, text: &str) {
        self.add(file, text, FileChange::Written);
    }

    pub fn add_unlisted(&mut self, file: PathBuf, text: String) {
        self.texts.push((file, text));
    }

    /// The names of the planned files that lie in `folder`.
    pub fn names_in(&self, folder: &Path) -> Vec<String> {
        let mut names = Vec::new();
        for (file, _) in &self.texts {
            if let Ok(name) = file.strip_prefix(folder) {
                names.push(slashed(name));
            }
        }
        names
    }

    /// The planned files that do not lie in `folder`, as the user would type them.
    pub fn paths_outside(&self, folder: &Path) -> Vec<String> {
        let mut paths = Vec::new();
        for (file, _) in &self.texts {
            if !file.starts_with(folder) {
                paths.push(shown(self.cwd, file));
            }
        }
        paths
    }

    pub fn copy_helper(&mut self, helper: &Helper, folder: &Path) -> Result<()> {
        for original in helper.files() {
            let file = folder.join(original.name);
            if file.symlink_metadata().is_err() {
                self.add_new(file, original.text);
                continue;
            }
            let state = disk::read_text(&file).map(|copy| original.state_of(without_bom(&copy)));
            let change = match state {
                Ok(CopyState::Current) => FileChange::Kept,
                Ok(CopyState::Outdated) => FileChange::Updated,
                Ok(CopyState::Edited) | Err(_) => {
                    let path = shown(self.cwd, &file);
                    let mut message =
                        format!("{path} exists and differs from the helper, so it was kept");
                    if original != helper.entry {
                        message += &format!(". {} needs it, and was not copied", helper.name);
                    }
                    let help = "to get a fresh copy, move that file away first";
                    return Err(OperationError::failed(codes::HELPER_EDITED, message, help));
                }
            };
            self.add(file, original.text, change);
        }
        Ok(())
    }

    pub fn write(&self) -> Result<()> {
        write_files(&self.texts)
    }
}
