//! Finds the places in a detector's syntax tree that can be changed, and how.

use std::collections::{HashMap, HashSet};

use swc_core::common::{Span, Spanned};
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith};
use wa_bundler::syntax::{bytes, with_tree};
use wa_common::{Diagnostic, Source};

use super::{Mutant, patterns};

/// Gives `event.lines` the shape of `event.written`.
const AS_WRITTEN_LINES: &str = ".map((text, at) => ({ line: at + 1, text }))";
const EVERY_LINE_HINT: &str =
    "no test has an old line that must be left alone: add one with edit()";

pub(super) fn find(sources: &[&Source]) -> Result<Vec<Mutant>, Diagnostic> {
    let mut sites = MutationSites::default();
    for source in sources {
        with_tree(source, |program| {
            program.visit_with(&mut SiteFinder {
                source,
                sites: &mut sites,
                in_loop_test: false,
            })
        })?;
    }
    // A list of globs may be declared in one file and used in another, so this comes last.
    for (name, mutants) in sites.if_list_holds_globs {
        if sites.glob_list_names.contains(&name) {
            sites.mutants.extend(mutants);
        }
    }
    Ok(sites.mutants)
}

#[derive(Default)]
struct MutationSites {
    mutants: Vec<Mutant>,
    /// The variables that some `globs` option refers to.
    glob_list_names: HashSet<String>,
    /// For each variable that is a list, the mutants that apply if it turns out to hold globs.
    if_list_holds_globs: HashMap<String, Vec<Mutant>>,
}

struct SiteFinder<'a> {
    source: &'a Source,
    sites: &'a mut MutationSites,
    /// Whether the visit is between the two semicolons of a `for`.
    in_loop_test: bool,
}

/// The expression without the brackets and the types around it.
fn unwrapped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(ParenExpr { expr, .. })
        | Expr::TsAs(TsAsExpr { expr, .. })
        | Expr::TsConstAssertion(TsConstAssertion { expr, .. })
        | Expr::TsSatisfies(TsSatisfiesExpr { expr, .. }) => unwrapped(expr),
        other => other,
    }
}

fn string_literal(element: &ExprOrSpread) -> Option<&Str> {
    element.expr.as_lit()?.as_str()
}

fn opposite(operator: BinaryOp) -> Option<BinaryOp> {
    use BinaryOp::*;
    match operator {
        EqEqEq => Some(NotEqEq),
        NotEqEq => Some(EqEqEq),
        EqEq => Some(NotEq),
        NotEq => Some(EqEq),
        Lt => Some(GtEq),
        LtEq => Some(Gt),
        Gt => Some(LtEq),
        GtEq => Some(Lt),
        LogicalAnd => Some(LogicalOr),
        LogicalOr => Some(LogicalAnd),
        _ => None,
    }
}

/// The comparison that differs only when both sides are equal.
fn off_by_one(operator: BinaryOp) -> Option<BinaryOp> {
    use BinaryOp::*;
    match operator {
        Lt => Some(LtEq),
        LtEq => Some(Lt),
        Gt => Some(GtEq),
        GtEq => Some(Gt),
        _ => None,
    }
}

