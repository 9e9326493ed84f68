//! What an agent's tool changed in a work tree: the difference between two snapshots.
//!
//! A snapshot is the commit of `HEAD` and a copy of each file that differs from it. Git has the
//! rest. Only the latest snapshot is kept. While tools overlap, each one that is still running has
//! a list of pending changes, which count only if that tool ends: one that was denied never does.

mod compare;
mod git_changes;
mod moves;
mod squash;
mod state;
mod status;
mod store;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use wa_common::files::shown;
use wa_runtime::disk::MAX_FILE_BYTES;

use super::changes::{Change, Side, writes_before_deletes};
use super::command::configured_timeout;
use super::places::is_home_or_root;
use super::reader::ChangeReader;
use super::repository::Repository;
use super::unreadable::UnreadableChange;
use crate::{Result, Step};
use compare::Comparison;
pub use squash::Squash;
pub use state::FileStamp;
use state::{EarlierSides, Snapshot, StoredPath};
use status::Status;
pub(super) use store::read_copy;
use store::{Store, Stored};

/// The time for one snapshot with its comparison.
const TIME_LIMIT: Duration = Duration::from_secs(4);
/// How many files may differ from `HEAD`, untracked ones included.
pub const MAX_UNCOMMITTED_FILES: usize = 20_000;
/// The limits on the files that one tool's events hold in memory.
const MAX_REPORTED_FILES: usize = 2_000;
const MAX_REPORTED_BYTES: u64 = 16 << 20;

/// The snapshots of one work tree. Only one process at a time may take them.
pub struct Snapshots {
    repository: Repository,
    store: Store,
}

/// What the agent has done since the last snapshot.
pub struct Interval<'a> {
    /// The agent's working folder, from which messages spell paths.
    pub cwd: &'a Path,
    /// The ids of the tools that started earlier and have not ended.
    pub running: &'a [String],
    pub ended: Option<EndedTool<'a>>,
    /// The files that already have their events, as a write tool left them.
    pub reported: &'a [FileStamp],
    /// A folder whose files are nobody's work, even if it lies in the work tree.
    pub excluded: &'a Path,
}

#[derive(Clone, Copy)]
pub struct EndedTool<'a> {
    pub id: &'a str,
    /// Unknown if the hook was not called before the tool.
    pub started: Option<SystemTime>,
    /// The revisions from which its command may have checked out files.
    pub revisions: &'a [String],
    pub squashes: &'a [Squash],
}

#[derive(Default)]
pub struct ToolChanges {
    /// What the tool that ended has changed: writes, then deletes.
    pub steps: Vec<Step>,
    /// Whether it changed more files than one action reports.
    pub is_cut_short: bool,
    /// Whether the snapshot had no room for copies of all uncommitted files.
    pub lacks_copies: bool,
}

impl Snapshots {
    /// For the work tree around the absolute `folder`, with a store below the private folder
    /// `stores`. None outside git, and if that work tree is the home folder or `/`.
    pub fn around(folder: &Path, stores: &Path) -> Option<Self> {
        let repository = Repository::without_asking_git(folder)?;
        let store = Store::of(&repository, stores);
        (!is_home_or_root(&repository.root)).then_some(Self { repository, store })
    }

    /// The top of the work tree.
    pub fn root(&self) -> &Path {
        &self.repository.root
    }

