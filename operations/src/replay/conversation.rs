//! From judged events to actions, and from actions to the messages that the agent gets.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wa_activity::{Occurrence, Origin, ParseProblem, Skipped};
use wa_runtime::message::{
    self, EventResults, MessageDraft, NotRun, PrincipleResult, Purpose, WhyNotRun,
};
use wa_runtime::{EventKind, Verdict};

use super::enforce::is_withheld;
use super::outcomes::{Checker, FollowedFiles, Unfixed};
use super::run::{JudgedStep, Memories};
use super::{Fact, Grouping, JudgedEvent, LeadUp, Record, Runner};

/// All that one action of a conversation leaves for the next.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ConversationState {
    #[serde(flatten)]
    shown: message::Conversation,
    /// The id and the hash of each principle whose advice a context has had, or would have had if
    /// it were not withheld. The main agent's name is empty.
    advised: BTreeMap<String, BTreeMap<String, String>>,
    followed: FollowedFiles,
    /// The agent has had its one extra turn since the user's last prompt.
    pub(crate) was_sent_back: bool,
    /// The hook stores each in a file of its own, so that damage to one spares the others.
    #[serde(skip)]
    pub(crate) memories: Memories,
}

impl ConversationState {
    /// Every context forgets what it was told. Memory and open findings stay.
    pub(crate) fn compact(&mut self) {
        self.shown.compact();
        self.advised.clear();
    }
}

/// What is different beside a live agent.
pub(crate) struct Live<'a> {
    /// The conversation's id, which decides whose advice is withheld.
    pub(crate) conversation: Option<&'a str>,
    /// Advice would reach the model at this moment. Only then does it count as shown.
    pub(crate) can_hear: bool,
    /// The principles that another setting has run on this action already.
    pub(crate) handled: BTreeSet<String>,
    pub(crate) not_run: Vec<NotRun<'a>>,
    /// A sentence for the user, which goes into the notice.
    pub(crate) remark: Option<String>,
}

/// What a replay hands to the command that consumes it.
pub(crate) enum Replayed {
    /// The events from here on belong to the conversation of this transcript.
    ConversationStart(Arc<str>),
    Event(Box<JudgedEvent>),
    /// The output of a failed command, which this agent hands to no detector.
    HiddenOutput(Box<JudgedEvent>),
    Skipped(Skipped),
    ParseProblem(ParseProblem),
    /// A step that leaves nothing to show: a compaction, or a file that did not change.
    Nothing,
    Record(Record),
    /// What the agent gets for the events since the last message.
    Message {
        text: String,
        purpose: Purpose,
    },
}

/// The action whose events are coming in.
struct OpenAction {
    /// Its number in a transcript.
    number: Option<usize>,
    /// The subagent that acts.
    agent: Option<String>,
    draft: MessageDraft,
    purpose: Purpose,
    is_end_of_turn: bool,
    fired: BTreeSet<usize>,
}

pub(crate) struct Replay<'a> {
    runner: Runner<'a>,
    grouping: Grouping,
    live: Option<Live<'a>>,
    pub(crate) state: ConversationState,
    /// The name of the recorded conversation that is being played.
    recorded: Option<Arc<str>>,
    lead_up: Arc<LeadUp>,
    action: Option<OpenAction>,
    results: Vec<Replayed>,
}

impl<'a> Replay<'a> {
    pub(super) fn new(runner: Runner<'a>, grouping: Grouping) -> Self {
        Self {
            runner,
            grouping,
            live: None,
            state: ConversationState::default(),
            recorded: None,
            lead_up: Arc::default(),
            action: None,
            results: Vec::new(),
        }
    }

    /// Plays one action of a live conversation. It ends with [`Self::end_action`].
    pub(crate) fn live(runner: Runner<'a>, state: ConversationState, live: Live<'a>) -> Self {
        Self {
            state,
            live: Some(live),
            ..Self::new(runner, Grouping::OneAction)
        }
    }

    /// Goes on in the middle of a transcript.
    pub(super) fn start_at(&mut self, (lead_up, memories): (LeadUp, Memories)) {
        self.lead_up = Arc::new(lead_up);
        self.state.memories = memories;
    }

    /// What has come of the steps since the last call.
    pub(crate) fn take_results(&mut self) -> impl Iterator<Item = Replayed> {
        self.results.drain(..)
    }

