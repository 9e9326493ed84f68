//! The mutants inside a regular expression.

use std::ops::Range;

use swc_core::common::Span;
use swc_core::ecma::ast::{Regex, Str};
use swc_ecma_regexp::ast::{Disjunction, Quantifier, Term};
use swc_ecma_regexp::{ConstructorParser, LiteralParser, Options};
use wa_bundler::syntax::bytes;
use wa_common::Source;

use super::Mutant;

/// The parser recurses, so a pattern with more groups than this is left alone.
const MOST_GROUPS: usize = 200;
/// Dropping `u` or `v` would change the pattern's syntax, and `d` only adds to the result.
const DROPPABLE_FLAGS: &str = "gimsy";
const ALWAYS_MATCHES: &str = "(?:)";
const NEVER_MATCHES: &str = "(?!)";

/// The mutants of `/pattern/flags`.
pub(super) fn in_literal(source: &Source, regex: &Regex) -> Vec<Mutant> {
    let literal = bytes(regex.span);
    let mut finder = PatternFinder::new(source, literal.start + "/".len());
    let parser = LiteralParser::new(&regex.exp, Some(&regex.flags), Options::default());
    if is_safe_to_parse(&regex.exp)
        && let Ok(pattern) = parser.parse()
    {
        finder.visit_alternatives(&pattern.body);
    }
    finder.drop_each_flag(literal.end - regex.flags.len()..literal.end);
    finder.mutants
}

/// The mutants of `new RegExp("pattern", "flags")`.
pub(super) fn in_constructor(source: &Source, pattern: &Str, flags: Option<&Str>) -> Vec<Mutant> {
    // This parser takes both texts as they are written, with their quotes and escapes.
    let pattern_text = &source.text[bytes(pattern.span)];
    let flags_text = flags.map(|flags| &source.text[bytes(flags.span)]);
    let mut finder = PatternFinder::new(source, bytes(pattern.span).start);
    let parser = ConstructorParser::new(pattern_text, flags_text, Options::default());
    if is_safe_to_parse(pattern_text)
        && let Ok(pattern) = parser.parse()
    {
        finder.visit_alternatives(&pattern.body);
    }
    if let Some(flags) = flags {
        finder.drop_each_flag(bytes(flags.span));
    }
    finder.mutants
}

fn is_safe_to_parse(pattern: &str) -> bool {
    pattern.matches(['(', '[']).count() <= MOST_GROUPS
}

struct PatternFinder<'a> {
    source: &'a Source,
    /// The byte of the source from which the pattern's spans count.
    start: usize,
    mutants: Vec<Mutant>,
}

impl<'a> PatternFinder<'a> {
    fn new(source: &'a Source, start: usize) -> Self {
        Self {
            source,
            start,
            mutants: Vec::new(),
        }
    }

    fn bytes(&self, span: Span) -> Range<usize> {
        self.start + span.lo.0 as usize..self.start + span.hi.0 as usize
    }

    fn text(&self, span: Span) -> &'a str {
        self.source.text.get(self.bytes(span)).unwrap_or_default()
    }

    fn replace(&mut self, span: Span, replacement: &str, hint: &str) {
        let mutant = Mutant::new(self.source, self.bytes(span), replacement, hint);
        self.mutants.push(mutant);
    }

    fn remove(&mut self, span: Span, stand_in: &str, hint: &str) {
        let mutant = Mutant::new(self.source, self.bytes(span), "", hint);
        self.mutants.push(mutant.written_as(stand_in));
    }

    fn drop_each_flag(&mut self, flags: Range<usize>) {
        for at in flags {
            let flag = char::from(self.source.text.as_bytes()[at]);
            if DROPPABLE_FLAGS.contains(flag) {
                let hint = format!("no test needs the `{flag}` flag");
                self.mutants
                    .push(Mutant::new(self.source, at..at + 1, "", &hint));
            }
        }
    }

    fn visit_alternatives(&mut self, disjunction: &Disjunction) {
        for alternative in &disjunction.body {
            if disjunction.body.len() > 1 {
                let text = self.text(alternative.span);
                let hint = format!("no test needs the alternative `{text}`");
                self.remove(alternative.span, NEVER_MATCHES, &hint);
            }
            for term in &alternative.body {
                self.visit_term(term);
            }
        }
    }

    fn visit_term(&mut self, term: &Term) {
        match term {
            Term::BoundaryAssertion(boundary) => self.remove_assertion(boundary.span),
            Term::LookAroundAssertion(look_around) => {
                self.remove_assertion(look_around.span);
                self.visit_alternatives(&look_around.body);
            }
            Term::Quantifier(quantifier) => {
                self.change_counts(quantifier);
                self.visit_term(&quantifier.body);
            }
            Term::CapturingGroup(group) => self.visit_alternatives(&group.body),
            Term::IgnoreGroup(group) => self.visit_alternatives(&group.body),
            _ => {}
        }
    }

    fn remove_assertion(&mut self, span: Span) {
        let hint = format!("no test needs this `{}`", self.text(span));
        self.remove(span, ALWAYS_MATCHES, &hint);
    }

    fn change_counts(&mut self, quantifier: &Quantifier) {
        let Quantifier { span, min, max, .. } = *quantifier;
        let lazy = if quantifier.greedy { "" } else { "?" };
        let text = self.text(span);
        let body = without_count(text.strip_suffix(lazy).unwrap_or(text));

        if min == 0 {
            let at_least_once = match max {
                None => format!("{body}+{lazy}"),
                Some(0 | 1) => body.to_owned(),
                Some(max) => format!("{body}{{1,{max}}}{lazy}"),
            };
            self.replace(
                span,
                &at_least_once,
                &format!("no test goes without `{body}` here"),
            );
            let never = format!("{body}{{0}}");
            self.replace(span, &never, &format!("no test needs `{body}` here"));
        } else if max != Some(min) {
            let only_the_least = match min {
                1 => body.to_owned(),
                _ => format!("{body}{{{min}}}"),
            };
            let hint = format!("no test needs more than {min} of `{body}` here");
            self.replace(span, &only_the_least, &hint);
        }
        if min > 1 {
            let one_fewer = match max {
                Some(max) => format!("{body}{{{},{max}}}{lazy}", min - 1),
                None => format!("{body}{{{},}}{lazy}", min - 1),
            };
            self.replace(
                span,
                &one_fewer,
                &format!("no test has one `{body}` too few here"),
            );
        }
    }
}

/// `a` for `a*`, `a+`, `a?` or `a{2,3}`.
fn without_count(quantified: &str) -> &str {
    let count_start = if quantified.ends_with('}') {
        quantified.rfind('{').unwrap_or(0)
    } else {
        quantified.len().saturating_sub(1)
    };
    &quantified[..count_start]
}
