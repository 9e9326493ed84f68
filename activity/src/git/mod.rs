//! Git's changes as events. Only commands that write nothing are used, so the repository's index,
//! objects and work tree stay untouched.

mod blobs;
mod changes;
mod repository;

use std::path::Path;
use std::sync::Arc;

use wa_common::files::{shown, slashed};

use crate::{Activity, PendingStep, Result, Step};
use changes::ChangeReader;
pub use repository::Repository;

/// The changes of the work tree around `cwd` since `revision`.
pub fn work_tree(cwd: &Path, revision: &str) -> Result<Activity> {
    let repository = Repository::around(cwd)?;
    let commit = match repository.commit(revision) {
        Ok(commit) => Some(commit),
        // A new repository has no commit yet, so all its files are new.
        Err(_) if revision == "HEAD" => None,
        Err(error) => return Err(error),
    };
    let changes = repository.changes_since(commit.as_deref())?;
    let reader = ChangeReader::open(repository, cwd)?;
    let cwd = cwd.to_owned();
    Ok(Activity::new(changes.into_iter().filter_map(
        move |change| {
            let made = reader.read(&change).transpose()?;
            Some(PendingStep::ready(Step::of(
                || shown(&cwd, &change.path),
                made,
            )))
        },
    )))
}

/// What the last `count` commits changed below `folder`, oldest first.
pub fn last_commits(folder: &Path, count: usize) -> Result<Activity> {
    let repository = Repository::around(folder)?;
    let mut changes = Vec::new();
    for commit in repository.last_commits(folder, count)? {
        changes.extend(repository.changes_of(&commit.into(), folder)?);
    }
    let reader = Arc::new(ChangeReader::open(repository, folder)?);
    let folder: Arc<Path> = folder.into();
    Ok(Activity::new(changes.into_iter().map(move |change| {
        let reader = reader.clone();
        let folder = folder.clone();
        PendingStep::new(move || {
            let made = reader.read(&change).transpose()?;
            let inside = change.path.strip_prefix(&folder).unwrap_or(&change.path);
            Some(Step::of(|| slashed(inside), made))
        })
    })))
}
