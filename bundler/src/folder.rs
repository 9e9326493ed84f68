//! Reads a principle's own files into memory, within the registry's limits, and says what each file is for.

use crate::codes;
use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use wa_common::files::ReadError;
use wa_common::text;
use wa_runtime::Files;

use wa_common::{Diagnostic, Source};

pub const ADVICE_FILE: &str = "principle.md";
pub const DETECTOR_FILES: [&str; 3] = ["detector.ts", "detector.js", "detector.mjs"];

const MOST_FILES: usize = 60;
const MOST_BYTES: usize = 512 << 10;
/// Folders and dot files are not uploaded, but looking through them must end.
const MOST_ENTRIES: usize = 5_000;

/// Whether a file or folder of this name belongs to the principle that it is in.
pub fn is_own_name(name: &str) -> bool {
    !name.starts_with('.') && name != "node_modules"
}

pub fn is_fixture(path: &str) -> bool {
    path.starts_with("fixtures/")
}

pub fn is_code(path: &str) -> bool {
    [".ts", ".js", ".mjs", ".cjs", ".mts", ".cts"]
        .iter()
        .any(|it| path.ends_with(it))
}

pub fn is_test(path: &str) -> bool {
    !is_fixture(path)
        && [".test.ts", ".test.js", ".test.mjs"]
            .iter()
            .any(|it| path.ends_with(it))
}

pub fn check_id(id: &str) -> Result<(), Diagnostic> {
    let allowed = |it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || it == '-';
    if (3..=64).contains(&id.len())
        && id.chars().all(allowed)
        && !id.starts_with('-')
        && !id.ends_with('-')
    {
        return Ok(());
    }
    Err(Diagnostic::new(
        codes::INVALID_ID,
        format!("the folder's name {} is not a valid id", text::quoted(id)),
    )
    .help("name it with 3 to 64 of a-z, 0-9 and -, with no dash at either end, such as use-clock"))
}

/// A principle's own files.
#[derive(Clone, Debug)]
pub struct Folder {
    pub id: String,
    pub files: Arc<Files>,
    pub warnings: Vec<Diagnostic>,
}

impl Folder {
    /// `path` is absolute.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let root = fs::canonicalize(path).map_err(|error| unreadable("the folder", &error))?;
        let mut reader = Reader {
            files: Files::new(),
            warnings: Vec::new(),
            bytes: 0,
            entries: 0,
            open: vec![root.clone()],
        };
        reader.folder(&root, "")?;
        reader.warnings.sort_by(|a, b| a.message.cmp(&b.message));
        let id = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(Self {
            warnings: reader.warnings,
            ..Self::new(&id, reader.files)?
        })
    }

    pub fn new(id: &str, files: Files) -> Result<Self, Diagnostic> {
        if files.len() > MOST_FILES {
            return Err(too_many_files());
        }
        if files.values().map(|it| it.len()).sum::<usize>() > MOST_BYTES {
            return Err(too_large(
                files
                    .iter()
                    .max_by_key(|(_, text)| text.len())
                    .map_or("", |(name, _)| name),
            ));
        }
        Ok(Self {
            id: id.to_owned(),
            files: Arc::new(files),
            warnings: Vec::new(),
        })
    }

    pub fn source(&self, name: &str) -> Option<Source> {
        self.files.get(name).map(|text| Source::new(name, text))
    }
}

fn unreadable(name: &str, error: &dyn std::fmt::Display) -> Diagnostic {
    Diagnostic::new(
        codes::UNREADABLE_FILE,
        format!("{name} cannot be read: {error}"),
    )
}

fn too_many_files() -> Diagnostic {
    Diagnostic::new(
        codes::PRINCIPLE_TOO_LARGE,
        format!("the principle has more than {MOST_FILES} files"),
    )
    .help("remove fixtures that no test needs; node_modules and dot files do not count")
}

fn too_large(name: &str) -> Diagnostic {
    Diagnostic::new(
        codes::PRINCIPLE_TOO_LARGE,
        format!(
            "with {name}, the principle is larger than {} KiB",
            MOST_BYTES >> 10
        ),
    )
    .help("a test can make a large text with repeat()")
}

