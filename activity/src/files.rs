//! Files on the disk as events: some that are named, or all below a folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use wa_common::files::{absolute, shown, slashed};
use wa_runtime::disk;

use crate::git::Repository;
use crate::{Activity, ActivityError, EventMaker, Occurrence, PendingStep, Result, Step, walk};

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
pub fn below(folder: &Path) -> Result<Activity> {
    let Listing { folder, mut paths } = list(folder)?;
    paths.sort_unstable_by(|left, right| left.as_os_str().cmp(right.as_os_str()));
    paths.dedup();
    let maker = Arc::new(EventMaker::new(&folder));
    let folder: Arc<Path> = folder.into();
    Ok(Activity::new(paths.into_iter().map(move |path| {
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
    })))
}

struct Listing {
    /// The folder as the paths spell it. A link into a repository is followed.
    folder: PathBuf,
    paths: Vec<PathBuf>,
}

fn list(folder: &Path) -> Result<Listing> {
    // Git knows best, since it never ignores a tracked file.
    let listed = Repository::around(folder).and_then(|repository| {
        let (folder, paths) = (repository.folder(), repository.files()?);
        Ok(Listing { folder, paths })
    });
    match listed {
        Ok(listing) if !listing.paths.is_empty() => return Ok(listing),
        Err(error @ ActivityError::TimedOut { .. }) => return Err(error),
        _ => {}
    }
    // Outside a repository, or in a folder that git ignores whole, the rules below still count.
    let mut walker = walk::walker(folder);
    walker.require_git(false).parents(false);
    walker.filter_entry(|entry| entry.file_name() != ".git");
    let mut entries = walk::entries(walker, folder)?;
    entries.retain(|entry| entry.depth() > 0 && entry.file_type().is_some_and(|it| !it.is_dir()));
    Ok(Listing {
        folder: folder.to_owned(),
        paths: entries.into_iter().map(|entry| entry.into_path()).collect(),
    })
}
