//! Finds the regular expressions of a file, however they are written, and drops their flags.

mod characters;
mod terms;
mod text;

use std::ops::Range;

use swc_core::common::Spanned;
use swc_core::ecma::ast::{Expr, Lit, Program};
use swc_core::ecma::visit::{Visit, VisitWith};
use wa_bundler::syntax::bytes;
use wa_common::Source;

use super::flow::FileFlow;
use super::mutant::{Fold, Hint, Mutant, MutantKind};
use super::syntax::{regexp_arguments, split_arguments};
pub(super) use text::PatternText;

pub(super) fn find(source: &Source, program: &Program, flow: FileFlow<'_>) -> Vec<Mutant> {
    let mut finder = PatternFinder {
        source,
        flow,
        mutants: Vec::new(),
    };
    program.visit_with(&mut finder);
    finder.mutants
}

struct PatternFinder<'a> {
    source: &'a Source,
    flow: FileFlow<'a>,
    mutants: Vec<Mutant>,
}

impl PatternFinder<'_> {
    /// `flags` are bytes of the source. Each of the two is None if it is not written out here.
    fn change(&mut self, regex: &Expr, text: Option<PatternText>, flags: Option<Range<usize>>) {
        let letters = flags.clone().and_then(|flags| self.source.text.get(flags));
        if let Some(text) = &text {
            // With `g` or `y`, the end of one match decides where the next starts.
            let has_state = letters.is_none_or(|letters| letters.contains(['g', 'y']));
            let is_only_tested = !has_state && self.flow.is_only_tested(regex.span());
            let letters = letters.unwrap_or_default();
            self.mutants
                .extend(terms::find(self.source, text, letters, is_only_tested));
        }
        for at in flags.unwrap_or_default() {
            let flag = char::from(self.source.text.as_bytes()[at]);
            if is_worth_dropping(flag, text.as_ref()) {
                let hint = Hint::unneeded(format!("the `{flag}` flag"));
                let place = self.source.at(at..at + 1);
                let mutant = Mutant::new(MutantKind::Pattern, place, "", hint);
                self.mutants
                    .push(mutant.minor_if(true, Fold::PatternDetail));
            }
        }
    }
}

/// Dropping `u` or `v` would change the pattern's syntax, and `d` only adds to the result. Others
/// make no difference to a pattern that has nothing for them to work on.
fn is_worth_dropping(flag: char, text: Option<&PatternText>) -> bool {
    let Some(text) = text.filter(|text| !text.has_holes()) else {
        return "gimsy".contains(flag);
    };
    let mut plain = text.decoded.replace(r"\\", "").replace("[^", "[");
    for escape in "bBdDnrsStwW.^$".chars() {
        plain = plain.replace(&format!("\\{escape}"), "");
    }
    match flag {
        'g' | 'y' => true,
        // A backreference compares letters too.
        'i' => plain.contains(|letter: char| letter.is_alphanumeric() || !letter.is_ascii()),
        'm' => plain.contains(['^', '$']),
        's' => plain.contains('.'),
        _ => false,
    }
}

/// The bytes of a constructor's flags. None if they are computed.
fn flag_bytes(flags: Option<&Expr>) -> Option<Range<usize>> {
    let quoted = match flags {
        None => return Some(0..0),
        Some(Expr::Lit(Lit::Str(flags))) => bytes(flags.span),
        Some(Expr::Tpl(flags)) if flags.exprs.is_empty() => bytes(flags.span),
        Some(_) => return None,
    };
    Some(quoted.start + 1..quoted.end - 1)
}

impl Visit for PatternFinder<'_> {
    fn visit_expr(&mut self, node: &Expr) {
        // A pattern that splits a list of words never sees an event, and the words have mutants.
        if let Some((list, _)) = split_arguments(node)
            && PatternText::of(self.source, list).is_some_and(|text| !text.has_holes())
        {
            return;
        }
        if let Expr::Lit(Lit::Regex(regex)) = node {
            let end = bytes(regex.span).end;
            let text = PatternText::of_literal(self.source, regex);
            self.change(node, Some(text), Some(end - regex.flags.len()..end));
        } else if let Some((pattern, flags)) = regexp_arguments(node) {
            let text = PatternText::of(self.source, pattern);
            self.change(node, text, flag_bytes(flags));
        } else if let Some(piece) = PatternText::of(self.source, node)
            && self.flow.is_pattern(node.span())
        {
            // This text is put into a pattern elsewhere, so what comes around it is unknown.
            self.mutants
                .extend(terms::find(self.source, &piece, "", false));
        }
        node.visit_children_with(self);
    }
}
