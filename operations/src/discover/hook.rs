//! Which principles the hook runs. Their advice reaches the agent as the user's own, so a principle
//! that merely arrived in the project, in a clone or an archive, must not be among them.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use wa_activity::git::{Repository, is_repository_top};
use wa_bundler::{ADVICE_FILE, check_id};
use wa_common::Diagnostic;
use wa_common::files::{absolute, real_or_given, shown};

use super::search::{Scope, Walk, folder_around, subfolders_of};
use super::{has_advice, has_detector, id_of};
use crate::codes;

/// The usual names of folders that hold other people's code.
const VENDOR_FOLDERS: [&str; 12] = [
    "3rdparty",
    "bower_components",
    "deps",
    "extern",
    "external",
    "externals",
    "pods",
    "site-packages",
    "thirdparty",
    "vendor",
    "vendored",
    "vendors",
];

/// The result of [`for_hook`]. Its paths are absolute and sorted.
#[derive(Default)]
pub struct HookSearch {
    /// The folders of the principles to run.
    pub principles: Vec<PathBuf>,
    /// Principles, or folders of them, that do not run until the user names them.
    pub left_out: Vec<PathBuf>,
    /// The folders that could not be read.
    unsearched: Vec<PathBuf>,
}

/// The principles that the hook's `-p` options mean. `chosen` are paths from `cwd`, or ids, and
/// none at all is `cwd` itself. One that leads nowhere is no error.
pub fn for_hook(cwd: &Path, chosen: &[PathBuf]) -> HookSearch {
    let mut all = HookSearch::default();
    if chosen.is_empty() {
        all = HookSearch::below(cwd, cwd);
    }
    for name in chosen {
        let mut found = HookSearch::below(cwd, &absolute(cwd, name));
        let id = name.to_string_lossy();
        if found.principles.is_empty() && check_id(&id).is_ok() {
            found.principles = HookSearch::below(cwd, cwd).principles;
            found.principles.retain(|folder| id_of(folder) == id);
        }
        all.principles.extend(found.principles);
        all.left_out.extend(found.left_out);
        all.unsearched.extend(found.unsearched);
    }
    for paths in [&mut all.principles, &mut all.left_out] {
        paths.sort();
        paths.dedup();
    }
    // Another `-p` may have named what one search left out.
    let runs = |folder: &PathBuf| all.principles.iter().any(|it| it.starts_with(folder));
    all.left_out.retain(|folder| !runs(folder));
    all
}

impl HookSearch {
    fn below(cwd: &Path, root: &Path) -> Self {
        if !root.exists() {
            return Self::default();
        }
        let found = Walk::below(root, Scope::OwnFolders);
        let mut search = Self {
            principles: Vec::from_iter(found.principles),
            left_out: found.not_entered,
            unsearched: Vec::from_iter(found.unsearched),
        };
        search.left_out.retain(|folder| {
            has_advice(folder) || subfolders_of(folder).any(|inner| has_advice(&inner))
        });
        if search.principles.is_empty() {
            // A file or a folder inside a principle means that principle.
            let around = folder_around(root, has_advice);
            let around = around.filter(|folder| root.is_file() || has_detector(folder));
            search.principles.extend(around.map(Path::to_owned));
        } else if is_repository_top(root) || real_or_given(cwd).starts_with(real_or_given(root)) {
            let tracked = LazyCell::new(|| tracked_principles(root));
            let (own, others): (Vec<_>, Vec<_>) = (search.principles.into_iter())
                .partition(|principle| is_own(root, principle, || &tracked));
            search.principles = own;
            search.left_out.extend(others);
        }
        search
    }

    /// The fewest paths for a setting that runs these principles of `project`, and the ones that
    /// are later put beside them. The project itself is among them only if it is a principle.
    pub fn holding_folders(&self, project: &Path) -> Vec<PathBuf> {
        let mut folders = BTreeSet::new();
        for principle in &self.principles {
            let parent = principle.parent().filter(|parent| {
                !project.starts_with(parent)
                    && !self.left_out.iter().any(|other| other.starts_with(parent))
            });
            folders.insert(parent.unwrap_or(principle).to_owned());
        }
        let mut folders = Vec::from_iter(folders);
        folders.dedup_by(|inner, outer| inner.starts_with(outer));
        folders
    }

    /// For the user, by way of the agent. It has no path, since a stranger may have chosen that.
    pub fn notice(&self) -> Option<&'static str> {
        (!self.left_out.is_empty()).then_some(
            "Some principles in this project were not run, because they may have come with other \
             people's code. `wa hook status` lists them.",
        )
    }

    /// One warning for each folder that was left out or could not be read.
    pub fn warnings(&self, cwd: &Path) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for folder in &self.left_out {
            let folder = shown(cwd, folder);
            let message = format!("the hook leaves out {folder}, which may be someone else's");
            let help = "to run it, name it with -p in `wa hook install`";
            warnings.push(Diagnostic::new(codes::HOOK_SETUP, message).help(help));
        }
        for folder in &self.unsearched {
            let message = format!("{} cannot be searched for principles", shown(cwd, folder));
            let help = "`wa test` on that folder says why";
            warnings.push(Diagnostic::new(codes::NOT_SEARCHED, message).help(help));
        }
        warnings
    }
}

/// Whether a `principle` that a search of the whole `project` found is the project's own. An
/// unpacked archive or a vendored copy has no `.git`, so this goes by place and by what git tracks.
fn is_own<'a>(project: &Path, principle: &Path, tracked: impl FnOnce() -> &'a [PathBuf]) -> bool {
    let folders = principle.ancestors();
    let way: Vec<&Path> = folders.take_while(|folder| *folder != project).collect();
    let above = way.get(1..).unwrap_or_default();
    if above.iter().any(|folder| is_vendor_folder(folder)) {
        return false;
    }
    if principle.starts_with(project.join("principles")) {
        return true;
    }
    let licences = ["license", "licence", "copying"];
    if above.iter().any(|folder| has_file_like(folder, &licences)) {
        return false;
    }
    if way.len() <= 2 && !way.iter().any(|folder| has_file_like(folder, &["readme"])) {
        return true;
    }
    let principle = real_or_given(principle);
    let is_sibling = |other: &Path| !above.is_empty() && other.parent() == principle.parent();
    (tracked().iter()).any(|other| *other == principle || is_sibling(other))
}

fn is_vendor_folder(folder: &Path) -> bool {
    let name = id_of(folder).to_lowercase().replace(['_', '-'], "");
    (VENDOR_FOLDERS.iter()).any(|known| known.replace(['_', '-'], "") == name)
}

/// Whether the name of a file in `folder` starts with one of the lower-case `prefixes`.
fn has_file_like(folder: &Path, prefixes: &[&str]) -> bool {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.into_iter().any(|entry| {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        prefixes.iter().any(|prefix| name.starts_with(prefix)) && entry.path().is_file()
    })
}

/// The real paths of the folders below `project` whose `principle.md` git tracks.
fn tracked_principles(project: &Path) -> Vec<PathBuf> {
    let repository = Repository::around(&real_or_given(project));
    let mut files = repository.and_then(|it| it.tracked()).unwrap_or_default();
    files.retain_mut(|file| file.ends_with(ADVICE_FILE) && file.pop());
    files
}
