//! The files that a detector can read through `node:fs`, and how much of them in one run.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Playback, Recording};

pub(crate) const MAX_FILE_CALLS: usize = 500;
pub(crate) const MAX_BYTES_READ: usize = 4 << 20;

/// Texts by their slash-separated relative paths.
pub type Files = BTreeMap<String, Arc<str>>;

/// What surrounds an event. The file of a write or a read is always there too, with the event's
/// text.
#[derive(Clone, Debug, Default)]
pub enum Project {
    #[default]
    Empty,
    /// The `files` below `folder` appear under the tests' project root.
    Fixture {
        files: Arc<Files>,
        folder: String,
    },
    Disk,
    /// The disk, with a record of what the run sees there.
    Recording(Arc<Recording>),
    /// What an earlier run saw of the disk.
    Playback(Arc<Playback>),
}

impl Project {
    /// None when `folder` holds none of `files`. The empty folder holds them all.
    pub fn fixture(files: &Arc<Files>, folder: &str) -> Option<Self> {
        paths_below(files, folder).next()?;
        Some(Self::Fixture {
            files: files.clone(),
            folder: folder.to_owned(),
        })
    }
}

/// The paths of the files inside `folder`, relative to it.
pub(crate) fn paths_below<'a>(
    files: &'a Files,
    folder: &str,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let prefix = if folder.is_empty() {
        String::new()
    } else {
        format!("{folder}/")
    };
    files
        .range(prefix.clone()..)
        .map_while(move |(path, _)| path.strip_prefix(&prefix))
}
