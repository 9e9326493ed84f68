//! Finds the code in tests whose errors go into a promise, where nobody sees them.
//!
//! An isolate never runs a promise's jobs, and a script cannot watch an async function. So the
//! host reads where such code is, and looks for those places in the stack of each failure.

use swc_core::common::Span;
use swc_core::ecma::ast::{ArrowExpr, Expr, Function, MemberExpr, NewExpr};
use swc_core::ecma::visit::{Visit, VisitWith};
use wa_bundler::Bundle;
use wa_bundler::syntax::{bytes, with_tree};
use wa_common::{Diagnostic, Place};

use crate::codes;

pub(crate) const HELP: &str = "remove async, await and promises: detect() returns at once";
const MOST_PLACES: usize = 5;

pub(crate) struct AsyncCode(Vec<Place>);

impl AsyncCode {
    /// Looks at the principle's own files that only the tests use.
    pub fn find(tests: &Bundle, detector: &Bundle) -> Self {
        let mut places = Vec::new();
        for source in tests.sources() {
            let may_have_some = source.text.contains("async") || source.text.contains("Promise");
            if !may_have_some
                || !source.is_own()
                || detector.sources().any(|shared| shared.name == source.name)
            {
                continue;
            }
            let mut finder = Finder::default();
            // A source that does not parse as code is JSON.
            if with_tree(source, |program| program.visit_with(&mut finder)).is_ok() {
                places.extend(finder.spans.into_iter().map(|span| source.at(bytes(span))));
            }
        }
        Self(places)
    }

    pub fn holds(&self, frame: &Place) -> bool {
        self.0.iter().any(|place| {
            place.source.name == frame.source.name && place.bytes.contains(&frame.bytes.start)
        })
    }

    pub fn warning(&self) -> Option<Diagnostic> {
        if self.0.is_empty() {
            return None;
        }
        let message = "the tests have async code: what it throws is lost, and nothing after an \
                       await runs";
        let mut warning = Diagnostic::new(codes::ASYNC_CODE, message).help(HELP);
        for place in self.0.iter().take(MOST_PLACES) {
            let start = place.bytes.start;
            warning = warning.at(place.source.at(start..start));
        }
        Some(warning)
    }
}

/// Collects the outermost async functions and uses of `Promise`.
#[derive(Default)]
struct Finder {
    spans: Vec<Span>,
}

fn is_promise(expression: &Expr) -> bool {
    expression.is_ident_ref_to("Promise")
}

impl Visit for Finder {
    fn visit_function(&mut self, function: &Function) {
        if function.is_async {
            self.spans.push(function.span);
        } else {
            function.visit_children_with(self);
        }
    }

    fn visit_arrow_expr(&mut self, arrow: &ArrowExpr) {
        if arrow.is_async {
            self.spans.push(arrow.span);
        } else {
            arrow.visit_children_with(self);
        }
    }

    fn visit_new_expr(&mut self, new: &NewExpr) {
        if is_promise(&new.callee) {
            self.spans.push(new.span);
        } else {
            new.visit_children_with(self);
        }
    }

    fn visit_member_expr(&mut self, member: &MemberExpr) {
        if is_promise(&member.obj) {
            self.spans.push(member.span);
        } else {
            member.visit_children_with(self);
        }
    }
}
