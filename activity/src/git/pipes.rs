//! Waits for git, which would wait forever if one of its files is a named pipe. Looking for such
//! files takes a walk through the work tree, so that only happens once git is slow.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Output};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use ignore::WalkBuilder;
use wa_common::files::real_or_given;

use crate::{ActivityError, Result};

const PATIENCE: Duration = Duration::from_millis(400);
const PAUSE: Duration = Duration::from_millis(10);

/// Files of rules, which git can do without.
const RULE_FILES: [&str; 6] = [
    ".gitattributes",
    ".gitignore",
    ".gitmodules",
    "attributes",
    "exclude",
    "ignore",
];

/// The output of `child`, which runs in `folder`. A pipe in place of rules counts as empty, and
/// one in place of another file of git's is an error.
pub(super) fn wait_for(mut child: Child, folder: &Path) -> Result<Output> {
    let printed = read_in_background(child.stdout.take());
    let said = read_in_background(child.stderr.take());
    let mut pipes: Option<Vec<PathBuf>> = None;
    let mut wait = PATIENCE;
    let stdout = loop {
        match printed.recv_timeout(wait) {
            Ok(bytes) => break bytes,
            Err(RecvTimeoutError::Disconnected) => break Ok(Vec::new()),
            Err(RecvTimeoutError::Timeout) => wait = PAUSE,
        }
        for pipe in pipes.get_or_insert_with(|| find_pipes(folder, &mut child)) {
            if !RULE_FILES.iter().any(|name| pipe.ends_with(name)) {
                let _ = child.kill();
                let _ = child.wait();
                return Err(ActivityError::GitFileIsPipe(pipe.clone()));
            }
            // Opening both ends never blocks, and closing them gives git the end of the file.
            let _ = File::options().read(true).write(true).open(pipe);
        }
    };
    let status = child.wait().map_err(ActivityError::GitMissing)?;
    // A filter's own background process may keep standard error open.
    let mut stderr = Vec::new();
    if !status.success()
        && let Ok(Ok(bytes)) = said.recv_timeout(PATIENCE)
    {
        stderr = bytes;
    }
    Ok(Output {
        status,
        stdout: stdout.map_err(ActivityError::GitMissing)?,
        stderr,
    })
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

/// The pipes among git's files in the repository around `folder`. It gives up when `child` ends.
fn find_pipes(folder: &Path, child: &mut Child) -> Vec<PathBuf> {
    let real = real_or_given(folder);
    let has_git = |above: &&Path| above.join(".git").exists();
    let root = real.ancestors().find(has_git).unwrap_or(&real);
    let mut walk = WalkBuilder::new(root);
    // In a linked work tree, `.git` is a file that names a folder inside the main one's `.git`.
    let marker = root.join(".git");
    if marker.is_file()
        && let Ok(text) = fs::read_to_string(marker)
        && let Some(named) = text.trim_end().strip_prefix("gitdir: ")
        && let Some(main) = root.join(named).ancestors().find(|up| up.ends_with(".git"))
    {
        walk.add(main);
    }
    let mut pipes = Vec::new();
    for entry in walk.standard_filters(false).build().flatten() {
        let path = entry.path();
        if entry.file_type().is_some_and(|kind| kind.is_dir()) {
            if !matches!(child.try_wait(), Ok(None)) {
                return Vec::new();
            }
        } else if is_read_by_git(path) && is_pipe(path) {
            pipes.push(entry.into_path());
        }
    }
    if let Some(home) = std::env::home_dir() {
        for name in [".gitconfig", ".config/git/config", ".config/git/ignore"] {
            if is_pipe(&home.join(name)) {
                pipes.push(home.join(name));
            }
        }
    }
    pipes
}

fn is_read_by_git(path: &Path) -> bool {
    let is_rule_file = |name: &&str| name.starts_with('.') && path.ends_with(name);
    RULE_FILES.iter().any(is_rule_file) || path.iter().any(|part| part == ".git")
}

#[cfg(unix)]
fn is_pipe(path: &Path) -> bool {
    use std::os::unix::fs::FileTypeExt;
    fs::metadata(path).is_ok_and(|metadata| metadata.file_type().is_fifo())
}

#[cfg(not(unix))]
fn is_pipe(_path: &Path) -> bool {
    false
}