    pub(crate) fn add(&mut self, step: JudgedStep) {
        match step {
            JudgedStep::Event(judged) => self.add_event(judged),
            JudgedStep::HiddenOutput(mut judged) => {
                self.enter(judged.occurrence.origin.as_ref());
                let mut unchanged_memories = self.state.memories.clone();
                self.runner
                    .run_waiting(&mut judged, &mut unchanged_memories);
                self.results.push(Replayed::HiddenOutput(judged));
            }
            JudgedStep::Compaction => {
                self.end_action();
                self.state.compact();
                self.results.push(Replayed::Nothing);
            }
            JudgedStep::Skipped(skipped) => {
                if skipped.origin.is_some() {
                    self.enter(skipped.origin.as_ref());
                }
                if let Some(path) = &skipped.path {
                    let mut records = Vec::new();
                    let followed = &mut self.state.followed;
                    followed.lose(path, self.runner.principles, &mut records);
                    self.add_records(records);
                }
                self.results.push(Replayed::Skipped(skipped));
            }
            JudgedStep::ParseProblem(problem) => self.results.push(Replayed::ParseProblem(problem)),
            JudgedStep::Unchanged => self.results.push(Replayed::Nothing),
        }
    }

    pub(super) fn end_conversation(&mut self) {
        self.end_action();
        self.state = ConversationState::default();
        self.lead_up = Arc::default();
    }

    /// Ends the action and the conversation so far, if `origin` lies outside them.
    fn enter(&mut self, origin: Option<&Origin>) {
        let Some(origin) = origin else {
            return;
        };
        let is_whole_transcript = self.grouping == Grouping::Conversation;
        if is_whole_transcript && self.recorded.as_ref() != Some(&origin.conversation) {
            self.end_conversation();
            self.recorded = Some(origin.conversation.clone());
            let start = Replayed::ConversationStart(origin.conversation.clone());
            self.results.push(start);
        }
        let open = self.action.as_ref();
        if open.is_some_and(|action| action.number != Some(origin.action)) {
            self.end_action();
        }
    }

    fn add_event(&mut self, mut judged: Box<JudgedEvent>) {
        if self.grouping == Grouping::Unrelated {
            self.runner.run_waiting(&mut judged, &mut Memories::new());
            self.results.push(Replayed::Event(judged));
            return;
        }
        let is_recorded = judged.occurrence.origin.is_some();
        self.enter(judged.occurrence.origin.as_ref());
        if let Some(live) = &self.live {
            let principles = self.runner.principles;
            judged.drop_principles(|index| live.handled.contains(principles[index].id()));
        }
        self.runner
            .run_waiting(&mut judged, &mut self.state.memories);
        let occurrence = &judged.occurrence;
        if is_recorded {
            if judged
                .runs
                .iter()
                .any(|run| run.judgement.verdict != Verdict::Quiet)
            {
                judged.lead_up = Some(self.lead_up.clone());
            }
            Arc::make_mut(&mut self.lead_up).add(&occurrence.event);
        }
        // The hook knows better than an event whether a prompt is the user's.
        let is_prompt = occurrence.event.kind() == EventKind::Prompt && occurrence.agent.is_none();
        if is_prompt && self.live.is_none() {
            self.state.was_sent_back = false;
        }

        let unfixed = self.follow_findings(&judged);
        judged.message = self.tell(&mut judged, &unfixed);
        self.results.push(Replayed::Event(judged));
        if self.grouping == Grouping::Conversation && !is_recorded {
            self.end_action();
        }
    }

    /// Records the event's findings and what it does to earlier ones. At the end of a turn, it
    /// returns those of enforced principles that are still there.
    fn follow_findings(&mut self, judged: &JudgedEvent) -> Vec<Unfixed> {
        let occurrence = &judged.occurrence;
        let kind = occurrence.event.kind();
        let mut checker = Checker {
            runner: &self.runner,
            memories: &self.state.memories,
            project: occurrence.project(),
            passed_over: self.live.as_ref().map(|live| &live.handled),
            records: Vec::new(),
        };
        let followed = &mut self.state.followed;
        followed.check_event(&occurrence.event, &mut checker);
        let mut unfixed = Vec::new();
        if kind == EventKind::Stop {
            unfixed = followed.check_all(self.live.is_some(), &mut checker);
        }

        let advised = self.state.advised.get(context_of(occurrence));
        for run in &judged.runs {
            let loaded = &self.runner.principles[run.principle];
            if loaded.is_for_comparison {
                continue;
            }
            let others = followed.add_findings(&occurrence.event, run, &mut checker);
            let fact = match others.first() {
                Some(first) => Fact::Fired {
                    event: kind,
                    path: occurrence.event.path().map(str::to_owned),
                    line: first.line.filter(|_| occurrence.event.file().is_some()),
                    findings: others.len(),
                    is_repeat: advised
                        .and_then(|hashes| hashes.get(loaded.id()))
                        .is_some_and(|hash| hash == loaded.hash()),
                },
                None if run.judgement.verdict == Verdict::Unknown => Fact::Failed(kind),
                None => continue,
            };
            checker.record(run.principle, fact);
        }
        for index in &judged.not_reached {
            checker.record(*index, Fact::Failed(kind));
        }
        let records = checker.records;
        self.add_records(records);
        unfixed
    }

