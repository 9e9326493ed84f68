//! The mutants that drop one entry: a word, a glob, a pattern, a row of a table or a `case`.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use swc_core::common::{Span, Spanned};
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith};
use wa_bundler::syntax::bytes;
use wa_common::Source;

use super::flow::FileFlow;
use super::mutant::{Hint, Mutant, MutantKind, quote};
use super::patterns::PatternText;
use super::syntax::{method_call, regexp_arguments, split_arguments, text_of, unwrapped};

pub(super) fn find(source: &Source, program: &Program, flow: FileFlow<'_>) -> Vec<Mutant> {
    let mut functions = RestFunctions::default();
    program.visit_with(&mut functions);
    let mut finder = EntryFinder {
        source,
        flow,
        pairs: HashSet::new(),
        rest_functions: functions.0,
        mutants: Vec::new(),
    };
    program.visit_with(&mut finder);
    finder.mutants
}

struct EntryFinder<'a> {
    source: &'a Source,
    flow: FileFlow<'a>,
    /// The keys with their values in `new Map([…])`, which go only as a whole.
    pairs: HashSet<Span>,
    rest_functions: HashMap<String, usize>,
    mutants: Vec<Mutant>,
}

/// The functions whose last arguments are a list, each with the index at which that starts.
#[derive(Default)]
struct RestFunctions(HashMap<String, usize>);

impl RestFunctions {
    fn add<'a>(&mut self, name: &Ident, mut parameters: impl Iterator<Item = &'a Pat>) {
        if let Some(index) = parameters.position(Pat::is_rest) {
            self.0.insert(name.sym.to_string(), index);
        }
    }
}

impl Visit for RestFunctions {
    fn visit_fn_decl(&mut self, node: &FnDecl) {
        self.add(&node.ident, node.function.params.iter().map(|one| &one.pat));
        node.visit_children_with(self);
    }

    fn visit_var_declarator(&mut self, node: &VarDeclarator) {
        if let (Some(name), Some(Expr::Arrow(arrow))) = (node.name.as_ident(), node.init.as_deref())
        {
            self.add(name, arrow.params.iter());
        }
        node.visit_children_with(self);
    }
}

/// Whether `expr` is a text that is not empty, or a regular expression.
fn is_word(expr: &Expr) -> bool {
    match unwrapped(expr) {
        Expr::Lit(Lit::Str(text)) => !text.value.is_empty(),
        Expr::Lit(Lit::Regex(_)) | Expr::Tpl(_) | Expr::TaggedTpl(_) => true,
        other => regexp_arguments(other).is_some(),
    }
}

/// Whether `expr` is a number, `true`, a constant's name, or a call such as `word("a")`.
fn is_constant(expr: &Expr) -> bool {
    match unwrapped(expr) {
        Expr::Lit(Lit::Num(_)) => true,
        Expr::Lit(Lit::Bool(flag)) => flag.value,
        Expr::Ident(name) => !name.sym.contains(char::is_lowercase),
        Expr::Call(call) => call.args.first().is_some_and(|first| is_word(&first.expr)),
        _ => false,
    }
}

fn is_row(expr: &Expr) -> bool {
    matches!(unwrapped(expr), Expr::Array(_) | Expr::Object(_))
}

/// The text at which a pattern such as `/,\s*/` splits, apart from white space. Empty for one that
/// is not so simple.
fn literal_separator(code: &str) -> String {
    let Some(pattern) = code
        .strip_prefix('/')
        .and_then(|rest| rest.strip_suffix('/'))
    else {
        return String::new();
    };
    match pattern.replace(r"\s*", "").replace(r"\s+", "").as_str() {
        "" => " ".to_owned(),
        r"\|" => "|".to_owned(),
        mark @ ("," | ";") => mark.to_owned(),
        _ => String::new(),
    }
}

