//! The mutants inside one regular expression.
//!
//! A removed part stays in the pattern and is only switched off. So the groups keep their numbers,
//! and no edit needs a character that a string or a template would have to escape.

use std::ops::Range;

use swc_core::common::Span;
use swc_ecma_regexp::ast::{
    Alternative, BoundaryAssertion, BoundaryAssertionKind, Disjunction, LookAroundAssertion,
    LookAroundAssertionKind, Pattern, Quantifier, Term,
};
use swc_ecma_regexp::{LiteralParser, Options};
use wa_common::Source;

use super::characters::{always_has_boundary, is_white_space, is_whole_word};
use super::text::{HOLE, PatternText};
use crate::mutate::mutant::{Fold, Hint, Mutant, MutantKind, quote};

/// The parser recurses, so a pattern with more groups than this is left alone.
const MAX_GROUPS: usize = 200;
/// How many bytes of the pattern beside an anchor say which one is meant.
const CONTEXT: usize = 10;
const ALWAYS_MATCHES: &str = "(?:)";
const NEVER_MATCHES: &str = "(?!)";

/// `is_only_tested` says that it only matters whether the pattern matches, and not what.
pub(super) fn find(
    source: &Source,
    text: &PatternText,
    flags: &str,
    is_only_tested: bool,
) -> Vec<Mutant> {
    let Some(pattern) = parse(&text.decoded, flags) else {
        return Vec::new();
    };
    let mut escaped = text.decoded.split('\\').skip(1);
    let has_backreference =
        escaped.any(|rest| rest.starts_with(|first| matches!(first, '1'..='9' | 'k')));
    let mut finder = TermFinder {
        source,
        text,
        flags,
        needs_groups: has_backreference || !is_only_tested,
        mutants: Vec::new(),
    };
    let ends = OpenEnds {
        start: is_only_tested,
        end: is_only_tested,
    };
    finder.visit_alternatives(&pattern.body, ends);
    finder.mutants
}

fn parse(pattern: &str, flags: &str) -> Option<Pattern> {
    if pattern.matches(['(', '[']).count() > MAX_GROUPS {
        return None;
    }
    let parser = LiteralParser::new(pattern, Some(flags), Options::default());
    parser.parse().ok()
}

fn range(span: Span) -> Range<usize> {
    span.lo.0 as usize..span.hi.0 as usize
}

/// At an open end, nothing depends on how far a match reaches. No test can tell `\w+` from `\w`
/// there.
#[derive(Clone, Copy, Default)]
struct OpenEnds {
    start: bool,
    end: bool,
}

struct TermFinder<'a> {
    source: &'a Source,
    text: &'a PatternText,
    flags: &'a str,
    /// Whether something may read what the groups captured.
    needs_groups: bool,
    mutants: Vec<Mutant>,
}

fn is_optional(term: &Term) -> bool {
    matches!(term, Term::Quantifier(repeated) if repeated.min == 0)
}

/// Whether a cut at the byte `at` would part two letters, or a backslash from what it escapes.
fn is_inside_a_word(pattern: &str, at: usize) -> bool {
    let (before, after) = pattern.as_bytes().split_at(at);
    match (before.last(), after.first()) {
        (Some(b'\\'), Some(next)) => next.is_ascii(),
        (Some(last), Some(next)) => last.is_ascii_alphabetic() && next.is_ascii_alphabetic(),
        _ => false,
    }
}

/// Whether a part of a pattern spells out two letters in a row, or an option such as `-f`.
fn has_word(part: &str) -> bool {
    let mut characters = part.chars();
    let mut previous = ' ';
    while let Some(mut character) = characters.next() {
        match character {
            '\\' => {
                characters.next();
                character = ' ';
            }
            '[' => character = characters.find(|&next| next == ']').unwrap_or(' '),
            _ => {}
        }
        if character.is_alphabetic() && (previous.is_alphabetic() || previous == '-') {
            return true;
        }
        previous = character;
    }
    false
}

fn is_hole(term: &Term) -> bool {
    matches!(term, Term::Character(character) if character.value == u32::from(HOLE))
}

