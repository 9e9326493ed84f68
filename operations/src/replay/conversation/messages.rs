//! From the events of one action to the one message that the agent gets for it.

use std::collections::{BTreeMap, BTreeSet};

use wa_runtime::message::{EventResults, MessageDraft, NotRun, Purpose, WhyNotRun};
use wa_runtime::{EventKind, Verdict};

use super::{Replay, Replayed};
use crate::replay::enforce::is_withheld;
use crate::replay::outcomes::Unfixed;
use crate::replay::{Fact, JudgedEvent, Record, Run};

/// The action whose events are coming in.
pub(super) struct OpenAction {
    /// Its number in a transcript.
    pub(super) number: Option<usize>,
    /// The subagent that acts.
    agent: Option<String>,
    draft: MessageDraft,
    purpose: Purpose,
    is_end_of_turn: bool,
    /// The principles that fired, also those whose advice is withheld.
    fired: BTreeSet<usize>,
}

impl Replay<'_> {
    /// Adds the event to its action's message, and returns the message that it would get alone.
    pub(super) fn tell(&mut self, judged: &mut JudgedEvent, unfixed: &[Unfixed]) -> Option<String> {
        let occurrence = &judged.occurrence;
        let kind = occurrence.event.kind();
        let is_end_of_turn = kind == EventKind::Stop;
        // The hook never sends a subagent back.
        if is_end_of_turn && (self.state.was_sent_back || occurrence.agent.is_some()) {
            for run in &mut judged.runs {
                run.purpose = Purpose::Advise;
            }
            return None;
        }
        let principles = self.runner.principles;
        let mut runs = self.runs_to_tell(&judged.runs);
        // Most events of a transcript end here, without the cost of a draft.
        if runs.is_empty() && unfixed.is_empty() && self.live.is_none() {
            return None;
        }
        let has_fired = |run: &&&Run| run.judgement.verdict == Verdict::Fired;
        let fired = Vec::from_iter(runs.iter().filter(has_fired).map(|run| run.principle));
        runs.retain(|run| !self.is_withheld(run.principle));

        let mut parts = Vec::new();
        let mut enforcing = BTreeMap::new();
        for alike in runs.chunk_by(|one, next| one.purpose == next.purpose) {
            let results = alike
                .iter()
                .map(|run| principles[run.principle].result(&run.judgement));
            parts.push(EventResults {
                event: &occurrence.event,
                purpose: alike[0].purpose,
                results: results.collect(),
            });
            enforcing.extend(alike.iter().map(|run| (run.principle, run.purpose)));
        }
        for file in unfixed {
            parts.push(EventResults {
                event: &file.event,
                purpose: Purpose::SendBack,
                results: vec![principles[file.principle].result(&file.judgement)],
            });
            enforcing.insert(file.principle, Purpose::SendBack);
        }
        for (principle, purpose) in enforcing {
            let fact = match purpose {
                Purpose::Advise => continue,
                Purpose::SendBack => Fact::SentBack,
                Purpose::Ask | Purpose::Block => Fact::Blocked(kind),
            };
            self.add_records(vec![Record { principle, fact }]);
        }

        let action = self.action.get_or_insert_with(|| OpenAction {
            number: occurrence.origin.as_ref().map(|origin| origin.action),
            agent: occurrence.agent.clone(),
            draft: self.state.shown.draft(occurrence.agent.as_deref()),
            purpose: Purpose::Advise,
            is_end_of_turn,
            fired: BTreeSet::new(),
        });
        action.fired.extend(fired);
        let strictest = parts.iter().map(|part| part.purpose).max();
        action.purpose = action.purpose.max(strictest.unwrap_or_default());
        for index in &judged.not_reached {
            action.draft.add_not_run(&NotRun {
                id: principles[*index].id(),
                why: WhyNotRun::NotReached,
            });
        }
        let message = action.draft.add(&parts);
        message.filter(|_| !is_end_of_turn || action.purpose == Purpose::SendBack)
    }

    /// The runs that have something to say, the strictest first.
    fn runs_to_tell<'r>(&self, all: &'r [Run]) -> Vec<&'r Run> {
        let counts = |run: &&Run| !self.runner.principles[run.principle].is_for_comparison;
        let mut runs: Vec<&Run> = all.iter().filter(counts).collect();
        // A blocked action does not happen, so there is nothing else to say about it.
        let is_blocked = runs.iter().any(|run| run.purpose == Purpose::Block);
        runs.retain(|run| match is_blocked {
            true => run.purpose == Purpose::Block,
            false => run.judgement.verdict != Verdict::Quiet,
        });
        runs.sort_by_key(|run| std::cmp::Reverse(run.purpose));
        runs
    }

    /// Gives the message for the events since the last one, if there is anything to say.
    pub(crate) fn end_action(&mut self) {
        let Some(mut action) = self.action.take() else {
            return;
        };
        let principles = self.runner.principles;
        let can_hear = self.live.as_ref().is_none_or(|live| live.can_hear);
        // At the end of a turn, the agent reads nothing unless it is sent back.
        let is_heard = action.purpose != Purpose::Advise || (can_hear && !action.is_end_of_turn);
        if !is_heard {
            return;
        }
        if let Some(live) = &mut self.live {
            for loaded in principles {
                action.draft.mark_built(loaded.id());
            }
            for not_run in &live.not_run {
                action.draft.add_not_run(not_run);
            }
            if let Some(remark) = live.remark.take() {
                action.draft.add_remark(remark);
            }
        }
        let message = match action.purpose {
            // A question goes to the user, so nothing in it counts as shown to the agent.
            Purpose::Ask => self.state.shown.clone().finish(action.draft),
            _ => self.state.shown.finish(action.draft),
        };
        self.state.was_sent_back |= action.purpose == Purpose::SendBack;
        let context = action.agent.unwrap_or_default();
        for loaded in action.fired.iter().map(|index| &principles[*index]) {
            let advised = self.state.advised.entry(context.clone()).or_default();
            advised.insert(loaded.id().to_owned(), loaded.hash().to_owned());
        }
        for (id, bytes) in message.bytes {
            if let Some(principle) = principles.iter().position(|loaded| loaded.id() == id) {
                let fact = Fact::Shown(bytes);
                self.add_records(vec![Record { principle, fact }]);
            }
        }
        if let Some(text) = message.text {
            let purpose = action.purpose;
            self.results.push(Replayed::Message { text, purpose });
        }
    }

    pub(crate) fn is_withheld(&self, principle: usize) -> bool {
        let info = &self.runner.principles[principle].info;
        let conversation = self.live.as_ref().and_then(|live| live.conversation);
        conversation.is_some_and(|id| is_withheld(&info.policy, &info.id, id))
    }
}
