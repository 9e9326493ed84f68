//! From steps to judged events: which principle gets which event, and within what time.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use wa_activity::{Activity, Occurrence, ParseProblem, PendingStep, Skipped, Step};
use wa_common::parallel;
use wa_runtime::message::Purpose;
use wa_runtime::{Detail, Event, EventFile, EventKind, Judgement, Memory, Stop, Verdict};

use super::{LeadUp, LoadedPrinciple};

/// As in the plugin: after this long, no further detector is started on an event.
const MAX_EVENT_TIME: Duration = Duration::from_millis(1_500);
/// With no more steps than this, the cores share each event's principles, and not the steps.
const FEW_STEPS: usize = 2;

/// The memory of each principle that has changed its own, by id.
pub(crate) type Memories = BTreeMap<String, Memory>;

/// When the agent cannot be kept waiting any longer.
#[derive(Clone, Copy)]
pub(crate) struct Deadline(pub(crate) Instant);

/// One principle on an event that it selects.
pub(crate) struct Run {
    /// The principle's place in the list of all.
    pub(crate) principle: usize,
    pub(crate) judgement: Judgement,
    /// What the principle remembered before the run, if it has memory.
    pub(crate) memory: Option<Memory>,
    /// What the run does to the agent, if it is heard.
    pub(crate) purpose: Purpose,
}

pub(crate) struct JudgedEvent {
    pub(crate) occurrence: Occurrence,
    /// In the order of the principles.
    pub(crate) runs: Vec<Run>,
    /// The principles for which no time was left.
    pub(super) not_reached: Vec<usize>,
    /// The principles that select the event, and have to wait for their memory.
    waiting: Vec<usize>,
    /// The event before was a write, and this is the same file again as a read.
    pub(crate) is_second_view: bool,
    pub(crate) named_line: Option<usize>,
    /// What the agent would read if this event were an action of its own.
    pub(crate) message: Option<String>,
    /// What came before, in a transcript. [`Self::lead_up_of`] adds a run's memory.
    pub(super) lead_up: Option<Arc<LeadUp>>,
}

impl JudgedEvent {
    /// Treats the event as if these principles had not selected it.
    pub(super) fn drop_principles(&mut self, is_dropped: impl Fn(usize) -> bool) {
        self.runs.retain(|run| !is_dropped(run.principle));
        self.waiting.retain(|index| !is_dropped(*index));
        self.not_reached.retain(|index| !is_dropped(*index));
    }

    /// What led to the findings of `run`. None outside a transcript.
    pub(crate) fn lead_up_of(&self, run: &Run) -> Option<LeadUp> {
        Some(LeadUp {
            memory: run.memory.clone(),
            ..LeadUp::clone(self.lead_up.as_ref()?)
        })
    }
}

pub(crate) enum JudgedStep {
    Event(Box<JudgedEvent>),
    /// The output of a failed command, which this agent hands to no detector. Its runs only show
    /// what a principle misses.
    HiddenOutput(Box<JudgedEvent>),
    Compaction,
    Skipped(Skipped),
    ParseProblem(ParseProblem),
    /// A file that turned out not to have changed.
    Unchanged,
}

