//! The one way in which `wa` writes files: under a temporary name, and then by a rename. Whatever
//! goes wrong, a file is the old one or the new one.

#![expect(
    clippy::disallowed_methods,
    reason = "the rest of wa writes through this module"
)]

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;

#[derive(Clone, Copy, Default)]
pub struct WriteOptions {
    /// The file has mode 0600 from its first byte, whatever mode the old one had.
    pub owner_only: bool,
    /// A file that is there stays, and the write fails with [`ErrorKind::AlreadyExists`]. Of
    /// several processes that try at once, exactly one succeeds.
    pub keep_existing: bool,
    /// A link or a named pipe at the path is replaced, and not written through.
    pub replace_special: bool,
    /// The bytes reach the disk before the rename, so that a power cut leaves no empty file.
    pub flush: bool,
}

pub struct NewFile<'a> {
    pub path: PathBuf,
    pub contents: &'a [u8],
}

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct WriteError {
    pub path: PathBuf,
    pub cause: io::Error,
}

/// [`write_all_atomically`] for one ordinary file.
pub fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    let path = path.to_owned();
    write_all_atomically(&[NewFile { path, contents }], WriteOptions::default())
        .map_err(|error| error.cause)
}

/// [`write_all_atomically`] for a file of `wa`'s own state, which only its owner may read. Whatever
/// else stands in its place is damage, and goes.
pub fn write_state(path: &Path, contents: &[u8]) -> io::Result<()> {
    if path.symlink_metadata().is_ok_and(|old| old.is_dir()) {
        fs::remove_dir_all(path)?;
    }
    let options = WriteOptions {
        owner_only: true,
        replace_special: true,
        ..WriteOptions::default()
    };
    let path = path.to_owned();
    write_all_atomically(&[NewFile { path, contents }], options).map_err(|error| error.cause)
}

/// Writes files, with the folders above them. None gets its name until all are written, so a full
/// disk changes nothing. A link is followed, also to a file that does not exist yet. A file that is
/// replaced keeps its permissions, and a read-only one is refused.
pub fn write_all_atomically(files: &[NewFile], options: WriteOptions) -> Result<(), WriteError> {
    let failed = |file: &NewFile, cause| WriteError {
        path: file.path.clone(),
        cause,
    };
    let batch = Batch::new();
    let mut renames = Vec::new();
    for file in files {
        match batch.stage(file, options) {
            Ok(Some(rename)) => renames.push((file, rename)),
            Ok(None) => {}
            Err(cause) => return Err(failed(file, cause)),
        }
    }
    // The lock makes a signal wait until every file has its name.
    let mut leftovers = lock_leftovers();
    for (file, rename) in renames {
        rename.run(options).map_err(|cause| failed(file, cause))?;
    }
    leftovers.retain(|leftover| leftover.batch != batch.0);
    Ok(())
}

/// Removes what unfinished writes have made, and blocks all writes from now on. It is for a process
/// that is about to end without unwinding, as on a signal.
pub fn abandon_writes() {
    let leftovers = lock_leftovers();
    for leftover in leftovers.iter().rev() {
        leftover.remove();
    }
    std::mem::forget(leftovers);
}

/// A temporary file or a new folder, which must go if its batch does not finish.
struct Leftover {
    batch: u64,
    path: PathBuf,
}

impl Leftover {
    /// A folder that somebody has put a file into stays.
    fn remove(&self) {
        if fs::remove_file(&self.path).is_err() {
            let _ = fs::remove_dir(&self.path);
        }
    }
}

fn lock_leftovers() -> MutexGuard<'static, Vec<Leftover>> {
    static LEFTOVERS: Mutex<Vec<Leftover>> = Mutex::new(Vec::new());
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One call of [`write_all_atomically`], by its number. Dropping it removes its leftovers.
struct Batch(u64);

