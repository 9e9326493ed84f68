//! Decides which files an answer may copy: those of the project that git does not ignore, and
//! those that the author names.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use wa_activity::git::{is_home_or_root, repository_top};
use wa_activity::{EventMaker, Occurrence};
use wa_common::files::{absolute, real_or_given};
use wa_runtime::Event;

use crate::Result;
use crate::git_ignore::GitIgnore;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Allowed,
    /// Git ignores the file.
    Ignored,
    OutsideProject,
    /// The project is not on this disk, so git cannot be asked.
    Unknown,
}

pub(super) struct Privacy {
    /// The project of the folder that was probed.
    probed_project: Option<PathBuf>,
    /// The real paths of the files and folders that the author named with `--include`.
    included: Vec<PathBuf>,
    /// By the top of each repository that was asked about.
    ignores: RefCell<HashMap<PathBuf, GitIgnore>>,
}

impl Privacy {
    /// `dir` is the absolute folder that was probed.
    pub(super) fn new(cwd: &Path, dir: Option<&Path>, included: &[PathBuf]) -> Self {
        let project_of = |dir: &Path| {
            let project = EventMaker::new(dir).prompt("").project;
            project.map_or_else(|| dir.to_owned(), PathBuf::from)
        };
        let real = |path: &PathBuf| real_or_given(&absolute(cwd, path));
        Self {
            probed_project: dir.map(project_of),
            included: included.iter().map(real).collect(),
            ignores: RefCell::default(),
        }
    }

    /// Whether an answer on `occurrence` may copy the file or the folder's listing at `path`.
    pub(super) fn access(&self, occurrence: &Occurrence, path: &str) -> Result<Access> {
        let path = Path::new(path);
        let project = self.project_of(occurrence);
        let project = project.filter(|root| !is_home_or_root(root));
        let real_project = project.as_deref().map(real_or_given);
        // The file may be gone by now, and its project may still lie behind a link.
        let inside = project.and_then(|root| path.strip_prefix(root).ok());
        let real = match (&real_project, inside) {
            (Some(root), Some(inside)) => real_or_given(&root.join(inside)),
            _ => real_or_given(path),
        };
        if self.included.iter().any(|named| real.starts_with(named)) {
            return Ok(Access::Allowed);
        }
        let Some(root) = real_project.filter(|root| real.starts_with(root)) else {
            return Ok(Access::OutsideProject);
        };
        if real.iter().any(|name| name == ".git") {
            return Ok(Access::Ignored);
        }
        if !root.is_dir() {
            return Ok(Access::Unknown);
        }
        // The file may be in a repository of its own inside the project, and either may ignore it.
        for start in [&root, &real] {
            let top = repository_top(start).filter(|top| !is_home_or_root(top));
            let top = top.unwrap_or(&root);
            let mut ignores = self.ignores.borrow_mut();
            if !ignores.contains_key(top) {
                ignores.insert(top.to_owned(), GitIgnore::below(top)?);
            }
            if real != top && ignores[top].ignores(&real) {
                return Ok(Access::Ignored);
            }
        }
        Ok(Access::Allowed)
    }

    fn project_of(&self, occurrence: &Occurrence) -> Option<PathBuf> {
        let event = &occurrence.event;
        let own = event.project.as_ref().map(PathBuf::from);
        // A transcript's file without a project lies outside the folder that the agent worked in.
        let is_stray = occurrence.origin.is_some() && event.file().is_some();
        let working_folder = || (!is_stray).then(|| working_folder(event).into());
        self.probed_project.clone().or(own).or_else(working_folder)
    }
}

/// The folder that stands in for the project of an event that has none.
pub(super) fn working_folder(event: &Event) -> String {
    let mut detail = event.detail.clone();
    let path = super::keep::own_path(&mut detail);
    let folder = path.strip_suffix(event.path().unwrap_or_default());
    folder.unwrap_or("/").to_owned()
}
