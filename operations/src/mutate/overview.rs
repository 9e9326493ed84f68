//! Which survivors people are shown, and in what order.

use std::collections::BTreeMap;

use wa_common::Place;
use wa_common::text::counted;
use wa_test_harness::mutate::{Fold, Hint, Mutant, MutantKind};

use super::MutationScore;

/// The lines of text that all results of a report share for their survivors.
const SHARED_LINES: usize = 200;
/// What one result gets of those, however many or few there are.
const MIN_LINES: usize = 12;
const MAX_LINES: usize = 60;
/// Hints that are told as one name their subjects until they are about this long.
const MAX_SUBJECTS_LENGTH: usize = 90;

/// A line of the source, and what survived on it.
pub struct SurvivingLine<'a> {
    pub place: &'a Place,
    pub hints: Vec<String>,
    pub survivor_count: usize,
}

#[derive(Default)]
pub struct Overview<'a> {
    /// What matters most comes first.
    pub shown: Vec<SurvivingLine<'a>>,
    /// The lines for which the report has no room.
    pub more: Vec<SurvivingLine<'a>>,
    pub never_ran: Vec<&'a Place>,
    pub white_space: Vec<&'a Place>,
}

impl MutationScore {
    /// With `all`, nothing is folded, and each survivor has a hint of its own.
    pub fn overview(&self, all: bool) -> Overview<'_> {
        let mut overview = Overview::default();
        let mut by_line: BTreeMap<(&str, usize), Vec<&Mutant>> = BTreeMap::new();
        for survivor in &self.survived {
            let mutant = &survivor.mutant;
            match mutant.fold.filter(|_| !all) {
                Some(Fold::NeverRan) => overview.never_ran.push(&mutant.place),
                Some(Fold::WhiteSpace) => overview.white_space.push(&mutant.place),
                Some(Fold::InsideAnother) => {}
                None => {
                    let line = (survivor.file.as_str(), mutant.heading.line());
                    by_line.entry(line).or_default().push(mutant);
                }
            }
        }
        let mut lines: Vec<Vec<&Mutant>> = by_line.into_values().collect();
        for mutants in &mut lines {
            mutants.sort_by_key(|mutant| rank(mutant));
        }
        lines.sort_by_key(|mutants| rank(mutants[0]));

        let mut room = (SHARED_LINES / self.among.max(1)).clamp(MIN_LINES, MAX_LINES);
        for mutants in lines {
            let line = SurvivingLine {
                place: &mutants[0].heading,
                hints: if all {
                    mutants.iter().map(|mutant| with_change(mutant)).collect()
                } else {
                    merged_hints(&mutants)
                },
                survivor_count: mutants.len(),
            };
            let height = 1 + line.hints.len();
            if all || overview.shown.is_empty() || (overview.more.is_empty() && height <= room) {
                room = room.saturating_sub(height);
                overview.shown.push(line);
            } else {
                overview.more.push(line);
            }
        }
        overview
    }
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
    for Mutant { hint, .. } in mutants {
        match sentences
            .iter_mut()
            .find(|(sentence, _)| *sentence == hint.sentence)
        {
            Some((_, subjects)) if subjects.contains(&hint.subject.as_str()) => {}
            Some((_, subjects)) => subjects.push(&hint.subject),
            None => sentences.push((hint.sentence, vec![&hint.subject])),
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
