//! Separates the agent's changes from those that git made in the same command, by a checkout, pull,
//! merge, rebase or stash, finished or not.
//!
//! Git keeps no list of the files that it wrote, but it does keep the versions that it took them
//! from. The agent's change starts from whichever version is closest to the file on the disk, so an
//! edit after a pull in the same command still counts, without the pulled lines.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::compare::Comparison;
use super::moves::Moves;
use super::status::Kind;
use crate::Result;
use crate::git::changes::Side;
use crate::git::command::bytes_of;
use crate::git::reader::ChangeReader;
use crate::git::repository::lines_of;

/// How many of the latest branches and tags are searched for a file's content, for how many files.
const MAX_REFS: usize = 30;
const MAX_SEARCHED_FILES: usize = 300;

pub(super) struct GitChanges<'a> {
    comparison: &'a Comparison<'a>,
    moves: &'a Moves,
    /// What an uncommitted merge or an applied stash wrote, conflict markers included.
    merged: BTreeMap<PathBuf, Side>,
    reader: ChangeReader,
}

impl<'a> GitChanges<'a> {
    pub fn new(comparison: &'a Comparison, moves: &'a Moves) -> Result<Self> {
        let repository = comparison.repository;
        let (earlier, now) = (&comparison.earlier.git, &comparison.now.git);
        let has_started = !now.operation.is_subset(&earlier.operation);
        // A stash that one command makes and applies holds that command's own work.
        let is_own_stash = earlier.stashes.is_empty()
            || (earlier.stashes == now.stashes && earlier.stash_log != now.stash_log);
        let is_foreign = has_started || earlier.head != now.head || !is_own_stash;
        let mut merged = BTreeMap::new();
        if is_foreign && now.auto_merge.is_some() && now.auto_merge != earlier.auto_merge {
            for change in repository.changes_between(now.head.as_deref(), Some("AUTO_MERGE"))? {
                merged.insert(change.path, change.after);
            }
        } else if has_started {
            // Older versions of git, and some merge strategies, leave only the index.
            for (path, entry) in &comparison.status.entries {
                merged.extend(entry.staged.clone().map(|side| (path.clone(), side)));
            }
        }
        Ok(Self {
            comparison,
            moves,
            merged,
            reader: ChangeReader::new(repository, &repository.root),
        })
    }

    /// `changed` has what stood at each path earlier. See [`Comparison::differences`].
    pub fn subtract_from(
        &self,
        changed: BTreeMap<PathBuf, Side>,
        revisions: &[String],
    ) -> Result<BTreeMap<PathBuf, Option<Side>>> {
        let mut differences = BTreeMap::new();
        for (path, before) in changed {
            let start = self.start_of_change(&path, before);
            differences.insert(path, start);
        }
        let own = differences.iter().filter(|(_, start)| start.is_some());
        let own: Vec<&Path> = own.map(|(path, _)| path.as_path()).collect();
        for path in self.checked_out(&own[..own.len().min(MAX_SEARCHED_FILES)], revisions)? {
            differences.insert(path, None);
        }
        Ok(differences)
    }

    /// What the agent's own change of `path` started from. None if git made all of the change.
    fn start_of_change(&self, path: &Path, before: Side) -> Option<Side> {
        let Comparison { earlier, now, .. } = self.comparison;
        let earlier_file = earlier.files.get(path);
        let staged = earlier_file.and_then(|file| file.staged.as_ref());
        // A checkout or a restore without a revision takes the file from the index.
        if staged.is_some_and(|side| *side != Side::Absent && self.has_text_of(path, side)) {
            return None;
        }
        let earlier_kind = earlier_file.map(|file| file.kind);
        let has_stashed = !earlier.git.stashes.ends_with(&now.git.stashes);
        let moved = self.moves.brought.get(path);
        let merged = self.merged.get(path);
        let mut versions = Vec::from_iter(moved.into_iter().chain(merged));
        if let Some(entry) = self.comparison.status.entries.get(path) {
            let is_new_conflict = entry.kind == Kind::Unmerged && earlier_kind != Some(entry.kind);
            // Git has merged into this file, and kept no record of the result.
            if merged.is_none() && (is_new_conflict || (moved.is_some() && earlier_kind.is_some()))
            {
                return None;
            }
            versions.extend(has_stashed.then_some(&entry.committed));
        } else if !self.moves.committed.contains(path) {
            // The file is as in `HEAD`, so git put it there, unless it was untracked and deleted.
            let is_deleted = earlier_kind == Some(Kind::Untracked) && moved.is_none();
            return (is_deleted && !has_stashed).then_some(before);
        }
        if versions.is_empty() {
            return Some(before);
        }
        versions.push(&before);
        let distances = versions.into_iter();
        let distances = distances.filter_map(|side| Some((self.distance(path, side)?, side)));
        let (distance, closest) = distances.min_by_key(|(distance, _)| *distance)?;
        (distance > 0).then(|| closest.clone())
    }

