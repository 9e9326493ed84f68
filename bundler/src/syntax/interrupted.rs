//! Finds the code that was surely running when the engine interrupted a script.
//!
//! The engine is interrupted right after a jump, and names the instruction before the jump's
//! target. That is in the right function, but often in a statement that was jumped over. A function
//! that waits for a call has an exact position, unless the call is for the next item of a
//! `for … of`: that one is put down to the end of the loop's body.

use std::ops::Range;

use swc_core::common::{Span, Spanned};
use swc_core::ecma::ast::{
    ArrowExpr, CallExpr, Constructor, ExprStmt, ForOfStmt, Function, Program, Stmt,
};
use swc_core::ecma::visit::{Visit, VisitWith};
use wa_common::Source;

use super::{bytes, with_tree};

/// Where the function around `offset` starts, or its loop if no other code can be meant.
pub(crate) fn start_of_running_code(source: &Source, offset: usize) -> Option<usize> {
    let search = |program: &Program| {
        let mut search = BodySearch {
            offset,
            body: Body::default(),
            is_nested: false,
            found: None,
        };
        program.visit_with(&mut search);
        search.found.unwrap_or(search.body)
    };
    let body = with_tree(source, search).ok()?;

    let mut from_offset = body.statements.iter();
    let Some(named) = from_offset.find(|statement| statement.bytes.contains(&offset)) else {
        return body.function_start;
    };
    // The jump back to the start of a loop names the statement before that loop.
    let next_loop = from_offset.next().filter(|next| next.is_loop);
    match (next_loop, body.function_start) {
        (None, _) if named.is_loop => Some(named.bytes.start),
        (_, Some(function_start)) => Some(function_start),
        (Some(next), None) if !named.is_loop => Some(next.bytes.start),
        (_, None) => Some(named.bytes.start),
    }
}

/// The outermost statements of a function, or of the file. No jump passes over one of these.
#[derive(Default)]
struct Body {
    function_start: Option<usize>,
    statements: Vec<Statement>,
}

struct Statement {
    bytes: Range<usize>,
    is_loop: bool,
}

/// Finds the innermost [`Body`] around `offset`.
struct BodySearch {
    offset: usize,
    body: Body,
    /// The walk is inside one of the statements of `body`.
    is_nested: bool,
    found: Option<Body>,
}

impl BodySearch {
    fn enter_function(&mut self, span: Span, function: &impl VisitWith<Self>) {
        if self.found.is_some() || !is_inside(span, self.offset) {
            return;
        }
        self.body = Body {
            function_start: Some(bytes(span).start),
            statements: Vec::new(),
        };
        self.is_nested = false;
        function.visit_children_with(self);
        if self.found.is_none() {
            self.found = Some(std::mem::take(&mut self.body));
        }
    }
}

impl Visit for BodySearch {
    fn visit_function(&mut self, function: &Function) {
        self.enter_function(function.span, function);
    }

    fn visit_arrow_expr(&mut self, arrow: &ArrowExpr) {
        self.enter_function(arrow.span, arrow);
    }

    fn visit_constructor(&mut self, constructor: &Constructor) {
        self.enter_function(constructor.span, constructor);
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        let was_nested = std::mem::replace(&mut self.is_nested, true);
        if !was_nested {
            self.body.statements.push(Statement {
                bytes: bytes(statement.span()),
                is_loop: is_loop(statement),
            });
        }
        statement.visit_children_with(self);
        self.is_nested = was_nested;
    }
}

fn is_loop(statement: &Stmt) -> bool {
    match statement {
        Stmt::Labeled(labeled) => is_loop(&labeled.body),
        Stmt::For(_) | Stmt::ForIn(_) | Stmt::ForOf(_) | Stmt::While(_) | Stmt::DoWhile(_) => true,
        _ => false,
    }
}

/// Where the call at `offset` is, or the loop's start if the loop itself may have made the call.
pub(crate) fn start_of_calling_code(source: &Source, offset: usize) -> usize {
    let search = |program: &Program| {
        let mut search = LoopEndSearch {
            offset,
            later_positions: 0,
            found: None,
        };
        program.visit_with(&mut search);
        search.found
    };
    with_tree(source, search).ok().flatten().unwrap_or(offset)
}

/// Finds the outermost `for … of` of a function whose last position is `offset`.
struct LoopEndSearch {
    offset: usize,
    /// Counts the calls and statements after `offset` that the engine has a position for.
    later_positions: usize,
    found: Option<usize>,
}

impl LoopEndSearch {
    fn count(&mut self, span: Span, node: &impl VisitWith<Self>) {
        if bytes(span).start > self.offset {
            self.later_positions += 1;
        }
        node.visit_children_with(self);
    }

    /// A function has positions of its own, so the loops around it have no part in them.
    fn enter_function(&mut self, span: Span, function: &impl VisitWith<Self>) {
        if is_inside(span, self.offset) {
            function.visit_children_with(self);
            self.later_positions += 1;
        }
    }
}

impl Visit for LoopEndSearch {
    fn visit_function(&mut self, function: &Function) {
        self.enter_function(function.span, function);
    }

    fn visit_arrow_expr(&mut self, arrow: &ArrowExpr) {
        self.enter_function(arrow.span, arrow);
    }

    fn visit_call_expr(&mut self, call: &CallExpr) {
        self.count(call.span, call);
    }

    fn visit_expr_stmt(&mut self, statement: &ExprStmt) {
        self.count(statement.span, statement);
    }

    fn visit_for_of_stmt(&mut self, statement: &ForOfStmt) {
        statement.visit_children_with(self);
        if is_inside(statement.span, self.offset) && self.later_positions == 0 {
            self.found = Some(bytes(statement.span).start);
        }
    }
}

fn is_inside(span: Span, offset: usize) -> bool {
    bytes(span).contains(&offset)
}
