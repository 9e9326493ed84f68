//! Files as they were before a tool changed them. Most agents do not report that afterwards, and
//! without it there would be no removed lines, and no text for a deleted file.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use wa_common::files::absolute;
use wa_runtime::disk::{self, NoEvent};

use crate::action::{FileEffect, FileOperation};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EarlierFile {
    Absent,
    Text(String),
}

/// The files of one tool call, by their paths as the agent wrote them.
#[derive(Default, Serialize, Deserialize)]
pub struct EarlierFiles(BTreeMap<PathBuf, EarlierFile>);

impl EarlierFiles {
    /// None when there is nothing to keep.
    pub(super) fn read(operations: &[FileOperation], cwd: &Path) -> Option<Self> {
        let mut files = BTreeMap::new();
        for operation in operations {
            if operation.effect == FileEffect::Read {
                continue;
            }
            let path = operation.earlier_path();
            let file = match disk::read_text(&absolute(cwd, path)) {
                Ok(text) => EarlierFile::Text(text),
                Err(NoEvent::Unreadable(cause)) if cause.kind() == ErrorKind::NotFound => {
                    EarlierFile::Absent
                }
                Err(_) => continue,
            };
            files.insert(path.clone(), file);
        }
        if files.is_empty() {
            return None;
        }
        Some(Self(files))
    }

    pub(super) fn of(&self, operation: &FileOperation) -> Option<EarlierFile> {
        self.0.get(operation.earlier_path()).cloned()
    }
}
