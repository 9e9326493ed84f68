//! Which principles a list of paths and ids means.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use wa_bundler::{ADVICE_FILE, DETECTOR_FILES, check_id, is_own_name};
use wa_common::files::{absolute, shown};

use crate::{OperationError, Result};

pub(crate) const FIXTURES: &str = "fixtures";

fn has_advice(folder: &Path) -> bool {
    folder.join(ADVICE_FILE).symlink_metadata().is_ok()
}

/// A detector without advice counts too, so that it fails and is not passed over.
pub fn is_principle(folder: &Path) -> bool {
    has_advice(folder) || DETECTOR_FILES.iter().any(|name| folder.join(name).exists())
}

pub fn id_of(folder: &Path) -> String {
    folder
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// The result of looking for principles. All its paths are absolute.
#[derive(Default)]
pub struct Search {
    pub principles: BTreeSet<PathBuf>,
    /// The other folders that were looked through.
    pub folders: Vec<PathBuf>,
}

impl Search {
    /// `roots` are absolute. One that does not exist means nothing.
    pub fn of(roots: &[PathBuf]) -> Self {
        let mut search = Self::default();
        for root in roots {
            if root.exists() {
                search.add(root);
            }
        }
        search
    }

    fn add(&mut self, root: &Path) {
        if let Some(around) = root.ancestors().find(|folder| has_advice(folder)) {
            self.principles.insert(around.to_owned());
            return;
        }
        let found = self.below(root);
        if found.is_empty()
            && let Some(without_advice) = root.ancestors().find(|folder| is_principle(folder))
        {
            self.principles.insert(without_advice.to_owned());
        }
        self.principles.extend(found);
    }

    fn below(&mut self, root: &Path) -> Vec<PathBuf> {
        let mut walk = WalkBuilder::new(root);
        walk.ignore(false).filter_entry(may_hold_principles);
        let mut principles = Vec::new();
        for entry in walk.build().flatten() {
            let path = entry.into_path();
            if is_principle(&path) {
                principles.push(path);
            } else if path.is_dir() {
                self.folders.push(path);
            }
        }
        principles
    }
}

fn may_hold_principles(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_folder = entry
        .file_type()
        .is_some_and(|kind| kind.is_dir() || kind.is_symlink());
    is_folder
        && is_own_name(&name)
        && name != FIXTURES
        && !entry.path().parent().is_some_and(has_advice)
}

/// The absolute paths that `chosen` stands for. A name that is no path selects the principles of
/// that id below `cwd`, and no name at all is `cwd` itself.
pub fn roots(cwd: &Path, chosen: &[PathBuf]) -> Result<Vec<PathBuf>> {
    if chosen.is_empty() {
        return Ok(vec![cwd.to_owned()]);
    }
    let mut roots = Vec::new();
    let mut all_below: Option<Search> = None;
    for name in chosen {
        let path = absolute(cwd, name);
        if path.exists() {
            roots.push(path);
            continue;
        }
        let id = name.to_string_lossy();
        if check_id(&id).is_err() {
            return Err(OperationError::wrong_call(
                format!("{id} does not exist"),
                "name a principle's id or folder, a file in it, or a folder above many",
            ));
        }
        let search = all_below.get_or_insert_with(|| Search::of(&[cwd.to_owned()]));
        roots.extend(with_id(search, &id)?);
    }
    Ok(roots)
}

fn with_id(search: &Search, id: &str) -> Result<Vec<PathBuf>> {
    const MOST_NAMED: usize = 10;
    let has_id = |folder: &&PathBuf| id_of(folder) == id;
    let found: Vec<PathBuf> = search.principles.iter().filter(has_id).cloned().collect();
    if !found.is_empty() {
        return Ok(found);
    }
    let ids: Vec<String> = search
        .principles
        .iter()
        .map(|folder| id_of(folder))
        .collect();
    let help = if (1..=MOST_NAMED).contains(&ids.len()) {
        format!("the principles here are {}", ids.join(", "))
    } else {
        "name a principle's id or folder, a file in it, or a folder above many".to_owned()
    };
    Err(OperationError::wrong_call(
        format!("{id} does not exist, and no principle below this folder has that id"),
        help,
    ))
}

/// The folders of the chosen principles, sorted. There is at least one.
pub fn principles(cwd: &Path, chosen: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let roots = roots(cwd, chosen)?;
    let found = Search::of(&roots).principles;
    if !found.is_empty() {
        return Ok(found.into_iter().collect());
    }
    let mut places = Vec::new();
    for root in &roots {
        places.push(if root == cwd {
            "this folder".to_owned()
        } else {
            shown(cwd, root)
        });
    }
    Err(OperationError::wrong_call(
        format!("no principle was found in {}", places.join(", ")),
        "a principle is a folder with a principle.md: name one, or make one with \
         `wa new my-principle`",
    ))
}

/// The same as [`principles`], for operations that tell principles apart by their ids.
pub fn distinct_principles(cwd: &Path, chosen: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let found = principles(cwd, chosen)?;
    let mut by_id = BTreeMap::new();
    for folder in &found {
        if let Some(other) = by_id.insert(id_of(folder), folder) {
            return Err(OperationError::wrong_call(
                format!(
                    "{} and {} have the same id",
                    shown(cwd, other),
                    shown(cwd, folder)
                ),
                "rename one folder, or name only one of them",
            ));
        }
    }
    Ok(found)
}