    /// Whether both are of one work tree, which links may spell in two ways.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.store == other.store
    }

    /// Deletes the snapshot and its copies.
    pub fn remove(&self) {
        self.store.remove();
    }

    pub fn time_limit() -> Duration {
        configured_timeout().unwrap_or(TIME_LIMIT)
    }

    /// Takes a snapshot. Past a limit it fails with `TimedOut` or `TooManyFiles`. After any
    /// failure there is no snapshot, so that no later tool answers for what happened before it.
    pub fn take(&mut self, interval: &Interval) -> Result<ToolChanges> {
        self.repository.deadline = Instant::now().checked_add(Self::time_limit());
        self.take_and_compare(interval)
            .inspect_err(|_| self.remove())
    }

    fn take_and_compare(&self, interval: &Interval) -> Result<ToolChanges> {
        let (repository, store) = (&self.repository, &self.store);
        store.create()?;
        let stored = store.load();
        let earlier = stored.as_ref().map(|stored| &stored.snapshot);
        let status = Status::of(repository, store, interval.excluded)?;
        let now = Snapshot::take(repository, store, &status, earlier)?;

        let mut pending = BTreeMap::new();
        let mut differences = BTreeMap::new();
        if let Some(stored) = &stored {
            pending.clone_from(&stored.pending);
            // With no tool at work, the differences are the user's.
            if interval.ended.is_some() || !interval.running.is_empty() {
                let comparison = Comparison {
                    repository,
                    store,
                    earlier: &stored.snapshot,
                    now: &now,
                    status: &status,
                };
                differences = comparison.differences(interval.ended)?;
            }
        } else if let Some(started) = interval.ended.and_then(|tool| tool.started) {
            differences = status.modified_since(started);
        }
        differences.retain(|path, _| !interval.reported.iter().any(|file| file.is_of(path)));

        let own = distribute(differences, &mut pending, interval);
        let mut changes = self.read(own, interval.cwd)?;
        changes.lacks_copies = now.lacks_copies;
        let updated = Stored::new(now, pending);
        if stored.as_ref() != Some(&updated) {
            store.save(&updated)?;
        }
        Ok(changes)
    }

    fn read(&self, earlier_sides: EarlierSides, cwd: &Path) -> Result<ToolChanges> {
        let mut result = ToolChanges::default();
        let mut changes = Vec::new();
        let mut bytes = 0;
        for (StoredPath(path), mut before) in earlier_sides {
            let after = self.repository.on_disk(&path);
            let mut size = path.metadata().map_or(0, |metadata| metadata.len());
            // A huge file gives no event, so git need not hash it for the comparison.
            if after == Side::WorkTree && size > MAX_FILE_BYTES as u64 {
                (before, size) = (Side::Unknown(UnreadableChange::NoEarlierText), 0);
            }
            if changes.len() == MAX_REPORTED_FILES || bytes + size > MAX_REPORTED_BYTES {
                result.is_cut_short = true;
                continue;
            }
            bytes += size;
            changes.push(Change::new(path, before, after));
        }
        self.repository.compare_with_disk(&mut changes)?;

        let reader = ChangeReader::new(&self.repository, cwd);
        let mut earlier_bytes = 0;
        for change in writes_before_deletes(changes) {
            if earlier_bytes > MAX_REPORTED_BYTES {
                result.is_cut_short = true;
                break;
            }
            let Some(made) = reader.read(&change).transpose() else {
                continue;
            };
            if let Ok(occurrence) = &made {
                let text = &occurrence.event.text;
                if change.before == Side::Absent && text.is_empty() {
                    continue;
                }
                let deleted = Some(text.len()).filter(|_| change.after == Side::Absent);
                let edited = occurrence.before.as_ref().map(String::len);
                earlier_bytes += deleted.or(edited).unwrap_or_default() as u64;
            }
            (result.steps).push(Step::of(|| shown(cwd, &change.path), made));
        }
        Ok(result)
    }
}

/// Hands the `differences` to the tool that ended, and returns all its changes. If none ended, they
/// become `pending` for each running tool. None stands for a file that git brought.
fn distribute(
    differences: BTreeMap<PathBuf, Option<Side>>,
    pending: &mut BTreeMap<String, EarlierSides>,
    interval: &Interval,
) -> EarlierSides {
    let owners = match interval.ended {
        Some(tool) => &[tool.id.to_owned()],
        None => interval.running,
    };
    for (path, before) in differences {
        let path = StoredPath(path);
        let Some(before) = before else {
            for sides in pending.values_mut() {
                sides.remove(&path);
            }
            continue;
        };
        for owner in owners {
            let sides = pending.entry(owner.clone()).or_default();
            sides.entry(path.clone()).or_insert_with(|| before.clone());
        }
    }
    let own = interval.ended.and_then(|tool| pending.remove(tool.id));
    let own = own.unwrap_or_default();
    pending.retain(|id, sides| {
        sides.retain(|path, before| own.get(path) != Some(before));
        interval.running.contains(id) && !sides.is_empty()
    });
    own
}
