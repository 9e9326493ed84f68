//! The answer to one action: its events are replayed on top of the conversation's stored state.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use wa_activity::agents::{Answer, Moment, Payload};
use wa_activity::{Activity, PendingStep, Step};
use wa_runtime::Verdict;
use wa_runtime::message::{NotRun, Purpose, WhyNotRun};

use super::DetectorRemark;
use super::duplicates::{Handled, RecentActions};
use super::state::{DamagedMemory, StateFolder, hashed};
use crate::journal::JournalWriter;
use crate::replay::{
    ConversationState, Deadline, JudgedEvent, JudgedStep, Live, LoadedPrinciples, Replay, Replayed,
    Runner,
};

/// The detectors of one call start within this time, however many files a command has changed.
/// Those with memory run last, and get it anew: an event that they miss would be lost for good.
const MAX_DETECTORS_TIME: Duration = Duration::from_secs(3);

/// What the calls of one conversation hand on to each other.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct HookState {
    #[serde(flatten)]
    conversation: ConversationState,
    recent: RecentActions,
    /// For each setting, a hash of the principles that the journal knows it to run.
    journaled: BTreeMap<String, String>,
    /// The sentences for the user, and whether a notice has had each. One waits until the agent
    /// reads a message.
    remarks: BTreeMap<String, bool>,
    /// The principles whose memory was damaged, until the agent has read that.
    damaged_memories: BTreeSet<String>,
}

pub(super) struct Responder<'a> {
    pub payload: &'a Payload,
    pub loaded: &'a LoadedPrinciples,
    pub setting: &'a str,
    /// None without a session id, and when the state's folder cannot be made.
    pub state: Option<&'a StateFolder>,
    pub journal: Option<&'a mut JournalWriter>,
}

pub(super) struct Response {
    pub answer: Option<Answer>,
    pub remarks: Vec<DetectorRemark>,
    /// Whether the state was kept.
    pub saved: io::Result<()>,
}

/// Lets every context of the conversation forget what it was shown.
pub(super) fn compact(state: &StateFolder) -> io::Result<()> {
    let lock = state.lock();
    let mut progress: HookState = state.progress();
    progress.conversation.compact();
    progress.recent = RecentActions::default();
    state.save_progress(&progress).and(lock.map(drop))
}

impl<'a> Responder<'a> {
    /// `remark` is a sentence for the user.
    pub fn respond(mut self, steps: Vec<Step>, remark: Option<String>) -> Response {
        // What needs no state runs before the lock is taken, so that calls can overlap.
        let mut judged_steps = Vec::new();
        let activity = Activity::new(steps.into_iter().map(PendingStep::ready));
        self.runner().for_each(activity, |step| {
            judged_steps.push(step);
            ControlFlow::Continue(())
        });

        let lock = self.state.map(StateFolder::lock).transpose();
        let (before, damaged_memories) = self.read_progress();
        let mut progress = before.clone();
        progress.damaged_memories.extend(damaged_memories);
        for remark in remark
            .into_iter()
            .chain(self.loaded.remark.map(str::to_owned))
        {
            progress.remarks.entry(remark).or_default();
        }
        let mut response = self.replay(judged_steps, &mut progress);
        response.saved = self.save(&before, &progress).and(lock.map(drop));
        // An extra turn that is not saved would be given again at every stop, without end.
        if self.state.is_none() || response.saved.is_err() {
            let answer = &mut response.answer;
            answer.take_if(|answer| matches!(answer, Answer::SendBack(_)));
        }
        response
    }

