//! Reads any number of git's objects through one process.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Mutex, PoisonError};

use wa_runtime::disk::{self, MAX_FILE_BYTES, NoEvent};

use super::repository::Repository;
use super::unreadable::UnreadableChange;

pub(super) struct Blobs {
    repository: Repository,
    /// It starts with the first request.
    process: Mutex<Option<CatFile>>,
}

impl Blobs {
    pub(super) fn of(repository: &Repository) -> Self {
        Self {
            repository: repository.clone(),
            process: Mutex::default(),
        }
    }

    pub(super) fn text(&self, id: &str) -> Result<String, NoEvent> {
        disk::text_of(&self.bytes(id, MAX_FILE_BYTES)?)
    }

    pub(super) fn bytes(&self, id: &str, max: usize) -> Result<Vec<u8>, NoEvent> {
        let mut slot = self.process.lock().unwrap_or_else(PoisonError::into_inner);
        let mut process = match slot.take() {
            Some(process) => process,
            None => CatFile::start(&self.repository)?,
        };
        // After a failure the next request gets a new process. Git ends at an object that it may
        // not fetch, and a new start is quicker than reading past a huge one.
        let bytes = process.read(id, max)?;
        *slot = Some(process);
        Ok(bytes)
    }
}

struct CatFile {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl CatFile {
    fn start(repository: &Repository) -> io::Result<Self> {
        let mut command = repository.git();
        command.args(["cat-file", "--batch"]).stderr(Stdio::null());
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn()?;
        let answers = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self {
            child,
            answers: BufReader::new(answers),
        })
    }

    fn read(&mut self, id: &str, max: usize) -> Result<Vec<u8>, NoEvent> {
        let requests = self
            .child
            .stdin
            .as_mut()
            .ok_or(UnreadableChange::NotInClone)?;
        requests.write_all(format!("{id}\n").as_bytes())?;

        // The answer is "id type size" on a line, then the content and a newline.
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let last_word = header.trim_end().rsplit(' ').next().unwrap_or_default();
        let size: usize = last_word
            .parse()
            .map_err(|_| UnreadableChange::NotInClone)?;
        if size > max {
            return Err(NoEvent::TooLarge);
        }
        let mut bytes = vec![0; size + 1];
        self.answers.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(bytes)
    }
}

impl Drop for CatFile {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
