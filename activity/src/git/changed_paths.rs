//! The paths that differ from a commit, for a caller that needs no events.

use std::path::{Path, PathBuf};

use super::Repository;
use super::reader::ChangeReader;
use crate::{ActivityError, Result};

/// The paths in the work tree around `folder` that were changed, added or deleted since `HEAD`
/// branched off `revision`. Untracked files count.
pub fn changed_paths(folder: &Path, revision: &str) -> Result<Vec<PathBuf>> {
    let repository = Repository::around(folder)?;
    let base = match repository.merge_base(Some(revision)) {
        Ok(base) => Some(base.commit),
        // A new repository has no commit yet, so all its files are new.
        Err(ActivityError::NoCommit(_)) if revision == "HEAD" => None,
        Err(error) => return Err(error),
    };
    let mut changes = repository.changes_since(base.as_deref())?;
    // Git also lists a file that was only touched.
    let reader = ChangeReader::new(&repository, folder);
    changes.retain(|change| !matches!(reader.read(change), Ok(None)));
    Ok(changes.into_iter().map(|change| change.path).collect())
}
