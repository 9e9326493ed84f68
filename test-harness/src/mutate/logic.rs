//! The mutants of conditions, statements, findings and `event.written`.

use std::collections::HashSet;
use std::ops::Range;

use swc_core::common::{Span, Spanned};
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith};
use wa_bundler::syntax::bytes;
use wa_common::Source;

use super::guards::Guards;
use super::mutant::{Fold, Hint, Mutant, MutantKind, quote};
use super::syntax::{text_of, unwrapped};

/// Gives `event.lines` the shape of `event.written`.
const AS_WRITTEN_LINES: &str = ".map((text, at) => ({ line: at + 1, text }))";
const NEVER_NEEDED_TRUE: &str = "no test depends on {} being true";
const NEVER_NEEDED_FALSE: &str = "no test depends on {} being false";

pub(super) fn find(source: &Source, program: &Program) -> Vec<Mutant> {
    let mut finder = LogicFinder {
        source,
        mutants: Vec::new(),
        guards: Guards::of(source, program),
        tested_loop: None,
        redundant_jumps: HashSet::new(),
    };
    program.visit_with(&mut finder);
    finder.mutants
}

struct LogicFinder<'a> {
    source: &'a Source,
    mutants: Vec<Mutant>,
    guards: Guards<'a>,
    /// The `for` between whose two semicolons the visit is.
    tested_loop: Option<Span>,
    /// Each `return` and `continue` that only does what would happen without it.
    redundant_jumps: HashSet<Span>,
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

/// The statements after which nothing more of `statement` runs.
fn last_statements(statement: &Stmt) -> Vec<&Stmt> {
    let mut endings = Vec::new();
    match statement {
        Stmt::Block(block) => endings.extend(block.stmts.last()),
        Stmt::If(choice) => {
            endings.push(&*choice.cons);
            endings.extend(choice.alt.as_deref());
        }
        Stmt::Try(attempt) => {
            endings.extend(attempt.block.stmts.last());
            if let Some(handler) = &attempt.handler {
                endings.extend(handler.body.stmts.last());
            }
        }
        Stmt::Switch(switch) => {
            if let Some(case) = switch.cases.last() {
                endings.extend(case.cons.last());
            }
        }
        other => return vec![other],
    }
    endings.into_iter().flat_map(last_statements).collect()
}

/// Whether callers take `value` as they take `undefined`: for "no" or "nothing".
fn is_empty_value(value: &Expr) -> bool {
    match unwrapped(value) {
        Expr::Lit(Lit::Bool(truth)) => !truth.value,
        Expr::Lit(Lit::Null(_)) => true,
        Expr::Array(list) => list.elems.is_empty(),
        other => other.is_ident_ref_to("undefined"),
    }
}

