//! Recognises the conditions that often change nothing, so that no test can need them: checks that
//! are there for the type checker, and shortcuts that only save time.

use swc_core::common::{Span, Spanned};
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith};
use wa_common::Source;

use super::syntax::{method_call, text_of, unwrapped};

/// A shorter word may be in a pattern by chance.
const MIN_WORD_LENGTH: usize = 3;

pub(super) struct Guards<'a> {
    source: &'a Source,
    /// The file's regular expressions and templates.
    patterns: Vec<Span>,
}

impl Visit for Guards<'_> {
    fn visit_regex(&mut self, node: &Regex) {
        self.patterns.push(node.span);
    }

    fn visit_tpl(&mut self, node: &Tpl) {
        self.patterns.push(node.span);
    }
}

impl<'a> Guards<'a> {
    pub fn of(source: &'a Source, program: &Program) -> Self {
        let mut guards = Self {
            source,
            patterns: Vec::new(),
        };
        program.visit_with(&mut guards);
        guards
    }

    /// Whether `test` is a guard, which is taken out by making it always `value`.
    pub fn is_guard(&self, test: &Expr, value: bool) -> bool {
        match unwrapped(test) {
            Expr::Unary(not) if not.op == UnaryOp::Bang => self.is_guard(&not.arg, !value),
            Expr::Bin(both) if both.op.may_short_circuit() => {
                self.is_guard(&both.left, value) && self.is_guard(&both.right, value)
            }
            Expr::Bin(comparison) => checks_for_a_value(comparison),
            // `match[1]`
            Expr::Member(member) => value && member.prop.is_computed(),
            other => value && self.is_shortcut(other),
        }
    }

    /// `text.includes("await")` in a file that has a pattern with that word.
    fn is_shortcut(&self, test: &Expr) -> bool {
        let call = method_call(test).filter(|call| call.name == "includes");
        let Some(Expr::Lit(Lit::Str(needle))) = call.and_then(|call| call.first_argument) else {
            return false;
        };
        let words = text_of(self.source, needle.span).split(|next: char| !next.is_alphanumeric());
        let word = words.max_by_key(|word| word.len()).unwrap_or_default();
        let has_word = |pattern: &Span| text_of(self.source, *pattern).contains(word);
        word.len() >= MIN_WORD_LENGTH && self.patterns.iter().any(has_word)
    }

    /// The first operand of `name && use(name)`, or of `!name || use(name)`.
    pub fn protects(&self, operand: &Expr, rest: &Expr) -> bool {
        let name = unwrapped(operand)
            .as_unary()
            .map_or(operand, |not| &not.arg);
        let mut words =
            text_of(self.source, rest.span()).split(|next: char| !next.is_alphanumeric());
        (name.as_ident()).is_some_and(|name| words.any(|word| name.sym == word))
    }
}

/// A comparison with `undefined` or `null`, or of a length with 0.
fn checks_for_a_value(comparison: &BinExpr) -> bool {
    match unwrapped(&comparison.right) {
        Expr::Lit(Lit::Null(_)) => true,
        Expr::Lit(Lit::Num(number)) if number.value == 0.0 => {
            let property = comparison.left.as_member().map(|member| &member.prop);
            property.is_some_and(|name| name.is_ident_with("length") || name.is_ident_with("size"))
        }
        other => other.is_ident_ref_to("undefined"),
    }
}