impl<'a> SiteFinder<'a> {
    fn text(&self, span: Span) -> &'a str {
        self.source.text.get(bytes(span)).unwrap_or_default()
    }

    fn mutant(&self, span: Span, replacement: &str, hint: &str) -> Mutant {
        Mutant::new(self.source, bytes(span), replacement, hint)
    }

    fn replace(&mut self, span: Span, replacement: &str, hint: &str) {
        self.sites
            .mutants
            .push(self.mutant(span, replacement, hint));
    }

    /// `stand_in` does nothing, and keeps the syntax whole.
    fn remove(&mut self, span: Span, stand_in: &str, hint: &str) {
        let mutant = self.mutant(span, "", hint).written_as(stand_in);
        self.sites.mutants.push(mutant);
    }

    fn change_condition(&mut self, test: &Expr) {
        let span = test.span();
        let reversed = format!("!({})", self.text(span));
        self.replace(
            span,
            &reversed,
            "no test notices when this condition is reversed",
        );
        self.replace(span, "true", "no test needs this condition to be false");
    }

    fn replace_operator(&mut self, node: &BinExpr, other: BinaryOp, hint: &str) {
        // The tree has no span for an operator, so it is looked for between the operands.
        let gap = bytes(node.left.span()).end..bytes(node.right.span()).start;
        let between = self.source.text.get(gap.clone()).unwrap_or_default();
        let operator = node.op.as_str();
        let Some(offset) = between.rfind(operator) else {
            return;
        };
        let start = gap.start + offset;
        let mutant = Mutant::new(
            self.source,
            start..start + operator.len(),
            other.as_str(),
            hint,
        );
        self.sites.mutants.push(mutant);
    }

    /// Replaces each operand of `&&` or `||` with the value that makes it count for nothing.
    fn drop_each_operand(&mut self, node: &BinExpr) {
        let neutral = match node.op {
            BinaryOp::LogicalAnd => "true",
            BinaryOp::LogicalOr => "false",
            _ => return,
        };
        for operand in [&node.left, &node.right] {
            // In `a && b && c`, the operands of `a && b` get their own mutants.
            let is_same_chain = operand.as_bin().is_some_and(|inner| inner.op == node.op);
            if !is_same_chain {
                self.replace(
                    operand.span(),
                    neutral,
                    "no test needs this part of the condition",
                );
            }
        }
    }

    /// `written_key` is what must stand before the value: nothing, unless `{ line }` had no key.
    fn change_property(&mut self, key: &str, value: &Expr, written_key: &str) {
        match key {
            "line" | "endLine" => {
                let text = self.text(value.span());
                let hint = format!("no test checks the exact {key}");
                let mutant = self.mutant(value.span(), &format!("{written_key}{text} + 1"), &hint);
                let code = format!("{written_key}({text}) + 1");
                self.sites.mutants.push(mutant.written_as(&code));
            }
            "globs" => self.change_globs(value),
            _ => {}
        }
    }

    fn change_globs(&mut self, value: &Expr) {
        match unwrapped(value) {
            Expr::Ident(name) => {
                self.sites.glob_list_names.insert(name.sym.to_string());
            }
            Expr::Array(list) => {
                self.sites.mutants.extend(self.without_each_glob(list));
                for element in list.elems.iter().flatten() {
                    if element.spread.is_some() {
                        self.change_globs(&element.expr);
                    }
                }
            }
            _ => {}
        }
    }

    fn without_each_glob(&self, list: &ArrayLit) -> Vec<Mutant> {
        let mut mutants = Vec::new();
        for glob in list.elems.iter().flatten().filter_map(string_literal) {
            let hint = if glob.value.to_string_lossy().starts_with('!') {
                "no test has a file that this exclusion leaves out"
            } else {
                "no test needs this glob: add a file that only it selects, or one that it leaves \
                 out"
            };
            mutants.push(self.mutant(glob.span, "", hint).written_as("...[]"));
        }
        mutants
    }
}

