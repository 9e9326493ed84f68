//! Finds the code in tests whose errors go into a promise, where nobody sees them.
//!
//! An isolate never runs a promise's jobs, and a script cannot watch an async function. So the
//! host reads where such code is, and looks for those places in the stack of each failure.

use std::collections::HashMap;
use std::sync::Arc;

use swc_core::common::{Span, Spanned};
use swc_core::ecma::ast::{ArrowExpr, Expr, Function, NewExpr};
use swc_core::ecma::visit::{Visit, VisitWith};
use wa_bundler::Bundle;
use wa_bundler::syntax::{bytes, with_tree};
use wa_common::{Diagnostic, Place, Source};

use crate::codes;

pub(crate) const HELP: &str = "remove async, await and promises: detect() returns at once";
const MOST_PLACES: usize = 5;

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
        for place in self.in_tests.iter().take(MOST_PLACES) {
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

/// Collects the outermost async functions and uses of `Promise`.
#[derive(Default)]
struct Finder {
    spans: Vec<Span>,
}

fn is_promise(expression: &Expr) -> bool {
    match expression {
        Expr::Member(member) => member.prop.is_ident_with("Promise"),
        other => other.is_ident_ref_to("Promise"),
    }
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

    fn visit_expr(&mut self, expression: &Expr) {
        if is_promise(expression) {
            self.spans.push(expression.span());
        } else {
            expression.visit_children_with(self);
        }
    }
}
