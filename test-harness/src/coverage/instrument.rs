//! Puts a counter before every statement and into every branch.

use std::mem::take;

use swc_core::common::{DUMMY_SP, Span, Spanned};
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{VisitMut, VisitMutWith};
use wa_bundler::syntax::bytes;
use wa_common::Source;

use super::{Branch, Point};

/// The global array that the runtime gives to a program with counters.
const COUNTERS: &str = "__waHits";

const NEVER_TRUE: &str = "this was never true";
const NEVER_FALSE: &str = "this was never false";
const OPERAND_NEVER_REACHED: &str = "no test got as far as this operand";
const CASE_NEVER_TAKEN: &str = "no test took this case";

pub(super) struct Instrumenter<'a> {
    source: &'a Source,
    /// The index of this file's first counter. All files share one array.
    first_counter: usize,
    /// One point for each counter, in their order.
    pub points: Vec<Point>,
}

impl<'a> Instrumenter<'a> {
    pub fn new(source: &'a Source, first_counter: usize) -> Self {
        Self {
            source,
            first_counter,
            points: Vec::new(),
        }
    }

    pub fn apply(&mut self, program: &mut Program) {
        program.visit_mut_with(self);
    }

    /// Adds a point, and returns the expression that counts it.
    fn counter(&mut self, span: Span, guarded: Span, branch: Option<Branch>) -> Box<Expr> {
        let index = self.first_counter + self.points.len();
        self.points.push(Point {
            place: self.source.at(bytes(span)),
            branch,
            hits: 0,
            guarded: bytes(guarded),
        });
        increment(index)
    }

    fn counter_statement(&mut self, span: Span, branch: Option<Branch>) -> Stmt {
        let guarded = if branch.is_none() { span } else { DUMMY_SP };
        Stmt::Expr(ExprStmt {
            span: DUMMY_SP,
            expr: self.counter(span, guarded, branch),
        })
    }

    /// Turns `expr` into `(counter, expr)`.
    fn count_expression(&mut self, expr: &mut Box<Expr>, span: Span, branch: Option<Branch>) {
        let sequence = SeqExpr {
            span: DUMMY_SP,
            exprs: vec![self.counter(span, expr.span(), branch), take(expr)],
        };
        **expr = Expr::Paren(ParenExpr {
            span: DUMMY_SP,
            expr: sequence.into(),
        });
    }

    /// Turns `body` into `{ counter; body }`.
    fn count_body(&mut self, body: &mut Stmt, span: Span, branch: Option<Branch>) {
        *body = block(vec![self.counter_statement(span, branch), take(body)]);
    }

    /// Puts a counter before each item that `span_if_it_runs` gives a span for.
    fn count_each<Item: From<Stmt> + VisitMutWith<Self>>(
        &mut self,
        items: &mut Vec<Item>,
        span_if_it_runs: fn(&Item) -> Option<Span>,
    ) {
        for mut item in take(items) {
            if let Some(span) = span_if_it_runs(&item) {
                items.push(self.counter_statement(span, None).into());
            }
            item.visit_mut_with(self);
            items.push(item);
        }
    }

    /// A decision's number is the index of its first point.
    fn next_decision(&self) -> usize {
        self.points.len()
    }
}

/// `__waHits[index]++`.
pub(super) fn increment(index: usize) -> Box<Expr> {
    let element = MemberExpr {
        span: DUMMY_SP,
        obj: Ident::new_no_ctxt(COUNTERS.into(), DUMMY_SP).into(),
        prop: MemberProp::Computed(ComputedPropName {
            span: DUMMY_SP,
            expr: (index as f64).into(),
        }),
    };
    let increment = UpdateExpr {
        span: DUMMY_SP,
        op: UpdateOp::PlusPlus,
        prefix: false,
        arg: element.into(),
    };
    increment.into()
}

fn branch(decision: usize, never: &'static str) -> Option<Branch> {
    Some(Branch { decision, never })
}

fn declaration_runs(declaration: &Decl) -> bool {
    match declaration {
        Decl::Var(variable) => !variable.declare,
        Decl::Class(class) => !class.declare,
        Decl::Using(_) => true,
        _ => false,
    }
}

fn statement_span(statement: &Stmt) -> Option<Span> {
    let runs = match statement {
        Stmt::Decl(declaration) => declaration_runs(declaration),
        // A text alone is a directive such as "use strict", which must stay first.
        Stmt::Expr(expression) => !expression.expr.is_lit(),
        Stmt::Block(_) | Stmt::Empty(_) => false,
        _ => true,
    };
    if runs { Some(statement.span()) } else { None }
}

