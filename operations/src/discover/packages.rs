//! Which workspace packages a list of paths means.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use wa_bundler::inputs::Inputs;
use wa_bundler::{Builder, is_code};
use wa_common::files::real_or_given;

use super::is_principle;

/// A workspace package that a request covers.
#[derive(Clone, Serialize, Deserialize)]
pub struct ChosenPackage {
    pub folder: PathBuf,
    /// The folder without links, as a build that imports the package reads it.
    pub(crate) real_folder: PathBuf,
    /// The request names its folder or something in it, and not only a folder above.
    pub(crate) is_named: bool,
    /// Some principle imports it.
    pub is_imported: bool,
}

impl ChosenPackage {
    /// Whether a build that read these `inputs` imports the package.
    pub fn is_among(&self, inputs: &Inputs) -> bool {
        let mut paths = inputs.keys();
        paths.any(|path| path.starts_with(&self.real_folder) && is_code(&path.to_string_lossy()))
    }
}

/// The workspace packages that `roots` cover. A folder with principles in it is none.
pub(crate) fn packages(
    builder: &Builder,
    roots: &[PathBuf],
    principles: &[PathBuf],
) -> Vec<ChosenPackage> {
    let mut chosen = Vec::new();
    if roots.iter().all(|root| is_principle(root)) {
        return chosen;
    }
    let parents = principles.iter().filter_map(|folder| folder.parent());
    let starts = roots.iter().map(PathBuf::as_path).chain(parents);
    for folder in builder.workspace_packages(starts) {
        let is_named = roots.iter().any(|root| root.starts_with(&folder));
        let is_covered = is_named || roots.iter().any(|root| folder.starts_with(root));
        // The principles are sorted, so one inside the folder comes right after it.
        let next = principles.get(principles.partition_point(|other| *other < folder));
        if is_covered && !next.is_some_and(|principle| principle.starts_with(&folder)) {
            chosen.push(ChosenPackage {
                real_folder: real_or_given(&folder),
                folder,
                is_named,
                is_imported: false,
            });
        }
    }
    chosen
}