    /// Adds the event to its action's message, and returns the message that it would get alone.
    fn tell(&mut self, judged: &mut JudgedEvent, unfixed: &[Unfixed]) -> Option<String> {
        let principles = self.runner.principles;
        let occurrence = &judged.occurrence;
        let is_end_of_turn = occurrence.event.kind() == EventKind::Stop;
        if is_end_of_turn && self.state.was_sent_back {
            for run in &mut judged.runs {
                run.purpose = Purpose::Advise;
            }
            return None;
        }
        let mut fired = BTreeSet::new();
        let mut by_purpose: BTreeMap<Purpose, Vec<PrincipleResult<'_>>> = BTreeMap::new();
        let mut records = Vec::new();
        for run in &judged.runs {
            let loaded = &principles[run.principle];
            if run.judgement.verdict == Verdict::Quiet || loaded.is_for_comparison {
                continue;
            }
            if run.judgement.verdict == Verdict::Fired {
                fired.insert(run.principle);
            }
            if self.is_withheld(run.principle) {
                continue;
            }
            let results = by_purpose.entry(run.purpose).or_default();
            results.push(loaded.result(&run.judgement));
            match run.purpose {
                Purpose::Advise => {}
                Purpose::SendBack => records.push((run.principle, Fact::SentBack)),
                Purpose::Ask | Purpose::Block => {
                    records.push((run.principle, Fact::Blocked(occurrence.event.kind())));
                }
            }
        }
        // A blocked action does not happen, so there is nothing else to say about it.
        if by_purpose.contains_key(&Purpose::Block) {
            by_purpose.retain(|purpose, _| *purpose == Purpose::Block);
            let is_blocking = |index: &usize| {
                let mut runs = judged.runs.iter();
                runs.any(|run| run.principle == *index && run.purpose == Purpose::Block)
            };
            fired.retain(is_blocking);
            records.retain(|(index, _)| is_blocking(index));
        }
        let mut parts = Vec::new();
        for (purpose, results) in by_purpose.into_iter().rev() {
            parts.push(EventResults {
                event: &occurrence.event,
                purpose,
                results,
            });
        }
        let mut sent_back_by = BTreeSet::new();
        for file in unfixed {
            parts.push(EventResults {
                event: &file.event,
                purpose: Purpose::SendBack,
                results: vec![principles[file.principle].result(&file.judgement)],
            });
            sent_back_by.insert(file.principle);
        }
        records.extend(
            sent_back_by
                .into_iter()
                .map(|index| (index, Fact::SentBack)),
        );
        let record = |(principle, fact)| Record { principle, fact };
        self.add_records(records.into_iter().map(record).collect());
        // Most events of a transcript end here, without the cost of a draft.
        if parts.is_empty() && fired.is_empty() && self.live.is_none() {
            return None;
        }

        let action = self.action.get_or_insert_with(|| OpenAction {
            number: occurrence.origin.as_ref().map(|origin| origin.action),
            agent: occurrence.agent.clone(),
            draft: self.state.shown.draft(occurrence.agent.as_deref()),
            purpose: Purpose::Advise,
            is_end_of_turn,
            fired: BTreeSet::new(),
        });
        action.fired.append(&mut fired);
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
        let message = self.state.shown.finish(action.draft);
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

    fn add_records(&mut self, records: Vec<Record>) {
        self.results
            .extend(records.into_iter().map(Replayed::Record));
    }
}

fn context_of(occurrence: &Occurrence) -> &str {
    occurrence.agent.as_deref().unwrap_or_default()
}
