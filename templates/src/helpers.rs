//! The TypeScript that `wa add` copies, and how to tell a copy that nobody has edited.

use include_dir::{Dir, include_dir};
use sha2::{Digest, Sha256};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/files/helpers");

/// The SHA-256 of each helper file that a release has handed out. A release adds its own.
const RELEASED: [(&str, &str); 3] = [
    (
        "code.ts",
        "bd7d6c090063e101be7f85abc651686a45f28f5f2d25c8f2aebd91c70dc41981",
    ),
    (
        "predicate.ts",
        "361b90b809d401407cb3a0fac77472cda847780b8c2a35311a2cbd9f56dd4354",
    ),
    (
        "shell.ts",
        "f65faac4ae96a6ba0b43503f012891f84ab728c3f9d629fa10340d35a6189eb1",
    ),
];

/// What `wa add` offers under one name.
pub struct Helper {
    pub name: &'static str,
    /// The file that detectors import.
    pub entry: HelperFile,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct HelperFile {
    pub name: &'static str,
    pub text: &'static str,
}

/// How a text compares with a helper's file. Line ends do not count, since git may change them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CopyState {
    Current,
    /// It is the file of an earlier release.
    Outdated,
    Edited,
}

impl Helper {
    /// What the helper is for, as the comment on its first line says.
    pub fn purpose(&self) -> &'static str {
        let first_line = self.entry.text.lines().next().unwrap_or_default();
        first_line.trim_start_matches("// ")
    }

    /// The entry, and then every file that it needs.
    pub fn files(&self) -> Vec<HelperFile> {
        let mut needed = vec![self.entry];
        let mut next = 0;
        while let Some(importer) = needed.get(next).copied() {
            for file in all_files() {
                if importer.imports(file) && !needed.contains(&file) {
                    needed.push(file);
                }
            }
            next += 1;
        }
        needed
    }
}

impl HelperFile {
    pub fn state_of(self, copy: &str) -> CopyState {
        if copy.lines().eq(self.text.lines()) {
            return CopyState::Current;
        }
        let is_this_file =
            |(name, hash): &(&str, &str)| *name == self.name && *hash == hash_of(copy);
        if RELEASED.iter().any(is_this_file) {
            CopyState::Outdated
        } else {
            CopyState::Edited
        }
    }

    fn imports(self, other: Self) -> bool {
        self.text.contains(&format!(" from \"./{}\";", other.name))
    }
}

/// Every helper. A file such as `syntax-tokens.ts` is none, but a part of the one that imports it.
pub fn helpers() -> impl Iterator<Item = Helper> {
    all_files().filter_map(|entry| {
        let name = entry.name.strip_suffix(".ts")?;
        let is_one_word = name.bytes().all(|byte| byte.is_ascii_lowercase());
        is_one_word.then_some(Helper { name, entry })
    })
}

pub fn helper(name: &str) -> Option<Helper> {
    helpers().find(|helper| helper.name == name)
}

/// Whether `text` is a helper's file as this release or an earlier one copied it.
pub fn is_unedited_helper(text: &str) -> bool {
    all_files().any(|file| file.state_of(text) != CopyState::Edited)
}

fn all_files() -> impl Iterator<Item = HelperFile> {
    FILES.files().filter_map(|file| {
        Some(HelperFile {
            name: file.path().to_str()?,
            text: file.contents_utf8()?,
        })
    })
}

/// The SHA-256 of `text` with `\n` after each line.
fn hash_of(text: &str) -> String {
    let mut hasher = Sha256::new();
    for line in text.lines() {
        hasher.update(line);
        hasher.update("\n");
    }
    format!("{:x}", hasher.finalize())
}
