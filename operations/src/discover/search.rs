//! Looks through folders for principles.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use wa_activity::IgnoreRules;
use wa_activity::git::Repository;
use wa_bundler::{ADVICE_FILE, is_own_name};
use wa_common::Diagnostic;
use wa_common::files::{real_or_given, shown};

use super::{FIXTURES, has_advice, is_principle};
use crate::codes;

/// The result of looking for principles. All its paths are absolute.
#[derive(Default)]
pub struct Search {
    pub principles: BTreeSet<PathBuf>,
    /// The other folders that were looked through.
    pub folders: Vec<PathBuf>,
    /// The folders in which principles may have been missed. [`not_searched`] says why.
    pub unsearched: BTreeSet<PathBuf>,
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

    /// What `wa test` reports on: the principles and the unsearched folders, sorted.
    pub fn to_test(&self) -> BTreeSet<PathBuf> {
        &self.principles | &self.unsearched
    }

    pub(super) fn warnings(&self, cwd: &Path) -> Vec<Diagnostic> {
        let unsearched = self.unsearched.iter();
        unsearched
            .filter_map(|folder| not_searched(cwd, folder))
            .collect()
    }

    fn add(&mut self, root: &Path) {
        if let Some(around) = root.ancestors().find(|folder| has_advice(folder)) {
            self.principles.insert(around.to_owned());
            return;
        }
        let found = Walk::below(root);
        if found.principles.is_empty()
            && let Some(without_advice) = root.ancestors().find(|folder| is_principle(folder))
        {
            self.principles.insert(without_advice.to_owned());
        }
        self.principles.extend(found.principles);
        self.folders.extend(found.folders);
        self.unsearched.extend(found.unsearched);
    }
}

/// The warning about a folder that is no principle, and that a search could not look through.
pub fn not_searched(cwd: &Path, folder: &Path) -> Option<Diagnostic> {
    if is_principle(folder) {
        return None;
    }
    let shown = shown(cwd, folder);
    if let Err(cause) = check_readable(folder) {
        let message = format!("{shown} cannot be searched for principles: {cause}");
        let help = "make the folder readable, or have git ignore it";
        return Some(Diagnostic::new(codes::NOT_SEARCHED, message).help(help));
    }
    let error = tracked_though_ignored(folder).err()?;
    let message = format!(
        "the principles in {shown} were not run: an ignore rule covers them, and git cannot say \
         whether it tracks them: {error}"
    );
    Some(Diagnostic::new(codes::NOT_SEARCHED, message).help("name the folder to run them"))
}

/// Listing a folder and opening what is in it are separate rights, and a search needs both.
fn check_readable(folder: &Path) -> io::Result<()> {
    let listed = folder.read_dir().map(drop);
    let entered = folder.join(ADVICE_FILE).symlink_metadata().map(drop);
    match listed.and(entered) {
        Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Err(error)
        }
        _ => Ok(()),
    }
}

/// The search below one root.
#[derive(Default)]
struct Walk {
    found: Search,
    /// The real paths of the folders so far, so that a second way to one finds nothing twice.
    seen: HashSet<PathBuf>,
    /// Where to look next: linked folders, and what git tracks in an ignored folder.
    starts: VecDeque<PathBuf>,
}

impl Walk {
    fn below(root: &Path) -> Search {
        let mut walk = Self::default();
        let real_root = real_or_given(root);
        walk.look_from(root, &real_root);
        while let Some(start) = walk.starts.pop_front() {
            let real_start = real_or_given(&start);
            // A link back up would bring in all that lies beside the root.
            if !real_root.starts_with(&real_start) && !walk.seen.contains(&real_start) {
                walk.look_from(&start, &real_start);
            }
        }
        walk.found
    }

    fn look_from(&mut self, start: &Path, real_start: &Path) {
        let mut ignored = Vec::new();
        let rules = IgnoreRules::above(real_start);
        self.look_at(start, real_start, &rules, &mut ignored);
        self.look_into_ignored(ignored);
    }

