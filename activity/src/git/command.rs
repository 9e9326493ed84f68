//! Starts git so that it reads the repository that we mean, fetches nothing and runs no hook.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use wa_common::files::slashed;

use crate::{ActivityError, Result};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(20);

/// Git sets some of these for its hooks. They would lead to another repository than the one
/// around the folder, or change what a path means.
const MISLEADING_VARIABLES: [&str; 14] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GLOB_PATHSPECS",
    "GIT_GRAFT_FILE",
    "GIT_ICASE_PATHSPECS",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

pub(super) fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).arg("--literal-pathspecs");
    command.args(["-c", "core.fsmonitor=false"]);
    command.args(["-c", "core.hooksPath=/dev/null"]);
    for name in MISLEADING_VARIABLES {
        command.env_remove(name);
    }
    command.env("GIT_OPTIONAL_LOCKS", "0");
    // Older versions of git do not know the first, and the second leaves them no way to fetch.
    command.env("GIT_NO_LAZY_FETCH", "1");
    command.env("GIT_ALLOW_PROTOCOL", "");
    command
}

/// How long one call of git, or one step of a walk through folders, may take.
pub(crate) fn timeout() -> Duration {
    configured_timeout().unwrap_or(DEFAULT_TIMEOUT)
}

pub(super) fn configured_timeout() -> Option<Duration> {
    let seconds = std::env::var("WELLACTUALLY_GIT_TIMEOUT").ok()?;
    Duration::try_from_secs_f64(seconds.trim().parse().ok()?).ok()
}

/// What `command` prints when it is given `input`. It is stopped after `limit`.
pub(super) fn run(command: &mut Command, input: &[u8], limit: Duration) -> Result<Vec<u8>> {
    command.stdin(Stdio::piped());
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(ActivityError::GitMissing)?;
    if let Some(mut requests) = child.stdin.take().filter(|_| !input.is_empty()) {
        let input = input.to_owned();
        // When git stops reading, its exit code tells why.
        thread::spawn(move || requests.write_all(&input));
    }
    let stdout = read_in_background(child.stdout.take());
    let stderr = read_in_background(child.stderr.take());
    let Ok(printed) = stdout.recv_timeout(limit) else {
        let _ = child.kill();
        let _ = child.wait();
        let folder = command.get_current_dir().unwrap_or(Path::new(".")).into();
        return Err(ActivityError::TimedOut { folder, limit });
    };
    if !child.wait().map_err(ActivityError::GitMissing)?.success() {
        // A filter's own background process may keep standard error open.
        let complaint = stderr.recv_timeout(Duration::from_secs(1));
        let complaint = complaint.ok().and_then(io::Result::ok).unwrap_or_default();
        let complaint = String::from_utf8_lossy(&complaint);
        return Err(ActivityError::GitFailed(complaint.trim().to_owned()));
    }
    printed.map_err(ActivityError::GitMissing)
}

fn read_in_background(stream: Option<impl Read + Send + 'static>) -> Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    if let Some(mut stream) = stream {
        thread::spawn(move || {
            let mut bytes = Vec::new();
            let _ = sender.send(stream.read_to_end(&mut bytes).map(|_| bytes));
        });
    }
    receiver
}

/// The parts of an output in which each ends with a NUL byte.
pub(super) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    let parts = output.split_inclusive(|byte| *byte == 0);
    parts.map(|part| part.strip_suffix(&[0]).unwrap_or(part))
}

/// A path as git prints it, which need not be UTF-8.
#[cfg(unix)]
pub(super) fn path_of(bytes: &[u8]) -> PathBuf {
    use std::os::unix::ffi::OsStrExt;
    std::ffi::OsStr::from_bytes(bytes).into()
}

#[cfg(not(unix))]
pub(super) fn path_of(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// A path as git reads it from its input, where only a slash separates folders.
pub(super) fn bytes_of(path: &Path) -> Vec<u8> {
    if cfg!(windows) {
        return slashed(path).into_bytes();
    }
    path.as_os_str().as_encoded_bytes().to_vec()
}

/// A path in git's quotes, for lists in which a newline or a colon would end it.
pub(super) fn quoted(path: &Path) -> String {
    let mut text = String::from('"');
    for byte in bytes_of(path) {
        text += &format!("\\{byte:03o}");
    }
    text + "\""
}
