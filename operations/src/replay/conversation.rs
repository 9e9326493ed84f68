//! From judged events to the actions of a conversation, with its memory and its outcomes.

mod messages;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wa_activity::{Occurrence, Origin, ParseProblem, Skipped};
use wa_runtime::message::{self, NotRun, Purpose};
use wa_runtime::{EventKind, Verdict};

use super::outcomes::{Checker, FollowedFiles, Unfixed};
use super::run::{JudgedStep, Memories};
use super::{Fact, Grouping, JudgedEvent, LeadUp, Record, Runner};
use messages::OpenAction;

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
    was_sent_back: bool,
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

/// What a replay needs to know when the hook runs it, beside a live agent.
pub(crate) struct Live<'a> {
    /// The conversation's id, which decides whose advice is withheld.
    pub(crate) conversation: Option<&'a str>,
    /// Advice would reach the model at this moment. Only then does it count as shown.
    pub(crate) can_hear: bool,
    /// The agent can ask its user about an action. Where it cannot, the action is blocked.
    pub(crate) can_ask: bool,
    /// The agent says that it is in an extra turn, which another tool's hook may have given.
    pub(crate) was_sent_back: bool,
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
    pub(crate) fn live(runner: Runner<'a>, mut state: ConversationState, live: Live<'a>) -> Self {
        state.was_sent_back |= live.was_sent_back;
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
                self.enter(skipped.origin.as_ref());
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
        if self.live.as_ref().is_some_and(|live| !live.can_ask) {
            for run in judged
                .runs
                .iter_mut()
                .filter(|run| run.purpose == Purpose::Ask)
            {
                run.purpose = Purpose::Block;
            }
        }
        let occurrence = &judged.occurrence;
        if is_recorded {
            if judged
                .runs
                .iter()
                .any(|run| run.judgement.verdict != Verdict::Quiet)
            {
                judged.lead_up = Some(self.lead_up.clone());
            }
            Arc::make_mut(&mut self.lead_up).add(occurrence);
        }
        if occurrence.is_prompt_of_user() {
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
            latest: (&occurrence.event, &judged.runs),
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

    fn add_records(&mut self, records: Vec<Record>) {
        self.results
            .extend(records.into_iter().map(Replayed::Record));
    }
}

fn context_of(occurrence: &Occurrence) -> &str {
    occurrence.agent.as_deref().unwrap_or_default()
}
