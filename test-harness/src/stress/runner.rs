//! Runs the detector for a stress test, and reports one problem for each cause of a fault.
//!
//! The same run takes another time whenever the machine is busy. So a run's *cost* is the work that
//! the engine counts, which is always the same. Time counts only where it is several times the
//! work: the detector then spends it in a built-in that is not counted.

use std::sync::Arc;
use std::time::Duration;

use wa_bundler::Built;
use wa_common::{Diagnostic, Place, Severity};
use wa_runtime::{Dropped, Event, EventKind, Judgement, Limits, MemoryProblem, Stop};

use super::inputs::TestInput;
use super::problem::{self, Likelihood, ProblemKind, StressProblem};
use crate::as_test::code::test_source;

/// The most that a run may cost.
pub(super) const BUDGET: Duration = Limits::EVENT.time;
/// A run whose time is this many times its counted work is slow in uncounted code. Load on the
/// machine does not cause so large a gap.
const TIME_PER_WORK: u32 = 6;
/// Any run may take this much longer than that, for example through page faults.
const TIME_NOISE: Duration = Duration::from_millis(4);
/// A longer run is too costly to repeat, and is not explained by a pause of the machine.
const MAX_TIME_TO_RETRY: Duration = Duration::from_millis(400);

/// Faults with the same cause on the same kind of event are reported once.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum FaultCause {
    Slow,
    Memory,
    /// With the file and the line that threw, if they are known.
    Throws(Option<(Arc<str>, usize)>),
    /// With the key of the finding's detail that was left out.
    Finding(&'static str),
    LineEnds,
    ProjectRoot,
}

impl FaultCause {
    fn is_a_limit(&self) -> bool {
        matches!(self, Self::Slow | Self::Memory)
    }
}

/// What went wrong in one run.
#[derive(Clone)]
pub(super) struct Fault {
    pub event: EventKind,
    pub cause: FaultCause,
    pub description: String,
    stop: Option<Stop>,
}

impl Fault {
    pub fn new(event: EventKind, cause: FaultCause, description: String) -> Self {
        Self {
            event,
            cause,
            description,
            stop: None,
        }
    }

    fn kind(&self) -> ProblemKind {
        match self.cause {
            FaultCause::Slow => ProblemKind::Slow,
            FaultCause::Memory => ProblemKind::Memory,
            FaultCause::Throws(_) => ProblemKind::Throws,
            FaultCause::Finding(_) => ProblemKind::Finding,
            FaultCause::LineEnds => ProblemKind::LineEnds,
            FaultCause::ProjectRoot => ProblemKind::ProjectRoot,
        }
    }

    pub fn exceeded_a_limit(&self) -> bool {
        self.cause.is_a_limit()
    }
}

/// One run of the detector.
pub(super) struct Run {
    pub cost: Duration,
    pub fault: Option<Fault>,
}

impl Run {
    pub fn exceeded_a_limit(&self) -> bool {
        self.fault.as_ref().is_some_and(Fault::exceeded_a_limit)
    }

    pub fn shows(&self, cause: &FaultCause) -> bool {
        let fault = self.fault.as_ref();
        fault.is_some_and(|fault| fault.cause == *cause)
    }
}

/// How an author can see a fault for themselves.
pub(super) struct Reproduction {
    /// What is special about the event, such as "a byte order mark".
    pub feature: String,
    /// The same for the test's title, without a size.
    pub title: String,
    pub likelihood: Likelihood,
    pub bytes: usize,
    pub fits_bytes: Option<usize>,
    /// A sentence for each part of the text that would puzzle a reader.
    pub explanations: Vec<&'static str>,
    pub event_code: String,
    /// None when no test can show the fault. The explanations then say how to see it.
    pub assertion: Option<String>,
}

pub(super) struct Runner<'a> {
    built: &'a Built,
    /// For each cause, the problem with the likeliest input so far.
    problems: Vec<(EventKind, FaultCause, StressProblem)>,
}

impl<'a> Runner<'a> {
    pub fn new(built: &'a Built) -> Self {
        Self {
            built,
            problems: Vec::new(),
        }
    }

    /// Runs the detector on an event that was made from `input`, in the same project.
    pub fn judge(&self, input: &TestInput, event: &Event) -> Judgement {
        self.judge_within(input, &Arc::new(event.clone()), BUDGET)
    }

    /// Whether a test with this event would fail for a limit, also on a machine twice as fast.
    pub fn is_stopped_in_a_test(&self, input: &TestInput, event: &Event) -> bool {
        let limits = Limits {
            time: BUDGET * 2,
            ..Limits::EVENT
        };
        let (detector, event) = (&self.built.detector, Arc::new(event.clone()));
        let judgement = detector.judge_within(&event, &input.project, &input.memory, limits);
        judgement.stop.is_some()
    }

    fn judge_within(&self, input: &TestInput, event: &Arc<Event>, budget: Duration) -> Judgement {
        let limits = Limits {
            work: Some(budget),
            time: budget * TIME_PER_WORK + TIME_NOISE,
            ..Limits::EVENT
        };
        let detector = &self.built.detector;
        let first = detector.judge_within(event, &input.project, &input.memory, limits);
        if cost_of(&first) == first.work || first.time > MAX_TIME_TO_RETRY {
            return first;
        }
        // The time may have come from a pause of the machine, so take the faster of two runs.
        let second = detector.judge_within(event, &input.project, &input.memory, limits);
        std::cmp::min_by_key(first, second, cost_of)
    }

