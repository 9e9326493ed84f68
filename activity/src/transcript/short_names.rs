//! Short names for transcripts, whose paths are long and differ only at their ends.
//!
//! In `projects/…3b7e-4f2a9c1d3b7e.jsonl`, the ellipsis stands for the start of the one path below
//! `projects` that ends so. A short name needs no record of the probe that printed it.

use std::path::{Path, PathBuf};

use wa_common::files::{absolute, shown, slashed};

use super::listing::walk;

pub(crate) const ELLIPSIS: char = '…';
/// How many characters of a path stay. Each agent's names have a part of a random id among them.
const KEPT_LENGTH: usize = 24;

/// Shortens the names of the transcripts that lie in some folders.
pub struct ShortNames {
    /// Each folder as the user would type it, with the paths of its files from there.
    folders: Vec<(String, Vec<String>)>,
}

impl ShortNames {
    /// For the folders among `paths`. A file that the user has named keeps that name.
    pub fn below(cwd: &Path, paths: &[PathBuf]) -> Self {
        let paths = paths.iter().map(|path| absolute(cwd, path));
        let listed = |folder: PathBuf| {
            let prefix = match shown(cwd, &folder).trim_end_matches('/') {
                "." => String::new(),
                typed => format!("{typed}/"),
            };
            (prefix, files_below(&folder))
        };
        let folders = paths.filter(|path| path.is_dir()).map(listed).collect();
        Self { folders }
    }

    /// None if `name` is short already, or if another file's path ends in the same way.
    pub fn of(&self, name: &str) -> Option<String> {
        self.folders.iter().find_map(|(folder, files)| {
            let below = name.strip_prefix(folder)?;
            let (start, _) = below.char_indices().nth_back(KEPT_LENGTH - 1)?;
            let end = &below[start..];
            let is_clear = !end.contains(ELLIPSIS) && only_one_that_ends(files, end) == Some(below);
            (is_clear && start > 1).then(|| format!("{folder}{ELLIPSIS}{end}"))
        })
    }
}

/// The file that the short name `name` stands for, from the folder `start`.
pub(crate) fn expand(start: &Path, name: &str) -> Option<PathBuf> {
    let (folder, end) = name.rsplit_once(ELLIPSIS)?;
    let folder = absolute(start, folder.as_ref());
    let files = files_below(&folder);
    let below = only_one_that_ends(&files, end)?;
    Some(absolute(&folder, below.as_ref()))
}

/// The same for an argument in `cwd`. None if that is a path of its own.
pub(crate) fn expand_argument(cwd: &Path, given: &Path) -> Option<PathBuf> {
    let is_path = absolute(cwd, given).exists();
    expand(cwd, given.to_str().filter(|_| !is_path)?)
}

fn only_one_that_ends<'a>(files: &'a [String], end: &str) -> Option<&'a str> {
    let mut fitting = files.iter().filter(|file| file.ends_with(end));
    let first = fitting.next()?;
    fitting.next().is_none().then_some(first)
}

fn files_below(folder: &Path) -> Vec<String> {
    let paths = walk(folder).flatten().map(ignore::DirEntry::into_path);
    let files = paths.filter(|path| path.is_file());
    let below = |path: PathBuf| Some(slashed(path.strip_prefix(folder).ok()?));
    files.filter_map(below).collect()
}
