//! Looks for inputs that make a detector slow, make it fail, or change its findings.
//!
//! Every input comes from an event of the principle's own tests ([`inputs`]). Each is tried with
//! other line ends and in other spellings ([`variants`]). Then parts of it are repeated
//! ([`growth`]), to see how the time rises with the size ([`timing`]). [`trial`] runs the detector
//! and keeps one problem for each cause.

mod growth;
mod inputs;
mod pace;
mod timing;
mod trial;
mod variants;

use schemars::JsonSchema;
use serde::Serialize;
use wa_bundler::Principle;
use wa_common::Place;

use crate::TestRun;
use trial::Trial;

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
        match self {
            Self::Slow => "slow",
            Self::Memory => "memory",
            Self::Throws => "throws",
            Self::Finding => "finding",
            Self::LineEnds => "line-ends",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct StressProblem {
    pub kind: ProblemKind,
    pub message: String,
    /// A test that fails until the problem is fixed.
    pub test: String,
    /// Where the detector was when it stopped.
    #[serde(skip)]
    pub places: Vec<Place>,
}

#[derive(Debug, Default)]
pub struct Stress {
    pub problems: Vec<StressProblem>,
    /// The size up to which the tests' own texts, repeated, stay within the limits for every kind
    /// of event. None when there is a problem.
    pub largest_bytes: Option<usize>,
    /// How often the detector ran.
    pub runs: usize,
}

/// `report` must come from tests that were run with `keep_events`. The same `seed` tries the same
/// inputs.
pub fn run(principle: &Principle, report: &TestRun, seed: u64) -> Stress {
    let Some(built) = &principle.built else {
        return Stress::default();
    };
    let mut random = fastrand::Rng::with_seed(seed);
    let inputs = inputs::choose(principle, report, &mut random);
    let mut trial = Trial::new(built);
    for input in &inputs {
        variants::compare_line_ends(&mut trial, input);
        variants::try_all(&mut trial, input);
    }
    timing::search_for_slow_growth(&mut trial, &inputs, &mut random);
    let largest_bytes = timing::largest_size_that_fits(&mut trial, &inputs);
    trial.finish(largest_bytes)
}
