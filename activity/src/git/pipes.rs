//! Waits for git, which would wait forever if one of its files is a named pipe. Looking for such
//! files takes a walk through the work tree, so that only happens once git is slow.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Output};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use ignore::WalkBuilder;
use wa_common::files::real_or_given;

use super::command::{git, path_of, records};
use super::places::{common_folder_of, users_folder, users_settings};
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

/// The named pipes that git may be waiting for.
#[derive(Default)]
struct Pipes {
    as_rules: Vec<PathBuf>,
    as_other_files: Vec<PathBuf>,
}

impl Pipes {
    fn check(&mut self, path: PathBuf) {
        if !is_pipe(&path) {
            return;
        }
        if RULE_FILES.iter().any(|name| path.ends_with(name)) {
            self.as_rules.push(path);
        } else {
            self.as_other_files.push(path);
        }
    }
}

/// The output of `child`, which runs in `folder`. A pipe in place of rules counts as empty, and
/// one in place of another file of git's is an error.
pub(super) fn wait_for(mut child: Child, folder: &Path) -> Result<Output> {
    let printed = read_in_background(child.stdout.take());
    let said = read_in_background(child.stderr.take());
    let mut pipes: Option<Pipes> = None;
    let mut wait = PATIENCE;
    let stdout = loop {
        match printed.recv_timeout(wait) {
            Ok(bytes) => break bytes,
            Err(RecvTimeoutError::Disconnected) => break Ok(Vec::new()),
            Err(RecvTimeoutError::Timeout) => wait = PAUSE,
        }
        let pipes = pipes.get_or_insert_with(|| find_pipes(folder, &mut child));
        if let Some(pipe) = pipes.as_other_files.pop() {
            let _ = child.kill();
            let _ = child.wait();
            return Err(ActivityError::GitFileIsPipe(pipe));
        }
        for pipe in &pipes.as_rules {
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
fn find_pipes(folder: &Path, child: &mut Child) -> Pipes {
    let real = real_or_given(folder);
    let has_git = |above: &&Path| above.join(".git").exists();
    let root = real.ancestors().find(has_git).unwrap_or(&real);
    let mut walk = WalkBuilder::new(root);
    if root.join(".git").is_file() {
        walk.add(common_folder_of(root));
    }
    let mut pipes = Pipes::default();
    for entry in walk.standard_filters(false).build().flatten() {
        if entry.file_type().is_some_and(|kind| kind.is_dir()) {
            if !matches!(child.try_wait(), Ok(None)) {
                return Pipes::default();
            }
        } else if is_read_by_git(entry.path()) {
            pipes.check(entry.into_path());
        }
    }
    for path in users_settings() {
        pipes.check(path);
    }
    if let Some(users) = users_folder() {
        pipes.check(users.join("ignore"));
        pipes.check(users.join("attributes"));
    }
    // If the settings themselves are a pipe, asking for them would wait too.
    if pipes.as_other_files.is_empty() {
        let named = rule_files_in_settings(root).into_iter();
        pipes.as_rules.extend(named.filter(|path| is_pipe(path)));
    }
    pipes
}

fn rule_files_in_settings(root: &Path) -> Vec<PathBuf> {
    let mut command = git(root);
    command.args(["config", "-z", "--path", "--get-regexp"]);
    command.arg(r"^core\.(excludes|attributes)file$");
    let Ok(done) = command.output() else {
        return Vec::new();
    };
    let mut files = Vec::new();
    // A record is the key, a newline and the value.
    for record in records(&done.stdout) {
        let value = record.splitn(2, |byte| *byte == b'\n').nth(1);
        files.extend(value.map(|value| root.join(path_of(value))));
    }
    files
}

fn is_read_by_git(path: &Path) -> bool {
    let is_rule_file = |name: &&str| name.starts_with('.') && path.ends_with(name);
    RULE_FILES.iter().any(is_rule_file) || path.iter().any(|part| part == ".git")
}

#[cfg(unix)]
pub(crate) fn is_pipe(path: &Path) -> bool {
    use std::os::unix::fs::FileTypeExt;
    path.metadata()
        .is_ok_and(|metadata| metadata.file_type().is_fifo())
}

#[cfg(not(unix))]
pub(crate) fn is_pipe(_path: &Path) -> bool {
    false
}
