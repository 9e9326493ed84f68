//! Counts how each condition of a detector came out, for `wa try --why`.
//!
//! Each condition has three counters: how often it was true, how often false, and the order in
//! which it was first evaluated. A call that a pattern can explain has the UTF-16 units of that
//! explanation after them. `runtime/src/counting.js` has the functions that fill these in.

use std::mem::take;
use std::sync::Arc;

use swc_core::common::{BytePos, DUMMY_SP, Span, Spanned};
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{VisitMut, VisitMutWith};
use wa_bundler::Built;
use wa_bundler::syntax::{CompiledModule, bytes};
use wa_common::{Diagnostic, Place, Source};
use wa_runtime::{Event, Judgement, Memory, Project};

use super::Counters;
use super::instrument::{block, increment};

const COUNTERS_PER_CONDITION: usize = 3;
const MAX_EXPLANATION_UNITS: usize = 600;
/// The methods of the helpers' patterns that have an `explain` beside them.
const EXPLAINED_METHODS: [&str; 2] = ["find", "matches"];
const SEARCH_METHODS: [&str; 3] = ["exec", "match", "test"];
/// The other methods that answer true or false.
const TEST_METHODS: [&str; 6] = ["endsWith", "every", "has", "includes", "some", "startsWith"];
const METHODS_WITH_PREDICATE: [&str; 6] =
    ["every", "filter", "find", "findIndex", "findLast", "some"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConditionKind {
    Test,
    /// A search with a regular expression.
    Search,
    /// What a `for…of` goes through. It counts as true for each start, and as false for each item.
    Items,
    /// The `matchAll` that a `for…of` goes through.
    Matches,
    /// The start of a `case` or a `default`.
    Case,
    /// A `switch` with no `default`. It counts as true when no `case` fits.
    NoCase,
    /// A call of a pattern of the `syntax` or `shell` helper.
    Pattern,
}

/// How one condition came out in one run.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub place: Place,
    pub kind: ConditionKind,
    pub times_true: u32,
    pub times_false: u32,
    /// Its rank among the conditions by their first evaluation. 0 if it never ran.
    pub order: u32,
    /// What a pattern said about the line.
    pub explanation: String,
}

/// A detector whose conditions are counted.
pub struct Traced {
    built: Built,
    conditions: Vec<Condition>,
    counters: Counters,
}

struct Condition {
    place: Place,
    kind: ConditionKind,
    first_counter: usize,
}

impl Traced {
    /// Instruments `files` of `built`. Patterns are asked to explain `line`, if there is one.
    pub fn new(built: &Built, files: &[Source], line: Option<usize>) -> Result<Self, Diagnostic> {
        let mut conditions = Vec::new();
        let mut counter_count = 0;
        let mut modules = Vec::new();
        for source in files {
            let mut instrumenter = ConditionInstrumenter {
                source,
                line: line.unwrap_or(0),
                conditions: &mut conditions,
                counter_count: &mut counter_count,
            };
            let mut rewrite = |program: &mut Program| program.visit_mut_with(&mut instrumenter);
            modules.push(Arc::new(CompiledModule::rewritten(source, &mut rewrite)?));
        }
        let counters = Counters::new(counter_count);
        Ok(Self {
            built: built.variant(&modules, Some(counters.shared()))?,
            conditions,
            counters,
        })
    }

    /// Runs the detector. The outcomes are in the same order for every run.
    pub fn run(
        &self,
        event: Event,
        project: &Project,
        memory: &Memory,
    ) -> (Judgement, Vec<Outcome>) {
        let detector = &self.built.detector;
        let judge = || detector.judge_with_memory(&Arc::new(event), project, memory);
        let (judgement, counts) = self.counters.during(judge);
        let outcome = |condition: &Condition| {
            let own = &counts[condition.first_counter..];
            let mut units = Vec::new();
            if condition.kind == ConditionKind::Pattern {
                let stored = own[COUNTERS_PER_CONDITION..][..MAX_EXPLANATION_UNITS].iter();
                units.extend(stored.map_while(|&unit| u16::try_from(unit).ok().filter(|&u| u > 0)));
            }
            Outcome {
                place: condition.place.clone(),
                kind: condition.kind,
                times_true: own[0],
                times_false: own[1],
                order: own[2],
                explanation: String::from_utf16_lossy(&units),
            }
        };
        (judgement, self.conditions.iter().map(outcome).collect())
    }
}

