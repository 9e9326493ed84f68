//! Builds principles as they were at an earlier revision of their own repository.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use wa_activity::ActivityError;
use wa_activity::git::{Repository, link};
use wa_bundler::Builder;
use wa_common::Diagnostic;
use wa_common::files::real_path;

use super::FindingBatch;
use crate::discover::{id_of, is_principle};
use crate::error::scratch_folder;
use crate::{BrokenPrinciple, LoadedPrinciple, Observer, Progress, Result, codes};

/// A repository's files as they were at the revision.
struct Export {
    folder: PathBuf,
    /// The paths whose content the clone lacks.
    missing: Vec<PathBuf>,
}

impl Export {
    /// The earlier copy of the principle in `folder`. A link in the repository is taken as it was,
    /// since it may have led elsewhere then.
    fn copy_of(&self, folder: &Path, repository: &Repository) -> PathBuf {
        let real_root = real_path(&repository.root).ok();
        let is_root = |above: &&Path| real_path(above).ok() == real_root;
        if let Some(root) = folder.ancestors().find(is_root)
            && let Ok(as_named) = folder.strip_prefix(root)
            && is_principle(&self.folder.join(as_named))
        {
            return self.folder.join(as_named);
        }
        let copy = self.folder.join(&repository.inside);
        if id_of(&copy) == id_of(folder) {
            return copy;
        }
        // The name of a link from outside is the id, whatever its folder is called.
        let named = self.folder.with_file_name(id_of(folder));
        match link(&copy, &named) {
            Ok(()) => named,
            Err(_) => copy,
        }
    }
}

/// The earlier version of each principle, if it had one. One that did not build goes to `broken`.
pub(super) fn build_all(
    principles: &[Arc<LoadedPrinciple>],
    revision: &str,
    all_broken: &mut Vec<BrokenPrinciple>,
    observer: &mut dyn Observer<FindingBatch>,
) -> Result<Vec<Option<Arc<LoadedPrinciple>>>> {
    let scratch = scratch_folder()?;
    let builder = Builder::cached();
    let mut exports: BTreeMap<PathBuf, Export> = BTreeMap::new();
    let mut versions = vec![None; principles.len()];
    for (today, version) in principles.iter().zip(&mut versions) {
        let folder = &today.info.folder;
        let repository = Repository::around(folder)?;
        if !exports.contains_key(&repository.root) {
            // The root keeps its name, which is the id when the repository is one principle.
            let target = scratch
                .path()
                .join(exports.len().to_string())
                .join(id_of(&repository.root));
            let export = Export {
                missing: repository.export(&repository.commit(revision)?, &target)?,
                folder: target,
            };
            exports.insert(repository.root.clone(), export);
        }
        let export = &exports[&repository.root];
        let copy = export.copy_of(folder, &repository);
        let not_in_clone = |path: &PathBuf| ActivityError::NotInClone {
            path: path.clone(),
            revision: revision.to_owned(),
        };
        let is_own = |path: &&PathBuf| path.starts_with(&repository.inside);
        if let Some(path) = export.missing.iter().find(is_own) {
            return Err(not_in_clone(path).into());
        }
        if !is_principle(&copy) {
            let id = id_of(folder);
            let message =
                format!("{id} did not exist at {revision}, so all its findings are gained");
            observer.progress(Progress::Notice(&Diagnostic::new(
                codes::NEW_PRINCIPLE,
                message,
            )));
            continue;
        }
        match LoadedPrinciple::of(folder, builder.build_copy(&copy, folder)) {
            Ok(earlier) => *version = Some(Arc::new(earlier.for_comparison(revision))),
            Err(mut broken) => {
                // The build may have failed only for want of a workspace package's file.
                if let Some(path) = export.missing.first() {
                    return Err(not_in_clone(path).into());
                }
                broken.revision = Some(revision.to_owned());
                observer.progress(Progress::Broken(&broken));
                all_broken.push(broken);
            }
        }
    }
    Ok(versions)
}
