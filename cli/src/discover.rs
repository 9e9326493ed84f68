//! Which principles a list of paths means.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use wa_bundler::{ADVICE_FILE, Build, Builder, DETECTOR_FILES, Principle, Scope, is_own_name};
use wa_common::parallel;

use crate::error::{Error, Result};
use crate::ui::{Ui, indented};

pub const FIXTURES: &str = "fixtures";

fn has_advice(folder: &Path) -> bool {
    folder.join(ADVICE_FILE).symlink_metadata().is_ok()
}

/// A detector without advice counts, so that it fails and is not passed over.
pub fn is_principle(folder: &Path) -> bool {
    has_advice(folder) || DETECTOR_FILES.iter().any(|it| folder.join(it).exists())
}

#[derive(Default)]
pub struct Search {
    /// Absolute.
    pub principles: BTreeSet<PathBuf>,
    /// The other folders that were looked through.
    pub folders: Vec<PathBuf>,
}

impl Search {
    /// `roots` are absolute. One that does not exist means nothing.
    pub fn of(roots: &[PathBuf]) -> Self {
        let mut search = Self::default();
        for root in roots.iter().filter(|it| it.exists()) {
            let around = root.ancestors().find(|it| has_advice(it));
            let found = around.map_or_else(|| search.below(root), |it| vec![it.to_owned()]);
            let without_advice = found
                .is_empty()
                .then(|| root.ancestors().find(|it| is_principle(it)))
                .flatten();
            search
                .principles
                .extend(found.into_iter().chain(without_advice.map(Path::to_owned)));
        }
        search
    }

    fn below(&mut self, root: &Path) -> Vec<PathBuf> {
        let mut walk = WalkBuilder::new(root);
        walk.ignore(false).filter_entry(|entry| {
            let name = entry.file_name().to_string_lossy();
            let is_folder = entry
                .file_type()
                .is_some_and(|it| it.is_dir() || it.is_symlink());
            is_folder
                && is_own_name(&name)
                && name != FIXTURES
                && !entry.path().parent().is_some_and(has_advice)
        });
        let (principles, others): (Vec<_>, Vec<_>) = walk
            .build()
            .flatten()
            .map(|it| it.into_path())
            .partition(|it| is_principle(it));
        self.folders
            .extend(others.into_iter().filter(|it| it.is_dir()));
        principles
    }
}

/// The paths as absolute ones that exist. None at all is the working folder.
pub fn roots(ui: &Ui, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    if let Some(missing) = paths.iter().find(|it| !ui.resolve(it).exists()) {
        return Err(Error::usage(
            format!("{} does not exist", missing.display()),
            "name a principle's folder, a file in it, or a folder above many",
        ));
    }
    Ok(if paths.is_empty() {
        vec![ui.cwd.clone()]
    } else {
        paths.iter().map(|it| ui.resolve(it)).collect()
    })
}

/// The folders of the chosen principles, sorted. There is at least one.
pub fn principles(ui: &Ui, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let roots = roots(ui, paths)?;
    let found = Vec::from_iter(Search::of(&roots).principles);
    if found.is_empty() {
        let places: Vec<String> = roots
            .iter()
            .map(|it| {
                if *it == ui.cwd {
                    "this folder".to_owned()
                } else {
                    ui.shown(it)
                }
            })
            .collect();
        let help = "a principle is a folder with a principle.md: name one, or make one with `wa new my-principle`";
        return Err(Error::usage(
            format!("no principle was found in {}", places.join(", ")),
            help,
        ));
    }
    Ok(found)
}

/// The same, for commands that tell principles apart by their ids.
pub fn distinct_principles(ui: &Ui, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let (found, mut seen) = (principles(ui, paths)?, BTreeMap::new());
    for folder in &found {
        if let Some(twin) = seen.insert(id_of(folder), folder) {
            let message = format!(
                "{} and {} have the same id",
                ui.shown(twin),
                ui.shown(folder)
            );
            return Err(Error::usage(
                message,
                "rename one folder, or name only one of them",
            ));
        }
    }
    Ok(found)
}

pub fn id_of(folder: &Path) -> String {
    folder
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// The chosen principles that build, and the problems of those that do not.
pub struct Loaded {
    pub principles: Vec<(PathBuf, Principle)>,
    /// `{ id, problems }` for a JSON report.
    pub broken: Vec<serde_json::Value>,
}

impl Loaded {
    /// Prints the problems.
    pub fn new(ui: &Ui, paths: &[PathBuf], scope: Scope) -> Result<Self> {
        let (folders, builder) = (distinct_principles(ui, paths)?, Builder::default());
        let builds = parallel::map(&folders, |it| builder.build(it, scope));
        let mut loaded = Self {
            principles: Vec::new(),
            broken: Vec::new(),
        };
        for (folder, build) in folders.into_iter().zip(builds) {
            let principle = loaded.take(ui, &folder, "does not build", build);
            loaded.principles.extend(principle.map(|it| (folder, it)));
        }
        Ok(loaded)
    }

    /// The built principle. Without one, prints and records why.
    pub fn take(
        &mut self,
        ui: &Ui,
        folder: &Path,
        headline: &str,
        build: Build,
    ) -> Option<Principle> {
        if build.principle.is_none() {
            ui.tell(ui.err.status(false, &id_of(folder), headline));
            build
                .diagnostics
                .iter()
                .for_each(|it| ui.tell(indented(&ui.err.diagnostic(it, folder), 2)));
            let problems: Vec<String> = build
                .diagnostics
                .iter()
                .filter(|it| it.is_problem())
                .map(ToString::to_string)
                .collect();
            self.broken
                .push(serde_json::json!({ "id": id_of(folder), "problems": problems }));
        }
        build.principle
    }
}
