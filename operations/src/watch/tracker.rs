//! Works out which principles a change touches, by comparing what is on the disk now with what
//! their last run read.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use wa_bundler::inputs;

use super::route::route;
use super::{FolderWatcher, PendingChanges, RoundResult};
use crate::discover::{ChosenPackage, Search, is_principle};
use crate::test::Totals;

/// What some changes did to the principles.
#[derive(Default)]
pub struct Update {
    pub changed: BTreeSet<PathBuf>,
    pub gone: Vec<PathBuf>,
}

pub struct Tracker<Watcher> {
    roots: Vec<PathBuf>,
    pub folders: Watcher,
    /// Every principle and every one of `packages`, with the result of its last run if it has had
    /// one.
    pub principles: BTreeMap<PathBuf, Option<RoundResult>>,
    /// The workspace packages that have tests.
    packages: BTreeMap<PathBuf, ChosenPackage>,
    /// The [`route`] to each path that a build read outside its principle.
    routes: HashMap<PathBuf, Vec<PathBuf>>,
}

/// Whether one path lies at or below the other.
fn are_related(one: &Path, other: &Path) -> bool {
    one.starts_with(other) || other.starts_with(one)
}

impl<Watcher: FolderWatcher> Tracker<Watcher> {
    pub fn new(roots: Vec<PathBuf>, folders: Watcher) -> Self {
        Self {
            roots,
            folders,
            principles: BTreeMap::new(),
            packages: BTreeMap::new(),
            routes: HashMap::new(),
        }
    }

    /// A folder above the roots is watched for one name, and what else happens there is ignored.
    pub fn may_matter(&self, path: &Path) -> bool {
        let inputs = self.routes.values().flatten();
        let mut known = self
            .roots
            .iter()
            .chain(self.principles.keys())
            .chain(inputs);
        known.any(|known| are_related(known, path))
    }

    pub fn update(&mut self, pending: &PendingChanges) -> Update {
        let mut update = Update::default();
        if pending.anything
            || pending
                .paths
                .iter()
                .any(|path| self.may_add_or_remove(path))
        {
            update.gone = self.search();
        }
        let stamps_now = self.restamp_inputs(pending);
        for (folder, last_run) in &self.principles {
            let may_have_changed = last_run.is_none() || pending.concern(folder);
            if may_have_changed {
                self.folders.add_principle(folder);
            }
            let Some(last_run) = last_run else {
                update.changed.insert(folder.clone());
                continue;
            };
            let differs = |(input, then)| stamps_now.get(input).is_some_and(|now| now != then);
            if last_run.inputs.iter().any(differs)
                || (may_have_changed && !last_run.stamp.is_current(folder))
            {
                update.changed.insert(folder.clone());
            }
        }
        update
    }

    /// The present stamp of each input that the changes may concern.
    fn restamp_inputs(&mut self, pending: &PendingChanges) -> HashMap<PathBuf, u64> {
        let mut concerned = Vec::new();
        for (input, places) in &self.routes {
            if pending.paths.contains(input) || places.iter().any(|place| pending.concern(place)) {
                concerned.push(input.clone());
            }
        }
        let mut stamps = HashMap::new();
        for input in concerned {
            // A folder or a link on the way to the input may be new.
            self.watch_input(&input);
            let stamp = inputs::stamp(&input);
            stamps.insert(input, stamp);
        }
        stamps
    }

    /// Watches every folder on the way to `input`. Returns whether one was not watched before.
    fn watch_input(&mut self, input: &Path) -> bool {
        let places = route(input);
        let mut has_new = false;
        for place in &places {
            for folder in place.ancestors() {
                has_new |= self.folders.add_if_folder(folder);
            }
        }
        let is_new_route = self.routes.get(input) != Some(&places);
        self.routes.insert(input.to_owned(), places);
        has_new || is_new_route
    }

    /// Whether a change at `path` can make a principle appear or go.
    fn may_add_or_remove(&self, path: &Path) -> bool {
        let is_still_principle =
            |above: &Path| self.principles.contains_key(above) && is_principle(above);
        let is_inside_principle = path.ancestors().skip(1).any(is_still_principle);
        !is_inside_principle && self.roots.iter().any(|root| are_related(root, path))
    }

    /// Looks for principles again, and returns those that have gone.
    fn search(&mut self) -> Vec<PathBuf> {
        let mut search = Search::of(&self.roots);
        // What was made in a folder before its watch began is found by searching again.
        while self.watch_searched(&search) {
            search = Search::of(&self.roots);
        }
        let mut to_test = search.to_test();
        self.packages.clear();
        for package in ChosenPackage::with_tests(&self.roots, &Vec::from_iter(to_test.clone())) {
            to_test.insert(package.folder.clone());
            self.packages.insert(package.folder.clone(), package);
        }
        let mut gone: Vec<PathBuf> = self.principles.keys().cloned().collect();
        gone.retain(|folder| !to_test.contains(folder));
        self.principles.retain(|folder, _| to_test.contains(folder));
        for folder in to_test {
            self.principles.entry(folder).or_default();
        }
        gone
    }

    /// Returns whether some folder was not watched before.
    fn watch_searched(&mut self, search: &Search) -> bool {
        let mut has_new = false;
        for above_root in self.roots.iter().filter_map(|root| root.parent()) {
            has_new |= self.folders.add_around(above_root);
        }
        for folder in &search.folders {
            has_new |= self.folders.add(folder);
        }
        has_new
    }

    /// Takes a round's results. What they read while it was not watched may have changed since, so
    /// it is added to `pending`.
    pub fn record(&mut self, results: Vec<RoundResult>, pending: &mut PendingChanges) {
        let inputs: BTreeSet<&PathBuf> = results
            .iter()
            .flat_map(|result| result.inputs.keys())
            .collect();
        for input in inputs {
            if self.watch_input(input) {
                pending.paths.insert(input.clone());
            }
        }
        let imported_before = self.imported_packages();
        let mut have_run = BTreeSet::new();
        for result in results {
            have_run.insert(result.folder.clone());
            self.principles.insert(result.folder.clone(), Some(result));
        }
        // Whether a package's failure counts depends on whether a principle imports it.
        for folder in imported_before.symmetric_difference(&self.imported_packages()) {
            if !have_run.contains(folder) || imported_before.contains(folder) {
                self.principles.insert(folder.clone(), None);
                pending.paths.insert(folder.clone());
            }
        }
    }

    /// None for the folder of a principle.
    pub fn package_to_run(&self, folder: &Path) -> Option<ChosenPackage> {
        let mut package = self.packages.get(folder)?.clone();
        package.is_imported = self.is_imported(&package);
        Some(package)
    }

    fn is_imported(&self, package: &ChosenPackage) -> bool {
        let mut results = self.results();
        results.any(|result| {
            !self.packages.contains_key(&result.folder) && package.is_among(&result.inputs)
        })
    }

    fn imported_packages(&self) -> BTreeSet<PathBuf> {
        let mut imported = BTreeSet::new();
        for (folder, package) in &self.packages {
            if self.is_imported(package) {
                imported.insert(folder.clone());
            }
        }
        imported
    }

    pub fn results(&self) -> impl Iterator<Item = &RoundResult> {
        self.principles.values().flatten()
    }

    pub fn result_of(&self, folder: &Path) -> Option<&RoundResult> {
        self.principles.get(folder)?.as_ref()
    }

    /// The totals of the whole repository.
    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        for result in self.results() {
            totals.add(&result.totals);
        }
        totals
    }
}
