//! What `wa new`, `init`, `add` and `hook install` write. They are ordinary files below `files/`.
//!
//! This crate is internal to `wa`, and its API may change in any release.

use include_dir::{Dir, include_dir};

static PRINCIPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/files/principles");
static HELPERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/files/helpers");

/// The templates of `wa new`. The first is the default.
pub const TEMPLATES: [&str; 9] = [
    "write", "read", "delete", "prompt", "command", "output", "tool", "project", "advice",
];

pub const WORKFLOW: &str = include_str!("../files/init/workflow.yml");
/// The compiler options that fit the isolate.
pub const COMPILER_OPTIONS: &str = include_str!("../files/init/compiler-options.json");
/// The extension through which pi starts `wa hook`.
pub const PI_EXTENSION: &str = include_str!("../files/hook/pi.ts");
/// How to write a principle, for an agent.
pub const GUIDE: &str = include_str!("../files/guide.md");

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

/// A TypeScript file that `wa add` copies into a principle or a package.
pub struct Helper {
    pub name: &'static str,
    pub text: &'static str,
}

impl Helper {
    /// Whether `text` is this helper as it was copied, whatever its line ends.
    pub fn is_unedited(&self, text: &str) -> bool {
        text.lines().eq(self.text.lines())
    }

    /// What the helper is for, as the comment on its first line says.
    pub fn purpose(&self) -> &'static str {
        let first_line = self.text.lines().next().unwrap_or_default();
        first_line.trim_start_matches("// ")
    }
}

/// Every helper that `wa add` offers.
pub fn helpers() -> impl Iterator<Item = Helper> {
    HELPERS.files().filter_map(|file| {
        Some(Helper {
            name: file.path().file_stem()?.to_str()?,
            text: file.contents_utf8()?,
        })
    })
}
