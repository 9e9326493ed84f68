//! JSON files that are either there whole or not at all. Each is written under a temporary name,
//! flushed to the disk, and then renamed.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;
use wa_common::files::{ReadError, read_capped};

use crate::{RegistryError, Result};

/// The size of an upload at its limits, with every character escaped.
pub(crate) const LARGEST_JSON: usize = 20 << 20;

/// None when the file does not exist.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let unparsable = |why: String| RegistryError::Unparsable {
        path: path.to_owned(),
        why,
    };
    let bytes = match read_capped(path, LARGEST_JSON) {
        Ok(bytes) => bytes,
        Err(ReadError::Unreadable(cause)) if cause.kind() == ErrorKind::NotFound => {
            return Ok(None);
        }
        Err(ReadError::Unreadable(cause)) => return Err(RegistryError::io(path)(cause)),
        Err(ReadError::TooLarge) => {
            let why = format!("it is larger than {} MiB", LARGEST_JSON >> 20);
            return Err(unparsable(why));
        }
        Err(other) => return Err(unparsable(other.to_string())),
    };
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    match serde_json::from_slice(json) {
        Ok(value) => Ok(Some(value)),
        Err(cause) => Err(unparsable(cause.to_string())),
    }
}

/// Who may read a file that is written.
#[derive(Clone, Copy)]
pub(crate) enum Readers {
    Owner,
    /// Whoever the umask allows, so that a team can share a folder.
    Anyone,
}

/// Writes the file, in place of any that is there.
pub(crate) fn replace(path: &Path, value: &impl Serialize, readers: Readers) -> Result<()> {
    let io_error = RegistryError::io(path);
    let file = write_temporary(path, value, readers).map_err(io_error)?;
    file.persist(path)
        .map_err(|failure| io_error(failure.error))?;
    Ok(())
}

/// Writes the file unless there is one already, and returns whether it did. Of several processes
/// that try at once, exactly one succeeds.
pub(crate) fn create(path: &Path, value: &impl Serialize, readers: Readers) -> Result<bool> {
    let io_error = RegistryError::io(path);
    let file = write_temporary(path, value, readers).map_err(io_error)?;
    match file.persist_noclobber(path) {
        Ok(_) => Ok(true),
        Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists && path.exists() => {
            Ok(false)
        }
        Err(failure) => Err(io_error(failure.error)),
    }
}

/// The temporary file is beside `path`, because a rename cannot cross file systems.
fn write_temporary(
    path: &Path,
    value: &impl Serialize,
    readers: Readers,
) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut file = match readers {
        // tempfile's own files have mode 0600 from the start.
        Readers::Owner => NamedTempFile::new_in(folder)?,
        Readers::Anyone => {
            tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?
        }
    };
    let json = serde_json::to_string_pretty(value)? + "\n";
    file.write_all(json.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file)
}
