//! The mutants that drop one entry: a word, a glob, a pattern, a row of a table or a `case`.

use std::collections::HashSet;
use std::ops::Range;

use swc_core::common::{Span, Spanned};
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith};
use wa_bundler::syntax::bytes;
use wa_common::Source;

use super::flow::FileFlow;
use super::mutant::{Hint, Mutant, MutantKind, quote};
use super::patterns::PatternText;
use super::syntax::{method_call, regexp_arguments, text_of, unwrapped};

pub(super) fn find(source: &Source, program: &Program, flow: FileFlow<'_>) -> Vec<Mutant> {
    let mut finder = EntryFinder {
        source,
        flow,
        rows: HashSet::new(),
        mutants: Vec::new(),
    };
    program.visit_with(&mut finder);
    finder.mutants
}

struct EntryFinder<'a> {
    source: &'a Source,
    flow: FileFlow<'a>,
    /// The lists directly inside a list. Their entries mostly have fixed positions.
    rows: HashSet<Span>,
    mutants: Vec<Mutant>,
}

/// Whether `expr` is a text that is not empty, or a regular expression.
fn is_word(expr: &Expr) -> bool {
    match unwrapped(expr) {
        Expr::Lit(Lit::Str(text)) => !text.value.is_empty(),
        Expr::Lit(Lit::Regex(_)) | Expr::Tpl(_) | Expr::TaggedTpl(_) => true,
        other => regexp_arguments(other).is_some(),
    }
}

fn is_row(expr: &Expr) -> bool {
    matches!(unwrapped(expr), Expr::Array(_) | Expr::Object(_))
}

impl EntryFinder<'_> {
    fn drop_entry(&mut self, entry: Range<usize>, stand_in: &str, list: Span) {
        let place = self.source.at(entry);
        let hint = if place.text().starts_with(['"', '\'']) && place.text().len() < 60 {
            Hint::unneeded(place.text())
        } else {
            Hint::unneeded(quote(place.text()))
        };
        let mutant = Mutant::removal(MutantKind::Entry, place, stand_in, hint);
        self.mutants.push(mutant.under(self.source.at(bytes(list))));
    }

    fn drop_each_element(&mut self, list: &ArrayLit) {
        let holds_globs = self.flow.is_globs(list.span);
        for element in list.elems.iter().flatten() {
            let is_droppable = if element.spread.is_some() {
                // The entries of a list in these files are dropped where they are written.
                holds_globs && self.flow.is_foreign(&element.expr)
            } else if is_row(&element.expr) {
                self.rows.insert(unwrapped(&element.expr).span());
                list.elems.len() > 1
            } else {
                holds_globs || (is_word(&element.expr) && !self.rows.contains(&list.span))
            };
            if is_droppable {
                self.drop_entry(bytes(element.span()), "...[]", list.span);
            }
        }
    }

    /// Drops each word of `"one two".split(" ")`.
    fn drop_each_split_word(&mut self, list: &Expr, separator: &Expr) {
        let Some(text) = PatternText::of(self.source, list) else {
            return;
        };
        let separator = match PatternText::of(self.source, separator) {
            Some(separator) => separator.decoded,
            None if text_of(self.source, separator.span()) == r"/\s+/" => " ".to_owned(),
            None => return,
        };
        if text.has_holes() || separator.is_empty() {
            return;
        }
        let mut start = 0;
        let one_line = match separator.as_str() {
            " " => text.decoded.replace(['\n', '\r', '\t'], " "),
            _ => text.decoded.clone(),
        };
        for word in one_line.split(&separator) {
            if !word.trim().is_empty()
                && let Some(entry) = text.source_bytes(start..start + word.len())
            {
                // An empty word would be found in every text, so a word that is in none stands in.
                self.drop_entry(entry, "waDroppedWord", list.span());
            }
            start += word.len() + separator.len();
        }
    }

    /// Drops each key of an object that maps words to texts or patterns.
    fn drop_each_key(&mut self, table: &ObjectLit) {
        let is_pair = |property: &PropOrSpread| {
            let pair = property.as_prop().and_then(|prop| prop.as_key_value());
            pair.is_some_and(|pair| is_word(&pair.value))
        };
        if table.props.len() > 1 && table.props.iter().all(is_pair) {
            for property in &table.props {
                self.drop_entry(bytes(property.span()), "...{}", table.span);
            }
        }
    }
}

impl Visit for EntryFinder<'_> {
    fn visit_expr(&mut self, node: &Expr) {
        if let Expr::Array(list) = node {
            self.drop_each_element(list);
        } else if let Some(call) = method_call(node)
            && call.name == "split"
            && let Some(separator) = call.first_argument
        {
            let list = match method_call(call.object) {
                Some(inner) if inner.name == "trim" => inner.object,
                _ => call.object,
            };
            self.drop_each_split_word(list, separator);
        }
        node.visit_children_with(self);
    }

    fn visit_var_declarator(&mut self, node: &VarDeclarator) {
        if let Some(Expr::Object(table)) = node.init.as_deref().map(unwrapped) {
            self.drop_each_key(table);
        }
        node.visit_children_with(self);
    }

    fn visit_switch_stmt(&mut self, node: &SwitchStmt) {
        for word in node.cases.iter().filter_map(|case| case.test.as_ref()) {
            if is_word(word) {
                // Nothing is equal to NaN.
                self.drop_entry(bytes(word.span()), " NaN", node.span);
            }
        }
        node.visit_children_with(self);
    }

    /// Globs from a package cannot be dropped one by one for this principle alone, so all go.
    fn visit_key_value_prop(&mut self, node: &KeyValueProp) {
        let is_globs = node.key.as_ident().is_some_and(|key| key.sym == "globs");
        if is_globs && self.flow.is_foreign(&node.value) {
            self.drop_entry(bytes(node.value.span()), "[]", node.value.span());
        }
        node.visit_children_with(self);
    }
}
