//! Reads any number of git's objects through one process.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Mutex, PoisonError};

use wa_runtime::disk::{self, LARGEST_FILE, NoEvent};

use super::repository::{Repository, git};
use crate::ActivityError;

pub(super) struct Blobs {
    child: Child,
    pipes: Mutex<Option<(ChildStdin, BufReader<ChildStdout>)>>,
}

impl Blobs {
    pub(super) fn open(repository: &Repository) -> crate::Result<Self> {
        let mut command = git(&repository.root);
        command
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = command.spawn().map_err(ActivityError::GitMissing)?;
        let pipes = child
            .stdin
            .take()
            .zip(child.stdout.take().map(BufReader::new));
        Ok(Self {
            child,
            pipes: Mutex::new(pipes),
        })
    }

    pub(super) fn text(&self, id: &str) -> Result<String, NoEvent> {
        disk::text_of(&self.bytes(id, LARGEST_FILE)?)
    }

    pub(super) fn bytes(&self, id: &str, most: usize) -> Result<Vec<u8>, NoEvent> {
        let missing = || io::Error::other("git does not have its content");
        let mut pipes = self.pipes.lock().unwrap_or_else(PoisonError::into_inner);
        let (requests, answers) = pipes.as_mut().ok_or_else(missing)?;
        requests.write_all(format!("{id}\n").as_bytes())?;

        // The answer is "id type size" on a line, then the content and a newline.
        let mut header = String::new();
        answers.read_line(&mut header)?;
        let last_word = header.trim_end().rsplit(' ').next().unwrap_or_default();
        let size: usize = last_word.parse().map_err(|_| missing())?;
        if size > most {
            io::copy(&mut answers.take(size as u64 + 1), &mut io::sink())?;
            return Err(NoEvent::TooLarge);
        }
        let mut bytes = vec![0; size + 1];
        answers.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(bytes)
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        // With its input closed, git ends by itself.
        self.pipes = Mutex::new(None);
        let _ = self.child.wait();
    }
}
