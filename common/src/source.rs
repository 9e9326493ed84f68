//! The files that diagnostics point into, and places in them.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A file that a diagnostic can point into.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    /// The file's path in an upload: `detector.ts`, or `node_modules/yaml/index.js`.
    pub name: Arc<str>,
    pub text: Arc<str>,
    /// Where a package's file really is.
    pub on_disk: Option<Arc<PathBuf>>,
}

impl Source {
    pub fn new(name: &str, text: &Arc<str>) -> Self {
        Self {
            name: name.into(),
            text: text.clone(),
            on_disk: None,
        }
    }

    /// Whether the file is the principle's own, and not a package's.
    pub fn is_own(&self) -> bool {
        !self.name.starts_with("node_modules/")
    }

    /// Where the file is on the disk, for a principle in `folder`.
    pub fn path(&self, folder: &Path) -> PathBuf {
        match &self.on_disk {
            Some(path) => path.to_path_buf(),
            None => folder.join(&*self.name),
        }
    }

    /// The place of these bytes, widened to whole characters.
    pub fn at(&self, bytes: Range<usize>) -> Place {
        let start = self.text.floor_char_boundary(bytes.start);
        let end = self.text.ceil_char_boundary(bytes.end.max(start));
        Place {
            source: self.clone(),
            bytes: start..end,
        }
    }

    /// The first occurrence of `needle`, or else the start of the file.
    pub fn find(&self, needle: &str) -> Place {
        match self.text.find(needle) {
            Some(start) => self.at(start..start + needle.len()),
            None => self.at(0..0),
        }
    }
}

/// A range of bytes in a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub source: Source,
    pub bytes: Range<usize>,
}

impl Place {
    /// The line on which the place starts, counted from 1.
    pub fn line(&self) -> usize {
        self.text_before().matches('\n').count() + 1
    }

    /// The column at which the place starts, in characters, counted from 1.
    pub fn column(&self) -> usize {
        let line_start = self.text_before().rsplit('\n').next().unwrap_or_default();
        line_start.chars().count() + 1
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.bytes.clone()]
    }

    fn text_before(&self) -> &str {
        &self.source.text[..self.bytes.start]
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{}:{}:{}",
            self.source.name,
            self.line(),
            self.column()
        )
    }
}
