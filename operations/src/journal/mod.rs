//! The journal, in which the hook records what it said and what came of it: one JSON entry a line,
//! in one file for each day. `docs/reference/outcomes.md` describes the format for users.
//!
//! No entry holds a prompt, a command, an output or the text of a file, so that teammates can pool
//! their journals.

mod read;
mod write;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use wa_activity::{EventMaker, git};
use wa_common::files::{real_or_given, slashed};
use wa_runtime::EventKind;

use crate::replay::Outcome;
pub(crate) use read::{UnreadLines, files_below, files_in, read};
pub(crate) use write::JournalWriter;

const FORMAT: u32 = 1;

pub(crate) fn folder(home: &Path) -> PathBuf {
    home.join("journal")
}

/// How the journal names the project that `folder` belongs to. All worktrees share one name, so
/// that their work is still counted after they are removed.
pub(crate) fn project_of(folder: &Path) -> String {
    let real = real_or_given(folder);
    let root = EventMaker::new(&real).prompt("").project;
    let root = root.map_or(real, PathBuf::from);
    slashed(&git::in_main_work_tree(&root).unwrap_or(root))
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum EntryKind {
    /// The hook runs the principles in `running`, and not those in `broken` or `retired`.
    Principles,
    /// A finding in a written file, which is followed.
    Finding,
    Outcome,
    /// The principle fired on an event whose findings are not followed.
    Fired,
    Blocked,
    SentBack,
    Shown,
    Failed,
    /// A kind that a later `wa` has added.
    #[default]
    #[serde(other)]
    Other,
}

/// All kinds share one flat form, which is read several times as fast as a tagged enum.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Entry<'a> {
    pub format: u32,
    /// In UTC, as RFC 3339.
    pub time: &'a str,
    /// The entry's number within its call. With the time and the conversation, it is unique.
    pub n: u32,
    #[serde(borrow)]
    pub agent: Cow<'a, str>,
    #[serde(borrow)]
    pub project: Cow<'a, str>,
    /// A hash of the conversation's id.
    pub conversation: &'a str,
    pub kind: EntryKind,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub principle: &'a str,
    /// The start of the hash of the principle's files.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub hash: &'a str,
    /// The principle's `withhold` setting, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withhold: Option<f64>,
    /// This conversation does not get the principle's advice.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub withheld: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<EventKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// Names a followed finding within its conversation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finding: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub findings: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub repeated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub running: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub broken: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub retired: Vec<String>,
}
