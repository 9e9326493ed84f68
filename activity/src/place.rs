//! The one spelling of a place in real work, and the way from that text back to its events.
//!
//! ```text
//! src/a.ts:3                  a line of a file
//! src/a.ts@1a2b3c4d:3         a line of what a commit did to that file
//! src/a.ts@1a2b3c4d:-3        only the removed line of that number, and with + only the other
//! talk.jsonl:12               the events that line 12 of a transcript records
//! talk.jsonl:12#2             only those of the second action there, such as a parallel call
//! talk.jsonl:12:3             a line of the output among them
//! talk.jsonl:12:src/a.ts:3    a line of a file among them
//! ```
//!
//! A transcript may also have its [short name](transcript::ShortNames).

use std::fs::File;
use std::path::{Path, PathBuf};

use wa_common::files::{absolute, shown, slashed};
use wa_common::text::{first_units, trim};
use wa_runtime::{Event, Finding, disk};

use crate::transcript::{self, FileHeader, short_names};
use crate::{Activity, ActivityError, EventMaker, Occurrence, Origin, Result, Step, git};

const SHORT_COMMIT_ID: usize = 8;

impl Occurrence {
    pub fn short_commit(&self) -> Option<&str> {
        let id = self.commit.as_deref()?;
        Some(first_units(id, SHORT_COMMIT_ID))
    }

    /// The event's place, as a user in `cwd` would type it.
    pub fn place(&self, cwd: &Path) -> String {
        if let Some(origin) = &self.origin {
            let mut record = format!("{}:{}", origin.transcript, origin.line);
            if let Some(ordinal) = origin.ordinal {
                record += &format!("#{ordinal}");
            }
            return match self.event.path() {
                Some(path) => format!("{record}:{path}"),
                None => record,
            };
        }
        let Some(file) = self.event.file() else {
            return self.event.title();
        };
        let path = shown(cwd, Path::new(&file.path));
        match self.short_commit() {
            Some(commit) => format!("{path}@{commit}"),
            None => path,
        }
    }

    /// The path of the event's file from the top of its git repository, or else from its project.
    pub fn path_in_repository(&self) -> Option<String> {
        let file = self.event.file()?;
        let path = Path::new(&file.path);
        let top = git::repository_top(path);
        match top.and_then(|top| path.strip_prefix(top).ok()) {
            Some(inside) if self.event.project.is_some() => Some(slashed(inside)),
            _ => Some(file.relative_path.clone()),
        }
    }

    /// The place of one of the event's findings.
    pub fn place_of(&self, finding: &Finding, cwd: &Path) -> String {
        let place = self.place(cwd);
        if !self.event.kind().has_lines() {
            return place;
        }
        format!("{place}:{}", self.event.lines_of(finding).start())
    }
}

/// A place that was read from its text.
pub struct NamedPlace {
    text: String,
    source: PlaceSource,
    /// The line in the event's text.
    pub line: Option<usize>,
    /// Whether that is a removed line, if the place says so with a sign.
    pub is_removed: Option<bool>,
}

enum PlaceSource {
    File(PathBuf),
    Commit {
        path: PathBuf,
        commit: String,
    },
    Record {
        transcript: PathBuf,
        line: usize,
        ordinal: Option<usize>,
        /// The path of the event's file, from its project's root.
        path: Option<String>,
    },
}

impl NamedPlace {
    /// Paths start at `cwd`, or else at the probed folder `dir`.
    pub fn parse(text: &str, cwd: &Path, dir: Option<&Path>) -> Result<Self> {
        let text = trim(text).trim_end_matches(':');
        let starts: Vec<&Path> = [Some(cwd), dir].into_iter().flatten().collect();
        let (unsigned, is_removed) = without_sign(text);
        let found = in_file(&unsigned, &starts).or_else(|| in_commit(&unsigned, &starts));
        let (source, line) = found.ok_or_else(|| ActivityError::NoPlace(text.to_owned()))?;
        Ok(Self {
            text: text.to_owned(),
            source,
            line,
            is_removed,
        })
    }

    /// Those of an event's `findings` that the place means.
    pub fn findings_among(&self, findings: &[Finding], event: &Event) -> Vec<Finding> {
        let mut of_kind = findings.to_vec();
        if let Some(is_removed) = self.is_removed {
            of_kind.retain(|finding| finding.removed == is_removed);
        }
        event.findings_at(&of_kind, self.line)
    }

    /// The file, if the place is in one on the disk.
    pub fn file(&self) -> Option<&Path> {
        match &self.source {
            PlaceSource::File(path) => Some(path),
            PlaceSource::Commit { .. } | PlaceSource::Record { .. } => None,
        }
    }

