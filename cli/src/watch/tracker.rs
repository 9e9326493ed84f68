//! Works out which principles a change touches, by comparing what is on the disk now with what
//! their last run read.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use wa_bundler::inputs;
use wa_operations::discover::{Search, is_principle};
use wa_operations::test::{Totals, stamp};

use super::folders::WatchedFolders;
use super::pending::PendingChanges;
use super::round::RoundResult;

/// What some changes did to the principles.
#[derive(Default)]
pub(super) struct Update {
    pub(super) changed: BTreeSet<PathBuf>,
    pub(super) gone: Vec<PathBuf>,
}

pub(super) struct Tracker {
    roots: Vec<PathBuf>,
    pub(super) folders: WatchedFolders,
    /// Every principle, with the result of its last run if it has had one.
    pub(super) principles: BTreeMap<PathBuf, Option<RoundResult>>,
}

/// Whether one path lies at or below the other.
fn are_related(one: &Path, other: &Path) -> bool {
    one.starts_with(other) || other.starts_with(one)
}

impl Tracker {
    pub(super) fn new(roots: Vec<PathBuf>, folders: WatchedFolders) -> Self {
        Self {
            roots,
            folders,
            principles: BTreeMap::new(),
        }
    }

    /// A folder above the roots is watched for one name, and what else happens there is ignored.
    pub(super) fn may_matter(&self, path: &Path) -> bool {
        let inputs = self.results().flat_map(|result| result.inputs.keys());
        let mut known = self
            .roots
            .iter()
            .chain(self.principles.keys())
            .chain(inputs);
        known.any(|known| are_related(known, path))
    }

    pub(super) fn update(&mut self, pending: &PendingChanges) -> Update {
        let mut update = Update::default();
        if pending.anything
            || pending
                .paths
                .iter()
                .any(|path| self.may_add_or_remove(path))
        {
            update.gone = self.search();
        }
        // Many principles read the same package, so each input is stamped once.
        let mut stamps_now: HashMap<&Path, u64> = HashMap::new();
        for (folder, last_run) in &self.principles {
            let may_have_changed = last_run.is_none() || pending.concern(folder);
            if may_have_changed {
                self.folders.add_principle(folder);
            }
            let Some(last_run) = last_run else {
                update.changed.insert(folder.clone());
                continue;
            };
            let mut has_changed = may_have_changed && last_run.stamp != stamp::of_folder(folder);
            for (input, stamp_then) in &last_run.inputs {
                if !has_changed && pending.concern(input) {
                    let stamp_now = stamps_now.entry(input).or_insert_with(|| {
                        // A folder on the way to the input may be new.
                        self.folders.add_around(input);
                        inputs::stamp(input)
                    });
                    has_changed = stamp_now != stamp_then;
                }
            }
            if has_changed {
                update.changed.insert(folder.clone());
            }
        }
        update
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
        let mut gone: Vec<PathBuf> = self.principles.keys().cloned().collect();
        gone.retain(|folder| !search.principles.contains(folder));
        self.principles
            .retain(|folder, _| search.principles.contains(folder));
        for folder in search.principles {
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
    pub(super) fn record(&mut self, results: Vec<RoundResult>, pending: &mut PendingChanges) {
        let inputs: BTreeSet<&PathBuf> = results
            .iter()
            .flat_map(|result| result.inputs.keys())
            .collect();
        let mut has_new_watch = false;
        for input in &inputs {
            has_new_watch |= self.folders.add_around(input);
        }
        if has_new_watch {
            pending.paths.extend(inputs.into_iter().cloned());
        }
        for result in results {
            self.principles.insert(result.folder.clone(), Some(result));
        }
    }

    pub(super) fn results(&self) -> impl Iterator<Item = &RoundResult> {
        self.principles.values().flatten()
    }

    pub(super) fn result_of(&self, folder: &Path) -> Option<&RoundResult> {
        self.principles.get(folder)?.as_ref()
    }

    /// The totals of the whole repository.
    pub(super) fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        for result in self.results() {
            totals.add(&result.totals);
        }
        totals
    }
}
