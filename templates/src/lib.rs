//! What `wa new`, `init`, `add` and `hook install` write. They are ordinary files below `files/`.
//!
//! This crate is internal to `wa`, and its API may change in any release.

mod helpers;
mod languages;
mod pattern;

use include_dir::{Dir, include_dir};

pub use helpers::{CopyState, Helper, HelperFile, helper, helpers, is_helper};
pub use languages::{Language, MARKUP_COMMENT, Quotes};
pub use pattern::{command_principle, pattern_checker, pattern_principle};

static PRINCIPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/files/principles");

/// The templates of `wa new`. The first is the default.
pub const TEMPLATES: [&str; 10] = [
    "write", "read", "delete", "prompt", "command", "output", "tool", "project", "sequence",
    "advice",
];

pub const WORKFLOW: &str = include_str!("../files/init/workflow.yml");
/// The compiler options that fit the isolate.
pub const COMPILER_OPTIONS: &str = include_str!("../files/init/compiler-options.json");
/// How to write a principle, for an agent.
pub const GUIDE: &str = include_str!("../files/guide.md");

/// The name of the package that `wa add --shared` makes. Its scope is the usual one for packages
/// that stay in their repository.
pub const SHARED_PACKAGE: &str = "@repo/wa-helpers";
/// Where that package is put, from the workspace's root. It may be moved afterwards.
pub const SHARED_FOLDER: &str = "packages/wa-helpers";
pub const SHARED_MANIFEST: &str = include_str!("../files/helpers/package.json");
pub const SHARED_LICENCE: &str = include_str!("../files/helpers/LICENSE");

/// The paths and texts of one of [`TEMPLATES`].
pub fn principle(template: &str) -> Vec<(String, &'static str)> {
    let mut files = Vec::new();
    let Some(root) = PRINCIPLES.get_dir(template) else {
        return files;
    };
    let mut pending = vec![root];
    while let Some(folder) = pending.pop() {
        pending.extend(folder.dirs());
        for file in folder.files() {
            if let Ok(path) = file.path().strip_prefix(template)
                && let Some(text) = file.contents_utf8()
            {
                files.push((path.to_string_lossy().into_owned(), text));
            }
        }
    }
    files.sort();
    files
}
