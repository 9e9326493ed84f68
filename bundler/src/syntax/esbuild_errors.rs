//! What runs here, but esbuild refuses in a file, even where the code is never reached.

use std::collections::HashSet;

use swc_core::common::Span;
use swc_core::ecma::ast::*;
use swc_core::ecma::utils::find_pat_ids;
use swc_core::ecma::visit::{Visit, VisitWith};
use wa_common::{Diagnostic, Source};

use super::imports::declared_names;
use super::{bytes, is_typescript};
use crate::codes;

pub(super) fn refusal(source: &Source, span: Span, what: &str, help: &str) -> Diagnostic {
    let message = format!("unportable: the registry's bundler refuses {what}");
    Diagnostic::new(codes::BUNDLER_REFUSES, message)
        .at(source.at(bytes(span)))
        .help(help)
}

/// What a file imports. It is read before the types go, which takes along an import that is only
/// assigned to.
pub(super) fn imports_of(program: &Program) -> Vec<ImportSpecifier> {
    let mut imports = Vec::new();
    for item in program.as_module().iter().flat_map(|module| &module.body) {
        if let ModuleItem::ModuleDecl(ModuleDecl::Import(import)) = item {
            imports.extend_from_slice(&import.specifiers);
        }
    }
    imports
}

/// `program` has its names resolved and its types removed.
pub(super) fn check(
    source: &Source,
    program: &Program,
    imports: &[ImportSpecifier],
) -> Vec<Diagnostic> {
    let mut assignments = Assignments::default();
    for import in imports {
        assignments.imports.insert(import.local().to_id());
        if import.is_namespace() {
            assignments.namespaces.insert(import.local().to_id());
        }
    }
    program.visit_with(&mut assignments);
    let mut found = Vec::new();
    for target in &assignments.variables {
        let name = &target.sym;
        if assignments.constants.contains(&target.to_id()) {
            let what = format!("an assignment to the constant {name}");
            found.push(refusal(source, target.span, &what, "declare it with let"));
        } else if assignments.imports.contains(&target.to_id()) {
            let what = format!("an assignment to the import {name}");
            found.push(refusal(source, target.span, &what, COPY_IT));
        }
    }
    for object in &assignments.objects {
        if assignments.namespaces.contains(&object.to_id()) {
            let what = format!("an assignment to a name of the import {}", object.sym);
            found.push(refusal(source, object.span, &what, COPY_IT));
        }
    }
    if let Program::Module(module) = program {
        // TypeScript allows this, since the import may be a type.
        if !is_typescript(&source.name) {
            let declarations = module.body.iter().filter_map(declaration_in);
            let mut declared: HashSet<String> = declarations.flat_map(declared_names).collect();
            for local in imports.iter().map(ImportSpecifier::local) {
                if !declared.insert(local.sym.to_string()) {
                    let what = format!("a second declaration of {}", local.sym);
                    found.push(refusal(source, local.span, &what, "rename or remove one"));
                }
            }
        }
        let mut names = HashSet::new();
        for function in module.body.iter().filter_map(function_name) {
            if !names.insert(&function.sym) {
                let what = format!("a second function named {}", function.sym);
                found.push(refusal(
                    source,
                    function.span,
                    &what,
                    "rename or remove one",
                ));
            }
        }
    }
    found
}

const COPY_IT: &str = "copy the value into a variable of this file, and change that";

fn declaration_in(item: &ModuleItem) -> Option<&Decl> {
    match item {
        ModuleItem::Stmt(statement) => statement.as_decl(),
        ModuleItem::ModuleDecl(declaration) => Some(&declaration.as_export_decl()?.decl),
    }
}

fn function_name(item: &ModuleItem) -> Option<&Ident> {
    if let ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultDecl(export)) = item {
        return export.decl.as_fn_expr()?.ident.as_ref();
    }
    Some(&declaration_in(item)?.as_fn_decl()?.ident)
}

#[derive(Default)]
struct Assignments {
    constants: HashSet<Id>,
    imports: HashSet<Id>,
    /// The names from `import * as name`.
    namespaces: HashSet<Id>,
    /// The variables that are assigned to.
    variables: Vec<Ident>,
    /// The variables of which a property is assigned to.
    objects: Vec<Ident>,
}

impl Assignments {
    fn add_target(&mut self, target: &Expr) {
        match target.unwrap_parens() {
            Expr::Ident(ident) => self.variables.push(ident.clone()),
            Expr::Member(member) => self.add_member(member),
            _ => {}
        }
    }

    fn add_member(&mut self, member: &MemberExpr) {
        if let Expr::Ident(object) = member.obj.unwrap_parens() {
            self.objects.push(object.clone());
        }
    }
}

impl Visit for Assignments {
    fn visit_var_decl(&mut self, node: &VarDecl) {
        if node.kind == VarDeclKind::Const {
            self.constants.extend(find_pat_ids::<_, Id>(&node.decls));
        }
        node.visit_children_with(self);
    }

    fn visit_assign_target(&mut self, node: &AssignTarget) {
        match node {
            AssignTarget::Simple(SimpleAssignTarget::Ident(name)) => {
                self.variables.push(name.id.clone());
            }
            AssignTarget::Simple(SimpleAssignTarget::Member(member)) => self.add_member(member),
            AssignTarget::Simple(SimpleAssignTarget::Paren(inner)) => self.add_target(&inner.expr),
            AssignTarget::Simple(_) => {}
            AssignTarget::Pat(pattern) => self.variables.extend(find_pat_ids::<_, Ident>(pattern)),
        }
        node.visit_children_with(self);
    }

    fn visit_update_expr(&mut self, node: &UpdateExpr) {
        self.add_target(&node.arg);
        node.visit_children_with(self);
    }

    fn visit_unary_expr(&mut self, node: &UnaryExpr) {
        if node.op == UnaryOp::Delete
            && let Expr::Member(member) = node.arg.unwrap_parens()
        {
            self.add_member(member);
        }
        node.visit_children_with(self);
    }

    fn visit_for_head(&mut self, node: &ForHead) {
        if let ForHead::Pat(pattern) = node {
            self.variables.extend(find_pat_ids::<_, Ident>(&**pattern));
        }
        node.visit_children_with(self);
    }

    fn visit_pat(&mut self, node: &Pat) {
        if let Pat::Expr(target) = node {
            self.add_target(target);
        }
        node.visit_children_with(self);
    }
}
