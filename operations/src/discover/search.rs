//! Looks through folders for principles.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use ignore::DirEntry;
use wa_activity::git::{Repository, is_repository_top, repository_top};
use wa_activity::walk;
use wa_bundler::{ADVICE_FILE, is_own_name};
use wa_common::Diagnostic;
use wa_common::files::{absolute, real_or_given, shown};

use super::{FIXTURES, has_advice, has_detector, is_principle};
use crate::codes;

/// How far a search reaches.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    /// For an author, who must not miss a principle: also through links and other repositories.
    Everything,
    /// For the hook, which must not run a stranger's: only the root's own folders.
    OwnFolders,
}

/// The result of looking for principles. All its paths are absolute.
#[derive(Default)]
pub struct Search {
    pub principles: BTreeSet<PathBuf>,
    /// The other folders that were looked through.
    pub folders: Vec<PathBuf>,
    /// The folders in which principles may have been missed. [`not_searched`] says why.
    pub unsearched: BTreeSet<PathBuf>,
    /// The links and the other repositories at which [`Scope::OwnFolders`] stopped.
    pub(super) not_entered: Vec<PathBuf>,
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
        let found = Walk::below(root, Scope::Everything);
        // A path inside a principle means that principle, unless it leads to others.
        if root.ends_with(FIXTURES) || !found.principles.iter().any(|folder| has_advice(folder)) {
            if let Some(around) = folder_around(root, has_advice) {
                self.principles.insert(around.to_owned());
                return;
            }
            if found.principles.is_empty() {
                let without_advice = folder_around(root, is_principle);
                self.principles.extend(without_advice.map(Path::to_owned));
            }
        }
        self.principles.extend(found.principles);
        self.folders.extend(found.folders);
        self.unsearched.extend(found.unsearched);
    }
}

