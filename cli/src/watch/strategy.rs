//! Which of the system's watches tells of the changes in a folder.

use std::path::{Path, PathBuf};

use notify::RecursiveMode;

pub(super) enum Strategy {
    /// Linux can only watch one folder at a time, so `node_modules` and `.git` are best left out.
    EachFolder,
    /// One watch covers all that lies below one of these roots, or beside the way to it. On Windows
    /// a watch keeps every folder above it from being renamed, and on macOS each new one restarts
    /// the stream of events.
    Trees(Vec<PathBuf>),
}

impl Strategy {
    pub(super) fn of_this_system(roots: &[PathBuf]) -> Self {
        if cfg!(any(windows, target_os = "macos")) {
            Self::Trees(roots.to_vec())
        } else {
            Self::EachFolder
        }
    }

    /// The folder that the system must watch for the sake of `folder`, and how.
    pub(super) fn watch_for<'a>(&self, folder: &'a Path) -> (&'a Path, RecursiveMode) {
        let mut watch = (folder, RecursiveMode::NonRecursive);
        if let Self::Trees(roots) = self {
            for above in folder.ancestors() {
                let is_root = roots.iter().any(|root| root == above);
                let holds_a_root = roots.iter().any(|root| root.starts_with(above));
                if is_root || !holds_a_root {
                    watch = (above, RecursiveMode::Recursive);
                }
            }
        }
        watch
    }
}

#[cfg(test)]
mod tests {
    use RecursiveMode::{NonRecursive, Recursive};

    use super::*;

    #[test]
    fn no_watch_lies_inside_a_tree_and_none_covers_all_above_a_root() {
        let roots = ["/repo/principles", "/repo/principles/a/b"];
        let trees = Strategy::Trees(roots.map(PathBuf::from).into());
        for (folder, watched, mode) in [
            ("/repo/principles", "/repo/principles", Recursive),
            ("/repo/principles/a", "/repo/principles", Recursive),
            ("/repo/principles/a/b/c", "/repo/principles", Recursive),
            ("/repo/node_modules/a/lib", "/repo/node_modules", Recursive),
            ("/repo", "/repo", NonRecursive),
            ("/", "/", NonRecursive),
        ] {
            let watch = trees.watch_for(Path::new(folder));
            assert_eq!(watch, (Path::new(watched), mode), "{folder}");
        }
    }
}
