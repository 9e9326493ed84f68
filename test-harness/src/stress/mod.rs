//! Looks for inputs that make a detector slow, fail or change its mind.

mod growth;
mod inputs;
mod pace;

use std::collections::HashSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use wa_bundler::{Built, Principle};
use wa_common::Place;
use wa_runtime::{Dropped, Event, EventKind, Judgement, Stop, Verdict};

use crate::as_test::{event_code, literal, test_code};
use crate::{TestRun, test_event};
use inputs::Seed;

const MOST_SEEDS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ProblemKind {
    Slow,
    Memory,
    Throws,
    /// A detail that the finding checks leave out.
    Finding,
    LineEnds,
}

impl ProblemKind {
    pub fn name(self) -> &'static str {
        ["slow", "memory", "throws", "finding", "line-ends"][self as usize]
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct StressProblem {
    pub kind: ProblemKind,
    pub message: String,
    /// A test that fails until the problem is mended.
    pub test: String,
    /// Where the detector was when it stopped.
    #[serde(skip)]
    pub places: Vec<Place>,
}

#[derive(Debug, Default)]
pub struct Stress {
    pub problems: Vec<StressProblem>,
    /// The largest of the tests' own texts, repeated, that fits the budget for every event. None after a problem.
    pub largest_bytes: Option<usize>,
    pub runs: usize,
}

/// `report` comes from tests that were run with `keep_events`. The same `seed` tries the same inputs.
pub fn run(principle: &Principle, report: &TestRun, seed: u64) -> Stress {
    let Some(built) = &principle.built else {
        return Stress::default();
    };
    let mut random = fastrand::Rng::with_seed(seed);
    let seeds = seeds(principle, report, &mut random);
    let mut trial = Trial {
        built,
        known: HashSet::new(),
        result: Stress::default(),
    };
    for seed in &seeds {
        trial.line_ends(seed);
        for (what, text) in seed.variants() {
            let event = Arc::new(seed.with(&text));
            // Once more, so that a hiccup of the machine is not taken for the detector's.
            if trial
                .fault(seed, &event)
                .is_some_and(|it| trial.is_news(&it))
                && let Some(fault) = trial.fault(seed, &event)
            {
                trial.report(seed, fault, what, &event_code(&event, &literal));
            }
        }
    }
    let largest = trial.grow(&seeds, &mut random);
    Stress {
        largest_bytes: largest.filter(|_| trial.result.problems.is_empty()),
        ..trial.result
    }
}

/// The events on which the detector ran without fault, those that fired first.
fn seeds(principle: &Principle, report: &TestRun, random: &mut fastrand::Rng) -> Vec<Seed> {
    let mut calls: Vec<_> = report
        .calls()
        .filter(|it| it.returned(Verdict::Fired) || it.returned(Verdict::Quiet))
        .collect();
    random.shuffle(&mut calls);
    // Each handler's first firing comes before any second one, so that none is crowded out.
    let mut handlers = HashSet::new();
    let mut ranked: Vec<_> = calls
        .into_iter()
        .map(|it| (!handlers.insert((it.kind, it.judgement.fired.first())), it))
        .collect();
    ranked.sort_by_key(|(is_repeat, it)| (*is_repeat, it.judgement.verdict != Verdict::Fired));
    let seeds = ranked.into_iter().filter_map(|(_, call)| {
        let project = test_event::project(&principle.files, call.fixture.as_deref()).ok()?;
        Some(Seed::all_of(
            call.event.as_ref()?,
            &project,
            call.fixture.as_deref(),
        ))
    });
    seeds.flatten().take(MOST_SEEDS).collect()
}

/// What went wrong in one run.
struct Fault {
    kind: ProblemKind,
    /// Faults with the same cause are reported once.
    cause: (EventKind, String),
    what: String,
    places: Vec<Place>,
}

struct Trial<'a> {
    built: &'a Built,
    known: HashSet<(ProblemKind, (EventKind, String))>,
    result: Stress,
}

