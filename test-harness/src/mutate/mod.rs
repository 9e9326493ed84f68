//! Changes a detector in one small way at a time, and sees whether some test notices.
//!
//! Each such change is a mutant. It is killed when a suite fails with it, and otherwise it
//! survives, which shows a gap in the tests.

mod flow;
mod folds;
mod globs;
mod guards;
mod lists;
mod logic;
mod mutant;
mod patterns;
mod syntax;

use std::sync::Arc;

use wa_bundler::syntax::{CompiledModule, with_tree};
use wa_common::{Diagnostic, Source, parallel};

use crate::Suite;
use crate::coverage::{CountedRun, Instrumented};
use crate::suite::copies_of;
use flow::Flow;
use globs::DroppedGlobs;
pub use mutant::{Fold, Hint, IGNORE_COMMENT, Mutant, MutantKind};

#[derive(Debug, Default)]
pub struct Mutation {
    pub killed: usize,
    /// The mutants that were not tried, because [`IGNORE_COMMENT`] covers their line.
    pub ignored: usize,
    /// In the order of files and places.
    pub survived: Vec<Mutant>,
}

/// The share of mutants that the tests noticed, in percent.
pub fn score(killed: usize, survived: usize) -> f64 {
    if survived == 0 {
        return 100.0;
    }
    100.0 * killed as f64 / (killed + survived) as f64
}

enum MutantOutcome {
    Killed,
    Survived(Box<Mutant>),
    Ignored,
    /// Such a mutant says nothing about the tests, and is not counted.
    DoesNotCompile,
}

/// Changes `files`, which `importers` may use. The suites must pass beforehand: otherwise every
/// mutant counts as killed.
pub fn run(
    files: &[Source],
    importers: &[Source],
    suites: &[Suite],
) -> Result<Mutation, Diagnostic> {
    let mutants = find_mutants(files, importers)?;
    let instrumented = Instrumented::new(files, suites)?;
    let counted_runs = parallel::map(suites, |suite| instrumented.count(suite));
    let runner = MutantRunner {
        suites,
        counted_runs: counted_runs.into_iter().collect::<Result<_, _>>()?,
        instrumented,
    };

    let mut mutation = Mutation::default();
    for outcome in parallel::map(&mutants, |mutant| runner.outcome_of(mutant)) {
        match outcome {
            MutantOutcome::Killed => mutation.killed += 1,
            MutantOutcome::Survived(mutant) => mutation.survived.push(*mutant),
            MutantOutcome::Ignored => mutation.ignored += 1,
            MutantOutcome::DoesNotCompile => {}
        }
    }
    folds::fold(&mut mutation.survived);
    Ok(mutation)
}

fn find_mutants(files: &[Source], importers: &[Source]) -> Result<Vec<Mutant>, Diagnostic> {
    let mut flow = Flow::default();
    for (index, source) in files.iter().chain(importers).enumerate() {
        with_tree(source, |program| flow.add_file(index, source, program))?;
    }
    let mut mutants = Vec::new();
    for (index, source) in files.iter().enumerate() {
        with_tree(source, |program| {
            mutants.extend(logic::find(source, program));
            mutants.extend(lists::find(source, program, flow.in_file(index)));
            mutants.extend(patterns::find(source, program, flow.in_file(index)));
        })?;
    }
    mutants.sort_by(Mutant::compare);
    mutants.dedup_by(|mutant, previous| mutant.compare(previous).is_eq());
    Ok(mutants)
}

/// The suites, and what each of them reaches of the code as it is.
struct MutantRunner<'a> {
    suites: &'a [Suite],
    instrumented: Instrumented,
    counted_runs: Vec<CountedRun>,
}

impl MutantRunner<'_> {
    fn outcome_of(&self, mutant: &Mutant) -> MutantOutcome {
        if mutant.is_ignored() {
            return MutantOutcome::Ignored;
        }
        let mut modules = Vec::new();
        for copy in copies_of(&mutant.place.source, self.suites) {
            match CompiledModule::new(&mutant.applied_to(copy)) {
                Ok(module) => modules.push(Arc::new(module)),
                Err(_) => return MutantOutcome::DoesNotCompile,
            }
        }

        let mut has_run = false;
        let mut dropped_globs = DroppedGlobs::default();
        for (suite, counted) in self.suites.iter().zip(&self.counted_runs) {
            // A suite cannot notice a change in code that it never runs.
            if !self.instrumented.is_reached(&mutant.place, counted) {
                continue;
            }
            has_run = true;
            let changed = match suite.build_with(&modules, None) {
                Ok(changed) => changed,
                Err(failure) if failure.is_syntax_error => {
                    return MutantOutcome::DoesNotCompile;
                }
                // A detector that no longer loads would fail every test.
                Err(_) => return MutantOutcome::Killed,
            };
            if !suite.run(&changed).passes(false) {
                return MutantOutcome::Killed;
            }
            dropped_globs.compare(&suite.built().detector, &changed.detector, &counted.run);
        }

        let mut survivor = mutant.clone();
        if !has_run {
            survivor.fold = Some(Fold::NeverRan);
        } else if survivor.kind == MutantKind::WhiteSpace {
            survivor.fold = Some(Fold::WhiteSpace);
        } else if let Some(hint) = dropped_globs.hint() {
            survivor.kind = MutantKind::Glob;
            survivor.hint = hint;
        }
        MutantOutcome::Survived(Box::new(survivor))
    }
}
