//! The files of an upload that git ignores. Such a file was often never meant to be shared, as a
//! `probe.html` that quotes another repository.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use wa_activity::git::Repository;
use wa_common::Diagnostic;
use wa_common::files::real_or_given;
use wa_common::text::quoted;
use wa_runtime::Files;

use crate::codes;

/// The own files among `files` that git ignores in `folder`. Outside a repository there are none.
pub(super) fn ignored_files(folder: &Path, files: &Files) -> wa_activity::Result<Vec<String>> {
    let folder = &real_or_given(folder);
    if !folder.ancestors().any(|above| above.join(".git").exists()) {
        return Ok(Vec::new());
    }
    let repository = Repository::around(folder)?;
    let folder = repository.folder();
    let listed: HashSet<PathBuf> = repository.files()?.into_iter().collect();
    let mut ignored = Vec::new();
    for path in files.keys() {
        // git lists a link to a folder, or a submodule, without the files in it.
        let is_listed = folder
            .join(path)
            .ancestors()
            .any(|above| listed.contains(above));
        if !is_listed && wa_bundler::package_of(path).is_none() {
            ignored.push(path.clone());
        }
    }
    Ok(ignored)
}

pub(super) fn warning(ignored: &[String]) -> Diagnostic {
    let message = format!("the upload has files that git ignores: {}", listed(ignored));
    Diagnostic::new(codes::IGNORED_FILES, message)
        .help("move what should not be published out of the principle's folder")
}

pub(super) fn listed(paths: &[String]) -> String {
    let names: Vec<String> = paths.iter().map(|path| quoted(path)).collect();
    names.join(", ")
}
