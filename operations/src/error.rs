//! Why an operation could not be carried out, with the fix.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use wa_activity::ActivityError;
use wa_common::files::{NewFile, WriteOptions, write_all_atomically, write_atomically};
use wa_common::{Code, Diagnostic};
use wa_registry::RegistryError;

use crate::codes;

pub type Result<T> = std::result::Result<T, OperationError>;

#[derive(Clone, Debug)]
pub struct OperationError {
    /// The request was invalid or selected nothing. Otherwise the system or a registry failed.
    pub is_usage_error: bool,
    pub diagnostic: Diagnostic,
}

impl OperationError {
    pub fn usage(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            is_usage_error: true,
            diagnostic: Diagnostic::new(codes::USAGE_ERROR, message).help(help),
        }
    }

    pub fn failed(
        code: &'static Code,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Diagnostic::new(code, message).help(help).into()
    }

    pub fn cannot_write(path: &Path, cause: impl Display) -> Self {
        Self::failed(
            codes::CANNOT_WRITE,
            format!("{} cannot be written: {cause}", path.display()),
            "check the path, its permissions and the free space",
        )
    }
}

impl From<Diagnostic> for OperationError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self {
            is_usage_error: false,
            diagnostic,
        }
    }
}

impl From<RegistryError> for OperationError {
    fn from(error: RegistryError) -> Self {
        Self {
            is_usage_error: error.is_usage_error(),
            diagnostic: error.diagnostic(),
        }
    }
}

impl From<ActivityError> for OperationError {
    fn from(error: ActivityError) -> Self {
        if error.is_usage_error() {
            Self::usage(error.to_string(), error.help())
        } else {
            Self::failed(codes::SYSTEM_FAILED, error.to_string(), error.help())
        }
    }
}

/// Writes a file whole or not at all, with the folders above it.
pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    write_atomically(path, contents.as_ref())
        .map_err(|cause| OperationError::cannot_write(path, cause))
}

/// Writes all of these texts or none.
pub(crate) fn write_files(texts: &[(PathBuf, String)]) -> Result<()> {
    let mut files = Vec::new();
    for (path, text) in texts {
        files.push(NewFile {
            path: path.clone(),
            contents: text.as_bytes(),
        });
    }
    write_all_atomically(&files, WriteOptions::default())
        .map_err(|error| OperationError::cannot_write(&error.path, error.cause))
}

/// A temporary folder, which is removed when it is dropped.
pub(crate) fn scratch_folder() -> Result<tempfile::TempDir> {
    tempfile::tempdir().map_err(|cause| OperationError::cannot_write(&std::env::temp_dir(), cause))
}
