//! Keeps the hook's private files out of git: its log, and a setting with this machine's paths.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use wa_activity::git::{Repository, is_home_or_root};
use wa_common::files::{ReadError, absolute, read_capped, real_or_given, slashed};

use crate::git_ignore::GitIgnore;
use crate::{OperationError, Result, write_file};

/// Stands above each rule that `wa` has added, and may remove again.
const COMMENT: &str = "# Private: added by `wa hook install`";
const MAX_RULES_BYTES: usize = 16 << 20;

/// A file that must not be committed. It need not exist yet.
pub(super) struct PrivateFile {
    pub path: PathBuf,
    /// The repository around it, and its path from the top.
    place: Option<(Repository, PathBuf)>,
}

/// One pattern in one file of ignore rules.
pub(super) struct IgnoreRule {
    pub file: PathBuf,
    pattern: String,
}

/// Has git ignore the `log` of a setting that `install` did not write, or that wa 0.1.0 wrote. It
/// changes nothing in the work tree.
pub(in crate::hook) fn ignore_log(log: &Path) -> Result<()> {
    let log = PrivateFile::new(&real_or_given(log));
    let rule = log.local_rule(None).filter(|_| !log.is_ignored());
    rule.map_or(Ok(()), |rule| rule.add().map(drop))
}

impl PrivateFile {
    pub fn new(path: &Path) -> Self {
        let folder = path.ancestors().skip(1).find(|folder| folder.is_dir());
        let place = folder.and_then(|folder| {
            let repository = Repository::around(folder).ok()?;
            let inside = repository.inside.join(path.strip_prefix(folder).ok()?);
            Some((repository, inside))
        });
        let path = path.to_owned();
        Self { path, place }
    }

    /// No rule keeps a tracked file out of git.
    pub fn is_tracked(&self) -> bool {
        let place = self.place.as_ref();
        place.is_some_and(|(repository, path)| repository.is_tracked(path).unwrap_or(false))
    }

    pub fn would_be_committed(&self) -> bool {
        let place = self.place.as_ref();
        place.is_some_and(|(repository, path)| repository.would_add(path).unwrap_or(false))
    }

    fn is_ignored(&self) -> bool {
        self.place.as_ref().is_some_and(|(repository, path)| {
            let top = real_or_given(&repository.root);
            GitIgnore::by_rules(&top, true).ignores(&top.join(path))
        })
    }

    /// The `usual` rule, unless one such as `!*.json` would overrule it.
    pub fn effective_rule(&self, usual: Option<IgnoreRule>) -> Option<IgnoreRule> {
        let is_overruled = self.place.as_ref().is_some_and(|(repository, path)| {
            let top = real_or_given(&repository.root);
            GitIgnore::by_rules(&top, true).reincludes(&top.join(path))
        });
        let nearest = self.nearest_rule();
        let nearest = nearest.filter(|rule| is_overruled || rule.is_present());
        nearest.or(usual)
    }

    /// The rule in the file's own folder, which git heeds before all others.
    fn nearest_rule(&self) -> Option<IgnoreRule> {
        self.shared_rule(self.path.parent()?)
    }

    /// The rule that hides the file on this machine. A project that is no repository yet gets a
    /// `.gitignore`, for the day when it becomes one.
    pub fn local_rule(&self, project: Option<&Path>) -> Option<IgnoreRule> {
        let in_project = project.and_then(|project| self.shared_rule(project));
        match &self.place {
            Some((repository, path))
                if in_project.is_none() || !is_home_or_root(&repository.root) =>
            {
                Some(IgnoreRule::new(repository.exclude_file(), path))
            }
            _ => in_project,
        }
    }

    /// The rule that hides the file in every clone of `project`.
    pub fn shared_rule(&self, project: &Path) -> Option<IgnoreRule> {
        let inside = self.path.strip_prefix(project).ok()?;
        Some(IgnoreRule::new(project.join(".gitignore"), inside))
    }

    /// Removes the rules that `wa` has added for this file.
    pub fn stop_ignoring(&self, project: &Path) -> Result<()> {
        let rules = [
            self.local_rule(Some(project)),
            self.shared_rule(project),
            self.nearest_rule(),
        ];
        rules.iter().flatten().try_for_each(IgnoreRule::remove)
    }
}

impl IgnoreRule {
    fn new(file: PathBuf, path: &Path) -> Self {
        let mut pattern = String::from('/');
        for character in slashed(path).chars() {
            match character {
                '\\' | '*' | '?' | '[' | ' ' => pattern.extend(['\\', character]),
                // A rule is one line.
                '\n' | '\r' => pattern.push('?'),
                _ => pattern.push(character),
            }
        }
        let file = absolute(&file, Path::new(""));
        Self { file, pattern }
    }

    fn is_present(&self) -> bool {
        let bytes = self.read().unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        text.lines().any(|line| line == self.pattern)
    }

    /// False if the file had the rule already.
    pub fn add(&self) -> Result<bool> {
        if self.is_present() {
            return Ok(false);
        }
        let mut bytes = self.read()?;
        let text = String::from_utf8_lossy(&bytes);
        let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let start = if text.is_empty() || text.ends_with('\n') {
            ""
        } else {
            end
        };
        bytes.extend(format!("{start}{COMMENT}{end}{}{end}", self.pattern).bytes());
        write_file(&self.file, bytes)?;
        Ok(true)
    }

    /// Removes the rule if `wa` has added it, and the file if nothing else is in it.
    fn remove(&self) -> Result<()> {
        let bytes = self.read()?;
        let mut lines: Vec<&[u8]> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
        let is_line = |line: &[u8], text: &str| line.trim_ascii_end() == text.trim_end().as_bytes();
        let is_own = |pair: &[&[u8]]| is_line(pair[0], COMMENT) && is_line(pair[1], &self.pattern);
        let Some(index) = lines.windows(2).position(is_own) else {
            return Ok(());
        };
        lines.drain(index..index + 2);
        if lines.is_empty() {
            return fs::remove_file(&self.file)
                .map_err(|cause| OperationError::cannot_write(&self.file, cause));
        }
        write_file(&self.file, lines.concat())
    }

    fn read(&self) -> Result<Vec<u8>> {
        match read_capped(&self.file, MAX_RULES_BYTES) {
            Err(ReadError::Unreadable(cause)) if cause.kind() == ErrorKind::NotFound => {
                Ok(Vec::new())
            }
            bytes => bytes.map_err(|cause| OperationError::cannot_write(&self.file, cause)),
        }
    }
}