    /// A runner whose time starts now.
    fn runner(&self) -> Runner<'a> {
        Runner {
            deadline: Some(Deadline(Instant::now() + MAX_DETECTORS_TIME)),
            ..Runner::new(&self.loaded.principles)
        }
    }

    /// The stored progress with the memories, and the principles whose memory was damaged.
    fn read_progress(&self) -> (HookState, Vec<String>) {
        let mut damaged = Vec::new();
        let Some(state) = self.state else {
            return (HookState::default(), damaged);
        };
        let mut progress: HookState = state.progress();
        for loaded in self
            .loaded
            .principles
            .iter()
            .filter(|one| one.uses_memory())
        {
            let id = loaded.id();
            let memory = state.memory(id).unwrap_or_else(|DamagedMemory| {
                damaged.push(id.to_owned());
                Default::default()
            });
            progress.conversation.memories.insert(id.to_owned(), memory);
        }
        (progress, damaged)
    }

    fn replay(&mut self, steps: Vec<JudgedStep>, progress: &mut HookState) -> Response {
        let payload = self.payload;
        self.journal_principles(progress);
        let damaged = progress.damaged_memories.clone();
        let mut not_run = self.loaded.not_run();
        let why = WhyNotRun::MemoryDamaged;
        not_run.extend(damaged.iter().map(|id| NotRun { id, why }));
        let untold = progress.remarks.iter_mut().find(|(_, is_told)| !**is_told);
        let counted = progress.recent.handled(payload, self.setting);
        let live = Live {
            conversation: payload.conversation.as_deref(),
            can_hear: payload.can_hear(),
            can_ask: payload.agent.can_ask(),
            was_sent_back: matches!(
                payload.moment,
                Moment::Stop {
                    was_sent_back: true,
                    ..
                }
            ),
            handled: self.not_to_run_again(&counted),
            not_run,
            remark: untold.as_ref().map(|(remark, _)| remark.to_string()),
        };
        let conversation = std::mem::take(&mut progress.conversation);
        let mut replay = Replay::live(self.runner(), conversation, live);
        steps.into_iter().for_each(|step| replay.add(step));
        replay.end_action();

        let mut response = Response {
            answer: None,
            remarks: Vec::new(),
            saved: Ok(()),
        };
        let mut handled = Handled::default();
        for replayed in Vec::from_iter(replay.take_results()) {
            match replayed {
                Replayed::Event(judged) => {
                    self.add_effects(&judged, &mut handled);
                    self.add_remarks(&judged, &mut response.remarks);
                }
                Replayed::Record(record) => {
                    let loaded = &self.loaded.principles[record.principle];
                    if let Some(journal) = &mut self.journal
                        && !counted.principles.contains(loaded.id())
                    {
                        journal.add(loaded, replay.is_withheld(record.principle), record.fact);
                    }
                }
                Replayed::Message { text, purpose } => {
                    response.answer = Some(match purpose {
                        Purpose::Advise => Answer::Advice(text),
                        Purpose::SendBack => Answer::SendBack(text),
                        Purpose::Ask => Answer::Ask(text),
                        Purpose::Block => Answer::Block(text),
                    });
                }
                _ => {}
            }
        }
        // A question goes to the user, and the agent may never read it.
        if !matches!(response.answer, None | Some(Answer::Ask(_))) {
            progress.damaged_memories.clear();
            if let Some((_, is_told)) = untold {
                *is_told = true;
            }
        }
        progress.conversation = replay.state;
        progress.recent.add(payload, self.setting, handled);
        response
    }

    /// Of the principles that another setting has run on this action, those to leave out. One that
    /// can stop the action runs again, so that each setting gives the same decision, unless its
    /// memory would then count the action twice.
    fn not_to_run_again(&self, counted: &Handled) -> BTreeSet<String> {
        let mut ids = counted.principles.clone();
        if matches!(self.payload.moment, Moment::BeforeTool(_)) {
            let enforced = self.loaded.principles.iter();
            for loaded in enforced.filter(|one| one.info.policy.enforce.is_some()) {
                ids.remove(loaded.id());
            }
        }
        &ids | &counted.with_new_memory
    }

    /// Adds the principles whose run on this event another setting must not count again.
    fn add_effects(&self, judged: &JudgedEvent, handled: &mut Handled) {
        for run in &judged.runs {
            let id = self.loaded.principles[run.principle].id();
            let has_new_memory = run.judgement.memory.is_some();
            if has_new_memory {
                handled.with_new_memory.insert(id.to_owned());
            }
            if has_new_memory || run.judgement.verdict != Verdict::Quiet {
                handled.principles.insert(id.to_owned());
            }
        }
    }

    /// Adds what detectors logged or threw, from the first such run of each.
    fn add_remarks(&self, judged: &JudgedEvent, remarks: &mut Vec<DetectorRemark>) {
        for run in &judged.runs {
            let (loaded, judgement) = (&self.loaded.principles[run.principle], &run.judgement);
            let has_nothing_to_say = judgement.stop.is_none() && judgement.logs.lines.is_empty();
            if has_nothing_to_say || remarks.iter().any(|remark| remark.id == loaded.id()) {
                continue;
            }
            remarks.push(DetectorRemark {
                id: loaded.id().to_owned(),
                logged: judgement.logs.lines.clone(),
                failure: judgement.stop.as_ref().map(|stop| loaded.failure(stop)),
            });
        }
    }

    /// Tells the journal which principles run, whenever that changes, so that a report can name one
    /// that never fired.
    fn journal_principles(&mut self, progress: &mut HookState) {
        let Some(journal) = &mut self.journal else {
            return;
        };
        let mut with_detector = self.loaded.principles.clone();
        with_detector.retain(|loaded| !loaded.info.events.is_empty());
        let running: Vec<&str> = with_detector.iter().map(|loaded| loaded.id()).collect();
        let broken: Vec<&str> = self.loaded.broken.iter().map(|one| &*one.id).collect();
        let retired: Vec<&str> = self.loaded.retired.iter().map(String::as_str).collect();
        let hash = hashed(&format!("{running:?} {broken:?} {retired:?}"));
        let earlier = progress.journaled.insert(self.setting.into(), hash.clone());
        if earlier != Some(hash) {
            journal.add_principles(&running, &broken, &retired);
        }
    }

    /// Memory goes first, so that a killed call at worst repeats advice.
    fn save(&self, before: &HookState, after: &HookState) -> io::Result<()> {
        let Some(state) = self.state else {
            return Ok(());
        };
        for (id, memory) in &after.conversation.memories {
            if before.conversation.memories.get(id) != Some(memory) {
                state.save_memory(id, memory)?;
            }
        }
        if before != after {
            state.save_progress(after)?;
        }
        Ok(())
    }
}
