//! Builds principles as they were at an earlier revision of their own repository.

use std::collections::BTreeMap;
use std::path::PathBuf;

use wa_activity::git::Repository;
use wa_bundler::Builder;
use wa_common::Diagnostic;

use super::Contender;
use crate::discover::{id_of, is_principle};
use crate::error::scratch_folder;
use crate::{BrokenPrinciple, LoadedPrinciple, Observer, Progress, Result, codes};

/// Gives each contender its earlier self, and returns those that did not build then.
pub(super) fn build_all(
    contenders: &mut [Contender],
    revision: &str,
    observer: &mut dyn Observer<()>,
) -> Result<Vec<BrokenPrinciple>> {
    let scratch = scratch_folder()?;
    let builder = Builder::default();
    let mut exports: BTreeMap<PathBuf, PathBuf> = BTreeMap::new();
    let mut all_broken = Vec::new();
    for contender in contenders {
        let folder = &contender.today.folder;
        let repository = Repository::around(folder)?;
        if !exports.contains_key(&repository.root) {
            // The root keeps its name, which is the id when the repository is one principle.
            let export = scratch
                .path()
                .join(exports.len().to_string())
                .join(id_of(&repository.root));
            repository.export(&repository.commit(revision)?, &export)?;
            exports.insert(repository.root.clone(), export);
        }
        let inside = folder.strip_prefix(&repository.root).unwrap_or(folder);
        let copy = exports[&repository.root].join(inside);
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
            Ok(earlier) => contender.earlier = Some(earlier),
            Err(mut broken) => {
                broken.revision = Some(revision.to_owned());
                observer.progress(Progress::Broken(&broken));
                all_broken.push(broken);
            }
        }
    }
    Ok(all_broken)
}