impl Batch {
    fn new() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self(COUNT.fetch_add(1, Ordering::Relaxed))
    }

    /// Writes `file` under a temporary name. None when there is nothing left to rename.
    fn stage(&self, file: &NewFile, options: WriteOptions) -> io::Result<Option<Rename>> {
        let mut target = file.path.clone();
        let mut permissions = None;
        if !options.keep_existing && !options.replace_special {
            match fs::metadata(&file.path) {
                // A device or a pipe, such as /dev/stdout, must be written to and not replaced.
                Ok(old) if !old.is_file() => {
                    fs::write(&file.path, file.contents)?;
                    return Ok(None);
                }
                Ok(old) if !options.owner_only => permissions = Some(old.permissions()),
                _ => {}
            }
            target = follow_links(target)?;
        }
        if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
            let why = "the file is read-only";
            return Err(io::Error::new(ErrorKind::PermissionDenied, why));
        }

        // The temporary file is beside its target, because a rename cannot cross file systems.
        let folder = target.parent().unwrap_or(Path::new("."));
        let (mut opened, temporary) = self.create_temporary(folder, options)?;
        if let Some(permissions) = permissions {
            opened.set_permissions(permissions)?;
        }
        opened.write_all(file.contents)?;
        if options.flush {
            opened.sync_all()?;
        }
        Ok(Some(Rename { temporary, target }))
    }

    fn create_temporary(
        &self,
        folder: &Path,
        options: WriteOptions,
    ) -> io::Result<(File, tempfile::TempPath)> {
        let mut leftovers = lock_leftovers();
        let mut remember = |path: &Path| {
            leftovers.push(Leftover {
                batch: self.0,
                path: path.to_owned(),
            });
        };
        let is_missing = |above: &&Path| above.symlink_metadata().is_err();
        let missing: Vec<&Path> = folder.ancestors().take_while(is_missing).collect();
        for above in missing.into_iter().rev() {
            remember(above);
        }
        fs::create_dir_all(folder)?;
        let file = if options.owner_only {
            // tempfile's own files have mode 0600.
            tempfile::NamedTempFile::new_in(folder)?
        } else {
            tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?
        };
        remember(file.path());
        Ok(file.into_parts())
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        let mut leftovers = lock_leftovers();
        for leftover in leftovers.iter().rev() {
            if leftover.batch == self.0 {
                leftover.remove();
            }
        }
        leftovers.retain(|leftover| leftover.batch != self.0);
    }
}

struct Rename {
    temporary: tempfile::TempPath,
    target: PathBuf,
}

impl Rename {
    fn run(self, options: WriteOptions) -> io::Result<()> {
        if options.keep_existing {
            self.temporary.persist_noclobber(self.target)?;
        } else {
            super::rename_over(self.temporary, &self.target)?;
        }
        Ok(())
    }
}

/// Where `path` leads. Unlike `canonicalize`, this needs no file at the end.
fn follow_links(mut path: PathBuf) -> io::Result<PathBuf> {
    for _ in 0..MAX_LINKS {
        let Ok(next) = fs::read_link(&path) else {
            return Ok(path);
        };
        path.pop();
        path.push(next);
    }
    Err(io::Error::other("its links form a loop"))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn new_file(path: PathBuf) -> NewFile<'static> {
        let contents = b"new";
        NewFile { path, contents }
    }

    #[test]
    fn a_link_stays_and_its_missing_target_is_written() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("link");
        symlink("below/target", &link).unwrap();
        write_atomically(&link, b"new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(
            fs::read(folder.path().join("below/target")).unwrap(),
            b"new"
        );

        let endless = folder.path().join("endless");
        symlink("endless", &endless).unwrap();
        assert!(write_atomically(&endless, b"new").is_err());
    }

    #[test]
    fn permissions_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("script");
        fs::write(&path, "old").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o750)).unwrap();
        write_atomically(&path, b"new").unwrap();
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    }

    #[test]
    fn a_read_only_file_stops_all_files_and_nothing_is_left_behind() {
        let folder = tempfile::tempdir().unwrap();
        let locked = folder.path().join("locked");
        fs::write(&locked, "old").unwrap();
        fs::set_permissions(&locked, fs::Permissions::from_mode(0o444)).unwrap();
        let files = [folder.path().join("a/b/c"), locked.clone()].map(new_file);
        let error = write_all_atomically(&files, WriteOptions::default()).unwrap_err();
        assert_eq!(error.path, locked);
        assert_eq!(fs::read(&locked).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn an_existing_file_can_be_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("taken");
        fs::write(&path, "old").unwrap();
        let options = WriteOptions {
            keep_existing: true,
            ..WriteOptions::default()
        };
        let error = write_all_atomically(&[new_file(path.clone())], options).unwrap_err();
        assert_eq!(error.cause.kind(), ErrorKind::AlreadyExists);
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
