//! The pass between TypeScript and CommonJS: it fills in what a bundle knows, and collects the
//! imports that run.

use swc_core::common::{DUMMY_SP, Span, Spanned, SyntaxContext};
use swc_core::ecma::ast::*;
use swc_core::ecma::utils::ExprFactory;
use swc_core::ecma::visit::{VisitMut, VisitMutWith};

use super::imports::{Import, ImportStyle};

/// The linker's function that remembers where a value without a stack was thrown.
pub const TRACE: &str = "__waTrace";

/// The value of `process.env.NODE_ENV` in every bundle.
const NODE_ENV: &str = "production";

pub struct Lowering {
    /// The context of names that the module does not declare.
    pub global: SyntaxContext,
    /// Whether each `throw` goes through [`TRACE`].
    pub traces_throws: bool,
    pub imports: Vec<Import>,
    /// Where `console` is first named.
    pub console: Option<Span>,
}

impl Lowering {
    fn is_global(&self, expr: &Expr, name: &str) -> bool {
        matches!(expr, Expr::Ident(ident) if ident.sym == name && ident.ctxt == self.global)
    }

    /// Whether the expression is `process.env.NODE_ENV`.
    fn is_node_env(&self, expr: &Expr) -> bool {
        let process = object_of(expr, "NODE_ENV").and_then(|env| object_of(env, "env"));
        process.is_some_and(|process| self.is_global(process, "process"))
    }

    /// The result of `test`, if that compares `process.env.NODE_ENV` with a text.
    fn known_result(&self, test: &Expr) -> Option<bool> {
        let comparison = test.as_bin()?;
        let other_side = if self.is_node_env(&comparison.left) {
            &comparison.right
        } else if self.is_node_env(&comparison.right) {
            &comparison.left
        } else {
            return None;
        };
        let equal = literal(other_side)?.value == NODE_ENV;
        match comparison.op {
            BinaryOp::EqEq | BinaryOp::EqEqEq => Some(equal),
            BinaryOp::NotEq | BinaryOp::NotEqEq => Some(!equal),
            _ => None,
        }
    }

    /// Visits a branch. The imports of one that can never run are not bundled.
    fn visit_branch(&mut self, node: &mut impl VisitMutWith<Self>, is_dead: bool) {
        let imports_before = self.imports.len();
        node.visit_mut_with(self);
        if is_dead {
            self.imports.truncate(imports_before);
        }
    }
}

/// `object`, if the expression is `object.property`.
fn object_of<'a>(expr: &'a Expr, property: &str) -> Option<&'a Expr> {
    let member = expr.as_member()?;
    let is_property = match &member.prop {
        MemberProp::Computed(key) => literal(&key.expr)?.value == property,
        other => other.is_ident_with(property),
    };
    if is_property { Some(&member.obj) } else { None }
}

fn literal(expr: &Expr) -> Option<&Str> {
    expr.as_lit()?.as_str()
}

impl VisitMut for Lowering {
    fn visit_mut_module_decl(&mut self, node: &mut ModuleDecl) {
        if let Some(import) = Import::of(node) {
            self.imports.push(import);
        }
        node.visit_mut_children_with(self);
    }

    fn visit_mut_call_expr(&mut self, node: &mut CallExpr) {
        let style = match &node.callee {
            Callee::Import(_) => Some(ImportStyle::Import),
            Callee::Expr(callee) if self.is_global(callee, "require") => Some(ImportStyle::Require),
            _ => None,
        };
        if let Some(style) = style
            && let Some(argument) = node.args.first()
            && let Some(specifier) = literal(&argument.expr)
        {
            self.imports.push(Import::whole(specifier, style));
        }
        node.visit_mut_children_with(self);
    }

    fn visit_mut_if_stmt(&mut self, node: &mut IfStmt) {
        let known = self.known_result(&node.test);
        node.test.visit_mut_with(self);
        self.visit_branch(&mut node.cons, known == Some(false));
        self.visit_branch(&mut node.alt, known == Some(true));
    }

    fn visit_mut_cond_expr(&mut self, node: &mut CondExpr) {
        let known = self.known_result(&node.test);
        node.test.visit_mut_with(self);
        self.visit_branch(&mut node.cons, known == Some(false));
        self.visit_branch(&mut node.alt, known == Some(true));
    }

    fn visit_mut_expr(&mut self, node: &mut Expr) {
        if self.is_global(node, "console") {
            self.console.get_or_insert(node.span());
        } else if self.is_node_env(node) {
            *node = NODE_ENV.into();
        } else if matches!(node, Expr::MetaProp(meta) if meta.kind == MetaPropKind::ImportMeta) {
            *node = ObjectLit::default().into();
        } else {
            node.visit_mut_children_with(self);
        }
    }

    fn visit_mut_throw_stmt(&mut self, node: &mut ThrowStmt) {
        node.visit_mut_children_with(self);
        if self.traces_throws && !node.arg.is_new() {
            let thrown = std::mem::take(&mut node.arg);
            *node.arg = Ident::new(TRACE.into(), DUMMY_SP, self.global)
                .as_call(node.span, vec![thrown.as_arg()]);
        }
    }
}
