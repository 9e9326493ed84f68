//! Which files coverage and mutation take, and which tests count for them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wa_bundler::{LocalTests, Principle, Scope, is_code, package_of};
use wa_common::Source;
use wa_common::files::shown;
use wa_test_harness::{Suite, TestOptions};

use super::{Tester, local};
use crate::authoring::is_authors;
use crate::discover::{self, Search, id_of};
use crate::triage::StoredAnswers;

#[derive(Default)]
pub(crate) struct MeasuredCode {
    pub files: Vec<Source>,
    /// The author's other files that may use them.
    pub importers: Vec<Source>,
    pub suites: Vec<Suite>,
}

/// A package in the author's repository. Its tests are its own and those of all its users.
#[derive(Default)]
pub(crate) struct MeasuredPackage {
    pub name: String,
    /// The folder as the user would type it.
    pub path: String,
    /// The ids of the principles whose tests count.
    pub used_by: Vec<String>,
    pub code: MeasuredCode,
}

#[derive(Default)]
pub(crate) struct MeasuredPackages {
    pub chosen: Vec<MeasuredPackage>,
    /// The paths of the packages that the chosen principles share with others.
    pub left_out: Vec<String>,
}

/// The principles that use each of the author's packages, by the package's real folder.
type PackageUsers = BTreeMap<PathBuf, Vec<PackageUser>>;

struct PackageUser {
    folder: PathBuf,
    principle: Principle,
    package_name: String,
}

impl Tester {
    pub(crate) fn own_code(&self, folder: &Path, principle: &Principle) -> MeasuredCode {
        let own = authors_code(principle).filter(|source| source.is_own());
        MeasuredCode {
            files: own.cloned().collect(),
            importers: Vec::new(),
            suites: self.suites_of(folder, principle),
        }
    }

    /// The packages that `roots` cover, and those that only the principles in `folders` use. Some
    /// of a package's users would show gaps that the others fill, so it is all of them or none.
    pub(crate) fn packages(&self, roots: &[PathBuf], folders: &[PathBuf]) -> MeasuredPackages {
        let mut covered = Vec::new();
        for package in discover::packages(&self.builder, roots, folders) {
            covered.push(package.real_folder);
        }
        let mut users = PackageUsers::new();
        for folder in folders {
            for (root, user) in self.uses_of_packages(folder) {
                users.entry(root).or_default().push(user);
            }
        }

        let mut packages = MeasuredPackages::default();
        if users.is_empty() && covered.is_empty() {
            return packages;
        }
        let starts = roots.iter().chain(folders).map(PathBuf::as_path);
        let workspaces = Vec::from_iter(self.builder.workspace_roots(starts));
        for other in Search::of(&workspaces).principles {
            if folders.binary_search(&other).is_ok() {
                continue;
            }
            for (root, user) in self.uses_of_packages(&other) {
                if covered.contains(&root) {
                    users.entry(root).or_default().push(user);
                } else if users.remove(&root).is_some() {
                    packages.left_out.push(shown(&self.cwd, &root));
                }
            }
            if users.is_empty() && covered.is_empty() {
                break;
            }
        }
        for (root, users) in users {
            packages.chosen.extend(self.package(&root, &users));
        }
        packages
    }

    /// Leaves out a package of which the detector has only unedited helpers.
    fn uses_of_packages(&self, folder: &Path) -> Vec<(PathBuf, PackageUser)> {
        let Some(principle) = self.builder.build(folder, Scope::Whole).principle else {
            return Vec::new();
        };
        let mut uses = Vec::new();
        for (name, root) in principle.authors_packages() {
            if authors_code(&principle).any(|source| package_of(&source.name) == Some(name)) {
                let user = PackageUser {
                    folder: folder.to_owned(),
                    principle: principle.clone(),
                    package_name: name.to_owned(),
                };
                uses.push((root.to_owned(), user));
            }
        }
        uses
    }

    /// None when no user passes its tests.
    fn package(&self, root: &Path, users: &[PackageUser]) -> Option<MeasuredPackage> {
        let mut package = MeasuredPackage {
            name: users.first()?.package_name.clone(),
            path: shown(&self.cwd, root),
            ..MeasuredPackage::default()
        };
        let code = &mut package.code;
        for user in users {
            let suites = self.suites_of(&user.folder, &user.principle);
            if !suites.first().is_some_and(Suite::passes) {
                continue;
            }
            package.used_by.push(id_of(&user.folder));
            code.suites.extend(suites);
            for source in authors_code(&user.principle) {
                let is_inside = package_of(&source.name) == Some(&user.package_name);
                if is_inside && !code.files.iter().any(|file| file.on_disk == source.on_disk) {
                    code.files.push(source.clone());
                } else if !is_inside && !code.importers.contains(source) {
                    code.importers.push(source.clone());
                }
            }
        }
        // These come last, since a change that makes them loop takes longest to be stopped.
        let own_tests = self.builder.package_tests(root);
        code.suites.extend(self.passing_suites(root, own_tests));
        (!package.used_by.is_empty()).then_some(package)
    }

    /// The tests that the registry runs come first, with the answers, whether or not they pass.
    fn suites_of(&self, folder: &Path, principle: &Principle) -> Vec<Suite> {
        let registry_tests = Suite::new(principle.clone(), folder.to_owned(), self.rerun_options());
        let mut suites = Vec::new();
        if let Some(suite) = registry_tests {
            suites.push(suite.with_answers(StoredAnswers::read(folder).events));
        }
        suites.extend(self.passing_suites(folder, self.builder.other_tests(folder, principle)));
        suites
    }

    fn passing_suites(&self, folder: &Path, tests: LocalTests) -> Vec<Suite> {
        let options = local::without_gates(&self.rerun_options());
        let mut suites = Vec::new();
        for principle in tests.runnable {
            let suite = Suite::new(principle, folder.to_owned(), options.clone());
            suites.extend(suite.filter(Suite::passes));
        }
        suites
    }

    fn rerun_options(&self) -> TestOptions {
        TestOptions {
            keep_events: false,
            ..self.options.clone()
        }
    }
}

/// The code that the detector reaches, without downloaded packages and unedited helpers.
pub(crate) fn authors_code(principle: &Principle) -> impl Iterator<Item = &Source> {
    let packages = principle.authors_packages();
    let sources = principle
        .built
        .iter()
        .flat_map(|built| built.bundle.sources());
    sources.filter(move |source| {
        let is_in_repository = match package_of(&source.name) {
            Some(package) => packages.iter().any(|(name, _)| *name == package),
            None => true,
        };
        is_in_repository && is_code(&source.name) && is_authors(source)
    })
}

/// A measured file's path inside its principle or its package.
pub fn inner_path(source: &Source) -> &str {
    let Some(package) = package_of(&source.name) else {
        return &source.name;
    };
    let prefix = format!("node_modules/{package}/");
    source.name.strip_prefix(&prefix).unwrap_or(&source.name)
}
