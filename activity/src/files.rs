//! Files on the disk as events: some that are named, or all below a folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;
use wa_common::files::{absolute, shown, slashed};
use wa_runtime::disk;

use crate::git::Repository;
use crate::{Activity, EventMaker, Occurrence, PendingStep, Step};

/// What the agent is supposed to have done with a file.
#[derive(Clone)]
pub enum FileAction {
    /// It wrote every line.
    Write,
    Create,
    Edit {
        before: String,
    },
    Read,
    Delete,
}

impl FileAction {
    fn occurrence(&self, maker: &EventMaker, path: &Path, text: &str) -> Occurrence {
        match self {
            Self::Write => Occurrence::new(maker.write(path, text, None, false)),
            Self::Create => Occurrence::new(maker.write(path, text, None, true)),
            Self::Edit { before } => Occurrence {
                before: Some(before.clone()),
                ..Occurrence::new(maker.write(path, text, Some(before), false))
            },
            Self::Read => Occurrence::new(maker.read(path, text)),
            Self::Delete => Occurrence::new(maker.delete(path, text)),
        }
    }
}

/// The same action on each of `paths`.
pub fn named(cwd: &Path, paths: Vec<PathBuf>, action: FileAction) -> Activity {
    let maker = EventMaker::new(cwd);
    let cwd = cwd.to_owned();
    Activity::new(paths.into_iter().map(move |path| {
        let path = absolute(&cwd, &path);
        let made = disk::read_text(&path).map(|text| action.occurrence(&maker, &path, &text));
        PendingStep::ready(Step::of(|| shown(&cwd, &path), made))
    }))
}

/// A write of every file below `folder` that git does not ignore.
pub fn below(folder: &Path) -> Activity {
    let maker = Arc::new(EventMaker::new(folder));
    let folder: Arc<Path> = folder.into();
    Activity::new(list(&folder).into_iter().map(move |path| {
        let maker = maker.clone();
        let folder = folder.clone();
        PendingStep::new(move || {
            let made = disk::read_text(&path)
                .map(|text| FileAction::Write.occurrence(&maker, &path, &text));
            Some(Step::of(
                || slashed(path.strip_prefix(&folder).unwrap_or(&path)),
                made,
            ))
        })
    }))
}

fn list(folder: &Path) -> Vec<PathBuf> {
    // Git knows best, since it never ignores a tracked file.
    let known_to_git = Repository::around(folder).and_then(|repository| repository.files(folder));
    let mut paths = known_to_git.unwrap_or_default();
    if paths.is_empty() {
        paths = walk(folder);
    }
    paths.sort_unstable_by(|left, right| left.as_os_str().cmp(right.as_os_str()));
    paths.dedup();
    paths
}

/// Outside a repository, or in a folder that git ignores whole, the `.gitignore` files below still
/// count.
fn walk(folder: &Path) -> Vec<PathBuf> {
    let mut walk = WalkBuilder::new(folder);
    walk.hidden(false)
        .ignore(false)
        .parents(false)
        .require_git(false);
    walk.filter_entry(|entry| entry.file_name() != ".git");
    let mut paths = Vec::new();
    for entry in walk.build().flatten() {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        if entry.depth() > 0 && !is_folder {
            paths.push(entry.into_path());
        }
    }
    paths
}
