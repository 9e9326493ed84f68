//! What a module imports and exports.

use std::ops::Range;

use swc_core::common::Spanned;
use swc_core::ecma::ast::*;
use swc_core::ecma::utils::find_pat_ids;

use super::bytes;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImportStyle {
    Import,
    /// `export … from`. In TypeScript it may pass on a type, so its names need not exist.
    Reexport,
    Require,
}

#[derive(Clone, Debug)]
pub struct Import {
    pub specifier: String,
    /// The bytes of the specifier in the source.
    pub at: Range<usize>,
    pub style: ImportStyle,
    /// None when the whole module is taken.
    names: Option<Vec<ImportedName>>,
}

#[derive(Clone, Debug)]
pub struct ImportedName {
    /// The name as the other module exports it.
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
    /// The names that are taken one by one. There are none when the whole module is taken.
    pub fn names(&self) -> impl Iterator<Item = &ImportedName> {
        self.names.iter().flatten()
    }

    /// Whether the importing file gets the export `name`.
    pub fn takes(&self, name: &str) -> bool {
        self.names.is_none() || self.names().any(|taken| taken.imported == name)
    }

    pub(super) fn whole(specifier: &Str, style: ImportStyle) -> Self {
        Self {
            specifier: specifier.value.to_string_lossy().into_owned(),
            at: bytes(specifier.span),
            style,
            names: None,
        }
    }

    pub(super) fn of(declaration: &ModuleDecl) -> Option<Self> {
        match declaration {
            ModuleDecl::Import(import) => Some(Self {
                names: import.specifiers.iter().map(imported).collect(),
                ..Self::whole(&import.src, ImportStyle::Import)
            }),
            ModuleDecl::ExportNamed(export) => Some(Self {
                names: export.specifiers.iter().map(passed_on).collect(),
                ..Self::whole(export.src.as_ref()?, ImportStyle::Reexport)
            }),
            ModuleDecl::ExportAll(export) => Some(Self::whole(&export.src, ImportStyle::Reexport)),
            ModuleDecl::TsImportEquals(import) => {
                let required = import.module_ref.as_ts_external_module_ref()?;
                Some(Self::whole(&required.expr, ImportStyle::Require))
            }
            _ => None,
        }
    }
}

/// None for `* as name`, which takes the whole module.
fn imported(specifier: &ImportSpecifier) -> Option<ImportedName> {
    let imported = match specifier {
        ImportSpecifier::Named(named) => match &named.imported {
            Some(original) => spelled(original),
            None => named.local.sym.to_string(),
        },
        ImportSpecifier::Default(_) => "default".into(),
        ImportSpecifier::Namespace(_) => return None,
    };
    Some(ImportedName {
        imported,
        at: bytes(specifier.span()),
    })
}

/// The name that `export … from` takes. None for `* as name`.
fn passed_on(specifier: &ExportSpecifier) -> Option<ImportedName> {
    Some(ImportedName {
        imported: spelled(&specifier.as_named()?.orig),
        at: bytes(specifier.span()),
    })
}

fn exported(specifier: &ExportSpecifier) -> String {
    match specifier {
        ExportSpecifier::Named(named) => spelled(named.exported.as_ref().unwrap_or(&named.orig)),
        ExportSpecifier::Namespace(namespace) => spelled(&namespace.name),
        ExportSpecifier::Default(default) => default.exported.sym.to_string(),
    }
}

fn spelled(name: &ModuleExportName) -> String {
    name.atom().to_string()
}

fn declared_names(declaration: &Decl) -> Vec<String> {
    match declaration {
        Decl::Class(class) => vec![class.ident.sym.to_string()],
        Decl::Fn(function) => vec![function.ident.sym.to_string()],
        Decl::Var(variables) => {
            let ids: Vec<Id> = find_pat_ids(&variables.decls);
            ids.iter().map(|(name, _)| name.to_string()).collect()
        }
        _ => Vec::new(),
    }
}

impl Exports {
    /// None when the module has `export =`, which may be anything.
    pub(super) fn of(module: &Module) -> Option<Self> {
        let mut names = Vec::new();
        let mut stars = Vec::new();
        for declaration in module.body.iter().filter_map(ModuleItem::as_module_decl) {
            match declaration {
                ModuleDecl::ExportDecl(export) => names.extend(declared_names(&export.decl)),
                ModuleDecl::ExportNamed(export) => {
                    names.extend(export.specifiers.iter().map(exported));
                }
                ModuleDecl::ExportDefaultDecl(_) | ModuleDecl::ExportDefaultExpr(_) => {
                    names.push("default".into());
                }
                ModuleDecl::ExportAll(export) => {
                    stars.push(export.src.value.to_string_lossy().into_owned());
                }
                ModuleDecl::TsImportEquals(import) if import.is_export => {
                    names.push(import.id.sym.to_string());
                }
                ModuleDecl::TsExportAssignment(_) => return None,
                _ => {}
            }
        }
        Some(Self { names, stars })
    }
}