    pub fn run(&self, input: &TestInput, event: &Event) -> Run {
        self.run_within(input, event, BUDGET)
    }

    /// A run that costs more than `budget` is stopped, and is slow.
    pub fn run_within(&self, input: &TestInput, event: &Event, budget: Duration) -> Run {
        let judgement = self.judge_within(input, &Arc::new(event.clone()), budget);
        let fault = match &judgement.stop {
            Some(stop) => Some(self.fault_of_stop(stop, event.kind())),
            None => fault_in_findings(&judgement, event.kind()),
        };
        Run {
            cost: cost_of(&judgement),
            fault,
        }
    }

    fn fault_of_stop(&self, stop: &Stop, event: EventKind) -> Fault {
        let mut description = format!("the detector {stop}");
        let cause = match stop {
            // `NotStarted` follows runs that are stuck, so it is the same fault.
            Stop::Time { .. } | Stop::NotStarted => {
                let limit = BUDGET.as_millis();
                description = format!("the detector passes the time limit of {limit} ms");
                FaultCause::Slow
            }
            Stop::Memory { .. }
            | Stop::BadMemory {
                problem: MemoryProblem::TooLarge(_),
                ..
            } => FaultCause::Memory,
            Stop::Threw { .. } | Stop::BadMemory { .. } | Stop::Engine(_) => {
                let place = self.built.bundle.places(stop.stack()).pop();
                FaultCause::Throws(place.map(|place| (place.source.name.clone(), place.line())))
            }
        };
        Fault {
            event,
            cause,
            description,
            stop: Some(stop.clone()),
        }
    }

    /// Whether the fault is already a problem, on an input that is at least this likely.
    pub fn has_reported(&self, fault: &Fault, likelihood: Likelihood) -> bool {
        let mut causes = self.reported_causes(fault.event, likelihood);
        causes.any(|cause| *cause == fault.cause)
    }

    /// Likewise for time or memory, on this kind of event.
    pub fn has_reported_a_limit(&self, event: EventKind, likelihood: Likelihood) -> bool {
        let mut causes = self.reported_causes(event, likelihood);
        causes.any(FaultCause::is_a_limit)
    }

    fn reported_causes(
        &self,
        kind: EventKind,
        likelihood: Likelihood,
    ) -> impl Iterator<Item = &FaultCause> {
        self.problems
            .iter()
            .filter_map(move |(event, cause, problem)| {
                (*event == kind && problem.likelihood <= likelihood).then_some(cause)
            })
    }

    /// Adds a problem. Of two with the same cause, the one with the likelier input stays.
    pub fn report(&mut self, fault: &Fault, reproduction: &Reproduction) {
        if self.has_reported(fault, reproduction.likelihood) {
            return;
        }
        let problems = &mut self.problems;
        problems.retain(|(event, cause, _)| (*event, cause) != (fault.event, &fault.cause));
        let Reproduction {
            feature,
            likelihood,
            ..
        } = reproduction;
        let kind = fault.kind();
        let places: Vec<Place> = match &fault.stop {
            Some(stop) => self.built.bundle.places_of_stop(stop),
            None => Vec::new(),
        };
        let diagnostic = Diagnostic {
            code: problem::code_of(kind, *likelihood),
            // The code is a warning's, so that it can be allowed. Until then it fails the run.
            severity: match likelihood {
                Likelihood::Rare => Severity::Note,
                Likelihood::Common | Likelihood::Occasional => Severity::Problem,
            },
            message: format!(
                "{} with {feature}: {}",
                fault.event.name(),
                fault.description
            ),
            places,
            help: match fault.stop {
                // Its message has the fix.
                Some(Stop::BadMemory { .. }) => None,
                _ => Some(problem::usual_fix(kind).to_owned()),
            },
        };

        let mut statements = String::new();
        for explanation in &reproduction.explanations {
            statements += &format!("// {explanation}\n  ");
        }
        statements += &reproduction.event_code;
        let title = format!("copes with {}", reproduction.title);
        let test = match &reproduction.assertion {
            Some(assertion) => test_source(&title, &statements, assertion),
            None => statements.trim_end().to_owned(),
        };
        let problem = StressProblem {
            kind,
            likelihood: *likelihood,
            places: diagnostic.places.iter().map(Place::to_string).collect(),
            diagnostic,
            test,
            bytes: reproduction.bytes,
            fits_bytes: reproduction.fits_bytes,
        };
        (self.problems).push((fault.event, fault.cause.clone(), problem));
    }

    /// The likeliest input comes first, and among equally likely ones the smallest.
    pub fn into_problems(self) -> Vec<StressProblem> {
        let mut problems = Vec::from_iter(self.problems.into_iter().map(|(.., problem)| problem));
        problems.sort_by_key(|problem| (problem.likelihood, problem.bytes));
        problems
    }
}

fn cost_of(judgement: &Judgement) -> Duration {
    let by_time = judgement.time.saturating_sub(TIME_NOISE) / TIME_PER_WORK;
    judgement.work.max(by_time)
}

fn fault_in_findings(judgement: &Judgement, event: EventKind) -> Option<Fault> {
    for dropped in &judgement.dropped {
        match dropped {
            Dropped::Detail { key, .. } => {
                let description = format!("the checks leave out a detail of {dropped}");
                return Some(Fault::new(event, FaultCause::Finding(key), description));
            }
            // Many findings are to be expected when a text is repeated.
            Dropped::TooMany => {}
        }
    }
    None
}
