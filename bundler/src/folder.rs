//! Reads a principle's own files into memory, within the registry's limits.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use wa_common::files::{ReadError, read_capped, real_path};
use wa_common::{Diagnostic, Source, text};
use wa_runtime::Files;

use crate::{ReportKind, codes, is_fixture, is_own_name};

const MAX_FILES: usize = 60;
const MAX_BYTES: usize = 512 << 10;
/// Folders and dot files are not uploaded, but looking through them must end.
const MAX_ENTRIES: usize = 5_000;

/// A principle's own files.
#[derive(Clone, Debug)]
pub struct Folder {
    pub id: String,
    pub files: Arc<Files>,
    pub warnings: Vec<Diagnostic>,
    /// The sorted names of the reports of `wa`, and of the ignored files and folders.
    pub left_out: Vec<String>,
}

impl Folder {
    /// Reads the folder at `path`, which is absolute.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        Self::read_without(path, &|_| false)
    }

    /// The same, without the files and folders whose real path `is_ignored`.
    pub(crate) fn read_without(
        path: &Path,
        is_ignored: &dyn Fn(&Path) -> bool,
    ) -> Result<Self, Diagnostic> {
        let root = real_path(path).map_err(|error| unreadable("the folder", &error))?;
        let mut reader = FolderReader {
            root: root.clone(),
            is_ignored,
            open_folders: Vec::new(),
            files: Files::new(),
            warnings: BTreeMap::new(),
            left_out: Vec::new(),
            bytes: 0,
            entries: 0,
        };
        reader.read_folder(&root, "")?;
        let id = path.file_name().unwrap_or_default().to_string_lossy();
        let mut folder = Self::new(&id, reader.files)?;
        folder.warnings = reader.warnings.into_values().collect();
        folder.left_out = reader.left_out;
        folder.left_out.sort();
        Ok(folder)
    }

    pub fn new(id: &str, files: Files) -> Result<Self, Diagnostic> {
        if files.len() > MAX_FILES {
            return Err(too_many_files());
        }
        let bytes: usize = files.values().map(|text| text.len()).sum();
        if bytes > MAX_BYTES
            && let Some((largest, _)) = files.iter().max_by_key(|(_, text)| text.len())
        {
            return Err(too_large(largest));
        }
        Ok(Self {
            id: id.to_owned(),
            files: Arc::new(files),
            warnings: Vec::new(),
            left_out: Vec::new(),
        })
    }

    pub fn source(&self, name: &str) -> Option<Source> {
        self.files.get(name).map(|text| Source::new(name, text))
    }

    /// The files whose path is wanted, in the order of their paths.
    pub(crate) fn sources(&self, is_wanted: fn(&str) -> bool) -> impl Iterator<Item = Source> {
        let wanted = self.files.iter().filter(move |(path, _)| is_wanted(path));
        wanted.map(|(path, text)| Source::new(path, text))
    }
}

fn unreadable(name: &str, error: &dyn Display) -> Diagnostic {
    let message = format!("{name} cannot be read: {error}");
    Diagnostic::new(codes::UNREADABLE_FILE, message)
}

fn too_many_files() -> Diagnostic {
    let message = format!("the principle has more than {MAX_FILES} files");
    Diagnostic::new(codes::PRINCIPLE_TOO_LARGE, message)
        .help("remove fixtures that no test needs; node_modules and dot files do not count")
}

fn too_many_entries() -> Diagnostic {
    let message = format!("the principle has more than {MAX_ENTRIES} folders and hidden files");
    Diagnostic::new(codes::PRINCIPLE_TOO_LARGE, message).help("move them out of its folder")
}

fn too_large(name: &str) -> Diagnostic {
    let limit = MAX_BYTES >> 10;
    let message = format!("with {name}, the principle is larger than {limit} KiB");
    Diagnostic::new(codes::PRINCIPLE_TOO_LARGE, message)
        .help("a test can make a large text with repeat()")
}

fn hidden_fixture(name: &str) -> Diagnostic {
    let message =
        format!("{name} starts with a dot, so it is not uploaded and tests cannot see it");
    Diagnostic::new(codes::HIDDEN_FIXTURE, message)
        .help("remove it, or pass such a file as the event")
}

fn not_utf8(source: &Source) -> Diagnostic {
    let message = format!(
        "{} is not UTF-8 (it may be UTF-16, Latin-1 or binary), so some bytes were replaced",
        source.name
    );
    Diagnostic::new(codes::NOT_UTF8, message)
        .at(source.find("\u{fffd}"))
        .help("save it as UTF-8: a principle's files are text")
}