impl LogicFinder<'_> {
    fn quote(&self, span: Span) -> String {
        quote(text_of(self.source, span))
    }

    fn mutant(&self, kind: MutantKind, span: Span, replacement: &str, hint: Hint) -> Mutant {
        Mutant::new(kind, self.source.at(bytes(span)), replacement, hint)
    }

    fn remove_statement(&mut self, span: Span, filler: &str, keyword: &str) {
        if self.redundant_jumps.contains(&span) {
            return;
        }
        let hint = Hint::unneeded(format!("this `{keyword}`"));
        let place = self.source.at(bytes(span));
        let mutant = Mutant::removal(MutantKind::Statement, place, filler, hint);
        self.mutants.push(mutant);
    }

    /// Makes `test` always have `value`, after which the bytes `disabled` have no effect.
    fn fixed_condition(&self, test: &Expr, value: bool, disabled: Range<usize>) -> Mutant {
        let (mut named, mut named_value) = (unwrapped(test), value);
        // "`a` being true" is easier to read than "`!a` being false".
        if let Expr::Unary(not) = named
            && not.op == UnaryOp::Bang
        {
            (named, named_value) = (unwrapped(&not.arg), !value);
        }
        let sentence = if named_value {
            NEVER_NEEDED_FALSE
        } else {
            NEVER_NEEDED_TRUE
        };
        let hint = Hint::new(sentence, self.quote(named.span()));
        let mutant = self.mutant(MutantKind::Condition, test.span(), &value.to_string(), hint);
        // The space keeps the value apart from a keyword before it, as in `return!a || b`.
        let mutant = mutant.written_as(&format!(" {value}"));
        let is_guard = self.guards.is_guard(test, value);
        mutant.disabling(disabled).minor_if(is_guard, Fold::Guard)
    }

    /// `when_true` is the code that `test` guards.
    fn change_condition(&mut self, test: &Expr, when_true: Span) {
        let span = test.span();
        let reversed = format!("!({})", text_of(self.source, span));
        let hint = Hint::new("no test notices when {} is reversed", self.quote(span));
        let mutant = self.mutant(MutantKind::Condition, span, &reversed, hint);
        let always = self.fixed_condition(test, true, bytes(span));
        let never = self.fixed_condition(test, false, bytes(span).start..bytes(when_true).end);
        self.mutants.extend([mutant, always, never]);
    }

    fn replace_operator(&mut self, node: &BinExpr, other: BinaryOp, kind: MutantKind) {
        // The tree has no span for an operator, so it is looked for between the operands.
        let gap = bytes(node.left.span()).end..bytes(node.right.span()).start;
        let between = self.source.text.get(gap.clone()).unwrap_or_default();
        let operator = node.op.as_str();
        let Some(offset) = between.rfind(operator) else {
            return;
        };
        let start = gap.start + offset;
        let place = self.source.at(start..start + operator.len());
        let subject = format!("`{operator}` from `{other}` in {}", self.quote(node.span));
        let hint = Hint::new("no test tells {}", subject);
        let is_guard = self.guards.is_guard(&node.left, true) && node.op.may_short_circuit();
        let mut mutant = Mutant::new(kind, place, other.as_str(), hint);
        mutant = mutant.minor_if(is_guard, Fold::Guard);
        // With its comparison reversed, a loop does not run at all.
        if let Some(tested_loop) = self.tested_loop.filter(|_| !node.op.may_short_circuit()) {
            mutant.hint = Hint::unneeded("this loop");
            mutant = mutant.disabling(bytes(tested_loop));
        }
        self.mutants.push(mutant);
    }

    /// Replaces each operand of `&&` or `||` with the value that makes it count for nothing.
    fn drop_each_operand(&mut self, node: &BinExpr) {
        let neutral = match node.op {
            BinaryOp::LogicalAnd => true,
            BinaryOp::LogicalOr => false,
            _ => return,
        };
        let left = bytes(node.left.span());
        let right = bytes(node.right.span());
        for (operand, with_operator) in [
            (&node.left, left.start..right.start),
            (&node.right, left.end..right.end),
        ] {
            // In `a && b && c`, the operands of `a && b` get their own mutants.
            let is_same_chain = operand.as_bin().is_some_and(|inner| inner.op == node.op);
            if !is_same_chain && !is_empty_value(operand) {
                let mut mutant = self.fixed_condition(operand, neutral, with_operator);
                if operand.span() == node.left.span() && self.guards.protects(operand, &node.right)
                {
                    mutant = mutant.minor_if(true, Fold::Guard);
                }
                self.mutants.push(mutant);
            }
        }
    }

    /// `written_key` is what must stand before the value: nothing, unless `{ line }` had no key.
    fn change_property(&mut self, key: &str, value: Span, written_key: &str) {
        if key != "line" && key != "endLine" {
            return;
        }
        let text = text_of(self.source, value);
        let hint = Hint::new("no test checks the exact {}", key);
        let replacement = format!("{written_key}{text} + 1");
        let mutant = self.mutant(MutantKind::FindingLine, value, &replacement, hint);
        let code = format!("{written_key}({text}) + 1");
        self.mutants.push(mutant.written_as(&code));
    }

    fn take_every_line(&mut self, span: Span, replacement: &str, code: &str) {
        let sentence = "no test needs {} to leave old lines alone: add one with edit()";
        let hint = Hint::new(sentence, self.quote(span));
        let mutant = self.mutant(MutantKind::WrittenLines, span, replacement, hint);
        self.mutants.push(mutant.written_as(code));
    }

    fn note_redundant_returns(&mut self, last_of_function: Option<&Stmt>) {
        for last in last_of_function.into_iter().flat_map(last_statements) {
            if let Stmt::Return(ending) = last
                && ending.arg.as_deref().is_none_or(is_empty_value)
            {
                self.redundant_jumps.insert(ending.span);
            }
        }
    }

    fn note_redundant_continues(&mut self, loop_body: &Stmt) {
        for last in last_statements(loop_body) {
            if let Stmt::Continue(ContinueStmt { span, label: None }) = last {
                self.redundant_jumps.insert(*span);
            }
        }
    }
}