    /// The events at the place, as a probe of `dir` makes them. There is at least one.
    pub fn occurrences(&self, cwd: &Path, dir: Option<&Path>) -> Result<Vec<Occurrence>> {
        let found = match &self.source {
            PlaceSource::File(path) => {
                let text = disk::read_text(path).map_err(|why| self.no_event(why))?;
                let maker = EventMaker::new(dir.unwrap_or(cwd));
                vec![Occurrence::new(maker.write(path, &text, None, false))]
            }
            PlaceSource::Commit { path, commit } => {
                let made = git::change_in_commit(path, commit)?.transpose();
                Vec::from_iter(made.map_err(|why| self.no_event(why))?)
            }
            PlaceSource::Record {
                transcript,
                line,
                ordinal,
                path,
            } => {
                let recorded = transcript::open_with_relatives(cwd, transcript, *line, dir)?;
                let name = shown(cwd, transcript);
                let is_there = |origin: &Origin| {
                    *origin.transcript == name
                        && origin.line == *line
                        && (ordinal.is_none() || origin.ordinal == *ordinal)
                };
                self.of_record(recorded.activity, is_there, path.as_deref())
            }
        };
        if found.is_empty() {
            return Err(ActivityError::NothingAtPlace(self.text.clone()));
        }
        if !found.iter().any(|one| self.has_its_line(&one.event)) {
            return Err(ActivityError::PastTheEnd(self.text.clone()));
        }
        Ok(found)
    }

    fn has_its_line(&self, event: &Event) -> bool {
        let Some(line) = self.line else {
            return true;
        };
        let has = |is_removed| event.line(line, is_removed).is_some();
        self.is_removed.map_or(has(false) || has(true), has)
    }

    fn no_event(&self, why: disk::NoEvent) -> ActivityError {
        let place = self.text.clone();
        ActivityError::NoEventAtPlace { place, why }
    }

    fn of_record(
        &self,
        activity: Activity,
        is_there: impl Fn(&Origin) -> bool,
        path: Option<&str>,
    ) -> Vec<Occurrence> {
        let mut found = Vec::new();
        for pending in activity {
            let Some(Step::Event(occurrence)) = pending.load() else {
                continue;
            };
            let event = &occurrence.event;
            let is_meant = match (path, self.line) {
                (Some(_), _) => event.path() == path,
                (None, Some(_)) => event.path().is_none() && event.kind().has_lines(),
                (None, None) => true,
            };
            let origin = occurrence.origin.as_ref();
            if is_meant && origin.is_some_and(|origin| is_there(origin) && !origin.is_unseen) {
                found.push(occurrence);
            }
        }
        found
    }
}

/// A name may hold colons, so the longest start of `text` that is a file counts.
fn in_file(text: &str, starts: &[&Path]) -> Option<(PlaceSource, Option<usize>)> {
    let colons = text.rmatch_indices(':').map(|(offset, _)| offset);
    for end in [text.len()].into_iter().chain(colons) {
        let name = &text[..end];
        let whole = starts.iter().map(|start| absolute(start, name.as_ref()));
        let short = starts
            .iter()
            .filter_map(|start| short_names::expand(start, name));
        let Some(path) = whole.chain(short).find(|path| path.is_file()) else {
            continue;
        };
        let Some(rest) = text.get(end + 1..) else {
            return Some((PlaceSource::File(path), None));
        };
        let (first, more) = rest.split_once(':').unwrap_or((rest, ""));
        let (line, ordinal) = match first.split_once('#') {
            Some((line, ordinal)) => (line_number(line)?, Some(line_number(ordinal)?)),
            None => (line_number(first)?, None),
        };
        if !is_transcript(&path) {
            // Linters and editors add a column, which is not needed.
            let is_understood =
                ordinal.is_none() && (more.is_empty() || line_number(more).is_some());
            return is_understood.then_some((PlaceSource::File(path), Some(line)));
        }
        let (inner_path, inner_line) = match line_number(more) {
            Some(inner_line) => ("", Some(inner_line)),
            None => without_line(more),
        };
        let source = PlaceSource::Record {
            transcript: path,
            line,
            ordinal,
            path: (!inner_path.is_empty()).then(|| inner_path.to_owned()),
        };
        return Some((source, inner_line));
    }
    None
}

fn in_commit(text: &str, starts: &[&Path]) -> Option<(PlaceSource, Option<usize>)> {
    let (rest, line) = without_line(text);
    let (name, commit) = rest.rsplit_once('@')?;
    if commit.len() < 4 || !commit.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return None;
    }
    // The file may be gone by now, so its being in the probed folder has to decide.
    let mut path = absolute(starts.first()?, name.as_ref());
    if let Some(dir) = starts.get(1)
        && !path.starts_with(dir)
    {
        path = absolute(dir, name.as_ref());
    }
    let commit = commit.to_owned();
    Some((PlaceSource::Commit { path, commit }, line))
}

/// The place without the sign of its last number, and whether that was a minus.
fn without_sign(text: &str) -> (String, Option<bool>) {
    if let Some((rest, last)) = text.rsplit_once(':')
        && let Some(line) = last.strip_prefix(['+', '-']).and_then(line_number)
    {
        return (format!("{rest}:{line}"), Some(last.starts_with('-')));
    }
    (text.to_owned(), None)
}

fn without_line(text: &str) -> (&str, Option<usize>) {
    if let Some((rest, last)) = text.rsplit_once(':')
        && let Some(line) = line_number(last)
    {
        return (rest, Some(line));
    }
    (text, None)
}

fn line_number(text: &str) -> Option<usize> {
    text.parse().ok().filter(|line| *line > 0)
}

fn is_transcript(path: &Path) -> bool {
    File::open(path).is_ok_and(|mut file| FileHeader::of(&mut file).is_ok())
}
