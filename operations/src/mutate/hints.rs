//! Turns survivors into the hints that people read: grouped by line, merged and ranked.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;
use wa_common::text::{counted, shorten, trim};
use wa_test_harness::mutate::{Hint, Mutant, MutantKind};

use crate::test::inner_path;

const MAX_CODE_LENGTH: usize = 100;
/// A merged hint lists its subjects until they are about this long, and counts the rest.
const MAX_SUBJECTS_LENGTH: usize = 90;
/// A list of globs gets one hint, also when its globs survive for different reasons.
const LIST_OF_GLOBS: &str = "no test needs {}: add a file for each, with text that would fire";

/// A line of the source, and what its survivors say about the tests.
#[derive(Serialize, JsonSchema)]
pub struct LineHints {
    /// The path inside the principle or the package.
    pub file: String,
    pub line: usize,
    pub code: String,
    pub hints: Vec<String>,
    /// How many survivors the hints stand for.
    pub survivors: usize,
}

/// The most important line comes first. With `all`, each survivor has a hint, also a folded one.
pub(super) fn of(survivors: &[Mutant], all: bool) -> Vec<LineHints> {
    let mut by_line: BTreeMap<(&str, usize), Vec<&Mutant>> = BTreeMap::new();
    for mutant in survivors {
        if all || mutant.fold.is_none() {
            let line = (inner_path(&mutant.heading.source), mutant.heading.line());
            by_line.entry(line).or_default().push(mutant);
        }
    }
    let mut lines = Vec::from_iter(by_line);
    for (_, mutants) in &mut lines {
        mutants.sort_by_key(|mutant| rank(mutant));
    }
    lines.sort_by_key(|(_, mutants)| rank(mutants[0]));

    let describe = |((file, line), mutants): ((&str, usize), Vec<&Mutant>)| {
        let code = mutants[0].heading.source.text.split('\n').nth(line - 1);
        LineHints {
            file: file.to_owned(),
            line,
            code: shorten(trim(code.unwrap_or_default()), MAX_CODE_LENGTH),
            hints: if all {
                mutants.iter().map(|mutant| with_change(mutant)).collect()
            } else {
                merged_hints(&mutants)
            },
            survivors: mutants.len(),
        }
    };
    lines.into_iter().map(describe).collect()
}

fn rank(mutant: &Mutant) -> (bool, MutantKind) {
    (mutant.fold.is_some(), mutant.kind)
}

fn with_change(mutant: &Mutant) -> String {
    let Mutant { place, hint, .. } = mutant;
    let at = format!("{}:{}", place.line(), place.column());
    match mutant.replacement.as_str() {
        "" => format!("{hint} ({at} removed)"),
        code if code.contains('\n') => format!("{hint} ({at} changed)"),
        code => format!("{hint} ({at} changed to `{code}`)"),
    }
}

/// One hint for each sentence, with all its subjects: "no test needs a, b or c".
fn merged_hints(mutants: &[&Mutant]) -> Vec<String> {
    let mut sentences: Vec<(&'static str, Vec<&str>)> = Vec::new();
    let globs = mutants.iter().filter(|one| one.kind == MutantKind::Glob);
    let glob_sentences = BTreeSet::from_iter(globs.map(|glob| glob.hint.sentence));
    for Mutant { hint, kind, .. } in mutants {
        let sentence = match kind {
            MutantKind::Glob if glob_sentences.len() > 1 => LIST_OF_GLOBS,
            _ => hint.sentence,
        };
        match sentences.iter_mut().find(|(own, _)| *own == sentence) {
            Some((_, subjects)) if subjects.contains(&hint.subject.as_str()) => {}
            Some((_, subjects)) => subjects.push(&hint.subject),
            None => sentences.push((sentence, vec![&hint.subject])),
        }
    }
    let mut hints = Vec::new();
    for (sentence, subjects) in sentences {
        let subject = any_of(&subjects);
        hints.push(Hint { sentence, subject }.to_string());
    }
    hints
}

/// "a", "a or b", "a, b or c", or "a, b or 7 others".
fn any_of(subjects: &[&str]) -> String {
    let mut text = String::new();
    for (index, subject) in subjects.iter().enumerate() {
        let left = subjects.len() - index;
        if index == 0 {
            text += subject;
        } else if left == 1 {
            text += &format!(" or {subject}");
        } else if text.len() + subject.len() > MAX_SUBJECTS_LENGTH {
            return format!("{text} or {}", counted(left, "other"));
        } else {
            text += &format!(", {subject}");
        }
    }
    text
}
