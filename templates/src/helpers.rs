//! The TypeScript that `wa add` copies, and how to recognise a copy.
//!
//! A copy starts with a header: `// wa-helper: code.ts 0.2.0 HASH`. The hash is that of the rest of
//! the file as it was copied, so any release can tell whether a copy was edited.

use include_dir::{Dir, include_dir};
use sha2::{Digest, Sha256};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/files/helpers");

const HEADER_START: &str = "// wa-helper: ";
const VERSION: &str = env!("CARGO_PKG_VERSION");
const HASH_LENGTH: usize = 16;

/// The hashes of the copies from before there were headers. The list is complete.
const COPIES_WITHOUT_HEADER: [&str; 13] = [
    // The first release.
    "bd7d6c090063e101", // code.ts
    "361b90b809d40140", // predicate.ts
    "f65faac4ae96a6ba", // shell.ts
    // The second release.
    "fbc0910a344cb27a", // code.ts
    "e4fea7e74c18500c", // predicate.ts
    "1cb1bdeb588b1154", // shell.ts
    "0b719d8f0bc2a958", // syntax-layout.ts
    "e883857d765eed0e", // syntax-match.ts
    "d0923bb70f52d243", // syntax-pattern.ts
    "96798a3464a5c27e", // syntax-scopes.ts
    "02abf7106b7fb59d", // syntax-statement.ts
    "003f8f9f00f17d26", // syntax-tokens.ts
    "2d2021928a50bc75", // syntax.ts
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
    /// The source, which has no header.
    pub text: &'static str,
}

/// How a text compares with a helper's file. Line ends do not count, since git may change them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CopyState {
    Current,
    /// An unedited copy of an earlier release.
    Outdated,
    /// An unedited copy of a later release.
    Newer,
    /// A copy of the current file that was edited or reformatted since.
    EditedCurrent,
    /// An edited copy of another release, or no copy at all.
    Edited,
}

/// What the header of a copy says.
struct Header<'a> {
    version: &'a str,
    hash: &'a str,
}

impl<'a> Header<'a> {
    /// It may stand on any line, since tools put licence notices above it.
    fn of(copy: &'a str) -> Option<Self> {
        let line = copy.lines().find(|line| line.starts_with(HEADER_START))?;
        let mut words = line[HEADER_START.len()..].split_whitespace().skip(1);
        Some(Self {
            version: words.next()?,
            hash: words.next()?,
        })
    }
}

impl Helper {
    /// What the helper is for: the first sentence of its opening comment.
    pub fn purpose(&self) -> String {
        let lines = self.entry.text.lines();
        let comment = Vec::from_iter(lines.map_while(|line| line.strip_prefix("// "))).join(" ");
        let sentence = comment.split_inclusive(". ").next();
        sentence.unwrap_or_default().trim_end().to_owned()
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

    /// Whether the file `name` is an unedited part of this helper that it no longer has.
    pub fn has_dropped(&self, name: &str, copy: &str) -> bool {
        name.starts_with(&format!("{}-", self.name))
            && all_files().all(|file| file.name != name)
            && is_unedited(copy)
    }
}

impl HelperFile {
    /// The text that `wa add` writes.
    pub fn copy(self) -> String {
        let Self { name, text } = self;
        let hash = hash_of(text);
        format!("{HEADER_START}{name} {VERSION} {hash} (coverage and mutation skip it)\n{text}")
    }

    pub fn state_of(self, copy: &str) -> CopyState {
        let header = Header::of(copy);
        let own_hash = hash_of(self.text);
        if hash_of(copy) == own_hash {
            return match header {
                Some(_) => CopyState::Current,
                None => CopyState::Outdated,
            };
        }
        match header {
            Some(header) if header.hash == own_hash => CopyState::EditedCurrent,
            _ if !is_unedited(copy) => CopyState::Edited,
            Some(header) if numbers(header.version) > numbers(VERSION) => CopyState::Newer,
            _ => CopyState::Outdated,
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

/// Whether `text` is a helper's file: it has the header, or else it is one to the letter.
pub fn is_helper(text: &str) -> bool {
    Header::of(text).is_some()
        || is_unedited(text)
        || all_files().any(|file| file.text.lines().eq(text.lines()))
}

/// Whether `copy` is as some release wrote it.
fn is_unedited(copy: &str) -> bool {
    let hash = hash_of(copy);
    match Header::of(copy) {
        Some(header) => header.hash == hash,
        None => COPIES_WITHOUT_HEADER.contains(&hash.as_str()),
    }
}

fn all_files() -> impl Iterator<Item = HelperFile> {
    FILES.files().filter_map(|file| {
        Some(HelperFile {
            name: file.path().to_str().filter(|name| name.ends_with(".ts"))?,
            text: file.contents_utf8()?,
        })
    })
}

fn numbers(version: &str) -> Vec<u64> {
    let parts = version.split(['.', '-', '+']);
    parts.map_while(|part| part.parse().ok()).collect()
}

/// The start of the SHA-256 of `text`, without its header and with `\n` after each line.
fn hash_of(text: &str) -> String {
    let mut hasher = Sha256::new();
    for line in text.lines().filter(|line| !line.starts_with(HEADER_START)) {
        hasher.update(line);
        hasher.update("\n");
    }
    format!("{:x}", hasher.finalize())[..HASH_LENGTH].to_owned()
}
