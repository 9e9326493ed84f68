//! Changes a principle's `.triage/`. Every change happens under a lock, so that calls at the same
//! time lose nothing.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde_json::Value;
use wa_common::files::real_or_given;

use super::format::{AnswerFile, FOLDER, TextFile, hash, text_file, to_json};
use super::read::{answer_files, parse, read_text};
use super::texts::Texts;
use crate::error::write_files;
use crate::{OperationError, Result, codes, write_file};

const REDACTED: &str = "[redacted]";
/// The places in a stored file that hold copied text, as JSON pointers.
const COPIED_TEXT: [&str; 6] = [
    "/lines",
    "/place",
    "/quote",
    "/match",
    "/event/command",
    "/memory",
];

/// No other call changes the principle's answers until this is dropped.
pub(super) struct LockedStore<'a> {
    principle: &'a Path,
    /// None on a file system without locks.
    lock: Option<File>,
}

impl<'a> LockedStore<'a> {
    /// The lock is on the principle's folder, so that no lock file gets into git. Windows cannot
    /// lock a folder, so there a temporary file stands in for it.
    pub(super) fn lock(principle: &'a Path) -> Self {
        let file = if cfg!(windows) {
            let name = hash(&real_or_given(principle).to_string_lossy());
            let path = std::env::temp_dir().join(format!("wa-triage-{name}.lock"));
            let mut options = File::options();
            options.write(true).create(true).truncate(false).open(path)
        } else {
            File::open(principle)
        };
        let lock = file.ok().filter(|file| file.lock().is_ok());
        Self { principle, lock }
    }

    /// Writes the answer `name` and the `texts` that it needs. A text that is there stays, since it
    /// may have been redacted, and a damaged one is written again.
    pub(super) fn write(&self, name: &str, answer: &AnswerFile, texts: &Texts) -> Result<()> {
        let mut files = Vec::new();
        for hash in answer.texts() {
            let (Some(file), Some(text)) = (text_file(hash), texts.0.get(hash)) else {
                continue;
            };
            match read_text(self.principle, &file) {
                Ok(_) => {}
                Err(problem) if problem.code == codes::ANSWER_TOO_NEW => return Err(problem.into()),
                Err(_) => files.push((self.principle.join(file), to_json(&TextFile::of(text)))),
            }
        }
        // The answer comes last, so that `wa test` never sees it without its texts.
        files.push((self.principle.join(name), to_json(answer)));
        write_files(&files)
    }

    /// Deletes the answer `name`, and whatever only it needed.
    pub(super) fn remove(&self, name: &str) -> Result<()> {
        remove_file(&self.principle.join(name))?;
        self.delete_unused_texts()?;
        let folder = self.principle.join(FOLDER);
        for folder in [folder.join("texts"), folder] {
            // A folder that still holds something stays.
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }

    /// Deletes the texts that no answer names. All stay if an answer cannot be read, since it may
    /// name any, and without the lock, since another call may be about to name one.
    pub(super) fn delete_unused_texts(&self) -> Result<()> {
        // A link may lead to the texts of another principle's answers.
        let is_linked = self.principle.join(FOLDER).join("texts").is_symlink();
        let (Ok(names), Some(_), false) = (answer_files(self.principle), &self.lock, is_linked)
        else {
            return Ok(());
        };
        let mut used = HashSet::new();
        for name in names {
            let Ok(answer) = parse::<AnswerFile>(self.principle, &name) else {
                return Ok(());
            };
            used.extend(answer.texts().into_iter().filter_map(text_file));
        }
        for name in self.text_files() {
            if !used.contains(&name) {
                remove_file(&self.principle.join(name))?;
            }
        }
        Ok(())
    }

    /// Replaces each line of `secrets` wherever it is stored. Returns how many files that changed.
    pub(super) fn redact(&self, secrets: &[String]) -> Result<usize> {
        let lines = secrets.iter().flat_map(|secret| secret.lines());
        let secrets: Vec<&str> = lines.filter(|line| !line.trim().is_empty()).collect();
        let mut changed = 0;
        for name in [answer_files(self.principle)?, self.text_files()].concat() {
            let before: Value = parse(self.principle, &name)?;
            let mut after = before.clone();
            for pointer in COPIED_TEXT {
                if let Some(value) = after.pointer_mut(pointer) {
                    redact(value, &secrets);
                }
            }
            if after != before {
                write_file(&self.principle.join(name), to_json(&after))?;
                changed += 1;
            }
        }
        Ok(changed)
    }

    fn text_files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.principle.join(FOLDER).join("texts"));
        let paths = entries.into_iter().flatten().flatten();
        let name_of = |path: PathBuf| text_file(path.file_name()?.to_str()?.strip_suffix(".json")?);
        paths.filter_map(|entry| name_of(entry.path())).collect()
    }
}

fn redact(value: &mut Value, secrets: &[&str]) {
    let redacted = |text: &str| {
        let replace = |text: String, secret: &&str| text.replace(secret, REDACTED);
        secrets.iter().fold(text.to_owned(), replace)
    };
    match value {
        Value::String(text) => *text = redacted(text),
        Value::Array(entries) => entries.iter_mut().for_each(|entry| redact(entry, secrets)),
        Value::Object(members) => {
            for (key, mut member) in std::mem::take(members) {
                redact(&mut member, secrets);
                members.insert(redacted(&key), member);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

fn remove_file(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if path.exists() => Err(OperationError::cannot_write(path, cause)),
        _ => Ok(()),
    }
}
