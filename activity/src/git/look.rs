//! What a command changed: the difference between two looks at a repository.
//!
//! A look is the commit of `HEAD`, and a copy of each file that differs from it. Git has the rest.

mod moves;
mod status;
mod store;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wa_common::files::shown;
use wa_runtime::disk::MAX_FILE_BYTES;

use super::changes::{Change, Side, writes_before_deletes};
use super::gap::Gap;
use super::reader::ChangeReader;
use super::repository::Repository;
use crate::{ActivityError, Result, Step};
use moves::Moves;
use status::Status;
use store::{Content, Look, LookStore, SeenFile};

/// Looks at the repository around `cwd`, remembers that in the private folder `store`, and returns
/// what changed since the look before: writes, then deletes. The first look gives nothing, and so
/// does a folder outside git. Only one call at a time may use a store.
pub fn look(cwd: &Path, store: &Path) -> Result<Vec<Step>> {
    let Some(looks) = TwoLooks::take(cwd, store)? else {
        return Ok(Vec::new());
    };
    let changes = looks.changes();
    // A failure must not make the next command answer for this one's changes.
    looks.save()?;
    let reader = ChangeReader::new(&looks.repository, cwd);
    let mut steps = Vec::new();
    for change in changes? {
        let made = match reader.read(&change) {
            Ok(None) => continue,
            Ok(Some(new)) if change.before == Side::Absent && new.event.text.is_empty() => continue,
            Ok(Some(occurrence)) => Ok(occurrence),
            Err(why) => Err(why),
        };
        steps.push(Step::of(|| shown(cwd, &change.path), made));
    }
    Ok(steps)
}

/// Takes a look as [`look`] does, without reading what changed.
pub fn remember(cwd: &Path, store: &Path) -> Result<()> {
    match TwoLooks::take(cwd, store)? {
        Some(looks) => looks.save(),
        None => Ok(()),
    }
}

struct TwoLooks {
    repository: Repository,
    store: LookStore,
    earlier: Option<Look>,
    now: Look,
    /// What `HEAD` has now for each file that differs from it.
    committed: BTreeMap<PathBuf, Side>,
}

impl TwoLooks {
    fn take(cwd: &Path, stores: &Path) -> Result<Option<Self>> {
        let repository = match Repository::around(cwd) {
            Ok(repository) if repository.has_work_tree => repository,
            Ok(_) | Err(ActivityError::NoRepository(_)) => return Ok(None),
            Err(error) => return Err(error),
        };
        let store = LookStore::open(stores, &repository)?;
        let earlier = store.load();
        let mut status = Status::of(&repository, &store)?;
        // The store may be inside the work tree.
        status.committed.retain(|path, _| !path.starts_with(stores));
        let mut now = Look::at(status.head);
        for (path, committed) in &status.committed {
            let known = earlier.as_ref().and_then(|look| look.files.get(path));
            let mut file = store.keep(&repository, path, known)?;
            file.is_new = *committed == Side::Absent;
            now.files.insert(path.clone(), file);
        }
        Ok(Some(Self {
            repository,
            store,
            earlier,
            now,
            committed: status.committed,
        }))
    }

    fn save(&self) -> Result<()> {
        if self.earlier.as_ref() == Some(&self.now) {
            return Ok(());
        }
        self.store.save(&self.now)
    }

    fn changes(&self) -> Result<Vec<Change>> {
        let Some(earlier) = &self.earlier else {
            return Ok(Vec::new());
        };
        let repository = &self.repository;
        let moves = Moves::between(
            repository,
            earlier.head.as_deref(),
            self.now.head.as_deref(),
        )?;
        let mut sides_before = self.committed.clone();
        for change in &moves.changes {
            // A file that a sparse checkout leaves out was not deleted.
            let is_left_out = change.after != Side::Absent
                && !self.committed.contains_key(&change.path)
                && repository.on_disk(&change.path) == Side::Absent;
            if !is_left_out {
                sides_before.insert(change.path.clone(), change.before.clone());
            }
        }
        for (path, file) in &earlier.files {
            let is_ignored_now = file.is_new
                && !sides_before.contains_key(path)
                && repository.on_disk(path) != Side::Absent;
            if is_ignored_now || file.is_same_as(&self.file_now(path, file)?) {
                sides_before.remove(path);
                continue;
            }
            let before = match &file.content {
                Content::Absent => Side::Absent,
                Content::Link => Side::SubmoduleOrLink,
                Content::NoText => Side::Unknown(Gap::NoEarlierText),
                Content::Text(name) => match self.store.text(name) {
                    Some(text) => Side::Text(text),
                    None => Side::Unknown(Gap::NoEarlierText),
                },
            };
            sides_before.insert(path.clone(), before);
        }

        let mut changes = Vec::new();
        for (path, mut before) in sides_before {
            if moves.brought.contains(&path) {
                continue;
            }
            let after = repository.on_disk(&path);
            // A huge file gives no event, so git need not hash it for the comparison.
            let is_huge = |metadata: std::fs::Metadata| metadata.len() > MAX_FILE_BYTES as u64;
            if after == Side::WorkTree && path.metadata().is_ok_and(is_huge) {
                before = Side::Unknown(Gap::NoEarlierText);
            }
            changes.push(Change::new(path, before, after));
        }
        repository.compare_with_disk(&mut changes)?;
        Ok(writes_before_deletes(changes))
    }

    fn file_now(&self, path: &Path, known: &SeenFile) -> Result<SeenFile> {
        match self.now.files.get(path) {
            Some(file) => Ok(file.clone()),
            None => self.store.keep(&self.repository, path, Some(known)),
        }
    }
}
