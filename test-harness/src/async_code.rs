//! Finds the code in tests whose errors go into a promise, where nobody sees them.
//!
//! An isolate never runs a promise's jobs, and a script cannot watch an async function. So the
//! host reads where such code is, and looks for those places in the stack of each failure.

use std::collections::HashMap;
use std::sync::Arc;

use swc_core::common::{Span, Spanned};
use swc_core::ecma::ast::{ArrowExpr, CallExpr, Expr, Function, ThrowStmt};
use swc_core::ecma::visit::{Visit, VisitWith};
use wa_bundler::Bundle;
use wa_bundler::syntax::{bytes, with_tree};
use wa_common::{Diagnostic, Place, Source};

use crate::codes;

pub(crate) const HELP: &str = "remove async, await and promises: detect() returns at once";
const MAX_PLACES: usize = 5;

pub(crate) struct AsyncCode {
    /// The places in the principle's own files that only the tests use.
    in_tests: Vec<Place>,
    /// The places in each file that was looked at, by its name.
    by_file: HashMap<Arc<str>, Vec<Place>>,
}

impl AsyncCode {
    pub fn find(tests: &Bundle, detector: &Bundle) -> Self {
        let mut in_tests = Vec::new();
        for source in tests.sources() {
            if source.is_own() && detector.sources().all(|shared| shared.name != source.name) {
                in_tests.extend(places_in(source));
            }
        }
        let by_file = HashMap::new();
        Self { in_tests, by_file }
    }

    /// The frame may lie in any file, since a package's async function can call a test's callback.
    pub fn holds(&mut self, frame: &Place) -> bool {
        let file = self.by_file.entry(frame.source.name.clone());
        let mut places = file.or_insert_with(|| places_in(&frame.source)).iter();
        places.any(|place| place.bytes.contains(&frame.bytes.start))
    }

    pub fn warning(&self) -> Option<Diagnostic> {
        if self.in_tests.is_empty() {
            return None;
        }
        let message = "the tests have async code: what it throws is lost, and nothing after an \
                       await runs";
        let mut warning = Diagnostic::new(codes::ASYNC_CODE, message).help(HELP);
        for place in self.in_tests.iter().take(MAX_PLACES) {
            let start = place.bytes.start;
            warning = warning.at(place.source.at(start..start));
        }
        Some(warning)
    }
}

fn places_in(source: &Source) -> Vec<Place> {
    if !source.text.contains("async") && !source.text.contains("Promise") {
        return Vec::new();
    }
    let mut finder = Finder::default();
    // A source that does not parse as code is JSON.
    if with_tree(source, |program| program.visit_with(&mut finder)).is_err() {
        return Vec::new();
    }
    let spans = finder.spans.into_iter();
    spans.map(|span| source.at(bytes(span))).collect()
}

/// Collects the outermost async functions and uses of `Promise` in which a failure can get lost.
#[derive(Default)]
struct Finder {
    spans: Vec<Span>,
}

impl Finder {
    /// A function such as `async () => true` only makes a value for a test to pass around.
    fn add_async_function(&mut self, function: &(impl VisitWith<Risks> + Spanned)) {
        let mut risks = Risks::default();
        function.visit_children_with(&mut risks);
        if risks.are_found {
            self.spans.push(function.span());
        }
    }
}

fn is_promise(expression: &Expr) -> bool {
    match expression {
        Expr::Member(member) => member.prop.is_ident_with("Promise"),
        other => other.is_ident_ref_to("Promise"),
    }
}

/// The `name` in `Promise.name(…)`.
fn promise_method(call: &CallExpr) -> Option<&str> {
    let method = call.callee.as_expr()?.as_member()?;
    if !is_promise(&method.obj) {
        return None;
    }
    Some(&method.prop.as_ident()?.sym)
}

impl Visit for Finder {
    fn visit_function(&mut self, function: &Function) {
        if function.is_async {
            self.add_async_function(function);
        } else {
            function.visit_children_with(self);
        }
    }

    fn visit_arrow_expr(&mut self, arrow: &ArrowExpr) {
        if arrow.is_async {
            self.add_async_function(arrow);
        } else {
            arrow.visit_children_with(self);
        }
    }

    fn visit_expr(&mut self, expression: &Expr) {
        let can_lose_a_failure = match expression {
            Expr::New(new) => is_promise(&new.callee),
            Expr::Call(call) => promise_method(call).is_some_and(|name| name != "resolve"),
            // `Promise.resolve` runs no code, and the isolate refuses a callback on its result.
            Expr::Member(member) if is_promise(&member.obj) => return,
            other => is_promise(other),
        };
        if can_lose_a_failure {
            self.spans.push(expression.span());
        } else {
            expression.visit_children_with(self);
        }
    }
}

/// Looks for a call, an `await` or a `throw`.
#[derive(Default)]
struct Risks {
    are_found: bool,
}

impl Visit for Risks {
    fn visit_expr(&mut self, expression: &Expr) {
        self.are_found |= matches!(
            expression,
            Expr::Call(_) | Expr::OptChain(_) | Expr::New(_) | Expr::TaggedTpl(_) | Expr::Await(_)
        );
        expression.visit_children_with(self);
    }

    fn visit_throw_stmt(&mut self, _: &ThrowStmt) {
        self.are_found = true;
    }
}
