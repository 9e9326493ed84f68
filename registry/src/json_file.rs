//! JSON files that are either there whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;
use wa_common::files::ReadError;

use crate::{RegistryError, Result};

/// An upload at its limits, with every character escaped.
pub const LARGEST_JSON: usize = 20 << 20;

/// None when the file does not exist.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let unparsable = |why: String| RegistryError::Unparsable {
        path: path.to_owned(),
        why,
    };
    match wa_common::files::read_capped(path, LARGEST_JSON) {
        Ok(bytes) => {
            let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
            serde_json::from_slice(json)
                .map(Some)
                .map_err(|it| unparsable(it.to_string()))
        }
        Err(ReadError::Unreadable(cause)) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(ReadError::Unreadable(cause)) => Err(RegistryError::io(path)(cause)),
        Err(ReadError::TooLarge) => Err(unparsable(format!(
            "it is larger than {} MiB",
            LARGEST_JSON >> 20
        ))),
        Err(other) => Err(unparsable(other.to_string())),
    }
}

/// Fills `file` with `value`, safely on the disk before it gets its name.
pub fn filled(mut file: NamedTempFile, value: &impl Serialize) -> io::Result<NamedTempFile> {
    file.write_all(format!("{}\n", serde_json::to_string_pretty(value)?).as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file)
}

/// Readable by others, as the umask allows. Returns false if `path` exists and may not be replaced.
pub fn write_json(path: &Path, value: &impl Serialize, replace: bool) -> Result<bool> {
    let write = || {
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // Not tempfile's own mode, which would keep the rest of a team out.
        let file = filled(
            tempfile::Builder::new().make_in(folder, |it| File::create_new(it))?,
            value,
        )?;
        Ok::<_, io::Error>(if replace {
            file.persist(path)
        } else {
            file.persist_noclobber(path)
        }?)
    };
    match write() {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists && path.exists() => Ok(false),
        written => written.map(|_| true).map_err(RegistryError::io(path)),
    }
}
