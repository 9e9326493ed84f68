//! What a module imports and exports.

use std::ops::Range;

use swc_core::common::Spanned;
use swc_core::ecma::ast::*;
use swc_core::ecma::utils::find_pat_ids;

use super::bytes;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Import,
    /// `export … from`. In TypeScript it may pass on a type, so its names need not exist.
    Reexport,
    Require,
}

#[derive(Clone, Debug)]
pub struct Import {
    pub specifier: String,
    pub at: Range<usize>,
    pub style: Style,
    /// None when the whole module is taken.
    pub names: Option<Vec<Name>>,
}

#[derive(Clone, Debug)]
pub struct Name {
    /// As the other module exports it.
    pub imported: String,
    pub at: Range<usize>,
}

/// The exports of an ES module.
#[derive(Clone, Debug, Default)]
pub struct Exports {
    pub names: Vec<String>,
    /// The specifiers of `export * from`.
    pub stars: Vec<String>,
}

impl Import {
    pub(super) fn whole(specifier: &Str, style: Style) -> Self {
        Self {
            specifier: specifier.value.to_string_lossy().into_owned(),
            at: bytes(specifier.span),
            style,
            names: None,
        }
    }

    pub(super) fn of(declaration: &ModuleDecl) -> Option<Self> {
        match declaration {
            ModuleDecl::Import(it) => Some(Self {
                names: it.specifiers.iter().map(imported).collect(),
                ..Self::whole(&it.src, Style::Import)
            }),
            ModuleDecl::ExportNamed(NamedExport {
                src: Some(src),
                specifiers,
                ..
            }) => Some(Self {
                names: specifiers.iter().map(passed_on).collect(),
                ..Self::whole(src, Style::Reexport)
            }),
            ModuleDecl::ExportAll(it) => Some(Self::whole(&it.src, Style::Reexport)),
            ModuleDecl::TsImportEquals(it) => it
                .module_ref
                .as_ts_external_module_ref()
                .map(|it| Self::whole(&it.expr, Style::Require)),
            _ => None,
        }
    }
}

fn imported(specifier: &ImportSpecifier) -> Option<Name> {
    let imported = match specifier {
        ImportSpecifier::Named(it) => it
            .imported
            .as_ref()
            .map_or_else(|| it.local.sym.to_string(), spelled),
        ImportSpecifier::Default(_) => "default".into(),
        ImportSpecifier::Namespace(_) => return None,
    };
    Some(Name {
        imported,
        at: bytes(specifier.span()),
    })
}

fn passed_on(specifier: &ExportSpecifier) -> Option<Name> {
    let imported = spelled(&specifier.as_named()?.orig);
    Some(Name {
        imported,
        at: bytes(specifier.span()),
    })
}

fn exported(specifier: &ExportSpecifier) -> String {
    match specifier {
        ExportSpecifier::Named(it) => spelled(it.exported.as_ref().unwrap_or(&it.orig)),
        ExportSpecifier::Namespace(it) => spelled(&it.name),
        ExportSpecifier::Default(it) => it.exported.sym.to_string(),
    }
}

fn spelled(name: &ModuleExportName) -> String {
    name.atom().to_string()
}

impl Exports {
    /// None when it has `export =`, which may be anything.
    pub(super) fn of(module: &Module) -> Option<Self> {
        let mut exports = Self::default();
        for declaration in module.body.iter().filter_map(ModuleItem::as_module_decl) {
            match declaration {
                ModuleDecl::ExportDecl(ExportDecl { decl, .. }) => match decl {
                    Decl::Class(ClassDecl { ident, .. }) | Decl::Fn(FnDecl { ident, .. }) => {
                        exports.names.push(ident.sym.to_string())
                    }
                    Decl::Var(it) => exports.names.extend(
                        find_pat_ids::<_, Id>(&it.decls)
                            .iter()
                            .map(|id| id.0.to_string()),
                    ),
                    _ => {}
                },
                ModuleDecl::ExportNamed(it) => {
                    exports.names.extend(it.specifiers.iter().map(exported))
                }
                ModuleDecl::ExportDefaultDecl(_) | ModuleDecl::ExportDefaultExpr(_) => {
                    exports.names.push("default".into())
                }
                ModuleDecl::ExportAll(it) => exports
                    .stars
                    .push(it.src.value.to_string_lossy().into_owned()),
                ModuleDecl::TsImportEquals(it) if it.is_export => {
                    exports.names.push(it.id.sym.to_string())
                }
                ModuleDecl::TsExportAssignment(_) => return None,
                _ => {}
            }
        }
        Some(exports)
    }
}
