//! Changes a detector in one small way at a time, and sees whether some test notices.
//!
//! Each such change is a mutant. It is killed when the principle fails with it, and otherwise it
//! survives, which shows a gap in the tests.

mod mutant;
mod patterns;
mod sites;

use std::sync::Arc;

use wa_bundler::syntax::CompiledModule;
use wa_bundler::{Built, Principle};
use wa_common::{Diagnostic, Source, parallel};

use crate::TestOptions;
use crate::gates::test_code;
pub use mutant::{EXCUSE, Mutant};

#[derive(Debug, Default)]
pub struct Mutation {
    pub killed: usize,
    /// The mutants that were not tried, because a comment with [`EXCUSE`] covers their line.
    pub excused: usize,
    pub survived: Vec<Mutant>,
}

impl Mutation {
    /// The share of mutants that the tests noticed, in percent.
    pub fn score(&self) -> f64 {
        if self.survived.is_empty() {
            return 100.0;
        }
        100.0 * self.killed as f64 / (self.killed + self.survived.len()) as f64
    }
}

enum MutantFate {
    Killed,
    Survived,
    Excused,
    /// Such a mutant says nothing about the tests, and is not counted.
    DoesNotCompile,
}

/// Changes the principle's own files that are `wanted`. The tests must pass beforehand: otherwise
/// every mutant counts as killed.
pub fn run(principle: &Principle, wanted: fn(&Source) -> bool) -> Result<Mutation, Diagnostic> {
    let Some(built) = &principle.built else {
        return Ok(Mutation::default());
    };
    let sources: Vec<&Source> = built.own_code().filter(|source| wanted(source)).collect();
    let mut mutants = sites::find(&sources)?;
    mutants.sort_by(Mutant::compare);
    mutants.dedup_by(|mutant, previous| mutant.compare(previous).is_eq());

    let fates = parallel::map(&mutants, |mutant| try_mutant(mutant, principle, built));
    let mut mutation = Mutation::default();
    for (mutant, fate) in mutants.into_iter().zip(fates) {
        match fate {
            MutantFate::Killed => mutation.killed += 1,
            MutantFate::Survived => mutation.survived.push(mutant),
            MutantFate::Excused => mutation.excused += 1,
            MutantFate::DoesNotCompile => {}
        }
    }
    Ok(mutation)
}

fn try_mutant(mutant: &Mutant, principle: &Principle, built: &Built) -> MutantFate {
    if mutant.is_excused() {
        return MutantFate::Excused;
    }
    let Ok(module) = CompiledModule::new(&mutant.changed_source()) else {
        return MutantFate::DoesNotCompile;
    };
    // A detector that no longer loads would fail every test.
    let Ok(changed) = built.variant(&[Arc::new(module)], None) else {
        return MutantFate::Killed;
    };
    let options = TestOptions {
        bail: true,
        ..TestOptions::default()
    };
    if test_code(principle, &changed, &options).passes(false) {
        MutantFate::Survived
    } else {
        MutantFate::Killed
    }
}
