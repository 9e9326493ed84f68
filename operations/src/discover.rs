//! Which principles a list of paths and ids means.

mod hook;
mod packages;
mod search;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wa_bundler::{ADVICE_FILE, DETECTOR_FILES, check_id};
use wa_common::files::{absolute, shown};

use crate::{Observer, OperationError, Progress, Result};
pub use hook::{HookSearch, for_hook};
pub use packages::ChosenPackage;
pub(crate) use packages::packages;
pub use search::{Search, not_searched};

pub(crate) const FIXTURES: &str = "fixtures";

fn has_advice(folder: &Path) -> bool {
    folder.join(ADVICE_FILE).symlink_metadata().is_ok()
}

fn has_detector(folder: &Path) -> bool {
    DETECTOR_FILES.iter().any(|name| folder.join(name).exists())
}

/// A detector without advice counts too, so that it fails and is not skipped.
pub fn is_principle(folder: &Path) -> bool {
    has_advice(folder) || has_detector(folder)
}

pub fn id_of(folder: &Path) -> String {
    folder
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// The absolute paths that `chosen` stands for. A name that is no path, or only that of something
/// plain such as a folder of docs, selects the principles of that id below `cwd`. No name at all is
/// `cwd` itself.
pub fn roots(cwd: &Path, chosen: &[PathBuf]) -> Result<Vec<PathBuf>> {
    if chosen.is_empty() {
        return Ok(vec![cwd.to_owned()]);
    }
    let mut roots = Vec::new();
    let mut all_below: Option<Search> = None;
    for name in chosen {
        let path = absolute(cwd, name);
        let id = name.to_string_lossy();
        let may_be_id = check_id(&id).is_ok();
        if path.exists() && !(may_be_id && is_plain(&path)) {
            roots.push(path);
            continue;
        }
        if !may_be_id {
            return Err(OperationError::usage(
                format!("{id} does not exist"),
                "name a principle's id or folder, a file in it, or a folder above many",
            ));
        }
        let search = all_below.get_or_insert_with(|| Search::of(&[cwd.to_owned()]));
        match with_id(search, &id) {
            Ok(folders) => roots.extend(folders),
            Err(_) if path.exists() => roots.push(path),
            Err(error) => return Err(error),
        }
    }
    Ok(roots)
}

/// Whether `path` is no package, and leads to no principle.
fn is_plain(path: &Path) -> bool {
    // This check spares the usual folder of principles a second search.
    let mut entries = path.read_dir().into_iter().flatten().flatten();
    if path.join("package.json").exists() || entries.any(|entry| has_advice(&entry.path())) {
        return false;
    }
    Search::of(&[path.to_owned()]).to_test().is_empty()
}

fn with_id(search: &Search, id: &str) -> Result<Vec<PathBuf>> {
    const MAX_NAMED: usize = 10;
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
    let help = if (1..=MAX_NAMED).contains(&ids.len()) {
        format!("the principles here are {}", ids.join(", "))
    } else {
        "name a principle's id or folder, a file in it, or a folder above many".to_owned()
    };
    Err(OperationError::usage(
        format!("{id} does not exist, and no principle below this folder has that id"),
        help,
    ))
}

/// The search for the chosen principles, which has found at least one.
pub(crate) fn search(cwd: &Path, chosen: &[PathBuf]) -> Result<Search> {
    let roots = roots(cwd, chosen)?;
    let search = Search::of(&roots);
    if !search.principles.is_empty() {
        return Ok(search);
    }
    let mut places = Vec::new();
    for root in &roots {
        places.push(if root == cwd {
            "this folder".to_owned()
        } else {
            shown(cwd, root)
        });
    }
    let mut message = format!("no principle was found in {}", places.join(", "));
    for warning in search.warnings(cwd) {
        let help = warning.help.unwrap_or_default();
        message += &format!("\n{} ({help})", warning.message);
    }
    Err(OperationError::usage(
        message,
        "a principle is a folder with a principle.md: name one, or make one with \
         `wa new principles/my-principle`",
    ))
}

/// The folders of the chosen principles, sorted. There is at least one. The observer hears of the
/// folders that could not be searched.
pub fn principles<Part>(
    cwd: &Path,
    chosen: &[PathBuf],
    observer: &mut dyn Observer<Part>,
) -> Result<Vec<PathBuf>> {
    let search = search(cwd, chosen)?;
    for warning in search.warnings(cwd) {
        observer.progress(Progress::Notice(&warning));
    }
    Ok(search.principles.into_iter().collect())
}

/// The same as [`principles`], for operations that tell principles apart by their ids.
pub fn distinct_principles(cwd: &Path, chosen: &[PathBuf]) -> Result<Vec<PathBuf>> {
    distinct(cwd, principles::<()>(cwd, chosen, &mut crate::Unobserved)?)
}

/// Refuses two principles with one id.
pub(crate) fn distinct(cwd: &Path, found: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    let mut by_id = BTreeMap::new();
    for folder in &found {
        if let Some(other) = by_id.insert(id_of(folder), folder) {
            return Err(OperationError::usage(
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
