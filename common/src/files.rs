//! Reading a file of a capped size, writing a file whole or not at all, and spelling paths.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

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

/// Writes a file, with the folders above it. Whatever goes wrong, the file is the old one or the
/// new one. A link is followed, and a file that is replaced keeps its permissions.
pub fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A device or a pipe, such as /dev/stdout, must be written to and not replaced.
    if existing
        .as_ref()
        .is_some_and(|metadata| !metadata.is_file())
    {
        return fs::write(path, contents);
    }
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = target.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // `create_new` gives the usual permissions, where tempfile's own would keep other users out.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.write_all(contents)?;
    if let Some(metadata) = existing {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.persist(target)?;
    Ok(())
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
    const MOST_STEPS_UP: usize = 2;
    for (steps_up, ancestor) in cwd.ancestors().take(MOST_STEPS_UP + 1).enumerate() {
        let is_root = ancestor.parent().is_none();
        if !is_root && let Ok(rest) = path.strip_prefix(ancestor) {
            let way = "../".repeat(steps_up) + &slashed(rest);
            return if way.is_empty() { ".".to_owned() } else { way };
        }
    }
    slashed(path)
}