struct Reader {
    files: Files,
    warnings: Vec<Diagnostic>,
    bytes: usize,
    entries: usize,
    /// The real paths of the folders being read, the principle's first.
    open: Vec<PathBuf>,
}

impl Reader {
    fn folder(&mut self, path: &Path, prefix: &str) -> Result<(), Diagnostic> {
        let failed = |error| unreadable(&format!("the folder ./{prefix}"), &error);
        for entry in fs::read_dir(path).map_err(failed)? {
            let entry = entry.map_err(failed)?;
            self.entries += 1;
            if self.entries > MOST_ENTRIES {
                let message =
                    format!("the principle has more than {MOST_ENTRIES} folders and hidden files");
                return Err(Diagnostic::new(codes::PRINCIPLE_TOO_LARGE, message)
                    .help("move them out of its folder"));
            }
            let own_name = entry.file_name().to_string_lossy().into_owned();
            let name = format!("{prefix}{own_name}");
            if !is_own_name(&own_name) {
                if is_fixture(&name) && own_name.starts_with('.') {
                    let message = format!(
                        "{name} starts with a dot, so it is not uploaded and tests cannot see it"
                    );
                    self.warnings.push(
                        Diagnostic::new(codes::HIDDEN_FIXTURE, message)
                            .help("remove it, or pass such a file as the event"),
                    );
                }
                continue;
            }
            let kind = entry.file_type().map_err(failed)?;
            let real = if kind.is_symlink() {
                self.follow(&entry.path(), &name)?
            } else {
                entry.path()
            };
            if kind.is_dir() || (kind.is_symlink() && real.is_dir()) {
                self.open.push(real.clone());
                self.folder(&real, &format!("{name}/"))?;
                self.open.pop();
            } else {
                self.file(&real, name)?;
            }
        }
        Ok(())
    }

    fn follow(&self, link: &Path, name: &str) -> Result<PathBuf, Diagnostic> {
        let refuse = |why: &str| {
            Diagnostic::new(codes::BAD_LINK, format!("{name} is a link {why}"))
                .help("remove it, or put a copy in its place")
        };
        let real =
            fs::canonicalize(link).map_err(|_| refuse("that is broken or part of a cycle"))?;
        let inner = real
            .strip_prefix(&self.open[0])
            .map_err(|_| refuse("to somewhere outside the principle's folder"))?;
        if !inner
            .iter()
            .all(|part| is_own_name(&part.to_string_lossy()))
        {
            return Err(refuse(
                "to a dot file or into node_modules, which are outside an upload",
            ));
        }
        if self.open.iter().any(|it| it.starts_with(&real)) {
            Err(refuse("that makes a cycle"))
        } else {
            Ok(real)
        }
    }

    fn file(&mut self, path: &Path, name: String) -> Result<(), Diagnostic> {
        let bytes = match wa_common::files::read_capped(path, MOST_BYTES - self.bytes) {
            Ok(bytes) => bytes,
            // An editor's temporary file can go between listing and reading.
            Err(ReadError::Unreadable(error)) if error.kind() == std::io::ErrorKind::NotFound => {
                return Ok(());
            }
            Err(ReadError::TooLarge) => return Err(too_large(&name)),
            Err(ReadError::Unreadable(error)) => return Err(unreadable(&name, &error)),
            Err(other) => {
                return Err(unreadable(&name, &other).help("move it out of the principle's folder"));
            }
        };
        self.bytes += bytes.len();
        let text = String::from_utf8_lossy(&bytes);
        if matches!(text, Cow::Owned(_)) {
            let message = format!(
                "{name} is not UTF-8 (it may be UTF-16, Latin-1 or binary), so some bytes were replaced"
            );
            self.warnings.push(
                Diagnostic::new(codes::NOT_UTF8, message)
                    .help("save it as UTF-8: a principle's files are text"),
            );
        }
        self.files.insert(name, text::without_bom(&text).into());
        if self.files.len() > MOST_FILES {
            Err(too_many_files())
        } else {
            Ok(())
        }
    }
}