    /// How many lines only one of `version` and the file on the disk has. None without a text.
    fn distance(&self, path: &Path, version: &Side) -> Option<usize> {
        let on_disk = self.comparison.repository.on_disk(path);
        let mut counts: HashMap<String, isize> = HashMap::new();
        for (side, sign) in [(version, 1), (&on_disk, -1)] {
            if *side != Side::Absent {
                for line in self.reader.text(path, side).ok()?.lines() {
                    *counts.entry(line.to_owned()).or_default() += sign;
                }
            }
        }
        let lines: usize = counts.values().map(|count| count.unsigned_abs()).sum();
        // Lines that were only reordered are a change too.
        Some(lines + usize::from(!self.has_text_of(path, version)))
    }

    /// Whether the disk has `version` at `path`, apart from line ends, which git may convert.
    fn has_text_of(&self, path: &Path, version: &Side) -> bool {
        let on_disk = self.comparison.repository.on_disk(path);
        match [version, &on_disk].map(|side| self.reader.text(path, side)) {
            [Ok(old), Ok(new)] => old.lines().eq(new.lines()),
            _ => *version == on_disk,
        }
    }

    /// The `paths` whose text is that of a stash, a branch or one of `revisions`. This finds what
    /// leaves no other trace, such as `git checkout BRANCH -- FILE`.
    fn checked_out(&self, paths: &[&Path], revisions: &[String]) -> Result<BTreeSet<PathBuf>> {
        let repository = self.comparison.repository;
        let mut found = BTreeSet::new();
        let mut named = Vec::new();
        for path in paths {
            let name = bytes_of(path.strip_prefix(&repository.root).unwrap_or(path));
            if !name.contains(&b'\n') && path.is_file() {
                named.push((*path, name));
            }
        }
        if named.is_empty() {
            return Ok(found);
        }
        let count = format!("--count={MAX_REFS}");
        let list = ["for-each-ref", "--sort=-committerdate", &count];
        let refs = ["refs/heads", "refs/remotes", "refs/tags"];
        let mut sources =
            repository.lines(&[&list[..], &["--format=%(objectname)"], &refs].concat())?;
        sources.extend_from_slice(revisions);
        for stash in &self.comparison.earlier.git.stashes {
            // The third parent of a stash holds its untracked files.
            sources.extend([stash.clone(), format!("{stash}^3")]);
        }
        let mut questions = Vec::new();
        for source in &sources {
            questions.extend(format!("{source}^{{commit}}\n").bytes());
            for (_, name) in &named {
                questions.extend([source.as_bytes(), b":", name, b"\n"].concat());
            }
        }
        let mut command = repository.git();
        command.args(["cat-file", "--batch-check=%(objectname)"]);
        // A partial clone makes git fail at content that it lacks.
        let answers = lines_of(&repository.run(&mut command, &questions).unwrap_or_default());
        let mut versions = BTreeSet::new();
        for answers in answers.chunks(named.len() + 1) {
            // A commit that this tool made holds its own work.
            if !self.moves.visited.contains(&answers[0]) {
                versions.extend(named.iter().map(|(path, _)| *path).zip(&answers[1..]));
            }
        }
        for (path, id) in versions {
            let is_id = id.bytes().all(|digit| digit.is_ascii_hexdigit());
            if is_id && self.has_text_of(path, &Side::Blob(id.clone())) {
                found.insert(path.to_owned());
            }
        }
        Ok(found)
    }
}