struct FolderReader<'a> {
    /// The real path of the principle's folder.
    root: PathBuf,
    is_ignored: &'a dyn Fn(&Path) -> bool,
    /// The real paths of the folders that are being read, outermost first.
    open_folders: Vec<PathBuf>,
    files: Files,
    /// The warnings by their files' names, since the system lists a folder in any order.
    warnings: BTreeMap<String, Diagnostic>,
    left_out: Vec<String>,
    bytes: usize,
    entries: usize,
}

impl FolderReader<'_> {
    /// `prefix` is the folder's name in the upload: empty, or with a slash at its end.
    fn read_folder(&mut self, path: &Path, prefix: &str) -> Result<(), Diagnostic> {
        let failed = |error| unreadable(&format!("the folder ./{prefix}"), &error);
        self.open_folders.push(path.to_owned());
        for entry in fs::read_dir(path).map_err(failed)? {
            let entry = entry.map_err(failed)?;
            self.entries += 1;
            if self.entries > MAX_ENTRIES {
                return Err(too_many_entries());
            }
            let own_name = entry.file_name().to_string_lossy().into_owned();
            let name = format!("{prefix}{own_name}");
            if !is_own_name(&own_name) {
                if is_fixture(&name) && own_name.starts_with('.') {
                    self.warnings.insert(name.clone(), hidden_fixture(&name));
                }
                continue;
            }
            let kind = entry.file_type().map_err(failed)?;
            let mut real = entry.path();
            if kind.is_symlink() && !(self.is_ignored)(&real) {
                real = self.follow_link(&real, &name)?;
            }
            if (self.is_ignored)(&real) {
                self.left_out.push(name);
            } else if kind.is_dir() || (kind.is_symlink() && real.is_dir()) {
                self.read_folder(&real, &format!("{name}/"))?;
            } else {
                self.read_file(&real, name)?;
            }
        }
        self.open_folders.pop();
        Ok(())
    }

    /// The real path that a link leads to, if an upload may have what is there.
    fn follow_link(&self, link: &Path, name: &str) -> Result<PathBuf, Diagnostic> {
        let refuse = |why: &str| {
            let problem = Diagnostic::new(codes::BAD_LINK, format!("{name} is a link {why}"));
            Err(problem.help("remove it, or put a copy in its place"))
        };
        let Ok(real) = real_path(link) else {
            return refuse("that is broken or part of a cycle");
        };
        let Ok(inner) = real.strip_prefix(&self.root) else {
            return refuse("to somewhere outside the principle's folder");
        };
        if !inner
            .iter()
            .all(|part| is_own_name(&part.to_string_lossy()))
        {
            return refuse("to a dot file or into node_modules, which are outside an upload");
        }
        if self.open_folders.iter().any(|open| open.starts_with(&real)) {
            return refuse("that makes a cycle");
        }
        Ok(real)
    }

    fn read_file(&mut self, path: &Path, name: String) -> Result<(), Diagnostic> {
        let read = read_capped(path, MAX_BYTES - self.bytes);
        let report = match &read {
            Ok(bytes) => ReportKind::of(bytes),
            Err(_) => ReportKind::of_file(path),
        };
        if report.is_some_and(|kind| !(kind.is_common_format() && is_fixture(&name))) {
            self.left_out.push(name);
            return Ok(());
        }
        let bytes = match read {
            Ok(bytes) => bytes,
            // An editor's temporary file can go between listing and reading.
            Err(ReadError::Unreadable(error)) if error.kind() == ErrorKind::NotFound => {
                return Ok(());
            }
            Err(ReadError::TooLarge) => return Err(too_large(&name)),
            Err(ReadError::Unreadable(error)) => return Err(unreadable(&name, &error)),
            Err(other) => {
                return Err(unreadable(&name, &other).help("move it out of the principle's folder"));
            }
        };
        self.bytes += bytes.len();
        let decoded = String::from_utf8_lossy(&bytes);
        let text: Arc<str> = text::without_bom(&decoded).into();
        let has_replacements = matches!(decoded, Cow::Owned(_));
        if has_replacements {
            let warning = not_utf8(&Source::new(&name, &text));
            self.warnings.insert(name.clone(), warning);
        }
        self.files.insert(name, text);
        if self.files.len() > MAX_FILES {
            return Err(too_many_files());
        }
        Ok(())
    }
}
