//! The pass between TypeScript and CommonJS: it fills in what a bundle knows, and collects the
//! imports that run.

use swc_core::common::{DUMMY_SP, Span, Spanned, SyntaxContext};
use swc_core::ecma::ast::*;
use swc_core::ecma::utils::ExprFactory;
use swc_core::ecma::visit::{VisitMut, VisitMutWith};

use super::constants::{skips_right_side, truth_of, written_start, written_text};
use super::imports::{Import, ImportStyle};

/// The linker's function that remembers where a value without a stack was thrown.
pub const TRACE: &str = "__waTrace";

/// The linker's function that gives the `console` that `wa` provides, if it does. Its argument says
/// whether the code takes the console for more than a call.
pub const CONSOLE: &str = "__waConsole";

/// The value of `process.env.NODE_ENV` in every bundle.
const NODE_ENV: &str = "production";

pub struct Lowering {
    /// The context of names that the module does not declare.
    pub global: SyntaxContext,
    /// Whether each `throw` goes through [`TRACE`].
    pub traces_throws: bool,
    pub imports: Vec<Import>,
    /// The relative imports whose path is put together at run time.
    pub computed_imports: Vec<Span>,
    /// Where `console` is first named.
    pub console: Option<Span>,
    /// Whether the file asks for `typeof console`.
    pub checks_console: bool,
    /// Whether the file names the `module` or the `exports` of CommonJS.
    pub uses_commonjs: bool,
    /// Whether `typeof require` is `"undefined"`.
    pub hides_require: bool,
    /// Where `typeof require` was first answered that way.
    pub hidden_require: Option<Span>,
}

impl Lowering {
    /// Replaces `console` with `(CONSOLE(is_read) ?? console)`. The global itself never exists,
    /// so `typeof console` says what it says in the plugin.
    fn inject_console(&mut self, node: &mut Expr, is_read: bool) {
        let span = node.span();
        self.console.get_or_insert(span);
        let provider = Ident::new(CONSOLE.into(), span, self.global);
        let provided = provider.as_call(span, vec![Expr::from(is_read).as_arg()]);
        let choice = provided.make_bin(BinaryOp::NullishCoalescing, std::mem::take(node));
        *node = choice.wrap_with_paren();
    }

    fn is_global_this_console(&self, expr: &Expr) -> bool {
        object_of(expr, "console").is_some_and(|object| self.is_global(object, "globalThis"))
    }

    /// Collects the modules that the argument of `require` or `import()` names.
    fn add_imports(&mut self, argument: &Expr, style: ImportStyle) {
        if let Expr::Cond(choice) = argument.unwrap_parens() {
            let known = truth_of(&choice.test);
            if known != Some(false) {
                self.add_imports(&choice.cons, style);
            }
            if known != Some(true) {
                self.add_imports(&choice.alt, style);
            }
        } else if let Some(text) = written_text(argument) {
            let specifier = Str {
                span: argument.span(),
                value: text.into(),
                raw: None,
            };
            self.imports.push(Import::whole(&specifier, style));
        } else if written_start(argument)
            .is_some_and(|start| start.starts_with("./") || start.starts_with("../"))
        {
            self.computed_imports.push(argument.span());
        }
    }

    /// esbuild takes `module.require(…)` as `require(…)`.
    fn shorten_module_require(&self, call: &mut CallExpr) {
        if let Callee::Expr(callee) = &mut call.callee
            && object_of(callee, "require").is_some_and(|object| self.is_global(object, "module"))
        {
            **callee = Ident::new("require".into(), callee.span(), self.global).into();
        }
    }

    fn is_global(&self, expr: &Expr, name: &str) -> bool {
        matches!(expr, Expr::Ident(ident) if ident.sym == name && ident.ctxt == self.global)
    }

    /// Whether the expression is `process.env.NODE_ENV`.
    fn is_node_env(&self, expr: &Expr) -> bool {
        let process = object_of(expr, "NODE_ENV").and_then(|env| object_of(env, "env"));
        process.is_some_and(|process| self.is_global(process, "process"))
    }

