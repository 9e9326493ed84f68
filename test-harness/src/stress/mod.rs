//! Looks for inputs that make a detector slow, make it fail, or change its findings.
//!
//! Every input comes from an event of the principle's own tests ([`inputs`]). Each is tried with
//! other line ends and encodings ([`variants`]), and inside a comment and a string
//! ([`lookalikes`]). Then parts of it are repeated ([`growth`]), to see how the cost rises with the
//! size ([`search`]), and a text that shows a fault is cut down ([`smallest`]). [`runner`] runs
//! the detector, says what a run costs, and keeps one [`problem`] for each cause.
//! [`long_conversation`] repeats the events that change a memory, and [`project_root`] moves the
//! project.

mod growth;
mod inputs;
mod languages;
mod long_conversation;
mod lookalikes;
mod problem;
mod project_root;
mod runner;
mod search;
mod smallest;
mod variants;

use wa_bundler::Principle;

use crate::TestRun;
pub use lookalikes::Lookalike;
pub use problem::{Likelihood, ProblemKind, StressProblem};
use runner::Runner;

/// Only this many of the tests' texts get variants.
const MAX_VARIED: usize = 200;

#[derive(Debug, Default)]
pub struct Stress {
    /// The problem with the likeliest input comes first.
    pub problems: Vec<StressProblem>,
    pub lookalikes: Vec<Lookalike>,
    /// The size up to which the tests' own texts, repeated, stay within the limits for every kind
    /// of event. None when they have no text.
    pub largest_bytes: Option<usize>,
}

/// `report` must come from tests that were run with `keep_events`. The same `seed` tries the same
/// inputs.
pub fn run(principle: &Principle, report: &TestRun, seed: u64) -> Stress {
    let Some(built) = &principle.built else {
        return Stress::default();
    };
    let inputs = inputs::of_tests(principle, report);
    let varied = &inputs[..inputs.len().min(MAX_VARIED)];
    let mut runner = Runner::new(built);
    long_conversation::try_all(&mut runner, &inputs);
    for input in varied {
        variants::compare_line_ends(&mut runner, input);
        project_root::compare(&mut runner, input);
        variants::try_all(&mut runner, input);
    }
    let growths = growth::choose(&inputs, &mut fastrand::Rng::with_seed(seed));
    search::find_faults(&mut runner, growths);
    Stress {
        largest_bytes: search::largest_size_that_fits(&runner, &inputs),
        lookalikes: lookalikes::find(&runner, varied),
        problems: runner.into_problems(),
    }
}
