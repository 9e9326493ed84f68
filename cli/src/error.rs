//! How a command ends: the exit codes, and errors with their fix.

use std::fmt::Display;
use std::path::Path;

use wa_common::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Ok = 0,
    /// A test, gate, build or check failed, a verdict was unknown, or the registry refused or was not reached.
    Failed = 1,
    /// The call was wrong, or it selected nothing.
    Usage = 2,
    Interrupted = 130,
}

impl Exit {
    pub fn from_ok(ok: bool) -> Self {
        if ok { Self::Ok } else { Self::Failed }
    }
}

pub type Result<T = Exit> = std::result::Result<T, Error>;

#[derive(Debug)]
pub struct Error {
    pub exit: Exit,
    pub diagnostic: Diagnostic,
}

impl Error {
    pub fn usage(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            exit: Exit::Usage,
            diagnostic: Diagnostic::new(wa_bundler::codes::STOPPED, message).help(help),
        }
    }

    pub fn failed(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            exit: Exit::Failed,
            ..Self::usage(message, help)
        }
    }

    pub fn cannot_write(path: &Path, cause: impl Display) -> Self {
        Self::failed(
            format!("{} cannot be written: {cause}", path.display()),
            "check the path, its permissions and the free space",
        )
    }
}

impl From<wa_registry::RegistryError> for Error {
    fn from(error: wa_registry::RegistryError) -> Self {
        let is_usage = matches!(
            error,
            wa_registry::RegistryError::BadAddress(..) | wa_registry::RegistryError::BadName(_)
        );
        if is_usage {
            Self::usage(error.to_string(), error.help())
        } else {
            Self::failed(error.to_string(), error.help())
        }
    }
}

/// Writes a file, with the folders above it.
pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let written = path
        .parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| std::fs::write(path, contents));
    written.map_err(|cause| Error::cannot_write(path, cause))
}