#[derive(Clone, Copy)]
pub(crate) struct Runner<'a> {
    pub(crate) principles: &'a [Arc<LoadedPrinciple>],
    /// A principle with a read handler and no write handler gets each written file as a read.
    pub(crate) offers_writes_as_reads: bool,
    pub(crate) named_line: Option<usize>,
    pub(crate) deadline: Option<Deadline>,
    /// No run starts before those on earlier events have ended.
    pub(crate) is_in_order: bool,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(principles: &'a [Arc<LoadedPrinciple>]) -> Self {
        Self {
            principles,
            offers_writes_as_reads: false,
            named_line: None,
            deadline: None,
            is_in_order: false,
        }
    }

    /// Judges the steps on all cores, and gives them to `take` in their order. A principle with
    /// memory depends on the events before, so it is left for [`Self::run_waiting`].
    pub(crate) fn for_each(
        &self,
        activity: Activity,
        mut take: impl FnMut(JudgedStep) -> ControlFlow<()>,
    ) {
        let one_by_one =
            self.is_in_order || matches!(activity.size_hint(), (_, Some(..=FEW_STEPS)));
        let judge = |pending: PendingStep| self.judge_step(pending, one_by_one);
        let mut take_all = |steps: Vec<JudgedStep>| steps.into_iter().try_for_each(&mut take);
        if one_by_one {
            let _ = activity.map(judge).try_for_each(take_all);
        } else {
            parallel::for_each(activity, judge, &mut take_all);
        }
    }

    /// Runs the principles that have memory, and keeps what they change in `memories`.
    pub(super) fn run_waiting(&self, judged: &mut JudgedEvent, memories: &mut Memories) {
        let started = Instant::now();
        for index in std::mem::take(&mut judged.waiting) {
            let id = self.principles[index].id();
            let memory = memories.get(id).cloned().unwrap_or_default();
            let Some(run) = self.run(index, &judged.occurrence, Some(memory), started) else {
                judged.not_reached.push(index);
                continue;
            };
            if let Some(changed) = &run.judgement.memory {
                memories.insert(id.to_owned(), changed.clone());
            }
            judged.runs.push(run);
        }
        judged.runs.sort_by_key(|run| run.principle);
    }

    /// Runs a principle without memory once more, on an event that it has judged in part.
    pub(crate) fn run_again(&self, index: usize, occurrence: &Occurrence) -> Option<Run> {
        self.run(index, occurrence, None, Instant::now())
    }

    pub(super) fn is_late(&self) -> bool {
        self.deadline
            .is_some_and(|Deadline(end)| Instant::now() > end)
    }

    fn judge_step(&self, pending: PendingStep, is_parallel: bool) -> Vec<JudgedStep> {
        let occurrence = match pending.load() {
            Some(Step::Event(occurrence)) => occurrence,
            Some(Step::Compact { .. }) => return vec![JudgedStep::Compaction],
            Some(Step::Skipped(skipped)) => return vec![JudgedStep::Skipped(skipped)],
            Some(Step::ParseProblem(problem)) => return vec![JudgedStep::ParseProblem(problem)],
            None => return vec![JudgedStep::Unchanged],
        };
        let everyone = |_: &LoadedPrinciple| true;
        if occurrence.is_unseen() {
            let judged = self.judge(occurrence, everyone, is_parallel);
            return vec![JudgedStep::HiddenOutput(judged)];
        }
        let any = |wanted: fn(&LoadedPrinciple) -> bool| {
            self.principles.iter().any(|loaded| wanted(loaded))
        };
        let read = as_read(&occurrence.event)
            .filter(|_| self.offers_writes_as_reads && any(only_reads))
            .map(|event| occurrence.with_event(Arc::new(event)));
        let mut steps = Vec::new();
        if read.is_none() || any(|loaded| loaded.handles(EventKind::Write)) {
            let judged = self.judge(occurrence, everyone, is_parallel);
            steps.push(JudgedStep::Event(judged));
        }
        if let Some(read) = read {
            let mut judged = self.judge(read, only_reads, is_parallel);
            judged.is_second_view = !steps.is_empty();
            steps.push(JudgedStep::Event(judged));
        }
        steps
    }

    fn judge(
        &self,
        occurrence: Occurrence,
        gets_it: fn(&LoadedPrinciple) -> bool,
        is_parallel: bool,
    ) -> Box<JudgedEvent> {
        let kind = occurrence.event.kind();
        let (mut waiting, mut ready) = (Vec::new(), Vec::new());
        for (index, loaded) in self.principles.iter().enumerate() {
            if !loaded.handles(kind) || !gets_it(loaded) || !selects(loaded, &occurrence.event) {
                continue;
            }
            let list = if loaded.uses_memory() {
                &mut waiting
            } else {
                &mut ready
            };
            list.push(index);
        }
        // Enforced principles go first, so that slow advice cannot use up their time.
        ready.sort_by_key(|index| self.principles[*index].info.policy.enforce.is_none());

        let started = Instant::now();
        let run = |index: &usize| self.run(*index, &occurrence, None, started).ok_or(*index);
        let results = if is_parallel && ready.len() > 1 {
            parallel::map(&ready, run)
        } else {
            ready.iter().map(run).collect()
        };
        let (mut runs, mut not_reached) = (Vec::new(), Vec::new());
        for result in results {
            match result {
                Ok(run) => runs.push(run),
                Err(index) => not_reached.push(index),
            }
        }
        Box::new(JudgedEvent {
            occurrence,
            runs,
            not_reached,
            waiting,
            is_second_view: false,
            named_line: self.named_line,
            message: None,
            lead_up: None,
        })
    }

    /// None when no time is left. An enforced principle then counts as unknown, so that running
    /// late does not let an action through.
    fn run(
        &self,
        index: usize,
        occurrence: &Occurrence,
        memory: Option<Memory>,
        started: Instant,
    ) -> Option<Run> {
        let loaded = &self.principles[index];
        let is_enforced = loaded.info.policy.enforce.is_some();
        let is_event_late = self.deadline.is_some() && started.elapsed() > MAX_EVENT_TIME;
        if !is_enforced && (is_event_late || self.is_late()) {
            return None;
        }
        let (event, project) = (&occurrence.event, occurrence.project());
        let judgement = match &memory {
            _ if self.is_late() => Judgement {
                verdict: Verdict::Unknown,
                stop: Some(Stop::NotStarted),
                ..Judgement::unselected()
            },
            Some(memory) => loaded
                .detector()?
                .judge_with_memory(event, &project, memory),
            None => loaded.detector()?.judge(event, &project),
        };
        Some(Run {
            principle: index,
            purpose: super::enforce::purpose(&loaded.info.policy, event.kind(), &judgement),
            judgement,
            memory,
        })
    }
}

fn selects(loaded: &LoadedPrinciple, event: &Event) -> bool {
    let detector = loaded.detector();
    detector.is_some_and(|detector| detector.selects(event))
}

fn only_reads(loaded: &LoadedPrinciple) -> bool {
    loaded.handles(EventKind::Read) && !loaded.handles(EventKind::Write)
}

/// The read of the file that `event` wrote.
fn as_read(event: &Event) -> Option<Event> {
    let Detail::Write { file, .. } = &event.detail else {
        return None;
    };
    Some(Event {
        text: event.text.clone(),
        project: event.project.clone(),
        detail: Detail::Read(EventFile {
            is_new: false,
            ..file.clone()
        }),
    })
}
