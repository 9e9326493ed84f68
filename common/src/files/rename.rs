//! Gives a temporary file the name of another, which may be in use.

use std::path::Path;
use std::time::Duration;
use std::{fs, io, thread};

use tempfile::TempPath;

/// Together these make a second, after which the file is not just being looked at.
const MAX_RETRIES: usize = 40;
const PAUSE: Duration = Duration::from_millis(25);

/// Replaces `target` in one step. If that fails, `temporary` is removed.
///
/// Windows refuses while a virus scanner, an indexer or an editor has either file open. They let go
/// within moments, so there it is tried again.
pub fn rename_over(temporary: TempPath, target: &Path) -> io::Result<()> {
    // Rust's own rename, unlike tempfile's, replaces a file that another `wa` is reading.
    let temporary = temporary.keep()?;
    let mut result = fs::rename(&temporary, target);
    for _ in 0..MAX_RETRIES {
        if !result.as_ref().is_err_and(may_be_in_use) {
            break;
        }
        thread::sleep(PAUSE);
        result = fs::rename(&temporary, target);
    }
    if result.is_err() {
        let _ = fs::remove_file(&temporary);
    }
    result
}

fn may_be_in_use(error: &io::Error) -> bool {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    cfg!(windows)
        && matches!(
            error.raw_os_error(),
            Some(ACCESS_DENIED | SHARING_VIOLATION)
        )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::write_atomically;

    #[test]
    fn a_file_that_is_open_for_a_moment_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        write_atomically(&path, b"old").unwrap();
        let mut options = fs::File::options();
        // As a scanner opens it: nobody may delete or replace it meanwhile.
        #[cfg(windows)]
        std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 1);
        let open = options.read(true).open(&path).unwrap();
        thread::spawn(move || {
            thread::sleep(PAUSE * 2);
            drop(open);
        });
        write_atomically(&path, b"new").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
    }

    #[test]
    fn a_failed_rename_leaves_no_temporary_file() {
        let folder = tempfile::tempdir().unwrap();
        let temporary = tempfile::NamedTempFile::new_in(&folder).unwrap();
        let target = folder.path().join("missing/file");
        assert!(rename_over(temporary.into_temp_path(), &target).is_err());
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}
