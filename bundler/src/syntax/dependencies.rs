//! What each statement at a module's top level declares and uses. That tells which of them esbuild
//! removes as unused.

use std::collections::HashSet;
use std::ops::Range;

use swc_core::common::Spanned;
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith};
use wa_common::Source;

use super::imports::declared_names;
use super::{bytes, with_tree};

pub struct TopLevelItem {
    pub bytes: Range<usize>,
    pub declares: Vec<String>,
    /// Every name in it, so also some that are its own locals.
    pub uses: HashSet<String>,
    /// Whether running it may do more than declare its names.
    pub has_effects: bool,
}

/// Empty for a file that is no module.
pub fn top_level_items(source: &Source) -> Vec<TopLevelItem> {
    let list = |program: &Program| match program {
        Program::Module(module) => module.body.iter().filter_map(item_of).collect(),
        Program::Script(_) => Vec::new(),
    };
    with_tree(source, list).unwrap_or_default()
}

/// None for an import, and for an export that only names something.
fn item_of(item: &ModuleItem) -> Option<TopLevelItem> {
    let mut declares = Vec::new();
    let mut has_effects = true;
    match item {
        ModuleItem::Stmt(Stmt::Decl(decl))
        | ModuleItem::ModuleDecl(ModuleDecl::ExportDecl(ExportDecl { decl, .. })) => {
            declares = declared_names(decl);
            has_effects = !only_declares(decl);
        }
        ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultExpr(export)) => {
            declares.push("default".to_owned());
            has_effects = !is_plain_value(&export.expr);
        }
        ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultDecl(export)) => {
            declares.push("default".to_owned());
            if let DefaultDecl::Fn(function) = &export.decl {
                has_effects = false;
                if let Some(name) = &function.ident {
                    declares.push(name.sym.to_string());
                }
            }
        }
        ModuleItem::ModuleDecl(_) => return None,
        ModuleItem::Stmt(_) => {}
    }
    let mut names = Names::default();
    item.visit_with(&mut names);
    Some(TopLevelItem {
        bytes: bytes(item.span()),
        declares,
        uses: names.0,
        has_effects,
    })
}

fn only_declares(declaration: &Decl) -> bool {
    match declaration {
        Decl::Fn(_) | Decl::TsInterface(_) | Decl::TsTypeAlias(_) => true,
        Decl::Class(class) => is_plain_class(&class.class),
        Decl::Var(variables) => variables.decls.iter().all(|variable| {
            variable.name.is_ident() && variable.init.as_deref().is_none_or(is_plain_value)
        }),
        _ => false,
    }
}

fn is_plain_class(class: &Class) -> bool {
    let is_plain_member = |member: &ClassMember| match member {
        ClassMember::StaticBlock(_) => false,
        ClassMember::ClassProp(field) => !field.is_static && !field.key.is_computed(),
        ClassMember::PrivateProp(field) => !field.is_static,
        ClassMember::Method(method) => !method.key.is_computed(),
        _ => true,
    };
    class.decorators.is_empty()
        && class.super_class.as_deref().is_none_or(is_plain_value)
        && class.body.iter().all(is_plain_member)
}

fn is_plain_value(value: &Expr) -> bool {
    match value.unwrap_parens() {
        Expr::Lit(_) | Expr::Fn(_) | Expr::Arrow(_) | Expr::Ident(_) => true,
        Expr::Tpl(template) => template.exprs.is_empty(),
        Expr::Unary(unary) => unary.arg.is_lit(),
        Expr::Class(class) => is_plain_class(&class.class),
        Expr::TsAs(TsAsExpr { expr, .. })
        | Expr::TsConstAssertion(TsConstAssertion { expr, .. })
        | Expr::TsSatisfies(TsSatisfiesExpr { expr, .. }) => is_plain_value(expr),
        Expr::Array(array) => {
            let mut elements = array.elems.iter().flatten();
            elements.all(|element| element.spread.is_none() && is_plain_value(&element.expr))
        }
        Expr::Object(object) => object.props.iter().all(is_plain_property),
        _ => false,
    }
}

fn is_plain_property(property: &PropOrSpread) -> bool {
    let PropOrSpread::Prop(property) = property else {
        return false;
    };
    match &**property {
        Prop::Shorthand(_) => true,
        Prop::KeyValue(pair) => !pair.key.is_computed() && is_plain_value(&pair.value),
        Prop::Method(method) => !method.key.is_computed(),
        _ => false,
    }
}

#[derive(Default)]
struct Names(HashSet<String>);

impl Visit for Names {
    fn visit_ident(&mut self, ident: &Ident) {
        self.0.insert(ident.sym.to_string());
    }
}
