//! Reading a file of a capped size, writing a file whole or not at all, and spelling paths.

mod real;
mod rename;
mod write;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

pub use real::{real_or_given, real_path};
pub use rename::rename_over;
pub use write::{
    NewFile, WriteError, WriteOptions, abandon_writes, write_all_atomically, write_atomically,
    write_state,
};

/// Why [`read_capped`] gives no bytes.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("it is too large")]
    TooLarge,
    #[error("it is not a regular file")]
    NotRegular,
    #[error("it is a broken link")]
    BrokenLink,
    #[error("it cannot be read: {0}")]
    Unreadable(#[from] io::Error),
}

/// The bytes of a regular file of at most `most` bytes. A larger file or a named pipe is refused
/// without being opened.
pub fn read_capped(path: &Path, most: usize) -> Result<Vec<u8>, ReadError> {
    let metadata = match fs::metadata(path) {
        Ok(metadata) => metadata,
        Err(_) if path.is_symlink() => return Err(ReadError::BrokenLink),
        Err(cause) => return Err(cause.into()),
    };
    if !metadata.is_file() {
        return Err(ReadError::NotRegular);
    }
    if metadata.len() > most as u64 {
        return Err(ReadError::TooLarge);
    }
    // The file may grow while it is read.
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    File::open(path)?
        .take(most as u64 + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() > most {
        return Err(ReadError::TooLarge);
    }
    Ok(bytes)
}

/// `path` from `base`, with `.` and `..` applied and no link followed.
pub fn absolute(base: &Path, path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in base.join(path).components() {
        if part == Component::ParentDir {
            result.pop();
        } else {
            result.push(part);
        }
    }
    result
}

/// A path with forward slashes.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// An absolute `path` as a user in `cwd` would type it: the way from there, unless that is far.
pub fn shown(cwd: &Path, path: &Path) -> String {
    const MAX_STEPS_UP: usize = 2;
    for (steps_up, ancestor) in cwd.ancestors().take(MAX_STEPS_UP + 1).enumerate() {
        let is_root = ancestor.parent().is_none();
        if !is_root && let Ok(rest) = path.strip_prefix(ancestor) {
            let way = "../".repeat(steps_up) + &slashed(rest);
            return if way.is_empty() { ".".to_owned() } else { way };
        }
    }
    slashed(path)
}
