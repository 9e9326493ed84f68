//! Text that a user hands over in a file or on standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::{ActivityError, Result};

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

    /// The text of the first `most` bytes.
    pub fn start(&self, most: usize) -> Result<String> {
        let bytes = self
            .first_bytes(most)
            .map_err(|cause| ActivityError::Unreadable {
                name: self.name(),
                cause,
            })?;
        if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            return Err(ActivityError::Utf16 { name: self.name() });
        }
        // Valid text, which is the usual case, is not copied.
        Ok(String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
    }

    /// All of the text, which may have at most `most` bytes.
    pub fn whole(&self, most: usize) -> Result<String> {
        let too_large = ActivityError::TooLarge {
            name: self.name(),
            most,
        };
        if let Self::File(path) = self
            && path
                .metadata()
                .is_ok_and(|metadata| metadata.len() > most as u64)
        {
            return Err(too_large);
        }
        let text = self.start(most + 1)?;
        if text.len() > most {
            return Err(too_large);
        }
        Ok(text)
    }

    fn first_bytes(&self, most: usize) -> io::Result<Vec<u8>> {
        let reader: Box<dyn Read> = match self {
            Self::StandardInput => Box::new(io::stdin()),
            Self::File(path) => Box::new(File::open(path)?),
        };
        let mut bytes = Vec::new();
        reader.take(most as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}
