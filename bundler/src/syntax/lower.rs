//! The pass between TypeScript and CommonJS: it fills in what a bundle knows, and collects the imports that run.

use swc_core::common::{DUMMY_SP, Span, Spanned, SyntaxContext};
use swc_core::ecma::ast::*;
use swc_core::ecma::utils::ExprFactory;
use swc_core::ecma::visit::{VisitMut, VisitMutWith};

use super::imports::{Import, Style};

/// The linker's function that remembers where a value without a stack was thrown.
pub const TRACE: &str = "__waTrace";

pub struct Lower {
    /// The context of names that the module does not declare.
    pub global: SyntaxContext,
    pub traces_throws: bool,
    pub imports: Vec<Import>,
    /// Where `console` is first named.
    pub console: Option<Span>,
}

impl Lower {
    fn is_global(&self, expr: &Expr, name: &str) -> bool {
        expr.as_ident()
            .is_some_and(|it| it.sym == name && it.ctxt == self.global)
    }

    fn is_node_env(&self, expr: &Expr) -> bool {
        object_of(expr, "NODE_ENV")
            .and_then(|it| object_of(it, "env"))
            .is_some_and(|it| self.is_global(it, "process"))
    }

    /// The value of a comparison of `process.env.NODE_ENV` with a text.
    fn known(&self, test: &Expr) -> Option<bool> {
        let BinExpr {
            op, left, right, ..
        } = test.as_bin()?;
        let other = [(left, right), (right, left)]
            .into_iter()
            .find(|(it, _)| self.is_node_env(it))?
            .1;
        let equal = literal(other)?.value == "production";
        match op {
            BinaryOp::EqEq | BinaryOp::EqEqEq => Some(equal),
            BinaryOp::NotEq | BinaryOp::NotEqEq => Some(!equal),
            _ => None,
        }
    }

    /// What a branch for development imports is not bundled.
    fn branch(&mut self, node: &mut impl VisitMutWith<Self>, is_dead: bool) {
        let live = self.imports.len();
        node.visit_mut_with(self);
        if is_dead {
            self.imports.truncate(live);
        }
    }
}

/// `object`, if the expression is `object.property`.
fn object_of<'a>(expr: &'a Expr, property: &str) -> Option<&'a Expr> {
    let member = expr.as_member()?;
    let matches = match &member.prop {
        MemberProp::Computed(it) => literal(&it.expr).is_some_and(|it| it.value == property),
        other => other.is_ident_with(property),
    };
    matches.then_some(&member.obj)
}

fn literal(expr: &Expr) -> Option<&Str> {
    expr.as_lit()?.as_str()
}

impl VisitMut for Lower {
    fn visit_mut_module_decl(&mut self, node: &mut ModuleDecl) {
        self.imports.extend(Import::of(node));
        node.visit_mut_children_with(self);
    }

    fn visit_mut_call_expr(&mut self, node: &mut CallExpr) {
        let style = match &node.callee {
            Callee::Import(_) => Some(Style::Import),
            Callee::Expr(callee) if self.is_global(callee, "require") => Some(Style::Require),
            _ => None,
        };
        if let Some((style, specifier)) =
            style.zip(node.args.first().and_then(|it| literal(&it.expr)))
        {
            self.imports.push(Import::whole(specifier, style));
        }
        node.visit_mut_children_with(self);
    }

    fn visit_mut_if_stmt(&mut self, node: &mut IfStmt) {
        let known = self.known(&node.test);
        node.test.visit_mut_with(self);
        self.branch(&mut node.cons, known == Some(false));
        self.branch(&mut node.alt, known == Some(true));
    }

    fn visit_mut_cond_expr(&mut self, node: &mut CondExpr) {
        let known = self.known(&node.test);
        node.test.visit_mut_with(self);
        self.branch(&mut node.cons, known == Some(false));
        self.branch(&mut node.alt, known == Some(true));
    }

    fn visit_mut_expr(&mut self, node: &mut Expr) {
        if self.is_global(node, "console") {
            self.console.get_or_insert(node.span());
        } else if self.is_node_env(node) {
            *node = "production".into();
        } else if node
            .as_meta_prop()
            .is_some_and(|it| it.kind == MetaPropKind::ImportMeta)
        {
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
