//! The first walk over a tree. It stops at the nesting limit, so that no other pass meets a
//! deeper tree.

use swc_core::common::Span;
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith};

use super::imports::{Import, ImportStyle};

pub const MAX_DEPTH: usize = 1_000;

/// What a file has that later steps must refuse or prepare for.
#[derive(Default)]
pub struct SyntaxScan {
    /// The imports as written, so with the imports of types.
    pub imports: Vec<Import>,
    pub too_deep: Option<Span>,
    pub has_decorators: bool,
    /// The first `using` declaration.
    pub using: Option<Span>,
    pub patterns: Vec<Regex>,
    pub top_level_await: Option<Span>,
    depth: usize,
    /// How many functions enclose the current node.
    functions: usize,
    /// Asking a deep node for its span can recurse, so this is the latest one that was at hand.
    last_seen: Span,
}

impl SyntaxScan {
    pub fn of(program: &Program) -> Self {
        let mut scan = Self::default();
        program.visit_with(&mut scan);
        scan
    }

    fn descend(&mut self, node: &impl VisitWith<Self>) {
        if self.depth == MAX_DEPTH {
            self.too_deep.get_or_insert(self.last_seen);
        } else {
            self.depth += 1;
            node.visit_children_with(self);
            self.depth -= 1;
        }
    }

    fn in_function(&mut self, node: &impl VisitWith<Self>) {
        self.functions += 1;
        node.visit_children_with(self);
        self.functions -= 1;
    }
}

/// Implements the visits of the nodes that count as one level of nesting.
macro_rules! nesting {
    ($($method:ident: $node:ty),*) => {
        $(fn $method(&mut self, node: &$node) {
            self.descend(node)
        })*
    };
}

impl Visit for SyntaxScan {
    nesting!(visit_expr: Expr, visit_stmt: Stmt, visit_pat: Pat, visit_ts_type: TsType);
    nesting!(visit_ts_entity_name: TsEntityName, visit_ts_namespace_body: TsNamespaceBody);

    fn visit_span(&mut self, span: &Span) {
        self.last_seen = *span;
    }

    fn visit_module_decl(&mut self, node: &ModuleDecl) {
        if let Some(import) = Import::of(node) {
            self.imports.push(import);
        }
        node.visit_children_with(self);
    }

    fn visit_ts_import_type(&mut self, node: &TsImportType) {
        self.imports
            .push(Import::whole(&node.arg, ImportStyle::Import));
        node.visit_children_with(self);
    }

    fn visit_decorator(&mut self, node: &Decorator) {
        self.has_decorators = true;
        node.visit_children_with(self);
    }

    fn visit_auto_accessor(&mut self, node: &AutoAccessor) {
        self.has_decorators = true;
        node.visit_children_with(self);
    }

    fn visit_using_decl(&mut self, node: &UsingDecl) {
        self.using.get_or_insert(node.span);
        node.visit_children_with(self);
    }

    fn visit_regex(&mut self, node: &Regex) {
        self.patterns.push(node.clone());
    }

    fn visit_function(&mut self, node: &Function) {
        self.in_function(node);
    }

    fn visit_arrow_expr(&mut self, node: &ArrowExpr) {
        self.in_function(node);
    }

    fn visit_await_expr(&mut self, node: &AwaitExpr) {
        if self.functions == 0 {
            self.top_level_await.get_or_insert(node.span);
        }
        node.visit_children_with(self);
    }
}
