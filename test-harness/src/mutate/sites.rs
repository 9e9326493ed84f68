//! Finds the places in a detector's tree that can be changed, and how.

use std::collections::{HashMap, HashSet};

use swc_core::common::{Span, Spanned};
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith};
use wa_bundler::syntax::{bytes, with_tree};
use wa_common::{Diagnostic, Source};

use super::{Mutant, patterns};

const EVERY_LINE: &str = ".map((text, at) => ({ line: at + 1, text }))";
const EVERY_LINE_HINT: &str =
    "no test has an old line that must be left alone: add one with edit()";

pub fn find(sources: &[&Source]) -> Result<Vec<Mutant>, Diagnostic> {
    let mut found = Found::default();
    for source in sources {
        with_tree(source, |program| {
            program.visit_with(&mut Finder {
                source,
                found: &mut found,
                in_loop_test: false,
            })
        })?;
    }
    let named_globs = found
        .glob_names
        .iter()
        .filter_map(|name| found.lists.remove(name))
        .flatten();
    found.mutants.extend(named_globs);
    Ok(found.mutants)
}

#[derive(Default)]
struct Found {
    mutants: Vec<Mutant>,
    /// The constants that some `globs` refers to.
    glob_names: HashSet<String>,
    /// For each constant list, the mutants that apply if it turns out to hold globs.
    lists: HashMap<String, Vec<Mutant>>,
}

struct Finder<'a> {
    source: &'a Source,
    found: &'a mut Found,
    in_loop_test: bool,
}

/// The expression without the brackets and the types around it.
fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(ParenExpr { expr, .. })
        | Expr::TsAs(TsAsExpr { expr, .. })
        | Expr::TsConstAssertion(TsConstAssertion { expr, .. })
        | Expr::TsSatisfies(TsSatisfiesExpr { expr, .. }) => bare(expr),
        other => other,
    }
}

impl<'a> Finder<'a> {
    fn text(&self, span: Span) -> &'a str {
        self.source.text.get(bytes(span)).unwrap_or_default()
    }

    fn mutant(
        &self,
        span: Span,
        replacement: impl Into<String>,
        hint: impl Into<String>,
    ) -> Mutant {
        Mutant::new(self.source, bytes(span), replacement, hint)
    }

    fn add(&mut self, span: Span, replacement: impl Into<String>, hint: impl Into<String>) {
        self.found
            .mutants
            .push(self.mutant(span, replacement, hint));
    }

    fn remove(&mut self, span: Span, stand_in: &str, hint: impl Into<String>) {
        self.found
            .mutants
            .push(self.mutant(span, "", hint).written_as(stand_in));
    }

    fn condition(&mut self, test: &Expr) {
        self.add(
            test.span(),
            format!("!({})", self.text(test.span())),
            "no test notices when this condition is reversed",
        );
        self.add(
            test.span(),
            "true",
            "no test needs this condition to be false",
        );
    }

    /// The operator between two operands.
    fn operator(&mut self, node: &BinExpr, other: BinaryOp, hint: String) {
        let gap = bytes(node.left.span()).end..bytes(node.right.span()).start;
        let Some(at) = self
            .source
            .text
            .get(gap.clone())
            .and_then(|it| it.rfind(node.op.as_str()))
        else {
            return;
        };
        let start = gap.start + at;
        self.found.mutants.push(Mutant::new(
            self.source,
            start..start + node.op.as_str().len(),
            other.as_str(),
            hint,
        ));
    }

    fn dropped_globs(&self, list: &ArrayLit) -> Vec<Mutant> {
        let globs = list
            .elems
            .iter()
            .flatten()
            .filter_map(|it| it.expr.as_lit()?.as_str());
        let dropped = globs.map(|glob| {
            let hint = match glob.value.to_string_lossy().starts_with('!') {
                true => "no test has a file that this exclusion leaves out",
                false => "no test needs this glob: add a file that only it selects, or one that it leaves out",
            };
            self.mutant(glob.span, "", hint).written_as("...[]")
        });
        dropped.collect()
    }

    fn globs(&mut self, value: &Expr) {
        match bare(value) {
            Expr::Ident(name) => drop(self.found.glob_names.insert(name.sym.to_string())),
            Expr::Array(list) => {
                self.found.mutants.extend(self.dropped_globs(list));
                list.elems
                    .iter()
                    .flatten()
                    .filter(|it| it.spread.is_some())
                    .for_each(|it| self.globs(&it.expr));
            }
            _ => {}
        }
    }
}