    /// Looks at `path` and below it. The folders that a rule hides go into `ignored`.
    fn look_at(
        &mut self,
        path: &Path,
        real_path: &Path,
        rules_above: &IgnoreRules,
        ignored: &mut Vec<PathBuf>,
    ) {
        if !self.seen.insert(real_path.to_owned()) {
            return;
        }
        if has_advice(path) {
            self.found.principles.insert(path.to_owned());
            return;
        }
        if is_principle(path) {
            self.found.principles.insert(path.to_owned());
        } else if check_readable(path).is_err() {
            self.found.unsearched.insert(path.to_owned());
            return;
        } else if path.is_dir() {
            self.found.folders.push(path.to_owned());
        }
        let rules = rules_above.inside(real_path);
        for (name, is_link) in subfolders_of(path) {
            let subfolder = path.join(&name);
            let real_subfolder = real_path.join(&name);
            if rules.ignores(&real_subfolder, !is_link) {
                ignored.push(subfolder);
            } else if !is_link {
                self.look_at(&subfolder, &real_subfolder, &rules, ignored);
            } else if is_principle(&subfolder) {
                self.found.principles.insert(subfolder);
            } else {
                self.follow(&subfolder);
            }
        }
    }

    fn follow(&mut self, link: &Path) {
        match link.metadata() {
            Ok(target) if target.is_dir() => self.starts.push_back(link.to_owned()),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                self.found.unsearched.insert(link.to_owned());
            }
            _ => {}
        }
    }

    /// An ignore rule does not apply to what git tracks. Each repository is asked once.
    fn look_into_ignored(&mut self, ignored: Vec<PathBuf>) {
        let mut by_repository: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
        for folder in ignored {
            let mut above = folder.ancestors().skip(1);
            if let Some(top) = above.find(|top| top.join(".git").exists())
                && may_track_files(top)
            {
                let top = top.to_owned();
                by_repository.entry(top).or_default().push(folder);
            }
        }
        for (top, folders) in by_repository {
            let tracked = tracked_though_ignored(&top);
            for folder in folders {
                match &tracked {
                    Ok(tracked) => self.add_tracked(&folder, tracked),
                    Err(_) if Self::below(&folder).principles.is_empty() => {}
                    Err(_) => {
                        self.found.unsearched.insert(folder);
                    }
                }
            }
        }
    }

    /// Goes down from the `ignored` folder to each tracked path, and stops at the first principle.
    fn add_tracked(&mut self, ignored: &Path, tracked: &[PathBuf]) {
        let mut tried = HashSet::new();
        for path in tracked {
            let above = path.ancestors();
            let way: Vec<&Path> = above.take_while(|step| step.starts_with(ignored)).collect();
            for step in way.into_iter().rev() {
                if !has_searched_name(step) {
                    break;
                }
                // A tracked path that is a folder is a link or a submodule.
                if is_principle(step) || (step == path && step.is_dir()) {
                    if tried.insert(step) {
                        self.starts.push_back(step.to_owned());
                    }
                    break;
                }
            }
        }
    }
}

/// A repository without an index tracks nothing. `.git` is a file in a linked work tree.
fn may_track_files(top: &Path) -> bool {
    top.join(".git/index").exists() || top.join(".git").is_file()
}

fn tracked_though_ignored(folder: &Path) -> wa_activity::Result<Vec<PathBuf>> {
    Repository::around(folder)?.tracked_though_ignored()
}

/// The names of what may be a folder to search, each with whether it is a link.
fn subfolders_of(folder: &Path) -> BTreeMap<OsString, bool> {
    let mut subfolders = BTreeMap::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if let Ok(kind) = entry.file_type()
            && (kind.is_dir() || kind.is_symlink())
            && has_searched_name(&entry.path())
        {
            subfolders.insert(entry.file_name(), kind.is_symlink());
        }
    }
    subfolders
}

fn has_searched_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    is_own_name(&name) && name != FIXTURES
}
