//! Writes the entries of one call of the hook, and keeps the journal within its limits.

use std::io;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use sha2::{Digest, Sha256};
use wa_common::text::first_units;
use wa_runtime::EventKind;

use super::{Entry, EntryKind, FORMAT, files_in, folder, project_of};
use crate::LoadedPrinciple;
use crate::hook::log;
use crate::replay::{Fact, Outcome};

const MAX_AGE: SignedDuration = SignedDuration::from_hours(180 * 24);
/// The oldest days go once all of them together are larger.
const MAX_BYTES: u64 = 256 << 20;
const MAX_DAY_BYTES: u64 = 64 << 20;
const HASH_LENGTH: usize = 12;

pub(crate) struct JournalWriter {
    agent: &'static str,
    project: String,
    conversation: String,
    /// The time of the first entry. That is made under the conversation's lock, so the times of
    /// a finding's outcomes are in their true order.
    time: Option<String>,
    count: u32,
    lines: String,
}

impl JournalWriter {
    pub(crate) fn new(agent: &'static str, cwd: &Path, conversation: &str) -> Self {
        Self {
            agent,
            project: project_of(cwd),
            conversation: format!("{:.16x}", Sha256::digest(conversation)),
            time: None,
            count: 0,
            lines: String::new(),
        }
    }

    pub(crate) fn add_principles(&mut self, running: &[&str], broken: &[&str], retired: &[&str]) {
        let owned = |ids: &[&str]| ids.iter().map(|id| (*id).to_owned()).collect();
        self.push(Entry {
            kind: EntryKind::Principles,
            running: owned(running),
            broken: owned(broken),
            retired: owned(retired),
            ..Entry::default()
        });
    }

    pub(crate) fn add(&mut self, loaded: &LoadedPrinciple, withheld: bool, fact: Fact) {
        let withhold = loaded.info.policy.withhold;
        let mut entry = Entry {
            principle: loaded.id(),
            hash: first_units(loaded.hash(), HASH_LENGTH),
            withhold: (withhold > 0.0).then_some(withhold),
            withheld,
            ..Entry::default()
        };
        entry.kind = match fact {
            Fact::Followed {
                finding,
                path,
                line,
            } => {
                (entry.event, entry.path, entry.line) = (Some(EventKind::Write), Some(path), line);
                (entry.finding, entry.outcome) = (Some(finding), Some(Outcome::Left));
                EntryKind::Finding
            }
            Fact::Outcome { finding, now, .. } => {
                (entry.finding, entry.outcome) = (Some(finding), Some(now));
                EntryKind::Outcome
            }
            Fact::Fired {
                event,
                path,
                line,
                findings,
                is_repeat,
            } => {
                (entry.event, entry.path, entry.line) = (Some(event), path, line);
                (entry.findings, entry.repeated) = (findings.try_into().ok(), is_repeat);
                EntryKind::Fired
            }
            Fact::Blocked(event) => {
                entry.event = Some(event);
                EntryKind::Blocked
            }
            Fact::SentBack => EntryKind::SentBack,
            Fact::Shown(bytes) => {
                entry.bytes = bytes.try_into().ok();
                EntryKind::Shown
            }
            Fact::Failed(event) => {
                entry.event = Some(event);
                EntryKind::Failed
            }
        };
        self.push(entry);
    }

    /// Appends the entries to the file of their day.
    pub(crate) fn write(self, home: &Path) -> io::Result<()> {
        let Some(time) = &self.time else {
            return Ok(());
        };
        let folder = folder(home);
        let path = folder.join(file_name(time));
        match path.metadata() {
            Ok(metadata) if metadata.len() > MAX_DAY_BYTES => {
                let limit = MAX_DAY_BYTES >> 20;
                return Err(io::Error::other(format!("today has its {limit} MiB")));
            }
            Ok(_) => {}
            Err(_) => remove_old_days(&folder),
        }
        log::append(&path, &self.lines)
    }

    fn push(&mut self, entry: Entry<'_>) {
        let time = self
            .time
            .get_or_insert_with(|| Timestamp::now().to_string());
        let entry = Entry {
            format: FORMAT,
            time,
            n: self.count,
            agent: self.agent.into(),
            project: self.project.as_str().into(),
            conversation: &self.conversation,
            ..entry
        };
        // Strings and finite numbers always serialise.
        self.lines += &serde_json::to_string(&entry).unwrap_or_default();
        self.lines.push('\n');
        self.count += 1;
    }
}

fn file_name(time: &str) -> String {
    format!("{}.jsonl", first_units(time, "2000-01-01".len()))
}

/// Only files that are named for a day are the journal's own. A teammate's copy may lie beside them.
fn remove_old_days(folder: &Path) {
    let oldest_kept = Timestamp::now().checked_sub(MAX_AGE).unwrap_or_default();
    let oldest_kept = folder.join(file_name(&oldest_kept.to_string()));
    let mut days = files_in(folder);
    days.retain(|path| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        name.len() == "2000-01-01".len() && name.parse::<jiff::civil::Date>().is_ok()
    });
    let mut bytes = MAX_DAY_BYTES;
    for path in days.iter().rev() {
        bytes += path.metadata().map_or(0, |metadata| metadata.len());
        if bytes > MAX_BYTES || *path < oldest_kept {
            let _ = std::fs::remove_file(path);
        }
    }
}