impl Visit for LogicFinder<'_> {
    fn visit_function(&mut self, node: &Function) {
        self.note_redundant_returns(node.body.as_ref().and_then(|body| body.stmts.last()));
        node.visit_children_with(self);
    }

    fn visit_arrow_expr(&mut self, node: &ArrowExpr) {
        if let ArrowFunctionBody::FunctionBody(body) = &*node.body {
            self.note_redundant_returns(body.stmts.last());
        }
        node.visit_children_with(self);
    }

    fn visit_stmt(&mut self, node: &Stmt) {
        if let Stmt::For(ForStmt { body, .. })
        | Stmt::ForIn(ForInStmt { body, .. })
        | Stmt::ForOf(ForOfStmt { body, .. })
        | Stmt::While(WhileStmt { body, .. })
        | Stmt::DoWhile(DoWhileStmt { body, .. }) = node
        {
            self.note_redundant_continues(body);
        }
        node.visit_children_with(self);
    }

    fn visit_if_stmt(&mut self, node: &IfStmt) {
        self.change_condition(&node.test, node.cons.span());
        node.visit_children_with(self);
    }

    fn visit_cond_expr(&mut self, node: &CondExpr) {
        self.change_condition(&node.test, node.cons.span());
        node.visit_children_with(self);
    }

    fn visit_for_stmt(&mut self, node: &ForStmt) {
        node.init.visit_with(self);
        self.tested_loop = Some(node.span);
        node.test.visit_with(self);
        self.tested_loop = None;
        node.update.visit_with(self);
        node.body.visit_with(self);
    }

    fn visit_bin_expr(&mut self, node: &BinExpr) {
        if let Some(other) = opposite(node.op) {
            self.replace_operator(node, other, MutantKind::Condition);
        }
        // One more round of a loop over a list mostly does nothing, and no test could tell.
        let limit = node.right.as_member();
        let is_list_end = limit.is_some_and(|limit| limit.prop.is_ident_with("length"));
        if let Some(other) = off_by_one(node.op)
            && self.tested_loop.is_none()
            && !(node.op == BinaryOp::Lt && is_list_end)
        {
            self.replace_operator(node, other, MutantKind::Bound);
        }
        self.drop_each_operand(node);
        node.visit_children_with(self);
    }

    fn visit_continue_stmt(&mut self, node: &ContinueStmt) {
        self.remove_statement(node.span, ";", "continue");
    }

    fn visit_return_stmt(&mut self, node: &ReturnStmt) {
        self.remove_statement(node.span, ";", "return");
        node.visit_children_with(self);
    }

    fn visit_yield_expr(&mut self, node: &YieldExpr) {
        self.remove_statement(node.span, "void 0", "yield");
        node.visit_children_with(self);
    }

    fn visit_prop(&mut self, node: &Prop) {
        match node {
            Prop::Shorthand(name) => {
                self.change_property(&name.sym, name.span, &format!("{}: ", name.sym));
            }
            Prop::KeyValue(KeyValueProp {
                key: PropName::Ident(key),
                value,
            }) => self.change_property(&key.sym, value.span(), ""),
            _ => {}
        }
        node.visit_children_with(self);
    }

    /// Makes `event.written` give every line of the file.
    fn visit_member_expr(&mut self, node: &MemberExpr) {
        if let Some(event) = node.obj.as_ident()
            && node.prop.is_ident_with("written")
        {
            let lines = format!("{}.lines", event.sym);
            self.take_every_line(node.span, &lines, &format!("{lines}{AS_WRITTEN_LINES}"));
        }
        node.visit_children_with(self);
    }

    /// Makes `{ written }` in a pattern give every line of the file. A pattern can compute a value
    /// only as a default, so `written` becomes the default of a key that no event has.
    fn visit_assign_pat_prop(&mut self, node: &AssignPatProp) {
        if node.key.sym == "written" && node.value.is_none() {
            let code =
                format!("lines: __waLines, __waAbsent: written = __waLines{AS_WRITTEN_LINES}");
            self.take_every_line(node.span, "lines", &code);
        }
        node.visit_children_with(self);
    }
}
