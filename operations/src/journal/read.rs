//! Reads journals as a stream. A line that cannot be read is counted, and costs no other entry.

use std::collections::HashSet;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use jiff::Timestamp;
use serde::Deserialize;
use wa_common::text::without_bom;

use super::{Entry, FORMAT};
use crate::{OperationError, Result};

/// Far longer than any entry. The rest of a longer line counts as further damaged lines.
const MAX_LINE_BYTES: u64 = 1 << 20;

/// The lines that were skipped.
#[derive(Default)]
pub(crate) struct UnreadLines {
    pub damaged: usize,
    /// The file and the line of the first of those.
    pub first_damaged: Option<(PathBuf, usize)>,
    /// How many are in a later format.
    pub too_new: usize,
}

/// The journal's files in `folder`, sorted by name and so by day.
pub(crate) fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    journals_among(entries.map(|entry| entry.path()).collect())
}

/// Those in its subfolders too. Teammates' files have the same names, so each needs a folder.
pub(crate) fn files_below(folder: &Path) -> Vec<PathBuf> {
    let mut walker = WalkBuilder::new(folder);
    let entries = walker.standard_filters(false).build().flatten();
    journals_among(entries.map(DirEntry::into_path).collect())
}

fn journals_among(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.retain(|path| path.extension().is_some_and(|end| end == "jsonl") && path.is_file());
    paths.sort();
    paths
}

/// Gives `take` each entry of `files` with its time. One that is in two files comes once.
pub(crate) fn read(
    files: &[PathBuf],
    mut take: impl FnMut(&Entry<'_>, Timestamp),
) -> Result<UnreadLines> {
    let mut unread = UnreadLines::default();
    let (hasher, mut seen) = (RandomState::new(), HashSet::new());
    for path in files {
        let mut take_line = |number: usize, line: &str| match parse(line) {
            Some((entry, time)) => {
                if seen.insert(hasher.hash_one((entry.conversation, entry.time, entry.n))) {
                    take(&entry, time);
                }
            }
            None if is_too_new(line) => unread.too_new += 1,
            None => {
                unread.damaged += 1;
                let first = &mut unread.first_damaged;
                first.get_or_insert_with(|| (path.clone(), number));
            }
        };
        for_each_line(path, &mut take_line).map_err(|cause| {
            let message = format!("{} cannot be read: {cause}", path.display());
            OperationError::usage(message, "name a journal's file, or a folder of them")
        })?;
    }
    Ok(unread)
}

fn for_each_line(path: &Path, take: &mut impl FnMut(usize, &str)) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(256 << 10, File::open(path)?);
    let mut bytes = Vec::new();
    for number in 1.. {
        bytes.clear();
        let mut limited = reader.by_ref().take(MAX_LINE_BYTES);
        if limited.read_until(b'\n', &mut bytes)? == 0 {
            break;
        }
        let line = String::from_utf8_lossy(&bytes);
        let line = without_bom(&line).trim();
        if !line.is_empty() {
            take(number, line);
        }
    }
    Ok(())
}

fn parse(line: &str) -> Option<(Entry<'_>, Timestamp)> {
    let entry: Entry<'_> = serde_json::from_str(line).ok()?;
    let time = entry.time.parse().ok()?;
    (entry.format == FORMAT).then_some((entry, time))
}

fn is_too_new(line: &str) -> bool {
    #[derive(Deserialize)]
    struct FormatOnly {
        format: u32,
    }
    serde_json::from_str(line).is_ok_and(|FormatOnly { format }| format > FORMAT)
}
