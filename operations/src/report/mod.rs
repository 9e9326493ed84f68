//! `wa report`: whether the advice helped, from what the hook wrote in its journal.

mod actions;
mod effect;
mod tally;

use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wa_common::Diagnostic;
use wa_common::files::{absolute, shown};
use wa_common::text::counted;

use crate::journal::{self, UnreadLines};
use crate::operation::one_or_many;
use crate::{Observer, Operation, OperationError, Progress, Report, Result, codes};
pub use actions::{Action, ActionKind};
pub use effect::Effect;
use tally::Tally;

/// Show whether the advice of principles helped, from the journal of the hook.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ReportRequest {
    /// A folder of the project. The default is the working folder.
    pub dir: Option<PathBuf>,
    /// Only the last hours, days or weeks, as in 7d, or the days from a date on.
    pub since: Option<String>,
    /// Read all entries of these journals, or folders of them, whatever their project.
    #[serde(deserialize_with = "one_or_many")]
    pub journal: Vec<PathBuf>,
}

#[derive(Serialize, JsonSchema)]
pub struct OutcomeReport {
    pub conversations: usize,
    pub principles: Vec<PrincipleOutcomes>,
    pub total: Counts,
    /// What to act on, the most urgent first.
    pub actions: Vec<Action>,
    /// The findings of each day, in UTC, on which there were some.
    pub days: Vec<Day>,
    /// The project that the entries are from. Null when journals were named.
    pub project: Option<String>,
    /// The lines that are damaged, or were written by a later wa.
    #[serde(rename = "unreadLines")]
    pub unread_lines: usize,
}

impl Report for OutcomeReport {}

#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    pub findings: usize,
    /// These three are the outcomes of the findings in written files.
    pub fixed: usize,
    pub left: usize,
    pub unknown: usize,
    /// The other events on which it fired.
    pub other_firings: usize,
    /// Those of them on which that context had had its advice before.
    pub repeated: usize,
    /// How many actions it stopped, or asked the user about.
    pub blocked: usize,
    /// How often it gave the agent an extra turn.
    pub sent_back: usize,
    pub context_bytes: usize,
    /// The runs whose verdict was unknown, or that the hook had no time to start.
    pub failed: usize,
}

impl Counts {
    /// The share of the findings with a known outcome that were fixed.
    pub fn share_fixed(&self) -> Option<f64> {
        let known = self.fixed + self.left;
        (known > 0).then(|| self.fixed as f64 / known as f64)
    }

    pub fn share_repeated(&self) -> Option<f64> {
        let firings = self.other_firings;
        (firings > 0).then(|| self.repeated as f64 / firings as f64)
    }

