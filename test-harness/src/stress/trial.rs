//! Runs the detector for a stress test, and reports one problem for each cause of a fault.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use wa_bundler::Built;
use wa_common::Place;
use wa_runtime::{Dropped, Event, EventKind, Judgement, Stop};

use super::inputs::TestInput;
use super::{ProblemKind, Stress, StressProblem};
use crate::as_test::code::test_source;

/// Faults with the same cause on the same kind of event are reported once.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum FaultCause {
    Slow,
    Memory,
    /// With the file and the line that threw, if they are known.
    Throws(Option<(Arc<str>, usize)>),
    /// With the key of the finding's detail that was left out.
    Finding(String),
    LineEnds,
}

/// What went wrong in one run.
pub(super) struct Fault {
    pub event: EventKind,
    pub cause: FaultCause,
    pub description: String,
    pub places: Vec<Place>,
}

impl Fault {
    pub fn new(event: EventKind, cause: FaultCause, description: String) -> Self {
        Self {
            event,
            cause,
            description,
            places: Vec::new(),
        }
    }

    pub fn kind(&self) -> ProblemKind {
        match self.cause {
            FaultCause::Slow => ProblemKind::Slow,
            FaultCause::Memory => ProblemKind::Memory,
            FaultCause::Throws(_) => ProblemKind::Throws,
            FaultCause::Finding(_) => ProblemKind::Finding,
            FaultCause::LineEnds => ProblemKind::LineEnds,
        }
    }

    pub fn is_slow(&self) -> bool {
        self.cause == FaultCause::Slow
    }

    pub fn passed_a_limit(&self) -> bool {
        matches!(self.cause, FaultCause::Slow | FaultCause::Memory)
    }
}

/// One run of the detector.
pub(super) struct Attempt {
    /// CPU time.
    pub time: Duration,
    pub fault: Option<Fault>,
}

/// How an author can see a fault for themselves.
pub(super) struct Reproduction {
    /// What is special about the event, such as "a byte order mark".
    pub feature: String,
    /// How large the event is, if that matters. The message says it, and the test's title does not.
    pub size: Option<String>,
    pub event_code: String,
    pub assertion: String,
}

pub(super) struct Trial<'a> {
    built: &'a Built,
    reported: HashSet<(EventKind, FaultCause)>,
    problems: Vec<StressProblem>,
    runs: usize,
}

impl<'a> Trial<'a> {
    pub fn new(built: &'a Built) -> Self {
        Self {
            built,
            reported: HashSet::new(),
            problems: Vec::new(),
            runs: 0,
        }
    }

    /// Runs the detector on an event that was made from `input`, in the same project.
    pub fn judge(&mut self, input: &TestInput, event: &Arc<Event>) -> Judgement {
        self.runs += 1;
        self.built.detector.judge(event, &input.project)
    }

    pub fn attempt(&mut self, input: &TestInput, event: &Arc<Event>) -> Attempt {
        let judgement = self.judge(input, event);
        let fault = match &judgement.stop {
            Some(stop) => Some(self.fault_of_stop(stop, event.kind())),
            None => fault_in_findings(&judgement, event.kind()),
        };
        Attempt {
            time: judgement.time,
            fault,
        }
    }

    fn fault_of_stop(&self, stop: &Stop, event: EventKind) -> Fault {
        let places = self.built.bundle.places(stop.stack());
        let cause = match stop {
            // A run is not started only after others were stuck, which is the same fault.
            Stop::Time { .. } | Stop::NotStarted => FaultCause::Slow,
            Stop::Memory { .. } => FaultCause::Memory,
            _ => {
                let line = places
                    .last()
                    .map(|place| (place.source.name.clone(), place.line()));
                FaultCause::Throws(line)
            }
        };
        Fault {
            event,
            cause,
            description: format!("the detector {stop}"),
            places,
        }
    }

    pub fn has_reported(&self, fault: &Fault) -> bool {
        self.reported.contains(&(fault.event, fault.cause.clone()))
    }

    /// Whether time or memory is already a problem for this kind of event.
    pub fn has_reported_a_limit(&self, event: EventKind) -> bool {
        self.reported.contains(&(event, FaultCause::Slow))
            || self.reported.contains(&(event, FaultCause::Memory))
    }

    /// Adds a problem, unless one with the same cause is there.
    pub fn report(&mut self, fault: Fault, reproduction: &Reproduction) {
        if !self.reported.insert((fault.event, fault.cause.clone())) {
            return;
        }
        let Reproduction {
            feature,
            size,
            event_code,
            assertion,
        } = reproduction;
        let input = match size {
            Some(size) => format!("{feature}, {size}"),
            None => feature.clone(),
        };
        self.problems.push(StressProblem {
            kind: fault.kind(),
            message: format!("{} with {input}: {}", fault.event.name(), fault.description),
            test: test_source(&format!("copes with {feature}"), event_code, assertion),
            places: fault.places,
        });
    }

    pub fn finish(self, largest_bytes: Option<usize>) -> Stress {
        Stress {
            largest_bytes: if self.problems.is_empty() {
                largest_bytes
            } else {
                None
            },
            problems: self.problems,
            runs: self.runs,
        }
    }
}

fn fault_in_findings(judgement: &Judgement, event: EventKind) -> Option<Fault> {
    for dropped in &judgement.dropped {
        match dropped {
            Dropped::Detail { key, .. } => {
                let cause = FaultCause::Finding(key.to_string());
                let description = format!("the checks leave out a detail of {dropped}");
                return Some(Fault::new(event, cause, description));
            }
            // Many findings are to be expected when a text is repeated.
            Dropped::TooMany => {}
        }
    }
    None
}
