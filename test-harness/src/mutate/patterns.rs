//! Changes inside a regular expression.

use std::ops::Range;

use swc_core::common::Span;
use swc_core::ecma::ast::{Regex, Str};
use swc_ecma_regexp::ast::{Disjunction, Pattern, Quantifier, Term};
use swc_ecma_regexp::{ConstructorParser, LiteralParser, Options};
use wa_bundler::syntax::bytes;
use wa_common::Source;

use super::Mutant;

/// The parser recurses, so a pattern with more groups than this is left alone.
const MOST_GROUPS: usize = 200;

pub fn in_literal(source: &Source, regex: &Regex) -> Vec<Mutant> {
    let whole = bytes(regex.span);
    let parse = || {
        LiteralParser::new(&regex.exp, Some(&regex.flags), Options::default())
            .parse()
            .ok()
    };
    changes(
        source,
        whole.start + 1,
        &regex.exp,
        parse,
        whole.end - regex.flags.len()..whole.end,
    )
}

pub fn in_constructor(source: &Source, pattern: &Str, flags: Option<&Str>) -> Vec<Mutant> {
    let (text, flags) = (
        &source.text[bytes(pattern.span)],
        flags.map(|it| bytes(it.span)),
    );
    let parse = || {
        ConstructorParser::new(
            text,
            flags.clone().map(|it| &source.text[it]),
            Options::default(),
        )
        .parse()
        .ok()
    };
    changes(
        source,
        bytes(pattern.span).start,
        text,
        parse,
        flags.clone().unwrap_or_default(),
    )
}

fn changes(
    source: &Source,
    start: usize,
    text: &str,
    parse: impl Fn() -> Option<Pattern>,
    flags: Range<usize>,
) -> Vec<Mutant> {
    let mut walker = Walker {
        source,
        start,
        mutants: Vec::new(),
    };
    if let Some(pattern) = (text.matches(['(', '[']).count() <= MOST_GROUPS)
        .then(parse)
        .flatten()
    {
        walker.choices(&pattern.body);
    }
    // Dropping u or v changes the pattern's syntax, and d only adds to the result.
    for at in flags.filter(|at| b"gimsy".contains(&source.text.as_bytes()[*at])) {
        walker.mutants.push(Mutant::new(
            source,
            at..at + 1,
            "",
            format!("no test needs the `{}` flag", &source.text[at..=at]),
        ));
    }
    walker.mutants
}

struct Walker<'a> {
    source: &'a Source,
    /// The byte of the source from which the pattern's spans count.
    start: usize,
    mutants: Vec<Mutant>,
}

impl<'a> Walker<'a> {
    fn bytes(&self, span: Span) -> Range<usize> {
        self.start + span.lo.0 as usize..self.start + span.hi.0 as usize
    }

    fn text(&self, bytes: Range<usize>) -> &'a str {
        self.source.text.get(bytes).unwrap_or_default()
    }

    fn unneeded(&mut self, span: Span) {
        let hint = format!("no test needs this `{}`", self.text(self.bytes(span)));
        self.mutants
            .push(Mutant::new(self.source, self.bytes(span), "", hint).written_as("(?:)"));
    }

    fn choices(&mut self, disjunction: &Disjunction) {
        for choice in &disjunction.body {
            if disjunction.body.len() > 1 {
                let hint = format!(
                    "no test needs the alternative `{}`",
                    self.text(self.bytes(choice.span))
                );
                self.mutants.push(
                    Mutant::new(self.source, self.bytes(choice.span), "", hint).written_as("(?!)"),
                );
            }
            choice.body.iter().for_each(|term| self.term(term));
        }
    }

    fn term(&mut self, term: &Term) {
        match term {
            Term::BoundaryAssertion(it) => self.unneeded(it.span),
            Term::LookAroundAssertion(it) => {
                self.unneeded(it.span);
                self.choices(&it.body);
            }
            Term::Quantifier(it) => {
                self.quantifier(it);
                self.term(&it.body);
            }
            Term::CapturingGroup(it) => self.choices(&it.body),
            Term::IgnoreGroup(it) => self.choices(&it.body),
            _ => {}
        }
    }

    fn quantifier(&mut self, quantifier: &Quantifier) {
        let whole = self.bytes(quantifier.span);
        let lazy = if quantifier.greedy { "" } else { "?" };
        let counted = self.text(whole.start..whole.end - lazy.len());
        let mark = if counted.ends_with('}') {
            counted.rfind('{').unwrap_or(0)
        } else {
            counted.len().saturating_sub(1)
        };
        let body = &counted[..mark];
        let mut change = |count: String, hint: String| {
            self.mutants.push(Mutant::new(
                self.source,
                whole.clone(),
                format!("{body}{count}"),
                hint,
            ));
        };
        let (least, most) = (quantifier.min, quantifier.max);
        if least == 0 {
            let required = match most {
                None => format!("+{lazy}"),
                Some(0 | 1) => String::new(),
                Some(most) => format!("{{1,{most}}}{lazy}"),
            };
            change(required, format!("no test goes without `{body}` here"));
            change("{0}".into(), format!("no test needs `{body}` here"));
        } else if most != Some(least) {
            let exactly = if least == 1 {
                String::new()
            } else {
                format!("{{{least}}}")
            };
            change(
                exactly,
                format!("no test needs more than {least} of `{body}` here"),
            );
        }
        if least > 1 {
            let most = most.map(|it| it.to_string()).unwrap_or_default();
            change(
                format!("{{{},{most}}}{lazy}", least - 1),
                format!("no test has one `{body}` too few here"),
            );
        }
    }
}
