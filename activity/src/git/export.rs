//! Writes the files of a commit into a folder.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use wa_common::files::{absolute, real_or_given, write_atomically};
use wa_runtime::disk::NoEvent;

use super::blobs::Blobs;
use super::command::{path_of, records};
use super::repository::Repository;
use crate::{ActivityError, Result};

/// No file that a principle's build can use is larger.
const MAX_EXPORTED_BYTES: usize = 4 << 20;

/// A file or a link in a commit.
struct TreeEntry {
    /// From the top of the work tree.
    path: PathBuf,
    id: String,
    is_link: bool,
}

pub(super) fn stays_inside(path: &Path) -> bool {
    let is_name = |part| matches!(part, Component::Normal(_));
    path.file_name().is_some() && path.components().all(is_name)
}

impl Repository {
    fn tree(&self, commit: &str) -> Result<Vec<TreeEntry>> {
        let mut command = self.git();
        command.args(["ls-tree", "-r", "-z", commit, "--"]);
        let mut entries = Vec::new();
        // A record is "mode type id", a tab and the path.
        for record in records(&self.run(&mut command, &[])?) {
            let mut parts = record.splitn(2, |byte| *byte == b'\t');
            let facts = String::from_utf8_lossy(parts.next().unwrap_or_default());
            let path = path_of(parts.next().unwrap_or_default());
            if let Some((mode, id)) = facts.split_once(" blob ")
                && stays_inside(&path)
            {
                entries.push(TreeEntry {
                    path,
                    id: id.to_owned(),
                    is_link: mode == "120000",
                });
            }
        }
        Ok(entries)
    }

    /// Writes the files and links of `commit` into the new folder `target`. Returns the paths,
    /// from the top, whose content this clone lacks.
    pub fn export(&self, commit: &str, target: &Path) -> Result<Vec<PathBuf>> {
        let blobs = Blobs::of(self);
        let mut missing = Vec::new();
        let mut links = Vec::new();
        for entry in self.tree(commit)? {
            let bytes = match blobs.bytes(&entry.id, MAX_EXPORTED_BYTES) {
                Ok(bytes) => bytes,
                Err(NoEvent::TooLarge) => continue,
                Err(_) => {
                    missing.push(entry.path);
                    continue;
                }
            };
            let path = target.join(&entry.path);
            let mut written = fs::create_dir_all(path.parent().unwrap_or(target));
            if entry.is_link {
                links.push((entry.path, path_of(&bytes)));
            } else if written.is_ok() {
                written = write_atomically(&path, &bytes);
            }
            written.map_err(|cause| ActivityError::Unwritable { path, cause })?;
        }
        // Links come last, so that nothing is written through one.
        let real_root = real_or_given(&self.root);
        for (inside, text) in links {
            let place = real_root.join(&inside);
            let mut goal = absolute(place.parent().unwrap_or(&real_root), &text);
            // A link into the repository leads to the file of that commit, not to today's.
            if let Ok(rest) = goal
                .strip_prefix(&real_root)
                .or(goal.strip_prefix(&self.root))
            {
                goal = target.join(rest);
            }
            // Where the system allows no links, a build that needs one names the missing file.
            let _ = link(&goal, &target.join(inside));
        }
        Ok(missing)
    }
}

/// Makes a link at `place` that leads to `goal`.
#[cfg(unix)]
pub fn link(goal: &Path, place: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(goal, place)
}

#[cfg(windows)]
pub fn link(goal: &Path, place: &Path) -> io::Result<()> {
    if goal.is_dir() {
        std::os::windows::fs::symlink_dir(goal, place)
    } else {
        std::os::windows::fs::symlink_file(goal, place)
    }
}