    fn add(&mut self, other: &Self) {
        self.findings += other.findings;
        self.fixed += other.fixed;
        self.left += other.left;
        self.unknown += other.unknown;
        self.other_firings += other.other_firings;
        self.repeated += other.repeated;
        self.blocked += other.blocked;
        self.sent_back += other.sent_back;
        self.context_bytes += other.context_bytes;
        self.failed += other.failed;
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PrincipleOutcomes {
    pub id: String,
    /// Without the conversations from which its advice was withheld.
    #[serde(flatten)]
    pub counts: Counts,
    /// In how many conversations the hook ran it.
    pub conversations: usize,
    /// It did not build when the hook last saw it.
    pub is_broken: bool,
    /// It was retired when the hook last saw it, so there is nothing to act on.
    pub is_retired: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withheld: Option<Withheld>,
    /// The share fixed with the advice, less that without it. For a principle without findings in
    /// files, it is the share not repeated. It is absent with too few conversations.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<Effect>,
    /// The counts of each version that fired, the oldest first. Empty unless it was edited.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub versions: Vec<Version>,
}

/// What happened without the advice.
#[derive(Default, Serialize, JsonSchema)]
pub struct Withheld {
    /// Those in which it fired.
    pub conversations: usize,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Serialize, JsonSchema)]
pub struct Version {
    pub hash: String,
    /// The day of its first entry.
    pub since: String,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Day {
    pub day: String,
    pub findings: usize,
    pub fixed: usize,
    pub left: usize,
}

impl Operation for ReportRequest {
    type Part = ();
    type Report = OutcomeReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<()>) -> Result<OutcomeReport> {
        let since = self.since.as_deref().map(start_of).transpose()?;
        let project = self.project(cwd)?;
        let mut tally = Tally::default();
        let unread = journal::read(&self.files(cwd)?, |entry, time| {
            // A submodule inside the project has a root of its own.
            let is_inside = |root: &String| Path::new(&*entry.project).starts_with(root);
            if since.is_none_or(|since| time >= since) && project.as_ref().is_none_or(is_inside) {
                tally.add(entry, time);
            }
        })?;
        for warning in warnings(&unread, cwd) {
            observer.progress(Progress::Notice(&warning));
        }
        let mut report = tally.finish();
        report.project = project;
        report.unread_lines = unread.damaged + unread.too_new;
        report.actions = actions::of(&report);
        Ok(report)
    }
}

impl ReportRequest {
    fn project(&self, cwd: &Path) -> Result<Option<String>> {
        if !self.journal.is_empty() && self.dir.is_none() {
            return Ok(None);
        }
        let dir = self.dir.as_deref().unwrap_or(cwd);
        let folder = absolute(cwd, dir);
        if !folder.is_dir() {
            return Err(OperationError::usage(
                format!("{} is not a folder", dir.display()),
                "name a folder of the project; a journal goes after --journal",
            ));
        }
        Ok(self
            .journal
            .is_empty()
            .then(|| journal::project_of(&folder)))
    }

    fn files(&self, cwd: &Path) -> Result<Vec<PathBuf>> {
        if self.journal.is_empty() {
            let home = absolute(cwd, &wa_common::home::folder());
            return Ok(journal::files_in(&journal::folder(&home)));
        }
        let mut files = Vec::new();
        for given in &self.journal {
            let path = absolute(cwd, given);
            let found = match path.is_file() {
                true => vec![path],
                false => journal::files_below(&path),
            };
            if found.is_empty() {
                return Err(OperationError::usage(
                    format!("{} is no journal, and no folder of them", given.display()),
                    "the hook writes its journal to ~/.wellactually/journal/DAY.jsonl",
                ));
            }
            files.extend(found);
        }
        Ok(files)
    }
}

/// The moment that the text of `--since` means.
fn start_of(since: &str) -> Result<Timestamp> {
    let ago = |(unit, hours): (char, i64)| {
        let count: u16 = since.strip_suffix(unit)?.parse().ok()?;
        let duration = SignedDuration::from_hours(i64::from(count) * hours);
        Timestamp::now().checked_sub(duration).ok()
    };
    let units = [('h', 1), ('d', 24), ('w', 7 * 24)];
    let start = units.into_iter().find_map(ago);
    start
        .or_else(|| format!("{since}T00:00:00Z").parse().ok())
        .ok_or_else(|| {
            OperationError::usage(
                format!("{since} is no duration and no date"),
                "write it as 12h, 7d, 4w or 2026-03-01",
            )
        })
}

fn warnings(unread: &UnreadLines, cwd: &Path) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    if let Some((path, line)) = &unread.first_damaged {
        let message = format!(
            "skipped {} that cannot be read as an entry, the first at {}:{line}",
            counted(unread.damaged, "line"),
            shown(cwd, path)
        );
        let help = "a journal is UTF-8 with one JSON entry a line; all other entries count";
        warnings.push(Diagnostic::new(codes::JOURNAL_UNREAD, message).help(help));
    }
    if unread.too_new > 0 {
        let lines = counted(unread.too_new, "line");
        let message = format!("skipped {lines} in a later format");
        warnings.push(Diagnostic::new(codes::JOURNAL_UNREAD, message).help("update wa"));
    }
    warnings
}