impl Visit for SiteFinder<'_> {
    fn visit_if_stmt(&mut self, node: &IfStmt) {
        self.change_condition(&node.test);
        node.visit_children_with(self);
    }

    fn visit_cond_expr(&mut self, node: &CondExpr) {
        self.change_condition(&node.test);
        self.replace(
            node.test.span(),
            "false",
            "no test needs this condition to be true",
        );
        node.visit_children_with(self);
    }

    fn visit_for_stmt(&mut self, node: &ForStmt) {
        node.init.visit_with(self);
        self.in_loop_test = true;
        node.test.visit_with(self);
        self.in_loop_test = false;
        node.update.visit_with(self);
        node.body.visit_with(self);
    }

    fn visit_bin_expr(&mut self, node: &BinExpr) {
        if let Some(other) = opposite(node.op) {
            let hint = format!("no test tells `{}` from `{other}` here", node.op);
            self.replace_operator(node, other, &hint);
        }
        // One more round of a loop over a list mostly does nothing, and no test could tell.
        if let Some(other) = off_by_one(node.op)
            && !self.in_loop_test
        {
            self.replace_operator(
                node,
                other,
                "no test has both sides of this comparison equal",
            );
        }
        self.drop_each_operand(node);
        node.visit_children_with(self);
    }

    fn visit_continue_stmt(&mut self, node: &ContinueStmt) {
        self.remove(node.span, ";", "no test needs this `continue`");
    }

    fn visit_return_stmt(&mut self, node: &ReturnStmt) {
        self.remove(node.span, ";", "no test needs this `return`");
        node.visit_children_with(self);
    }

    fn visit_yield_expr(&mut self, node: &YieldExpr) {
        self.remove(node.span, "void 0", "no test needs this `yield`");
        node.visit_children_with(self);
    }

    fn visit_prop(&mut self, node: &Prop) {
        match node {
            Prop::Shorthand(name) => {
                let value = Expr::Ident(name.clone());
                self.change_property(&name.sym, &value, &format!("{}: ", name.sym));
            }
            Prop::KeyValue(KeyValueProp {
                key: PropName::Ident(key),
                value,
            }) => self.change_property(&key.sym, value, ""),
            _ => {}
        }
        node.visit_children_with(self);
    }

    fn visit_var_declarator(&mut self, node: &VarDeclarator) {
        if let Some(name) = node.name.as_ident()
            && let Some(value) = &node.init
            && let Expr::Array(list) = unwrapped(value)
        {
            let mutants = self.without_each_glob(list);
            let entry = self.sites.if_list_holds_globs.entry(name.sym.to_string());
            entry.or_default().extend(mutants);
        }
        node.visit_children_with(self);
    }

    /// Makes `event.written` give every line of the file.
    fn visit_member_expr(&mut self, node: &MemberExpr) {
        if let Some(event) = node.obj.as_ident()
            && node.prop.is_ident_with("written")
        {
            let lines = format!("{}.lines", event.sym);
            let mutant = self.mutant(node.span, &lines, EVERY_LINE_HINT);
            let code = format!("{lines}{AS_WRITTEN_LINES}");
            self.sites.mutants.push(mutant.written_as(&code));
        }
        node.visit_children_with(self);
    }

    /// Makes `{ written }` in a pattern give every line of the file. A pattern can compute a value
    /// only as a default, so `written` becomes the default of a key that no event has.
    fn visit_assign_pat_prop(&mut self, node: &AssignPatProp) {
        if node.key.sym == "written" && node.value.is_none() {
            let mutant = self.mutant(node.span, "lines", EVERY_LINE_HINT);
            let code =
                format!("lines: __waLines, __waAbsent: written = __waLines{AS_WRITTEN_LINES}");
            self.sites.mutants.push(mutant.written_as(&code));
        }
        node.visit_children_with(self);
    }

    fn visit_regex(&mut self, node: &Regex) {
        let mutants = patterns::in_literal(self.source, node);
        self.sites.mutants.extend(mutants);
    }

    fn visit_new_expr(&mut self, node: &NewExpr) {
        // The pattern is known only if every argument is a plain string.
        let strings: Option<Vec<&Str>> = node.args.iter().flatten().map(string_literal).collect();
        if node.callee.is_ident_ref_to("RegExp")
            && let Some([pattern, flags @ ..]) = strings.as_deref()
        {
            let mutants = patterns::in_constructor(self.source, pattern, flags.first().copied());
            self.sites.mutants.extend(mutants);
        }
        node.visit_children_with(self);
    }
}