impl TermFinder<'_> {
    fn quote(&self, part: Range<usize>) -> String {
        quote(&self.text.shown(part))
    }

    /// The mutant that removes `part`, unless the pattern would be a syntax error without it.
    fn removal(&self, part: Range<usize>, hint: Hint) -> Option<Mutant> {
        let before = self.text.decoded.get(..part.start)?;
        let after = self.text.decoded.get(part.end..)?;
        parse(&format!("{before}{ALWAYS_MATCHES}{after}"), self.flags)?;
        let is_detail = !has_word(self.text.decoded.get(part.clone())?);
        let place = self.source.at(self.text.source_bytes(part)?);
        Some(
            Mutant::removal(MutantKind::Pattern, place, "", hint)
                .minor_if(is_detail, Fold::PatternDetail),
        )
    }

    /// Adds `mutant`, which writes `code` in place of the bytes `edited` of the pattern.
    fn add(&mut self, mutant: Option<Mutant>, edited: Range<usize>, code: &str) {
        if let Some(mutant) = mutant
            && let Some(bytes) = self.text.editable_bytes(edited)
        {
            self.mutants.push(mutant.written_at(bytes).written_as(code));
        }
    }

    fn visit_alternatives(&mut self, disjunction: &Disjunction, ends: OpenEnds) {
        for alternative in &disjunction.body {
            if disjunction.body.len() > 1 {
                self.remove_alternative(alternative);
            }
            let terms = &alternative.body;
            for (index, term) in terms.iter().enumerate() {
                let (before, after) = (&terms[..index], &terms[index + 1..]);
                let ends = OpenEnds {
                    start: ends.start && before.iter().all(is_optional),
                    end: ends.end && after.iter().all(is_optional),
                };
                match term {
                    Term::BoundaryAssertion(anchor) => {
                        self.remove_anchor(anchor, before.last(), after.first(), ends);
                    }
                    _ => self.visit_term(term, ends),
                }
            }
        }
    }

    fn visit_term(&mut self, term: &Term, ends: OpenEnds) {
        match term {
            Term::LookAroundAssertion(look_around) => self.visit_look_around(look_around),
            Term::Quantifier(repeated) => self.visit_quantifier(repeated, ends),
            Term::CapturingGroup(group) if self.needs_groups => {
                self.visit_alternatives(&group.body, OpenEnds::default());
            }
            Term::CapturingGroup(group) => self.visit_alternatives(&group.body, ends),
            Term::IgnoreGroup(group) => self.visit_alternatives(&group.body, ends),
            _ => {}
        }
    }

    fn remove_alternative(&mut self, alternative: &Alternative) {
        // A value that is put in may have alternatives of its own.
        if alternative.body.iter().any(is_hole) {
            return;
        }
        let part = range(alternative.span);
        let hint = Hint::new("no test needs the alternative {}", self.quote(part.clone()));
        if let Some(mutant) = self.removal(part, hint) {
            let start = mutant.place.bytes.start;
            self.mutants
                .push(mutant.written_at(start..start).written_as(NEVER_MATCHES));
        }
    }

    fn remove_anchor(
        &mut self,
        anchor: &BoundaryAssertion,
        before: Option<&Term>,
        after: Option<&Term>,
        ends: OpenEnds,
    ) {
        let is_certain = match (before, after) {
            (Some(before), Some(after)) => always_has_boundary(before, after),
            (Some(before), None) => ends.end && is_whole_word(before),
            (None, Some(after)) => ends.start && is_whole_word(after),
            (None, None) => false,
        };
        if is_certain && anchor.kind == BoundaryAssertionKind::Boundary {
            return;
        }
        let part = range(anchor.span);
        let decoded = &self.text.decoded;
        let mut subject = format!("the {}", self.quote(part.clone()));
        if after.is_some() {
            let mut end = decoded.ceil_char_boundary(part.end + CONTEXT);
            while is_inside_a_word(decoded, end) {
                end += 1;
            }
            subject += &format!(" before {}", self.quote(part.end..end));
        } else if before.is_some() {
            let mut start = decoded.floor_char_boundary(part.start.saturating_sub(CONTEXT));
            while is_inside_a_word(decoded, start) {
                start -= 1;
            }
            subject += &format!(" after {}", self.quote(start..part.start));
        }
        let mutant = self.removal(part.clone(), Hint::unneeded(subject));
        self.add(mutant, part, ALWAYS_MATCHES);
    }

    fn visit_look_around(&mut self, look_around: &LookAroundAssertion) {
        use LookAroundAssertionKind::{Lookahead, NegativeLookahead};
        let looks_ahead = matches!(look_around.kind, Lookahead | NegativeLookahead);
        let part = range(look_around.span);
        // An empty first alternative makes `(?=…)` and `(?<=…)` match everywhere.
        let sign = part.start + if looks_ahead { "(?" } else { "(?<" }.len();
        let mutant = self.removal(part.clone(), Hint::unneeded(self.quote(part)));
        self.add(mutant, sign..sign + 1, "=|");
        let ends = OpenEnds {
            start: !looks_ahead,
            end: looks_ahead,
        };
        self.visit_alternatives(&look_around.body, ends);
    }

    fn visit_quantifier(&mut self, repeated: &Quantifier, ends: OpenEnds) {
        let Quantifier { min, max, .. } = *repeated;
        let captures = self.needs_groups && matches!(repeated.body, Term::CapturingGroup(_));
        let is_open = (ends.start || ends.end) && !captures;
        let most = max.map(|max| max.to_string()).unwrap_or_default();
        if min == 0 {
            let at_least_once = match max {
                None => "+".to_owned(),
                Some(0 | 1) => String::new(),
                Some(_) => format!("{{1,{most}}}"),
            };
            self.change_count(repeated, &at_least_once, "no test needs {} to be optional");
            if is_open {
                // The pattern matches without this part, so no change inside it can be noticed.
                return;
            }
            self.change_count(repeated, "{0}", "no test needs {}");
        } else if max != Some(min) && !is_open {
            let only_the_least = match min {
                1 => String::new(),
                _ => format!("{{{min}}}"),
            };
            let sentence = "no test needs {} to repeat more often than it must";
            self.change_count(repeated, &only_the_least, sentence);
        }
        if min > 1 {
            let one_fewer = format!("{{{},{most}}}", min - 1);
            self.change_count(repeated, &one_fewer, "no test needs {} to refuse one fewer");
        }
        // What is matched more than once has itself for a neighbour.
        let is_matched_once = max == Some(1) || (min == 1 && is_open);
        let ends = if is_matched_once {
            ends
        } else {
            OpenEnds::default()
        };
        self.visit_term(&repeated.body, ends);
    }

    /// Gives `repeated` another count, such as `+`, `{2}` or none.
    fn change_count(&mut self, repeated: &Quantifier, count: &str, sentence: &'static str) {
        let part = range(repeated.span);
        let written = self.text.decoded.get(part.clone()).unwrap_or_default();
        let lazy = if repeated.greedy { "" } else { "?" };
        let body_end = part.start + count_start(written.strip_suffix(lazy).unwrap_or(written));
        let (Some(whole), Some(body)) = (
            self.text.source_bytes(part.clone()),
            self.text.source_bytes(part.start..body_end),
        ) else {
            return;
        };
        if is_hole(&repeated.body) {
            return;
        }
        let is_range = count == "+" || count.contains(',');
        let count = format!("{count}{}", if is_range { lazy } else { "" });
        let is_removal = count == "{0}";
        let is_group = matches!(
            repeated.body,
            Term::CapturingGroup(_) | Term::IgnoreGroup(_)
        );
        let kind = if is_white_space(&repeated.body) {
            MutantKind::WhiteSpace
        } else if is_removal || is_group || repeated.max == Some(1) {
            MutantKind::Pattern
        } else {
            MutantKind::Bound
        };
        let replacement = format!("{}{count}", self.source.at(body).text());
        let hint = Hint::new(sentence, self.quote(part.clone()));
        let mut mutant = Mutant::new(kind, self.source.at(whole.clone()), &replacement, hint);
        mutant = mutant.minor_if(!(is_removal && has_word(written)), Fold::PatternDetail);
        if is_removal {
            mutant = mutant.disabling(whole);
        }
        // Without any count, `\1+0` would become `\10`.
        let code = if count.is_empty() { "{1}" } else { &count };
        self.add(Some(mutant), body_end..part.end, code);
    }
}

/// Where the count starts in `a*`, `a+`, `a?` or `a{2,3}`.
fn count_start(quantified: &str) -> usize {
    if quantified.ends_with('}') {
        quantified.rfind('{').unwrap_or(0)
    } else {
        quantified.len().saturating_sub(1)
    }
}