struct ConditionInstrumenter<'a> {
    source: &'a Source,
    line: usize,
    conditions: &'a mut Vec<Condition>,
    counter_count: &'a mut usize,
}

fn method_name(expr: &Expr) -> Option<&str> {
    let member = expr.as_call()?.callee.as_expr()?.as_member()?;
    Some(&member.prop.as_ident()?.sym)
}

fn is_method_call(expr: &Expr, names: &[&str]) -> bool {
    method_name(expr).is_some_and(|name| names.contains(&name))
}

fn is_and_or(node: &BinExpr) -> bool {
    matches!(node.op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr)
}

fn is_comparison(node: &BinExpr) -> bool {
    use BinaryOp::{EqEq, EqEqEq, Gt, GtEq, Lt, LtEq, NotEq, NotEqEq};
    [EqEq, EqEqEq, Gt, GtEq, Lt, LtEq, NotEq, NotEqEq].contains(&node.op)
}

/// Whether a function that returns `expr` is a predicate, wherever it is called.
fn is_true_or_false(expr: &Expr) -> bool {
    match expr.unwrap_parens() {
        Expr::Unary(not) => not.op == UnaryOp::Bang,
        Expr::Bin(both) => is_comparison(both),
        other => is_method_call(other, &TEST_METHODS),
    }
}

/// `one.line === number`, as in a search through the written lines.
fn compares_lines(expr: &Expr) -> bool {
    let is_line = |side: &Expr| match side {
        Expr::Member(member) => member.prop.is_ident_with("line"),
        other => other.is_ident_ref_to("line"),
    };
    match expr.unwrap_parens() {
        Expr::Bin(both) if is_and_or(both) => {
            compares_lines(&both.left) && compares_lines(&both.right)
        }
        Expr::Bin(both) => is_comparison(both) && (is_line(&both.left) || is_line(&both.right)),
        _ => false,
    }
}

fn number(value: usize) -> ExprOrSpread {
    Expr::from(value as f64).into()
}

impl ConditionInstrumenter<'_> {
    /// Adds a condition, and returns the index of its first counter.
    fn add(&mut self, expr: &Expr, kind: ConditionKind) -> usize {
        let first_counter = *self.counter_count;
        *self.counter_count += COUNTERS_PER_CONDITION;
        if kind == ConditionKind::Pattern {
            *self.counter_count += MAX_EXPLANATION_UNITS;
        }
        self.conditions.push(Condition {
            place: self.source.at(bytes(expr.span())),
            kind,
            first_counter,
        });
        first_counter
    }

    /// Turns `expr` into `__waTest(n, expr)`, and returns n.
    fn count(&mut self, expr: &mut Expr, kind: ConditionKind) -> usize {
        let (span, counter) = (expr.span(), self.add(expr, kind));
        *expr = call("__waTest", span, vec![number(counter), take(expr).into()]);
        counter
    }

    /// A statement that counts how often it is reached, for the code at `span`.
    fn mark(&mut self, span: Span, kind: ConditionKind) -> Stmt {
        let mut expr = Box::new(Expr::from(Lit::Bool(Bool { span, value: true })));
        self.count(&mut expr, kind);
        Stmt::Expr(ExprStmt { span, expr })
    }

    fn count_returned(&mut self, expr: &mut Expr) {
        if is_true_or_false(expr) {
            self.count_operands(expr);
        } else {
            expr.visit_mut_with(self);
        }
    }

    /// Counts each operand of a condition, since the whole says less than the part that decided.
    fn count_operands(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Paren(inner) => self.count_operands(&mut inner.expr),
            Expr::Unary(not) if not.op == UnaryOp::Bang => self.count_operands(&mut not.arg),
            Expr::Bin(both) if is_and_or(both) => {
                self.count_operands(&mut both.left);
                self.count_operands(&mut both.right);
            }
            Expr::Lit(_) => {}
            _ if is_method_call(expr, &SEARCH_METHODS) => expr.visit_mut_with(self),
            _ => {
                expr.visit_mut_with(self);
                self.count(expr, ConditionKind::Test);
            }
        }
    }

    /// Turns `object.find(a)` into `__waExplain(n, room, line, object, "find", a)`.
    fn explain(&mut self, expr: &mut Expr) {
        let name = Expr::from(method_name(expr).unwrap_or_default().to_owned());
        let (span, counter) = (expr.span(), self.add(expr, ConditionKind::Pattern));
        if let Expr::Call(original) = expr
            && let Some(Expr::Member(member)) = original.callee.as_mut_expr().map(Box::as_mut)
        {
            let mut arguments = Vec::from([counter, MAX_EXPLANATION_UNITS, self.line].map(number));
            arguments.extend([take(&mut member.obj).into(), name.into()]);
            arguments.append(&mut original.args);
            *expr = call("__waExplain", span, arguments);
        }
    }
}

