//! Files that only this user can have written. On Windows, the rights of the user's home folder see
//! to that.

use std::fs::{DirBuilder, File, Metadata};
use std::hash::Hash;
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

/// Makes sure that `path` is a private folder. Returns whether it is new.
pub(super) fn provide_folder(path: &Path) -> io::Result<bool> {
    let is_new = !path.is_dir();
    if is_new {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        builder.mode(0o700);
        builder.recursive(true).create(path)?;
    }
    if !is_private(&path.metadata()?) {
        return Err(io::Error::other("it is open to other users"));
    }
    Ok(is_new)
}

/// A new file, where nothing stands yet.
#[expect(
    clippy::disallowed_methods,
    reason = "a checksum shows a half-written entry"
)]
pub(super) fn create(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    options.mode(0o600);
    options.write(true).create_new(true).open(path)
}

/// The private file at `path`, with its length.
pub(super) fn open(path: &Path) -> Option<(File, u64)> {
    let mut options = File::options();
    // Opening a named pipe would wait.
    #[cfg(unix)]
    options.custom_flags(libc::O_NONBLOCK);
    let file = options.read(true).open(path).ok()?;
    let metadata = file.metadata().ok()?;
    (metadata.is_file() && is_private(&metadata)).then_some((file, metadata.len()))
}

#[cfg(unix)]
fn is_private(metadata: &Metadata) -> bool {
    // SAFETY: the call has no arguments, and cannot fail.
    let user = unsafe { libc::geteuid() };
    metadata.uid() == user && metadata.mode() & 0o077 == 0
}

#[cfg(not(unix))]
fn is_private(_: &Metadata) -> bool {
    true
}

/// What tells a file from one that takes its place. An installer may give both one time of
/// modification, so the system's own time for the file counts too.
pub(super) fn identity(metadata: &Metadata) -> io::Result<impl Hash + use<>> {
    #[cfg(unix)]
    let placed = (metadata.ino(), metadata.ctime(), metadata.ctime_nsec());
    #[cfg(not(unix))]
    let placed = metadata.created().ok();
    Ok((metadata.len(), metadata.modified()?, placed))
}