impl Trial<'_> {
    fn judge(&mut self, seed: &Seed, event: &Arc<Event>) -> Judgement {
        self.result.runs += 1;
        self.built.detector.judge(event, &seed.project)
    }

    fn fault(&mut self, seed: &Seed, event: &Arc<Event>) -> Option<Fault> {
        let judgement = self.judge(seed, event);
        self.fault_in(&judgement, event.kind())
    }

    fn fault_in(&self, judgement: &Judgement, event: EventKind) -> Option<Fault> {
        if let Some(stop) = &judgement.stop {
            let places = self.built.bundle.places(stop.stack());
            let (kind, cause) = match stop {
                Stop::Time { .. } => (ProblemKind::Slow, String::new()),
                Stop::Memory { .. } => (ProblemKind::Memory, String::new()),
                _ => (
                    ProblemKind::Throws,
                    places
                        .last()
                        .map(|it| format!("{}:{}", it.source.name, it.line()))
                        .unwrap_or_default(),
                ),
            };
            return Some(Fault {
                kind,
                cause: (event, cause),
                what: format!("the detector {stop}"),
                places,
            });
        }
        // Many findings on a grown input are to be expected.
        judgement.dropped.iter().find_map(|dropped| match dropped {
            Dropped::Detail { key, .. } => {
                let what = format!("the checks leave out a detail of {dropped}");
                Some(Fault {
                    kind: ProblemKind::Finding,
                    cause: (event, (*key).to_owned()),
                    what,
                    places: Vec::new(),
                })
            }
            Dropped::TooMany => None,
        })
    }

    fn is_news(&self, fault: &Fault) -> bool {
        !self.known.contains(&(fault.kind, fault.cause.clone()))
    }

    /// `input` says what the event has, and `code` makes it.
    fn report(&mut self, seed: &Seed, fault: Fault, input: &str, code: &str) {
        let assertion = format!("expect(() => {}).not.toThrow()", detect_call(seed));
        self.add(fault, input, code, &assertion);
    }

    fn add(&mut self, fault: Fault, input: &str, code: &str, assertion: &str) {
        let Fault {
            kind,
            cause,
            what,
            places,
        } = fault;
        let (message, test) = (
            format!("{} with {input}: {what}", cause.0.name()),
            test_code(
                &format!(
                    "copes with {}",
                    input.rsplit_once(", ").map_or(input, |(what, _size)| what)
                ),
                code,
                assertion,
            ),
        );
        if self.known.insert((kind, cause)) {
            self.result.problems.push(StressProblem {
                kind,
                message,
                test,
                places,
            });
        }
    }

    fn line_ends(&mut self, seed: &Seed) {
        if !seed.event.kind().has_lines() || !seed.is_main() {
            return;
        }
        let ended = seed.event.with_text(format!(
            "{}\n",
            seed.text.strip_suffix('\n').unwrap_or(&seed.text)
        ));
        let [lf, crlf] = [false, true].map(|crlf| Arc::new(ended.with_line_ends(crlf)));
        let [with_lf, with_crlf] = [&lf, &crlf].map(|event| self.judge(seed, event));
        let lines = |it: &Judgement| {
            it.findings
                .iter()
                .map(|it| it.line.unwrap_or(0))
                .collect::<Vec<_>>()
        };
        if with_lf.stop.is_none()
            && with_crlf.stop.is_none()
            && lines(&with_lf) != lines(&with_crlf)
        {
            let what = format!(
                "the lines that fire are {:?}, and with LF they are {:?}: each line keeps its \\r, so trim it or match \\r?$",
                lines(&with_crlf),
                lines(&with_lf)
            );
            let fault = Fault {
                kind: ProblemKind::LineEnds,
                cause: (lf.kind(), String::new()),
                what,
                places: Vec::new(),
            };
            let assertion = format!(
                "expect({}.map((it) => it.line ?? 0)).toEqual({:?})",
                detect_call(seed),
                lines(&with_lf)
            );
            self.add(
                fault,
                "CRLF line ends",
                &event_code(&crlf, &literal),
                &assertion,
            );
        }
    }
}

fn detect_call(seed: &Seed) -> String {
    seed.fixture
        .as_ref()
        .map_or("detect(event)".to_owned(), |it| {
            format!("detect(event, {{ project: {} }})", literal(it))
        })
}
