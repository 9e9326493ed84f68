//! Text that a user hands over in a file or on standard input.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use wa_runtime::disk::MAX_OUTPUT_LENGTH;

use crate::{ActivityError, Result};

/// How much of a pipe is kept in memory. The rest goes to a temporary file that has no name.
const MAX_IN_MEMORY: usize = 4 << 20;

/// Content that can be read more than once.
pub(crate) trait Rewindable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Rewindable for T {}

pub(crate) fn is_utf16(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff")
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    StandardInput,
    /// Any file that can be read, so that a shell's `<(command)` works too.
    File(PathBuf),
}

impl Input {
    /// The input that a command line's argument names: `-` is standard input.
    pub fn named(argument: &Path) -> Self {
        if argument == Path::new("-") {
            Self::StandardInput
        } else {
            Self::File(argument.to_owned())
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::StandardInput => "standard input".to_owned(),
            Self::File(path) => path.display().to_string(),
        }
    }

    /// The text of the first `max` bytes.
    pub fn start(&self, max: usize) -> Result<String> {
        let bytes = self
            .first_bytes(max)
            .map_err(|cause| self.unreadable(cause))?;
        if is_utf16(&bytes) {
            return Err(ActivityError::Utf16 { name: self.name() });
        }
        // Valid text, which is the usual case, is not copied.
        Ok(String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
    }

    /// As much of the text as an `output` event can hold.
    pub fn as_output(&self) -> Result<String> {
        // No UTF-16 unit takes more than three bytes, and the last character must be whole.
        self.start(MAX_OUTPUT_LENGTH * 3 + 3)
    }

    /// All of the text, which may have at most `max` bytes.
    pub fn whole(&self, max: usize) -> Result<String> {
        if let Self::File(path) = self
            && path
                .metadata()
                .is_ok_and(|metadata| metadata.len() > max as u64)
        {
            return Err(self.too_large(max));
        }
        let text = self.start(max + 1)?;
        if text.len() > max {
            return Err(self.too_large(max));
        }
        Ok(text)
    }

    /// A regular file as it is, whatever its size, or a copy of a pipe of at most `max` bytes.
    pub(crate) fn rewindable(&self, max: usize) -> Result<Box<dyn Rewindable>> {
        let unreadable = |cause| self.unreadable(cause);
        if let Self::File(path) = self
            && path.is_file()
        {
            return Ok(Box::new(File::open(path).map_err(unreadable)?));
        }
        let mut limited = self.reader().map_err(unreadable)?.take(max as u64 + 1);
        let mut copy = tempfile::spooled_tempfile(MAX_IN_MEMORY);
        if io::copy(&mut limited, &mut copy).map_err(unreadable)? > max as u64 {
            return Err(self.too_large(max));
        }
        copy.rewind().map_err(unreadable)?;
        Ok(Box::new(copy))
    }

    /// Refuses `content` if it is UTF-16 or has more than `max` bytes, and rewinds it.
    pub(crate) fn check_text(&self, content: &mut dyn Rewindable, max: usize) -> Result<()> {
        let unreadable = |cause| self.unreadable(cause);
        if content.seek(SeekFrom::End(0)).map_err(unreadable)? > max as u64 {
            return Err(self.too_large(max));
        }
        if is_utf16(&first_two_bytes(content).map_err(unreadable)?) {
            return Err(ActivityError::Utf16 { name: self.name() });
        }
        Ok(())
    }

    fn unreadable(&self, cause: io::Error) -> ActivityError {
        ActivityError::Unreadable {
            name: self.name(),
            cause,
        }
    }

    fn too_large(&self, max: usize) -> ActivityError {
        ActivityError::TooLarge {
            name: self.name(),
            max,
        }
    }

    fn reader(&self) -> io::Result<Box<dyn Read>> {
        Ok(match self {
            Self::StandardInput => Box::new(io::stdin()),
            Self::File(path) => Box::new(File::open(path)?),
        })
    }

    fn first_bytes(&self, max: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader()?.take(max as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// Leaves `content` at its start.
fn first_two_bytes(content: &mut dyn Rewindable) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    content.rewind()?;
    Read::take(&mut *content, 2).read_to_end(&mut bytes)?;
    content.rewind()?;
    Ok(bytes)
}
