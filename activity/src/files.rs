//! Files on the disk as events: some that are named, or all below a folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use wa_common::files::{absolute, shown, slashed};
use wa_runtime::disk;

use crate::git::Repository;
use crate::{Activity, EventMaker, IgnoreRules, Occurrence, PendingStep, Step};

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
    let Listing { folder, mut paths } = list(folder);
    paths.sort_unstable_by(|left, right| left.as_os_str().cmp(right.as_os_str()));
    paths.dedup();
    let maker = Arc::new(EventMaker::new(&folder));
    let folder: Arc<Path> = folder.into();
    Activity::new(paths.into_iter().map(move |path| {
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

struct Listing {
    /// The folder as the paths spell it. A link into a repository is followed.
    folder: PathBuf,
    paths: Vec<PathBuf>,
}

fn list(folder: &Path) -> Listing {
    // Git knows best, since it never ignores a tracked file.
    if let Ok(repository) = Repository::around(folder)
        && let Ok(paths) = repository.files()
        && !paths.is_empty()
    {
        let folder = repository.folder();
        return Listing { folder, paths };
    }
    let mut paths = Vec::new();
    walk(folder, &IgnoreRules::starting_at(folder), &mut paths);
    let folder = folder.to_owned();
    Listing { folder, paths }
}

/// Outside a repository, or in a folder that git ignores whole, the `.gitignore` files below still
/// count.
fn walk(folder: &Path, rules_above: &IgnoreRules, paths: &mut Vec<PathBuf>) {
    let rules = rules_above.inside(folder);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        if entry.file_name() == ".git" || rules.ignores(&path, is_folder) {
            continue;
        }
        if is_folder {
            walk(&path, &rules, paths);
        } else {
            paths.push(path);
        }
    }
}
