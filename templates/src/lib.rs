//! What `wa new`, `wa init` and `wa add` write. They are ordinary files below `files/`.
//!
//! This crate is internal to `wa`, and its API may change in any release.

use include_dir::{Dir, DirEntry, include_dir};

static PRINCIPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/files/principles");
static HELPERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/files/helpers");

/// The templates of `wa new`. The first is the default.
pub const TEMPLATES: [&str; 9] = [
    "write", "read", "delete", "prompt", "command", "output", "tool", "project", "advice",
];

pub const WORKFLOW: &str = include_str!("../files/init/workflow.yml");
/// The compiler options that fit the isolate.
pub const COMPILER_OPTIONS: &str = include_str!("../files/init/compiler-options.json");
/// How to write a principle, for an agent.
pub const GUIDE: &str = include_str!("../files/guide.md");

/// The paths and texts of one of [`TEMPLATES`].
pub fn principle(template: &str) -> Vec<(String, &'static str)> {
    let mut files = Vec::new();
    let mut pending: Vec<&DirEntry> = PRINCIPLES.get_entry(template).into_iter().collect();
    while let Some(entry) = pending.pop() {
        pending.extend(entry.children());
        let path = entry
            .path()
            .strip_prefix(template)
            .ok()
            .map(|it| it.to_string_lossy().into_owned());
        files.extend(path.zip(entry.as_file().and_then(|it| it.contents_utf8())));
    }
    files.sort();
    files
}

pub struct Helper {
    pub name: &'static str,
    pub text: &'static str,
}

impl Helper {
    /// Whether `text` is this helper as it was copied, whatever its line ends.
    pub fn is_unedited(&self, text: &str) -> bool {
        text.lines().eq(self.text.lines())
    }

    /// Its first line, a comment, says what it is for.
    pub fn purpose(&self) -> &'static str {
        self.text
            .lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches("// ")
    }
}

pub fn helpers() -> impl Iterator<Item = Helper> {
    HELPERS.files().filter_map(|it| {
        Some(Helper {
            name: it.path().file_stem()?.to_str()?,
            text: it.contents_utf8()?,
        })
    })
}
