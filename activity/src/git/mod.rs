//! Git's changes as events. The repository's index, objects and work tree stay untouched, and
//! nothing is fetched.

mod blobs;
mod branch;
mod changed_paths;
mod changes;
mod command;
mod conversion;
mod exclude;
mod export;
mod history;
mod places;
mod reader;
mod repository;
pub mod snapshot;
mod unreadable;

use std::path::Path;
use std::sync::Arc;

use wa_common::files::{shown, slashed};
use wa_runtime::disk::NoEvent;

use crate::{Activity, ActivityError, Occurrence, PendingStep, Result, Step};
pub use branch::MergeBase;
pub use changed_paths::changed_paths;
use changes::Change;
pub(crate) use command::timeout;
pub use export::link;
pub use places::{in_main_work_tree, is_home_or_root, is_repository_top, repository_top};
use reader::ChangeReader;
pub use repository::Repository;

/// The changes of the work tree around `cwd` since `revision`. As in git, `BASE...` stands for the
/// merge base of `BASE` and `HEAD`.
pub fn work_tree(cwd: &Path, revision: &str) -> Result<Activity> {
    let repository = Repository::around(cwd)?;
    let commit = match revision.split_once("...") {
        Some((_, tip))
            if !tip.is_empty() && repository.commit(tip)? != repository.commit("HEAD")? =>
        {
            Err(ActivityError::NotCheckedOut(tip.to_owned()))
        }
        Some((base, _)) => {
            let base = Some(base).filter(|base| !base.is_empty());
            repository.merge_base(base).map(|base| base.commit)
        }
        None => repository.commit(revision),
    };
    let commit = match commit {
        Ok(commit) => Some(commit),
        // A new repository has no commit yet, so all its files are new.
        Err(ActivityError::NoCommit(_)) if revision == "HEAD" => None,
        Err(error) => return Err(error),
    };
    let changes = within_project(&repository, repository.changes_since(commit.as_deref())?);
    let reader = ChangeReader::new(&repository, cwd);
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
    let changes = repository.changes_of_last(count, "HEAD")?;
    Ok(read_lazily(
        &repository,
        changes,
        repository.folder().into(),
    ))
}

/// What the work tree around `cwd` has changed since `commit`. A renamed file is one change.
pub fn branch(cwd: &Path, commit: &str) -> Result<Activity> {
    let repository = Repository::around(cwd)?;
    let changes = within_project(&repository, repository.changes_with_renames(commit)?);
    Ok(read_lazily(
        &repository,
        changes,
        repository.root.as_path().into(),
    ))
}

/// A repository of dot files holds much that is private, so there only the working folder counts.
fn within_project(repository: &Repository, mut changes: Vec<Change>) -> Vec<Change> {
    if is_home_or_root(&repository.root) {
        let folder = repository.folder();
        changes.retain(|change| change.path.starts_with(&folder));
    }
    changes
}

/// A file that gives no event is named by its path from `folder`.
fn read_lazily(repository: &Repository, changes: Vec<Change>, folder: Arc<Path>) -> Activity {
    let reader = Arc::new(ChangeReader::new(repository, &folder));
    Activity::new(changes.into_iter().map(move |change| {
        let reader = reader.clone();
        let folder = folder.clone();
        PendingStep::new(move || {
            let made = reader.read(&change).transpose()?;
            let inside = change.path.strip_prefix(&folder).unwrap_or(&change.path);
            Some(Step::of(|| slashed(inside), made))
        })
    }))
}

/// What `commit` did to the file at the absolute `path`. None when it left the file alone.
pub(crate) fn change_in_commit(
    path: &Path,
    commit: &str,
) -> Result<Option<std::result::Result<Occurrence, NoEvent>>> {
    // The file, and the folders above it, may be gone by now.
    let folder = path.ancestors().skip(1).find(|above| above.is_dir());
    let folder = folder.unwrap_or(path);
    let repository = Repository::around(folder)?;
    let path = repository
        .folder()
        .join(path.strip_prefix(folder).unwrap_or(path));
    let commit = repository.commit(commit)?;
    for change in repository.changes_of_last(1, &commit)? {
        if change.path == path && change.commit.as_deref() == Some(&commit) {
            let reader = ChangeReader::new(&repository, &repository.root);
            return Ok(reader.read(&change).transpose());
        }
    }
    Ok(None)
}
