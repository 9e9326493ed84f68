//! Appends lines to the file of `--log`, or to the journal.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

/// How each line of the file of `--log` starts.
const LINE_START: &[u8] = br#"{"event""#;

/// Whether appending events to the file at `path` would spoil it.
pub(super) fn holds_something_else(path: &Path) -> bool {
    let mut start = Vec::new();
    // Opening a named pipe would block.
    if let Some(Ok(file)) = path.is_file().then(|| File::open(path)) {
        let _ = file.take(LINE_START.len() as u64).read_to_end(&mut start);
    }
    !LINE_START.starts_with(&start)
}

/// Only its owner may read the file, since prompts and outputs can hold secrets.
pub(crate) fn append(path: &Path, lines: &str) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    // Writing to a pipe could wait for ever.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut options = File::options();
    options.read(true).append(true).create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.open(path)?;
    #[cfg(unix)]
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    super::state::wait_for_lock(&file)?;
    // The half line of a killed call must not spoil the next one.
    let start = if ends_a_line(&mut file)? { "" } else { "\n" };
    file.write_all(format!("{start}{lines}").as_bytes())
}

fn ends_a_line(file: &mut File) -> io::Result<bool> {
    if file.metadata()?.len() == 0 {
        return Ok(true);
    }
    let mut last = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    Ok(last == *b"\n")
}
