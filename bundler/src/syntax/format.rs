//! Whether a file is an ES module or CommonJS, as esbuild decides it, and the function that the
//! linker calls for it.
//!
//! An ES module becomes a generator. Up to its `yield` it only connects imports and exports, so
//! every function of a cycle exists before any module of it runs.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use swc_core::common::util::take::Take;
use swc_core::common::{Spanned, SyntaxContext};
use swc_core::ecma::ast::*;
use swc_core::ecma::utils::{ExprFactory, extract_var_ids};
use swc_core::ecma::visit::{VisitMut, VisitMutWith};
use wa_common::Source;
use wa_runtime::Script as EngineScript;

use super::imports::declared_names;
use super::lower::{CONSOLE, TRACE};

/// The object that gets an ES module's exports.
const EXPORTS: &str = "__waExports";
/// The linker's function for an `import` statement.
const IMPORT: &str = "__waImport";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModuleFormat {
    Es,
    /// Also a file that has `import` but no `export`, and uses `module` or `exports`.
    CommonJs,
    Json,
}

/// Whether the file's name makes it an ES module, whatever it holds.
pub fn is_always_es_module(name: &str) -> bool {
    name.ends_with(".mjs") || name.ends_with(".mts")
}

/// The format that the file's name or its exports settle. `program` still has its types, since
/// `export type` counts.
pub(super) fn stated(source: &Source, program: &Program) -> Option<ModuleFormat> {
    let mut format = None;
    if is_always_es_module(&source.name) {
        format = Some(ModuleFormat::Es);
    }
    let Program::Module(module) = program else {
        return format;
    };
    for declaration in module.body.iter().filter_map(ModuleItem::as_module_decl) {
        match declaration {
            ModuleDecl::TsExportAssignment(_) => return Some(ModuleFormat::CommonJs),
            // swc turns `export import a = require(…)` into an assignment to `exports`.
            ModuleDecl::TsImportEquals(import)
                if import.is_export && import.module_ref.is_ts_external_module_ref() =>
            {
                return Some(ModuleFormat::CommonJs);
            }
            ModuleDecl::Import(_) | ModuleDecl::TsImportEquals(_) => {}
            _ => format = Some(ModuleFormat::Es),
        }
    }
    format
}

pub(super) fn make_module(program: &mut Program) {
    if let Program::Script(script) = program {
        let body = script.body.take().into_iter().map(ModuleItem::Stmt);
        *program = Program::Module(Module {
            span: script.span,
            body: body.collect(),
            shebang: None,
        });
    }
}

/// Prepares a module for swc's CommonJS pass, which puts imports and exports above the `yield`.
pub(super) fn mark_start(module: &mut Module) {
    for item in &mut module.body {
        // The graph works out what `export *` passes on, so only the import is left.
        if let ModuleItem::ModuleDecl(ModuleDecl::ExportAll(export)) = item {
            *item = ModuleItem::ModuleDecl(ModuleDecl::Import(ImportDecl {
                span: export.span,
                src: export.src.clone(),
                ..ImportDecl::dummy()
            }));
        }
    }
    // An engine reports an error in the first statement at the position before it, which is this.
    let mut items = module.body.iter();
    let first = items.find(|item| !matches!(item, ModuleItem::ModuleDecl(ModuleDecl::Import(_))));
    let pause = Expr::Yield(YieldExpr {
        span: first.map_or(module.span, Spanned::span),
        ..YieldExpr::dummy()
    });
    module.body.insert(0, pause.into_stmt().into());
}

/// Hands what stands above the `yield` to the linker. CommonJS runs without that pause.
pub(super) fn connect(module: &mut Module, format: ModuleFormat, global: SyntaxContext) {
    let is_pause = |item: &ModuleItem| {
        let statement = item.as_stmt().and_then(Stmt::as_expr);
        statement.is_some_and(|statement| statement.expr.is_yield_expr())
    };
    let Some(pause) = module.body.iter().position(is_pause) else {
        return;
    };
    let mut names = LinkerNames { format, global };
    for item in &mut module.body[..pause] {
        item.visit_mut_with(&mut names);
    }
    if format != ModuleFormat::Es {
        module.body.remove(pause);
    }
}

struct LinkerNames {
    format: ModuleFormat,
    global: SyntaxContext,
}

impl VisitMut for LinkerNames {
    fn visit_mut_ident(&mut self, ident: &mut Ident) {
        if ident.ctxt != self.global {
            return;
        }
        if ident.sym == "require" {
            ident.sym = IMPORT.into();
        } else if ident.sym == "exports" && self.format == ModuleFormat::Es {
            ident.sym = EXPORTS.into();
        }
    }
}

/// Declares the top level's names with `var`, as esbuild does. In a cycle, one that is read too
/// early is then `undefined`, and no error.
pub(super) fn declare_with_var(module: &mut Module) {
    // The engine must still refuse a `let` whose name is taken.
    if declares_twice(module) {
        return;
    }
    for item in &mut module.body {
        let ModuleItem::Stmt(Stmt::Decl(declaration)) = item else {
            continue;
        };
        match declaration {
            Decl::Var(variables) => variables.kind = VarDeclKind::Var,
            Decl::Class(class) => {
                let name = class.ident.clone();
                let value = Expr::Class(ClassExpr {
                    ident: Some(name.clone()),
                    class: class.class.take(),
                });
                let variable = value.into_var_decl(VarDeclKind::Var, name.into());
                *declaration = Decl::Var(Box::new(variable));
            }
            _ => {}
        }
    }
}

/// Whether the name of a `let`, `const` or class at the top level is declared a second time.
fn declares_twice(module: &Module) -> bool {
    let mut names = HashSet::new();
    let mut lexical_names = Vec::new();
    for statement in module.body.iter().filter_map(ModuleItem::as_stmt) {
        match statement {
            Stmt::Decl(Decl::Fn(function)) => {
                names.insert(function.ident.sym.to_string());
            }
            Stmt::Decl(decl)
                if decl
                    .as_var()
                    .is_none_or(|list| list.kind != VarDeclKind::Var) =>
            {
                lexical_names.extend(declared_names(decl));
            }
            _ => names.extend(
                extract_var_ids(statement)
                    .iter()
                    .map(|name| name.sym.to_string()),
            ),
        }
    }
    lexical_names.into_iter().any(|name| !names.insert(name))
}

/// Wraps `code` in the function that the linker calls. The code starts on the second line, in a
/// scope of its own where it may declare `require`.
///
/// `null ??` makes the function an expression. Parentheses would too, but QuickJS reads all that
/// they hold twice, to see whether an arrow follows.
pub(super) fn factory(
    source: &Source,
    code: &str,
    format: ModuleFormat,
    has_imports: bool,
) -> Arc<EngineScript> {
    let shared = format!("require, {IMPORT}, {TRACE}, {CONSOLE}");
    let text = match format {
        ModuleFormat::Es => {
            format!(
                "null ?? function ({shared}, {EXPORTS}) {{ return function* () {{\n{code}}}(); }}"
            )
        }
        _ if has_imports => {
            format!("null ?? function ({shared}, exports, module) {{ (() => {{\n{code}}})(); }}")
        }
        _ => format!("null ?? function ({shared}, exports, module) {{\n{code}}}"),
    };
    EngineScript::new(&*source.name, text)
}
