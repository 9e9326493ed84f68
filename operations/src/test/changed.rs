//! `wa test --changed`: keeps the principles and packages that git's changes can affect.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use wa_activity::git::{changed_paths, repository_top};
use wa_bundler::Scope;
use wa_bundler::inputs::Inputs;
use wa_common::files::real_or_given;
use wa_common::parallel;

use super::Tester;
use crate::Result;
use crate::discover::ChosenPackage;

/// Git does not see installed packages, and these files tell when they change.
const PACKAGE_LISTS: [&str; 4] = [
    "package.json",
    "package-lock.json",
    "pnpm-lock.yaml",
    "yarn.lock",
];

/// The real paths of the changed files.
struct Changes(BTreeSet<PathBuf>);

impl Changes {
    /// Whether a file changed in `folder`, or a list of packages above it.
    fn touch(&self, folder: &Path) -> bool {
        let folder = real_or_given(folder);
        let next = self.0.range(folder.clone()..).next();
        let has_list = |above: &Path| {
            PACKAGE_LISTS
                .iter()
                .any(|it| self.0.contains(&above.join(it)))
        };
        next.is_some_and(|path| path.starts_with(&folder)) || folder.ancestors().any(has_list)
    }

    fn touch_any(&self, inputs: &Inputs) -> bool {
        let mut paths = inputs.keys();
        paths.any(|path| self.0.contains(&real_or_given(path)))
    }
}

impl Tester {
    /// Drops the `folders` and `packages` that no change since `revision` affects.
    pub(super) fn keep_changed(
        &self,
        revision: &str,
        folders: &mut Vec<PathBuf>,
        packages: &mut Vec<ChosenPackage>,
    ) -> Result<()> {
        let all = folders.iter().chain(packages.iter().map(|it| &it.folder));
        let real: Vec<PathBuf> = all.map(|folder| real_or_given(folder)).collect();
        let tops = real.iter().map(|it| repository_top(it).unwrap_or(it));
        let mut changes = Changes(BTreeSet::new());
        for top in BTreeSet::from_iter(tops) {
            changes.0.extend(changed_paths(top, revision)?);
        }

        // Only a build tells which packages a principle imports, and most changes need none.
        let is_in_principle = |path: &PathBuf| {
            let mut principles = real[..folders.len()].iter();
            principles.any(|folder| path.starts_with(folder))
        };
        let mut importers = BTreeSet::new();
        if !changes.0.iter().all(is_in_principle) {
            let all_inputs = parallel::map(folders, |folder| self.inputs_of(folder));
            for (folder, inputs) in folders.iter().zip(all_inputs) {
                importers.extend(changes.touch_any(&inputs).then(|| folder.clone()));
                for package in packages.iter_mut() {
                    package.is_imported |= package.is_among(&inputs);
                }
            }
        }
        folders.retain(|folder| changes.touch(folder) || importers.contains(folder));
        packages.retain(|ChosenPackage { folder, .. }| {
            changes.touch(folder) || changes.touch_any(&self.builder.package_tests(folder).inputs)
        });
        Ok(())
    }

    fn inputs_of(&self, folder: &Path) -> Inputs {
        let mut build = self.builder.build(folder, Scope::Whole);
        if let Some(principle) = &build.principle {
            let others = self.builder.other_tests(folder, principle);
            build.inputs.extend(others.inputs);
        }
        build.inputs
    }
}
