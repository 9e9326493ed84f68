//! The notice of the principles that could not run.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::escape::escaped;
use super::wording::{NOTICE, why_not_run, why_stopped};
use super::{AgentMessage, NotRun, PrincipleResult, WhyNotRun};

/// The principles that a context was told about, by their ids.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Noticed {
    /// The hash that each had when its verdict was unknown.
    stopped: BTreeMap<String, String>,
    not_built: BTreeSet<String>,
    not_reached: BTreeSet<String>,
}

struct NoticeLine {
    id: String,
    reason: String,
}

#[derive(Default)]
pub(super) struct Notice {
    lines: Vec<NoticeLine>,
}

impl Notice {
    pub(super) fn add_said(&mut self, said: &PrincipleResult<'_>, noticed: &mut Noticed) {
        // The principle builds, so it is news if it breaks once more.
        noticed.not_built.remove(said.id);
        let Some(stop) = &said.judgement.stop else {
            return;
        };
        let (id, hash) = (said.id.to_owned(), said.hash.to_owned());
        if noticed.stopped.insert(id, hash).as_deref() != Some(said.hash) {
            self.add(said.id, why_stopped(stop));
        }
    }

    pub(super) fn add_not_run(&mut self, not_run: &NotRun<'_>, noticed: &mut Noticed) {
        let ids = match not_run.why {
            WhyNotRun::DoesNotBuild => &mut noticed.not_built,
            WhyNotRun::NotReached => &mut noticed.not_reached,
        };
        if ids.insert(not_run.id.to_owned()) {
            self.add(not_run.id, why_not_run(not_run.why).to_owned());
        }
    }

    fn add(&mut self, id: &str, reason: String) {
        if self.lines.iter().all(|line| line.id != id) {
            let id = id.to_owned();
            self.lines.push(NoticeLine { id, reason });
        }
    }

    /// None when there is nothing new to tell.
    pub(super) fn write(self, told: &mut AgentMessage) -> Option<String> {
        if self.lines.is_empty() {
            return None;
        }
        let mut notice = format!("<wellactually-notice>\n{NOTICE}\n");
        for NoticeLine { id, reason } in &self.lines {
            // A principle that does not build may have any folder name for its id.
            let line = format!("- local/{}: {reason}\n", escaped(id));
            told.count(id, &line);
            notice += &line;
        }
        Some(notice + "</wellactually-notice>")
    }
}
