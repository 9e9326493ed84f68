//! Which files of a real disk a detector may see, and their text.

use std::io;
use std::path::Path;

use wa_common::files::{ReadError, read_capped};

pub const MAX_FILE_BYTES: usize = 512 << 10;
pub const MAX_OUTPUT_LENGTH: usize = 200_000;

/// Why a file or an output gives no event.
#[derive(Debug, thiserror::Error)]
pub enum NoEvent {
    #[error("it is larger than 512 KiB")]
    TooLarge,
    #[error("it has a NUL byte, so it is binary or UTF-16")]
    Binary,
    #[error("it is not a regular file")]
    NotRegular,
    #[error("it is a submodule or a link")]
    SubmoduleOrLink,
    #[error("it is a broken link")]
    BrokenLink,
    #[error("it cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    #[error("it is blank")]
    Blank,
    #[error("the file that it edits cannot be rebuilt")]
    NotRebuilt,
    #[error("the transcript holds only a part of the file that it reads")]
    PartlyRead,
}

impl From<ReadError> for NoEvent {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::TooLarge => Self::TooLarge,
            ReadError::NotRegular => Self::NotRegular,
            ReadError::BrokenLink => Self::BrokenLink,
            ReadError::Unreadable(cause) => Self::Unreadable(cause),
        }
    }
}

/// A file's text as the plugin hands it over: line ends and a byte order mark stay.
pub fn text_of(bytes: &[u8]) -> Result<String, NoEvent> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(NoEvent::TooLarge);
    }
    if bytes.contains(&0) {
        return Err(NoEvent::Binary);
    }
    Ok(String::from_utf8_lossy(bytes).into_owned())
}

pub fn read_text(path: &Path) -> Result<String, NoEvent> {
    text_of(&read_capped(path, MAX_FILE_BYTES)?)
}
