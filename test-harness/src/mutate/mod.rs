//! Changes a detector in one small way at a time, and sees whether some test notices.

mod patterns;
mod sites;

use std::ops::Range;
use std::sync::Arc;

use wa_bundler::syntax::Module;
use wa_bundler::{Built, Principle};
use wa_common::parallel;
use wa_common::{Diagnostic, Place, Source};

use crate::TestOptions;
use crate::gates::test_code;

/// In a comment, this excuses its own line, or the next one when the comment stands alone.
pub const EXCUSE: &str = "wa-mutate-ignore";

#[derive(Clone, Debug)]
pub struct Mutant {
    pub place: Place,
    /// What stands there in its stead, for people to read. Empty when it was removed.
    pub replacement: String,
    /// What it means when no test notices.
    pub hint: String,
    /// The replacement as it must be written to keep the syntax whole.
    code: String,
}

impl Mutant {
    fn new(
        source: &Source,
        bytes: Range<usize>,
        replacement: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        let replacement = replacement.into();
        Self {
            place: source.at(bytes),
            code: replacement.clone(),
            replacement,
            hint: hint.into(),
        }
    }

    fn written_as(self, code: impl Into<String>) -> Self {
        Self {
            code: code.into(),
            ..self
        }
    }

    fn is_excused(&self) -> bool {
        let mut lines = self
            .place
            .source
            .text
            .split('\n')
            .take(self.place.line())
            .collect::<Vec<_>>()
            .into_iter()
            .rev();
        let (own, above) = (
            lines.next().unwrap_or_default(),
            lines.next().unwrap_or_default().trim_start(),
        );
        own.contains(EXCUSE) || (above.contains(EXCUSE) && above.starts_with(['/', '*']))
    }

    /// None when the change does not compile, so that it says nothing about the tests.
    fn is_killed(&self, principle: &Principle, built: &Built) -> Option<bool> {
        let Place { source, bytes } = &self.place;
        let text = [
            &source.text[..bytes.start],
            &self.code,
            &source.text[bytes.end..],
        ]
        .concat();
        let module = Module::new(&Source {
            text: text.into(),
            ..source.clone()
        })
        .ok()?;
        let Ok(variant) = built.variant(&[Arc::new(module)], None) else {
            return Some(true);
        };
        let report = test_code(
            principle,
            &variant,
            &TestOptions {
                bail: true,
                ..TestOptions::default()
            },
        );
        Some(!report.passes(false))
    }
}

#[derive(Debug, Default)]
pub struct Mutation {
    pub killed: usize,
    pub excused: usize,
    pub survived: Vec<Mutant>,
}

impl Mutation {
    /// The share of mutants that the tests noticed, in percent.
    pub fn score(&self) -> f64 {
        if self.survived.is_empty() {
            100.0
        } else {
            100.0 * self.killed as f64 / (self.killed + self.survived.len()) as f64
        }
    }
}

/// Changes the own files that are `wanted`. The tests must pass beforehand: otherwise every mutant counts as killed.
pub fn run(principle: &Principle, wanted: fn(&Source) -> bool) -> Result<Mutation, Diagnostic> {
    let Some(built) = &principle.built else {
        return Ok(Mutation::default());
    };
    let mut mutants = sites::find(&built.own_code().filter(|it| wanted(it)).collect::<Vec<_>>())?;
    let key = |it: &Mutant| {
        (
            it.place.source.name.clone(),
            it.place.bytes.start,
            it.place.bytes.end,
            it.code.clone(),
        )
    };
    mutants.sort_by_key(key);
    mutants.dedup_by_key(|it| key(it));
    let (excused, mutants): (Vec<_>, Vec<_>) = mutants.into_iter().partition(Mutant::is_excused);
    let fates = parallel::map(&mutants, |it| it.is_killed(principle, built));
    let killed = fates.iter().filter(|it| **it == Some(true)).count();
    let survived = mutants
        .into_iter()
        .zip(fates)
        .filter(|(_, fate)| *fate == Some(false))
        .map(|(it, _)| it)
        .collect();
    Ok(Mutation {
        killed,
        excused: excused.len(),
        survived,
    })
}