fn call(function: &str, span: Span, args: Vec<ExprOrSpread>) -> Expr {
    let callee = Expr::from(Ident::new_no_ctxt(function.into(), DUMMY_SP));
    Expr::Call(CallExpr {
        span,
        callee: Callee::Expr(callee.into()),
        args,
        ..CallExpr::default()
    })
}

impl VisitMut for ConditionInstrumenter<'_> {
    /// An enum gets no counters: the TypeScript pass must still be able to read its constants.
    fn visit_mut_ts_enum_decl(&mut self, _: &mut TsEnumDecl) {}

    /// The test of a counting loop is no decision about the text.
    fn visit_mut_for_stmt(&mut self, node: &mut ForStmt) {
        node.init.visit_mut_with(self);
        node.body.visit_mut_with(self);
    }

    fn visit_mut_for_of_stmt(&mut self, node: &mut ForOfStmt) {
        node.visit_mut_children_with(self);
        if is_method_call(&node.right, &["matchAll"]) {
            self.count(&mut node.right, ConditionKind::Matches);
        }
        let counter = self.count(&mut node.right, ConditionKind::Items);
        let count_item = Stmt::Expr(ExprStmt {
            span: DUMMY_SP,
            expr: increment(counter + 1),
        });
        *node.body = block(vec![count_item, take(&mut node.body)]);
    }

    fn visit_mut_switch_stmt(&mut self, node: &mut SwitchStmt) {
        node.visit_mut_children_with(self);
        for case in &mut node.cases {
            let end_of_default = case.span.lo + BytePos("default".len() as u32);
            let end = (case.test.as_ref()).map_or(end_of_default, |test| test.span().hi);
            let mark = self.mark(case.span.with_hi(end), ConditionKind::Case);
            case.cons.insert(0, mark);
        }
        if node.cases.iter().all(|case| case.test.is_some()) {
            let span = node.discriminant.span();
            let leave = Stmt::Break(BreakStmt { span, label: None });
            let cons = vec![self.mark(span, ConditionKind::NoCase), leave];
            // It comes first, so that no other case falls through into it.
            let test = None;
            node.cases.insert(0, SwitchCase { span, test, cons });
        }
    }

    fn visit_mut_return_stmt(&mut self, node: &mut ReturnStmt) {
        if let Some(returned) = &mut node.arg {
            self.count_returned(returned);
        }
    }

    fn visit_mut_arrow_expr(&mut self, node: &mut ArrowExpr) {
        match node.body.as_mut_expr() {
            Some(returned) => self.count_returned(returned),
            None => node.body.visit_mut_with(self),
        }
    }

    fn visit_mut_if_stmt(&mut self, node: &mut IfStmt) {
        self.count_operands(&mut node.test);
        node.cons.visit_mut_with(self);
        node.alt.visit_mut_with(self);
    }

    fn visit_mut_expr(&mut self, node: &mut Expr) {
        let has_predicate = is_method_call(node, &METHODS_WITH_PREDICATE);
        let is_filter = is_method_call(node, &["filter"]);
        match node {
            Expr::Bin(both) if is_and_or(both) => self.count_operands(node),
            Expr::Cond(choice) => {
                self.count_operands(&mut choice.test);
                choice.cons.visit_mut_with(self);
                choice.alt.visit_mut_with(self);
            }
            Expr::Call(method) if has_predicate => {
                method.callee.visit_mut_with(self);
                for argument in &mut method.args {
                    let arrow = argument.expr.as_mut_arrow();
                    match arrow.and_then(|arrow| arrow.body.as_mut_expr()) {
                        // Such a lookup also runs for other lines, and its result says enough.
                        Some(predicate) if !is_filter && compares_lines(predicate) => {}
                        Some(predicate) => self.count_operands(predicate),
                        None => argument.visit_mut_with(self),
                    }
                }
            }
            _ => node.visit_mut_children_with(self),
        }
        if is_method_call(node, &SEARCH_METHODS) {
            self.count(node, ConditionKind::Search);
        } else if is_method_call(node, &EXPLAINED_METHODS) {
            self.explain(node);
        }
    }
}