    /// Visits a branch. The imports of one that can never run are not bundled.
    fn visit_branch(&mut self, node: &mut impl VisitMutWith<Self>, is_dead: bool) {
        let imports_before = self.imports.len();
        let computed_before = self.computed_imports.len();
        node.visit_mut_with(self);
        if is_dead {
            self.imports.truncate(imports_before);
            self.computed_imports.truncate(computed_before);
        }
    }
}

/// `object`, if the expression is `object.property`.
fn object_of<'a>(expr: &'a Expr, property: &str) -> Option<&'a Expr> {
    let member = expr.unwrap_parens().as_member()?;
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
    fn visit_mut_ident(&mut self, node: &mut Ident) {
        if node.ctxt == self.global && (node.sym == "module" || node.sym == "exports") {
            self.uses_commonjs = true;
        }
    }

    fn visit_mut_prop(&mut self, node: &mut Prop) {
        if let Prop::Shorthand(name) = node
            && name.sym == "console"
        {
            *node = Prop::KeyValue(KeyValueProp {
                key: PropName::Ident(name.clone().into()),
                value: Box::new(Expr::Ident(name.clone())),
            });
        }
        node.visit_mut_children_with(self);
    }

    fn visit_mut_unary_expr(&mut self, node: &mut UnaryExpr) {
        let operand = node.arg.unwrap_parens();
        if node.op != UnaryOp::TypeOf {
            node.visit_mut_children_with(self);
        } else if self.is_global(operand, "console") {
            self.checks_console = true;
        } else if self.hides_require && self.is_global(operand, "require") {
            self.hidden_require.get_or_insert(node.span);
            node.arg = Expr::undefined(DUMMY_SP);
        } else {
            node.visit_mut_children_with(self);
        }
    }

    fn visit_mut_callee(&mut self, node: &mut Callee) {
        if let Callee::Expr(callee) = node
            && let Expr::Member(method) = &mut **callee
            && (self.is_global(&method.obj, "console") || self.is_global_this_console(&method.obj))
        {
            self.inject_console(&mut method.obj, false);
            method.prop.visit_mut_with(self);
        } else {
            node.visit_mut_children_with(self);
        }
    }

    fn visit_mut_module_decl(&mut self, node: &mut ModuleDecl) {
        if let Some(import) = Import::of(node) {
            self.imports.push(import);
        }
        node.visit_mut_children_with(self);
    }

    fn visit_mut_call_expr(&mut self, node: &mut CallExpr) {
        self.shorten_module_require(node);
        node.visit_mut_children_with(self);
        let style = match &node.callee {
            Callee::Import(_) => Some(ImportStyle::Import),
            Callee::Expr(callee) if self.is_global(callee, "require") => Some(ImportStyle::Require),
            _ => None,
        };
        if let Some(style) = style
            && let Some(argument) = node.args.first()
        {
            self.add_imports(&argument.expr, style);
        }
    }

    fn visit_mut_bin_expr(&mut self, node: &mut BinExpr) {
        node.left.visit_mut_with(self);
        let is_dead = skips_right_side(node);
        self.visit_branch(&mut node.right, is_dead);
    }

    fn visit_mut_if_stmt(&mut self, node: &mut IfStmt) {
        node.test.visit_mut_with(self);
        let known = truth_of(&node.test);
        self.visit_branch(&mut node.cons, known == Some(false));
        self.visit_branch(&mut node.alt, known == Some(true));
    }

    fn visit_mut_cond_expr(&mut self, node: &mut CondExpr) {
        node.test.visit_mut_with(self);
        let known = truth_of(&node.test);
        self.visit_branch(&mut node.cons, known == Some(false));
        self.visit_branch(&mut node.alt, known == Some(true));
    }

    fn visit_mut_expr(&mut self, node: &mut Expr) {
        if self.is_global(node, "console") {
            self.inject_console(node, true);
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
