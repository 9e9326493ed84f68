//! Works out which principles a change touches, by comparing what they hold with what their last run read.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use wa_bundler::inputs;

use super::folders::Folders;
use super::round::Ran;
use super::stamp;
use crate::commands::test::totals::Totals;
use crate::discover::{Search, is_principle};

/// Where something may have changed.
#[derive(Default)]
pub struct Touched {
    pub paths: BTreeSet<PathBuf>,
    pub anything: bool,
}

impl Touched {
    pub fn is_empty(&self) -> bool {
        !self.anything && self.paths.is_empty()
    }

    /// Whether the change lies at, above or below `path`.
    fn concerns(&self, path: &Path) -> bool {
        let below = self
            .paths
            .range(path.to_owned()..)
            .next()
            .is_some_and(|it| it.starts_with(path));
        self.anything || below || path.ancestors().any(|it| self.paths.contains(it))
    }
}

pub struct Tracker {
    roots: Vec<PathBuf>,
    pub folders: Folders,
    /// Every principle, with its last run if it has had one.
    pub principles: BTreeMap<PathBuf, Option<Ran>>,
}

impl Tracker {
    pub fn new(roots: Vec<PathBuf>, folders: Folders) -> Self {
        Self {
            roots,
            folders,
            principles: BTreeMap::new(),
        }
    }

    /// Folders above the roots are watched for one name each, and what else happens there is none of our business.
    pub fn may_matter(&self, path: &Path) -> bool {
        let related = |other: &PathBuf| other.starts_with(path) || path.starts_with(other);
        self.roots.iter().chain(self.principles.keys()).any(related)
            || self.runs().flat_map(|it| it.inputs.keys()).any(related)
    }

    /// Returns the principles to run, and those that have gone.
    pub fn update(&mut self, touched: &Touched) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let is_inside = |path: &PathBuf| {
            path.ancestors()
                .skip(1)
                .any(|it| self.principles.contains_key(it) && is_principle(it))
        };
        let may_differ = |path: &PathBuf| {
            !is_inside(path)
                && self
                    .roots
                    .iter()
                    .any(|it| it.starts_with(path) || path.starts_with(it))
        };
        let gone = if touched.anything || touched.paths.iter().any(may_differ) {
            self.search()
        } else {
            Vec::new()
        };

        let (mut changed, mut stamps) = (Vec::new(), HashMap::new());
        for (folder, last) in &self.principles {
            let own = last.is_none() || touched.concerns(folder);
            if own {
                self.folders.add_principle(folder);
            }
            let mut read = last
                .iter()
                .flat_map(|it| &it.inputs)
                .filter(|(path, _)| touched.concerns(path));
            let differs = read.any(|(path, then)| {
                // A folder on the way to it may be new.
                *then
                    != *stamps.entry(path).or_insert_with(|| {
                        self.folders.add_around(path);
                        inputs::stamp(path)
                    })
            });
            if differs
                || (own
                    && last
                        .as_ref()
                        .is_none_or(|it| it.stamp != stamp::of_folder(folder)))
            {
                changed.push(folder.clone());
            }
        }
        (changed, gone)
    }

    fn search(&mut self) -> Vec<PathBuf> {
        let search = loop {
            let search = Search::of(&self.roots);
            // What was made in a folder before its watch began is found by searching again.
            let above_roots = self
                .roots
                .iter()
                .filter_map(|it| it.parent())
                .filter(|it| self.folders.add_around(it))
                .count();
            if above_roots
                + search
                    .folders
                    .iter()
                    .filter(|it| self.folders.add(it))
                    .count()
                == 0
            {
                break search;
            }
        };
        let gone = self
            .principles
            .extract_if(.., |it, _| !search.principles.contains(it))
            .map(|(it, _)| it)
            .collect();
        for folder in search.principles {
            self.principles.entry(folder).or_default();
        }
        gone
    }

    /// Takes a round's results. What they read and was not watched yet may have changed since, and is added to `touched`.
    pub fn record(&mut self, results: Vec<Ran>, touched: &mut Touched) {
        let read: BTreeSet<&PathBuf> = results.iter().flat_map(|it| it.inputs.keys()).collect();
        if read.iter().filter(|it| self.folders.add_around(it)).count() > 0 {
            touched.paths.extend(read.into_iter().cloned());
        }
        self.principles
            .extend(results.into_iter().map(|it| (it.folder.clone(), Some(it))));
    }

    pub fn runs(&self) -> impl Iterator<Item = &Ran> {
        self.principles.values().flatten()
    }

    /// For the whole repository.
    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        self.runs().for_each(|it| totals.add(&it.totals));
        totals
    }
}