impl Visit for Finder<'_> {
    fn visit_if_stmt(&mut self, node: &IfStmt) {
        self.condition(&node.test);
        node.visit_children_with(self);
    }

    fn visit_cond_expr(&mut self, node: &CondExpr) {
        self.condition(&node.test);
        self.add(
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
        use BinaryOp::*;
        let (opposite, boundary) = match node.op {
            EqEqEq => (Some(NotEqEq), None),
            NotEqEq => (Some(EqEqEq), None),
            EqEq => (Some(NotEq), None),
            NotEq => (Some(EqEq), None),
            Lt => (Some(GtEq), Some(LtEq)),
            LtEq => (Some(Gt), Some(Lt)),
            Gt => (Some(LtEq), Some(GtEq)),
            GtEq => (Some(Lt), Some(Gt)),
            LogicalAnd => (Some(LogicalOr), None),
            LogicalOr => (Some(LogicalAnd), None),
            _ => (None, None),
        };
        if let Some(other) = opposite {
            self.operator(
                node,
                other,
                format!("no test tells `{}` from `{other}` here", node.op),
            );
        }
        // One more round of a loop over a list mostly does nothing, and no test could tell.
        if let Some(other) = boundary.filter(|_| !self.in_loop_test) {
            self.operator(
                node,
                other,
                "no test has both sides of this comparison equal".to_owned(),
            );
        }
        if matches!(node.op, LogicalAnd | LogicalOr) {
            for side in [&node.left, &node.right]
                .into_iter()
                .filter(|it| it.as_bin().is_none_or(|it| it.op != node.op))
            {
                self.add(
                    side.span(),
                    (node.op == LogicalAnd).to_string(),
                    "no test needs this part of the condition",
                );
            }
        }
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
        let (key, value, before) = match node {
            Prop::Shorthand(name) => (
                name.sym.as_str(),
                &Expr::Ident(name.clone()),
                format!("{}: ", name.sym),
            ),
            Prop::KeyValue(KeyValueProp {
                key: PropName::Ident(key),
                value,
            }) => (key.sym.as_str(), &**value, String::new()),
            _ => return node.visit_children_with(self),
        };
        if matches!(key, "line" | "endLine") {
            let text = self.text(value.span());
            let mutant = self.mutant(
                value.span(),
                format!("{before}{text} + 1"),
                format!("no test checks the exact {key}"),
            );
            self.found
                .mutants
                .push(mutant.written_as(format!("{before}({text}) + 1")));
        } else if key == "globs" {
            self.globs(value);
        }
        node.visit_children_with(self);
    }

    fn visit_var_declarator(&mut self, node: &VarDeclarator) {
        if let Some((name, list)) = node
            .name
            .as_ident()
            .zip(node.init.as_deref().and_then(|it| bare(it).as_array()))
        {
            let dropped = self.dropped_globs(list);
            self.found
                .lists
                .entry(name.sym.to_string())
                .or_default()
                .extend(dropped);
        }
        node.visit_children_with(self);
    }

    fn visit_member_expr(&mut self, node: &MemberExpr) {
        if let Some(event) = node
            .obj
            .as_ident()
            .filter(|_| node.prop.is_ident_with("written"))
        {
            let lines = format!("{}.lines", event.sym);
            self.found.mutants.push(
                self.mutant(node.span, &lines, EVERY_LINE_HINT)
                    .written_as(format!("{lines}{EVERY_LINE}")),
            );
        }
        node.visit_children_with(self);
    }

    fn visit_assign_pat_prop(&mut self, node: &AssignPatProp) {
        if node.key.sym == "written" && node.value.is_none() {
            let code = format!("lines: __waLines, __waAbsent: written = __waLines{EVERY_LINE}");
            self.found.mutants.push(
                self.mutant(node.span, "lines", EVERY_LINE_HINT)
                    .written_as(code),
            );
        }
        node.visit_children_with(self);
    }

    fn visit_regex(&mut self, node: &Regex) {
        self.found
            .mutants
            .extend(patterns::in_literal(self.source, node));
    }

    fn visit_new_expr(&mut self, node: &NewExpr) {
        let texts: Option<Vec<&Str>> = node
            .args
            .iter()
            .flatten()
            .map(|it| it.expr.as_lit()?.as_str())
            .collect();
        if let Some([pattern, flags @ ..]) = texts
            .as_deref()
            .filter(|_| node.callee.is_ident_ref_to("RegExp"))
        {
            self.found.mutants.extend(patterns::in_constructor(
                self.source,
                pattern,
                flags.first().copied(),
            ));
        }
        node.visit_children_with(self);
    }
}
