//! The notice of the principles that could not run.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use wa_common::text::{counted, shorten};

use super::escape::escaped_line;
use super::wording::{NOTICE, NOTICE_OF_OTHER_TROUBLE, why_not_run, why_stopped};
use super::{AgentMessage, NotRun, PrincipleResult, WhyNotRun};

/// The list stops here, so that the notice leaves most of a message to the advice.
const MAX_LIST_BYTES: usize = 2_500;
const MAX_REMARK_LENGTH: usize = 500;
/// Room for the line that counts the principles which the list leaves out.
const COUNT_LINE_BYTES: usize = 32;

/// The principles that a context was told about, by their ids.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct NotifiedPrinciples {
    /// The hash that each had when its verdict was unknown.
    stopped: BTreeMap<String, String>,
    not_built: BTreeSet<String>,
    not_reached: BTreeSet<String>,
    same_id: BTreeSet<String>,
}

impl NotifiedPrinciples {
    /// It is news if the principle breaks once more.
    pub(super) fn mark_built(&mut self, id: &str) {
        self.not_built.remove(id);
    }

    fn forget(&mut self, id: &str) {
        self.stopped.remove(id);
        self.not_built.remove(id);
        self.not_reached.remove(id);
        self.same_id.remove(id);
    }
}

struct NoticeLine {
    id: String,
    reason: String,
}

#[derive(Default)]
pub(super) struct Notice {
    lines: Vec<NoticeLine>,
    /// A sentence for the user that is about no single principle.
    pub(super) remark: Option<String>,
}

impl Notice {
    pub(super) fn add_result(
        &mut self,
        result: &PrincipleResult<'_>,
        noticed: &mut NotifiedPrinciples,
    ) {
        let Some(stop) = &result.judgement.stop else {
            return;
        };
        let (id, hash) = (result.id.to_owned(), result.hash.to_owned());
        if noticed.stopped.insert(id, hash).as_deref() != Some(result.hash) {
            self.add(result.id, why_stopped(stop));
        }
    }

    pub(super) fn add_not_run(&mut self, not_run: &NotRun<'_>, noticed: &mut NotifiedPrinciples) {
        let id = not_run.id.to_owned();
        let is_news = match not_run.why {
            WhyNotRun::DoesNotBuild => noticed.not_built.insert(id),
            WhyNotRun::NotReached => noticed.not_reached.insert(id),
            WhyNotRun::SameId => noticed.same_id.insert(id),
            WhyNotRun::MemoryDamaged => true,
        };
        if is_news {
            self.add(not_run.id, why_not_run(not_run.why).to_owned());
        }
    }

    fn add(&mut self, id: &str, reason: String) {
        if self.lines.iter().all(|line| line.id != id) {
            let id = id.to_owned();
            self.lines.push(NoticeLine { id, reason });
        }
    }

    /// None when there is nothing new to tell. The first principle is always named. Those for
    /// which the block leaves no `room` leave `noticed`, so that a later message names them.
    pub(super) fn write(
        self,
        room: usize,
        noticed: &mut NotifiedPrinciples,
        message: &mut AgentMessage,
    ) -> Option<String> {
        let heading = match (&self.lines[..], &self.remark) {
            ([], None) => return None,
            ([], Some(_)) => NOTICE_OF_OTHER_TROUBLE,
            _ => NOTICE,
        };
        let start = format!("<wellactually-notice>\n{heading}\n");
        let mut end = String::new();
        if let Some(remark) = &self.remark {
            end = format!("{}\n", escaped_line(&shorten(remark, MAX_REMARK_LENGTH)));
        }
        end += "</wellactually-notice>";
        let room = room.saturating_sub(start.len() + COUNT_LINE_BYTES + end.len());
        let mut list = String::new();
        for (index, NoticeLine { id, reason }) in self.lines.iter().enumerate() {
            // A principle that does not build may have any folder name for its id.
            let line = format!("- local/{}: {reason}\n", escaped_line(id));
            let lacks_room = index > 0 && list.len() + line.len() > room;
            if lacks_room {
                for waiting in &self.lines[index..] {
                    noticed.forget(&waiting.id);
                }
            }
            if lacks_room || list.len() > MAX_LIST_BYTES {
                let more = counted(self.lines.len() - index, "more principle");
                list += &format!("- {more}\n");
                break;
            }
            message.count(id, &line);
            list += &line;
        }
        Some(start + &list + &end)
    }
}