/// The nearest folder from `path` upwards that `is_wanted`, within the repository of `path`.
pub(super) fn folder_around(path: &Path, is_wanted: fn(&Path) -> bool) -> Option<&Path> {
    let mut ancestors = path.ancestors();
    let last = ancestors.find(|folder| is_wanted(folder) || is_repository_top(folder))?;
    Some(last).filter(|folder| is_wanted(folder))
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
    if let Err(error) = subfolders_below(folder, Scope::Everything) {
        let message = format!("{shown} cannot be searched for principles: {error}");
        return Some(Diagnostic::new(codes::NOT_SEARCHED, message).help(error.help()));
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

/// Whether a working copy of git, Mercurial, Jujutsu or Subversion starts at `folder`.
fn is_checkout(folder: &Path) -> bool {
    let mut markers = [".hg", ".jj", ".svn"].into_iter();
    is_repository_top(folder) || markers.any(|marker| folder.join(marker).exists())
}

/// The search below one root.
pub(super) struct Walk {
    scope: Scope,
    real_root: PathBuf,
    found: Search,
    /// The real paths of the folders so far, so that a second way to one finds nothing twice.
    seen: HashSet<PathBuf>,
    /// Where to look next: linked folders, and what git tracks in an ignored folder.
    starts: VecDeque<PathBuf>,
}

impl Walk {
    pub(super) fn below(root: &Path, scope: Scope) -> Search {
        let mut walk = Self {
            scope,
            real_root: real_or_given(root),
            found: Search::default(),
            seen: HashSet::new(),
            starts: VecDeque::new(),
        };
        walk.look_from(root, &walk.real_root.clone());
        while let Some(start) = walk.starts.pop_front() {
            let real_start = real_or_given(&start);
            // A link back up would bring in all that lies beside the root.
            if walk.real_root.starts_with(&real_start) || walk.seen.contains(&real_start) {
                continue;
            }
            if walk.may_enter(&real_start) {
                walk.look_from(&start, &real_start);
            } else {
                walk.found.not_entered.push(start);
            }
        }
        walk.found.principles = without_nesting(&walk.found.principles);
        walk.found
    }

    fn may_enter(&self, real_path: &Path) -> bool {
        self.scope == Scope::Everything
            || (real_path.starts_with(&self.real_root)
                && repository_top(real_path) == repository_top(&self.real_root))
    }

    fn look_from(&mut self, start: &Path, real_start: &Path) {
        let mut entries = Vec::new();
        if start.is_dir() && !is_whole_principle(start) {
            match subfolders_below(real_start, self.scope) {
                Ok(walked) => entries = walked,
                Err(_) => {
                    self.found.unsearched.insert(start.to_owned());
                    return;
                }
            }
        }
        let mut searched = Vec::from_iter(self.look_at(start, real_start));
        let mut visited = HashSet::new();
        for entry in entries {
            let inside = entry.path().strip_prefix(real_start);
            let path = absolute(start, inside.unwrap_or(entry.path()));
            if entry.path_is_symlink() {
                self.follow(&path);
            } else if self.scope == Scope::OwnFolders && is_checkout(&path) {
                self.found.not_entered.push(path.clone());
            } else {
                searched.extend(self.look_at(&path, entry.path()));
            }
            visited.insert(path);
        }
        // The walker does not say what it ignored.
        let subfolders = searched.iter().flat_map(|folder| subfolders_of(folder));
        self.look_into_ignored(subfolders.filter(|it| !visited.contains(it)).collect());
    }

    /// Notes what `path` is. Returns it if principles may lie below it.
    fn look_at(&mut self, path: &Path, real_path: &Path) -> Option<PathBuf> {
        if !self.seen.insert(real_path.to_owned()) {
            return None;
        }
        if has_advice(path) {
            self.found.principles.insert(path.to_owned());
            return (!has_detector(path)).then(|| path.to_owned());
        }
        if self.scope == Scope::Everything && has_detector(path) {
            self.found.principles.insert(path.to_owned());
        } else if check_readable(path).is_err() {
            self.found.unsearched.insert(path.to_owned());
            return None;
        } else if path.is_dir() {
            self.found.folders.push(path.to_owned());
        }
        Some(path.to_owned())
    }

    fn follow(&mut self, link: &Path) {
        match link.metadata() {
            Ok(_) if self.scope == Scope::Everything && is_principle(link) => {
                self.found.principles.insert(link.to_owned());
            }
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
            if let Some(top) = folder.parent().and_then(repository_top)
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
                    Err(_) if Self::below(&folder, self.scope).principles.is_empty() => {}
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

/// A principle with a detector holds no others, so a search stops there.
fn is_whole_principle(folder: &Path) -> bool {
    has_advice(folder) && has_detector(folder)
}

/// A lone `principle.md` above other principles is only a document of that name, and a lone
/// detector inside a principle is only one of its modules.
fn without_nesting(found: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    let mut kept = found.clone();
    let (with_advice, without): (Vec<_>, Vec<_>) = found.iter().partition(|it| has_advice(it));
    // The paths are sorted, so one inside a folder comes right after it.
    for (outer, next) in with_advice.iter().zip(with_advice.iter().skip(1)) {
        if next.starts_with(outer) {
            kept.remove(*outer);
        }
    }
    for folder in without {
        let mut above = folder.ancestors();
        if above.any(|outer| kept.contains(outer) && has_advice(outer)) {
            kept.remove(folder);
        }
    }
    kept
}

/// The folders and links below `start` that git does not ignore, outside principles.
fn subfolders_below(start: &Path, scope: Scope) -> wa_activity::Result<Vec<DirEntry>> {
    let mut walker = walk::walker(start);
    walker.filter_entry(move |entry| {
        let parent = entry.path().parent().unwrap_or(entry.path());
        let is_in_other_repository =
            || scope == Scope::OwnFolders && entry.depth() > 1 && is_checkout(parent);
        entry
            .file_type()
            .is_some_and(|it| it.is_dir() || it.is_symlink())
            && has_searched_name(entry.path())
            && !is_whole_principle(parent)
            && !is_in_other_repository()
    });
    let mut entries = walk::entries(walker, start)?;
    entries.retain(|entry| entry.depth() > 0);
    entries.sort_by(|left, right| left.path().cmp(right.path()));
    Ok(entries)
}

/// The folders and links in `folder` whose names a search does not skip.
pub(super) fn subfolders_of(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries
        .filter(|entry| {
            entry
                .file_type()
                .is_ok_and(|it| it.is_dir() || it.is_symlink())
        })
        .map(|entry| entry.path())
        .filter(|path| has_searched_name(path))
}

fn has_searched_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    is_own_name(&name) && name != FIXTURES
}
