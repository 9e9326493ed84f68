//! The files that are going to be written. All are decided first, so a refusal changes nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use wa_bundler::is_code;
use wa_common::files::{shown, slashed};
use wa_common::text::without_bom;
use wa_runtime::disk;
use wa_templates::{CopyState, Helper, HelperFile};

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
    /// It was edited, and `force` overwrote it.
    Replaced,
    /// It was an unedited part of an earlier release's helper, which no longer has it.
    Removed,
    /// It is a `package.json`, or a setting of pnpm, that now allows for the shared package.
    Extended,
    Kept,
}

/// What becomes of a helper's copy that was edited.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EditedCopies {
    Refuse,
    /// An edited copy of the current release still does its job, so only others are refused.
    KeepIfCurrent,
    Replace,
}

pub(crate) struct Plan<'a> {
    pub cwd: &'a Path,
    edited_copies: EditedCopies,
    removals: Vec<PathBuf>,
    pub notes: Vec<String>,
    pub files: Vec<AddedFile>,
    texts: Vec<(PathBuf, String)>,
}

impl<'a> Plan<'a> {
    pub fn new(cwd: &'a Path, edited_copies: EditedCopies) -> Self {
        Self {
            cwd,
            edited_copies,
            removals: Vec::new(),
            notes: Vec::new(),
            files: Vec::new(),
            texts: Vec::new(),
        }
    }

    pub fn add(&mut self, file: PathBuf, text: &str, change: FileChange) {
        let path = shown(self.cwd, &file);
        self.files.push(AddedFile { path, change });
        match change {
            FileChange::Kept => {}
            FileChange::Removed => self.removals.push(file),
            _ => self.texts.push((file, text.to_owned())),
        }
    }

    pub fn add_new(&mut self, file: PathBuf, text: &str) {
        self.add(file, text, FileChange::Written);
    }

    pub fn add_unlisted(&mut self, file: PathBuf, text: String) {
        self.texts.push((file, text));
    }

    /// The text that is planned for `file`, to change it.
    pub fn text_of(&mut self, file: &Path) -> Option<&mut String> {
        let planned = self.texts.iter_mut().find(|(path, _)| path == file);
        planned.map(|(_, text)| text)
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

    /// The planned files that do not lie in `folder`, as the user would type them. Several files of
    /// a helper are named by their folder.
    pub fn paths_outside(&self, folder: &Path) -> Vec<String> {
        let files = self.texts.iter().map(|(file, _)| file.as_path());
        let files = Vec::from_iter(files.filter(|file| !file.starts_with(folder)));
        let helper = files.iter().find(|file| is_code(&slashed(file)));
        let package = helper.and_then(|file| file.parent());
        let mut paths = Vec::from_iter(package.map(|package| shown(self.cwd, package)));
        let others = files.iter().filter(|file| file.parent() != package);
        paths.extend(others.map(|file| shown(self.cwd, file)));
        paths
    }

    pub fn copy_helper(&mut self, helper: &Helper, folder: &Path) -> Result<()> {
        for original in helper.files() {
            let file = folder.join(original.name);
            let change = self.change_for(helper, original, &file)?;
            self.add(file, &original.copy(), change);
        }
        let entries = folder.read_dir().into_iter().flatten().flatten();
        for file in BTreeSet::from_iter(entries.map(|entry| entry.path())) {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with(helper.name)
                && let Ok(copy) = disk::read_text(&file)
                && helper.has_dropped(&name, without_bom(&copy))
            {
                self.add(file, "", FileChange::Removed);
            }
        }
        Ok(())
    }

    fn change_for(&self, helper: &Helper, original: HelperFile, file: &Path) -> Result<FileChange> {
        if file.symlink_metadata().is_err() {
            return Ok(FileChange::Written);
        }
        let state = disk::read_text(file).map(|copy| original.state_of(without_bom(&copy)));
        let problem = match (state.unwrap_or(CopyState::Edited), self.edited_copies) {
            (CopyState::Current, _) | (CopyState::EditedCurrent, EditedCopies::KeepIfCurrent) => {
                return Ok(FileChange::Kept);
            }
            (CopyState::Outdated, _) => return Ok(FileChange::Updated),
            (_, EditedCopies::Replace) => return Ok(FileChange::Replaced),
            (CopyState::Newer, _) => "comes from a newer version of wa",
            (CopyState::Edited | CopyState::EditedCurrent, _) => {
                "exists and differs from the helper"
            }
        };
        let mut message = format!("{} {problem}, so it was kept", shown(self.cwd, file));
        if original != helper.entry {
            message += &format!(". {} needs it, and was not copied", helper.name);
        }
        let folder = shown(self.cwd, file.parent().unwrap_or(file));
        let help = format!(
            "to replace it, run `wa add {} {folder} --force`",
            helper.name
        );
        Err(OperationError::failed(codes::HELPER_EDITED, message, help))
    }

    pub fn write(&self) -> Result<()> {
        write_files(&self.texts)?;
        for file in &self.removals {
            std::fs::remove_file(file)
                .map_err(|cause| OperationError::cannot_write(file, cause))?;
        }
        Ok(())
    }
}
