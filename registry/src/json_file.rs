//! The stored JSON files: the settings, a folder registry's files and the record of a pull.

use std::io::ErrorKind;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wa_common::files::{
    NewFile, ReadError, WriteError, WriteOptions, read_capped, write_all_atomically,
};
use wa_common::text::shorten;

use crate::bounded_json::{self, MAX_JSON_BYTES};
use crate::{RegistryError, Result};

/// The key with which a stored format states its version.
#[derive(Serialize, Deserialize)]
pub(crate) struct FormatMarker {
    pub format: u64,
}

/// None when the file does not exist.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let unparsable = |why: String| RegistryError::Unparsable {
        path: path.to_owned(),
        why,
    };
    let bytes = match read_capped(path, MAX_JSON_BYTES) {
        Ok(bytes) => bytes,
        Err(ReadError::Unreadable(cause)) if cause.kind() == ErrorKind::NotFound => {
            return Ok(None);
        }
        Err(ReadError::Unreadable(cause)) => return Err(RegistryError::io(path)(cause)),
        Err(ReadError::TooLarge) => {
            let why = format!("it is larger than {} MiB", MAX_JSON_BYTES >> 20);
            return Err(unparsable(why));
        }
        Err(other) => return Err(unparsable(other.to_string())),
    };
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    match bounded_json::read_exactly(json) {
        Ok(value) => Ok(Some(value)),
        Err(cause) => Err(unparsable(shorten(&cause.to_string(), 300))),
    }
}

/// The version of the format that a file states. None when the file does not exist.
pub(crate) fn read_format(path: &Path) -> Result<Option<u64>> {
    Ok(read::<FormatMarker>(path)?.map(|marker| marker.format))
}

const FLUSHED: WriteOptions = WriteOptions {
    owner_only: false,
    keep_existing: false,
    replace_special: false,
    flush: true,
};

/// Writes the file, in place of any that is there.
pub(crate) fn replace(path: &Path, value: &impl Serialize) -> Result<()> {
    Ok(write(path, value, FLUSHED)?)
}

/// As [`replace`], for a file that only its owner may read.
pub(crate) fn replace_secret(path: &Path, value: &impl Serialize) -> Result<()> {
    let options = WriteOptions {
        owner_only: true,
        ..FLUSHED
    };
    Ok(write(path, value, options)?)
}

/// Writes the file unless there is one already, and returns whether it did.
pub(crate) fn create(path: &Path, value: &impl Serialize) -> Result<bool> {
    let options = WriteOptions {
        keep_existing: true,
        ..FLUSHED
    };
    match write(path, value, options) {
        Ok(()) => Ok(true),
        Err(error) if error.cause.kind() == ErrorKind::AlreadyExists && path.exists() => Ok(false),
        Err(error) => Err(error.into()),
    }
}

pub(crate) fn text_of(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("a stored value has only text as keys") + "\n"
}

fn write(path: &Path, value: &impl Serialize, options: WriteOptions) -> Result<(), WriteError> {
    let text = text_of(value);
    let file = NewFile {
        path: path.to_owned(),
        contents: text.as_bytes(),
    };
    write_all_atomically(&[file], options)
}
