//! Reads any number of git's objects through one process.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Mutex, PoisonError};

use wa_runtime::disk::{self, LARGEST_FILE, NoEvent};

use super::{Repository, git, not_started};
use crate::error::Result;

pub struct Blobs {
    child: Child,
    pipes: Mutex<Option<(ChildStdin, BufReader<ChildStdout>)>>,
}

impl Blobs {
    pub fn open(repository: &Repository) -> Result<Self> {
        let mut command = git(&repository.root);
        let mut child = command
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(not_started)?;
        let pipes = child
            .stdin
            .take()
            .zip(child.stdout.take().map(BufReader::new));
        Ok(Self {
            child,
            pipes: Mutex::new(pipes),
        })
    }

    pub fn text(&self, id: &str) -> std::result::Result<String, NoEvent> {
        disk::text_of(&self.bytes(id, LARGEST_FILE)?)
    }

    pub fn bytes(&self, id: &str, most: usize) -> std::result::Result<Vec<u8>, NoEvent> {
        let missing = || io::Error::other("git does not have its content");
        let mut pipes = self.pipes.lock().unwrap_or_else(PoisonError::into_inner);
        let (requests, answers) = pipes.as_mut().ok_or_else(missing)?;
        requests.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        answers.read_line(&mut header)?;
        let size: usize = header
            .trim_end()
            .rsplit(' ')
            .next()
            .and_then(|it| it.parse().ok())
            .ok_or_else(missing)?;
        let mut bytes = vec![0; if size > most { 0 } else { size }];
        answers.read_exact(&mut bytes)?;
        // What is too large, and the newline after it, must still leave the pipe.
        io::copy(
            &mut answers.take((size - bytes.len() + 1) as u64),
            &mut io::sink(),
        )?;
        if size > most {
            Err(NoEvent::TooLarge)
        } else {
            Ok(bytes)
        }
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        // With its input closed, git ends by itself.
        self.pipes = Mutex::new(None);
        let _ = self.child.wait();
    }
}