impl EntryFinder<'_> {
    fn drop_entry(&mut self, entry: Range<usize>, filler: &str, list: Span) {
        let place = self.source.at(entry);
        let hint = if place.text().starts_with(['"', '\'']) && place.text().len() < 60 {
            Hint::unneeded(place.text())
        } else {
            Hint::unneeded(quote(place.text()))
        };
        let mutant = Mutant::removal(MutantKind::Entry, place, filler, hint);
        self.mutants.push(mutant.under(self.source.at(bytes(list))));
    }

    fn drop_each_element(&mut self, list: &ArrayLit) {
        let holds_globs = self.flow.is_globs(list.span);
        let has_many = list.elems.len() > 1;
        let mut elements = list.elems.iter().flatten();
        let holds_constants = has_many && elements.all(|element| is_constant(&element.expr));
        if self.pairs.contains(&list.span) {
            return;
        }
        for element in list.elems.iter().flatten() {
            let is_droppable = if element.spread.is_some() {
                // The entries of a list in these files are dropped where they are written.
                holds_globs && self.flow.is_external(&element.expr)
            } else if is_row(&element.expr) {
                has_many
            } else {
                holds_globs || holds_constants || is_word(&element.expr)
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
            None => literal_separator(text_of(self.source, separator.span())),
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
            let indent = word.len() - word.trim_start().len();
            if let Some(entry) = text.source_bytes(start + indent..start + word.trim_end().len()) {
                // An empty word would be found in every text, so a word that is in none stands in.
                self.drop_entry(entry, "waDroppedWord", list.span());
            }
            start += word.len() + separator.len();
        }
    }

    fn drop_each_rest_argument(&mut self, call: &CallExpr) {
        let name = call.callee.as_expr().and_then(|callee| callee.as_ident());
        let Some(&first) = name.and_then(|name| self.rest_functions.get(name.sym.as_str())) else {
            return;
        };
        for argument in call.args.iter().skip(first) {
            if argument.spread.is_none() && is_word(&argument.expr) {
                self.drop_entry(bytes(argument.span()), "...[]", call.span);
            }
        }
    }

    /// Drops each key of an object whose values are all written out.
    fn drop_each_key(&mut self, table: &Expr) {
        let Expr::Object(table) = unwrapped(table) else {
            return;
        };
        let is_written_out = |value| is_word(value) || is_constant(value) || is_row(value);
        for property in &table.props {
            let pair = property.as_prop().and_then(|prop| prop.as_key_value());
            if table.props.len() == 1 || !pair.is_some_and(|pair| is_written_out(&pair.value)) {
                return;
            }
        }
        for property in &table.props {
            self.drop_entry(bytes(property.span()), "...{}", table.span);
        }
    }
}

impl Visit for EntryFinder<'_> {
    fn visit_expr(&mut self, node: &Expr) {
        if let Expr::Array(list) = node {
            self.drop_each_element(list);
        } else if let Some((list, separator)) = split_arguments(node) {
            self.drop_each_split_word(list, separator);
        } else if let Some(call) = method_call(node)
            && call.object.is_ident_ref_to("Object")
            && let Some(table) = call.first_argument
        {
            self.drop_each_key(table);
        } else if let Expr::Call(call) = node {
            self.drop_each_rest_argument(call);
        }
        node.visit_children_with(self);
    }

    fn visit_new_expr(&mut self, node: &NewExpr) {
        let first = node.args.iter().flatten().next();
        if node.callee.is_ident_ref_to("Map")
            && let Some(Expr::Array(pairs)) = first.map(|first| unwrapped(&first.expr))
        {
            for pair in pairs.elems.iter().flatten() {
                self.pairs.insert(unwrapped(&pair.expr).span());
            }
        }
        node.visit_children_with(self);
    }

    fn visit_var_declarator(&mut self, node: &VarDeclarator) {
        if let Some(table) = &node.init {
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
        if is_globs && self.flow.is_external(&node.value) {
            self.drop_entry(bytes(node.value.span()), "[]", node.value.span());
        }
        node.visit_children_with(self);
    }
}
