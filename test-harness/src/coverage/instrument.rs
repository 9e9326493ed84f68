//! Puts a counter before every statement and into every branch.

use swc_core::common::{DUMMY_SP, Span, Spanned};
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{VisitMut, VisitMutWith};
use wa_bundler::syntax::bytes;
use wa_common::Source;

use super::{Branch, Point};

const NEVER_TRUE: &str = "this was never true";
const NEVER_FALSE: &str = "this was never false";

pub struct Instrumenter<'a> {
    source: &'a Source,
    /// The index of this file's first counter.
    first: usize,
    pub points: Vec<Point>,
}

impl<'a> Instrumenter<'a> {
    pub fn new(source: &'a Source, first: usize) -> Self {
        Self {
            source,
            first,
            points: Vec::new(),
        }
    }

    pub fn apply(&mut self, program: &mut Program) {
        program.visit_mut_with(self);
    }

    /// `__waHits[n]++`, for a new point.
    fn counter(&mut self, span: Span, branch: Option<Branch>) -> Box<Expr> {
        let index = (self.first + self.points.len()) as f64;
        self.points.push(Point {
            place: self.source.at(bytes(span)),
            branch,
            hits: 0,
        });
        let prop = MemberProp::Computed(ComputedPropName {
            span: DUMMY_SP,
            expr: index.into(),
        });
        let entry = MemberExpr {
            span: DUMMY_SP,
            obj: Ident::new_no_ctxt("__waHits".into(), DUMMY_SP).into(),
            prop,
        };
        UpdateExpr {
            span: DUMMY_SP,
            op: UpdateOp::PlusPlus,
            prefix: false,
            arg: entry.into(),
        }
        .into()
    }

    fn statement(&mut self, span: Span, branch: Option<Branch>) -> Stmt {
        ExprStmt {
            span: DUMMY_SP,
            expr: self.counter(span, branch),
        }
        .into()
    }

    fn count_in(&mut self, expr: &mut Box<Expr>, span: Span, branch: Option<Branch>) {
        let exprs = vec![self.counter(span, branch), std::mem::take(expr)];
        **expr = ParenExpr {
            span: DUMMY_SP,
            expr: SeqExpr {
                span: DUMMY_SP,
                exprs,
            }
            .into(),
        }
        .into();
    }

    /// Makes the branches of the next decision.
    fn decision(&self) -> impl Fn(&'static str) -> Option<Branch> + use<> {
        let decision = self.points.len();
        move |never| Some(Branch { decision, never })
    }

    /// Puts a counter before each item for which `span_of` says that it runs.
    fn count_each<Item: From<Stmt> + VisitMutWith<Self>>(
        &mut self,
        items: &mut Vec<Item>,
        span_of: fn(&Item) -> Option<Span>,
    ) {
        for mut item in std::mem::take(items) {
            items.extend(span_of(&item).map(|span| self.statement(span, None).into()));
            item.visit_mut_with(self);
            items.push(item);
        }
    }
}

fn declaration_runs(declaration: &Decl) -> bool {
    match declaration {
        Decl::Var(it) => !it.declare,
        Decl::Class(it) => !it.declare,
        Decl::Using(_) => true,
        _ => false,
    }
}

fn statement_span(statement: &Stmt) -> Option<Span> {
    let runs = match statement {
        Stmt::Decl(it) => declaration_runs(it),
        // A text alone is a directive, which must stay first.
        Stmt::Expr(it) => !it.expr.is_lit(),
        Stmt::Block(_) | Stmt::Empty(_) => false,
        _ => true,
    };
    runs.then(|| statement.span())
}

fn item_span(item: &ModuleItem) -> Option<Span> {
    match item {
        ModuleItem::Stmt(it) => statement_span(it),
        ModuleItem::ModuleDecl(ModuleDecl::ExportDecl(it)) => {
            declaration_runs(&it.decl).then_some(it.span)
        }
        ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultExpr(it)) => Some(it.span),
        _ => None,
    }
}

fn block(stmts: Vec<Stmt>) -> Stmt {
    BlockStmt {
        stmts,
        ..BlockStmt::default()
    }
    .into()
}

/// A body of one statement needs a block for its counter.
fn enclose(body: &mut Stmt) {
    *body = block(vec![std::mem::take(body)]);
}

macro_rules! loops {
    ($($method:ident: $node:ty),*) => {
        $(fn $method(&mut self, node: &mut $node) {
            enclose(&mut node.body);
            node.visit_mut_children_with(self);
        })*
    };
}

impl VisitMut for Instrumenter<'_> {
    loops!(visit_mut_for_stmt: ForStmt, visit_mut_for_of_stmt: ForOfStmt, visit_mut_for_in_stmt: ForInStmt);
    loops!(visit_mut_while_stmt: WhileStmt, visit_mut_do_while_stmt: DoWhileStmt);

    fn visit_mut_stmts(&mut self, statements: &mut Vec<Stmt>) {
        self.count_each(statements, statement_span);
    }

    fn visit_mut_module_items(&mut self, items: &mut Vec<ModuleItem>) {
        self.count_each(items, item_span);
    }

    /// Its members are constants that the TypeScript pass must still be able to read.
    fn visit_mut_ts_enum_decl(&mut self, _: &mut TsEnumDecl) {}

    fn visit_mut_if_stmt(&mut self, node: &mut IfStmt) {
        let test = node.test.span();
        enclose(&mut node.cons);
        enclose(node.alt.get_or_insert_default());
        node.visit_mut_children_with(self);
        let way = self.decision();
        for (body, never) in [
            (&mut node.cons, NEVER_TRUE),
            (node.alt.get_or_insert_default(), NEVER_FALSE),
        ] {
            **body = block(vec![self.statement(test, way(never)), std::mem::take(body)]);
        }
    }

    fn visit_mut_cond_expr(&mut self, node: &mut CondExpr) {
        let test = node.test.span();
        node.visit_mut_children_with(self);
        let way = self.decision();
        self.count_in(&mut node.cons, test, way(NEVER_TRUE));
        self.count_in(&mut node.alt, test, way(NEVER_FALSE));
    }

    fn visit_mut_bin_expr(&mut self, node: &mut BinExpr) {
        let right = node.right.span();
        node.visit_mut_children_with(self);
        if node.op.may_short_circuit() {
            self.count_in(
                &mut node.right,
                right,
                self.decision()("no test got as far as this operand"),
            );
        }
    }

    fn visit_mut_switch_stmt(&mut self, node: &mut SwitchStmt) {
        node.visit_mut_children_with(self);
        let way = self.decision();
        for case in &mut node.cases {
            case.cons
                .insert(0, self.statement(case.span, way("no test took this case")));
        }
    }

    fn visit_mut_arrow_expr(&mut self, node: &mut ArrowExpr) {
        let span = node.body.span();
        node.visit_mut_children_with(self);
        if let Some(body) = node.body.as_mut_expr() {
            self.count_in(body, span, None);
        }
    }
}