fn module_item_span(item: &ModuleItem) -> Option<Span> {
    match item {
        ModuleItem::Stmt(statement) => statement_span(statement),
        ModuleItem::ModuleDecl(declaration) => match declaration {
            ModuleDecl::ExportDecl(export) if declaration_runs(&export.decl) => Some(export.span),
            ModuleDecl::ExportDefaultExpr(export) => Some(export.span),
            _ => None,
        },
    }
}

pub(super) fn block(stmts: Vec<Stmt>) -> Stmt {
    Stmt::Block(BlockStmt {
        stmts,
        ..BlockStmt::default()
    })
}

/// A body of one statement needs a block, so that there is room for the statement's counter.
fn wrap_in_block(body: &mut Stmt) {
    *body = block(vec![take(body)]);
}

impl VisitMut for Instrumenter<'_> {
    fn visit_mut_stmts(&mut self, statements: &mut Vec<Stmt>) {
        self.count_each(statements, statement_span);
    }

    fn visit_mut_module_items(&mut self, items: &mut Vec<ModuleItem>) {
        self.count_each(items, module_item_span);
    }

    /// An enum gets no counters: the TypeScript pass must still be able to read its constants.
    fn visit_mut_ts_enum_decl(&mut self, _: &mut TsEnumDecl) {}

    fn visit_mut_for_stmt(&mut self, node: &mut ForStmt) {
        wrap_in_block(&mut node.body);
        node.visit_mut_children_with(self);
    }

    fn visit_mut_for_of_stmt(&mut self, node: &mut ForOfStmt) {
        wrap_in_block(&mut node.body);
        node.visit_mut_children_with(self);
    }

    fn visit_mut_for_in_stmt(&mut self, node: &mut ForInStmt) {
        wrap_in_block(&mut node.body);
        node.visit_mut_children_with(self);
    }

    fn visit_mut_while_stmt(&mut self, node: &mut WhileStmt) {
        wrap_in_block(&mut node.body);
        node.visit_mut_children_with(self);
    }

    fn visit_mut_do_while_stmt(&mut self, node: &mut DoWhileStmt) {
        wrap_in_block(&mut node.body);
        node.visit_mut_children_with(self);
    }

    fn visit_mut_if_stmt(&mut self, node: &mut IfStmt) {
        let test = node.test.span();
        wrap_in_block(&mut node.cons);
        // An `if` without an `else` gets an empty one, which counts how often the test was false.
        wrap_in_block(node.alt.get_or_insert_default());
        node.visit_mut_children_with(self);
        let decision = self.next_decision();
        self.count_body(&mut node.cons, test, branch(decision, NEVER_TRUE));
        let otherwise = node.alt.get_or_insert_default();
        self.count_body(otherwise, test, branch(decision, NEVER_FALSE));
    }

    fn visit_mut_cond_expr(&mut self, node: &mut CondExpr) {
        let test = node.test.span();
        node.visit_mut_children_with(self);
        let decision = self.next_decision();
        self.count_expression(&mut node.cons, test, branch(decision, NEVER_TRUE));
        self.count_expression(&mut node.alt, test, branch(decision, NEVER_FALSE));
    }

    fn visit_mut_bin_expr(&mut self, node: &mut BinExpr) {
        let right = node.right.span();
        node.visit_mut_children_with(self);
        if node.op.may_short_circuit() {
            let branch = branch(self.next_decision(), OPERAND_NEVER_REACHED);
            self.count_expression(&mut node.right, right, branch);
        }
    }

    fn visit_mut_switch_stmt(&mut self, node: &mut SwitchStmt) {
        node.visit_mut_children_with(self);
        let decision = self.next_decision();
        for case in &mut node.cases {
            let counter = self.counter_statement(case.span, branch(decision, CASE_NEVER_TAKEN));
            case.cons.insert(0, counter);
        }
    }

    /// The body of `() => value` is an expression, but counts as a statement.
    fn visit_mut_arrow_expr(&mut self, node: &mut ArrowExpr) {
        let span = node.body.span();
        node.visit_mut_children_with(self);
        if let Some(body) = node.body.as_mut_expr() {
            self.count_expression(body, span, None);
        }
    }
}
