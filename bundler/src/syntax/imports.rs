//! What a module imports and exports.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use swc_core::common::{Span, Spanned};
use swc_core::ecma::ast::*;
use swc_core::ecma::utils::find_pat_ids;
use swc_core::ecma::visit::{Visit, VisitWith};

use super::bytes;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ImportStyle {
    Import,
    /// `export … from`. In TypeScript it may pass on a type, so its names need not exist.
    Reexport,
    Require,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Import {
    pub specifier: String,
    /// The bytes of the specifier in the source.
    pub at: Range<usize>,
    pub style: ImportStyle,
    /// None when the whole module is taken.
    names: Option<Vec<ImportedName>>,
    /// For `import * as all`, each `all.name` in the file.
    pub members: Vec<ImportedName>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ImportedName {
    /// The name as the other module exports it.
    pub imported: String,
    pub at: Range<usize>,
}

/// The exports of an ES module.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Exports {
    pub names: BTreeMap<String, ExportSource>,
    /// The specifiers of `export * from`.
    pub stars: Vec<String>,
    /// Where a name is exported for the second time.
    #[serde(skip)]
    pub(super) repeated: Vec<Span>,
}

/// Where the value of an export comes from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ExportSource {
    /// A variable of the module. What `export default` makes has the name `default`.
    Local(String),
    /// An export of another module, or without a name that whole module.
    Imported {
        specifier: String,
        name: Option<String>,
    },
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

    /// What the linker looks the import up by. One specifier may lead `import` and `require` to
    /// different files.
    pub fn link_key(&self) -> String {
        match self.style {
            ImportStyle::Require => format!("require:{}", self.specifier),
            ImportStyle::Import | ImportStyle::Reexport => self.specifier.clone(),
        }
    }

    pub fn takes_whole(&self) -> bool {
        self.names.is_none()
    }

    pub(super) fn whole(specifier: &Str, style: ImportStyle) -> Self {
        Self {
            specifier: specifier.value.to_string_lossy().into_owned(),
            at: bytes(specifier.span),
            style,
            names: None,
            members: Vec::new(),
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

/// Fills in the `members` of the module's `imports`.
pub(super) fn add_members(module: &Module, imports: &mut [Import]) {
    for declaration in module.body.iter().filter_map(ModuleItem::as_module_decl) {
        if let ModuleDecl::Import(written) = declaration
            && let Some(ImportSpecifier::Namespace(all)) = written.specifiers.last()
            && let at = bytes(written.src.span)
            && let Some(import) = imports.iter_mut().find(|import| import.at == at)
        {
            let namespace = all.local.to_id();
            let found = &mut import.members;
            module.visit_with(&mut MemberFinder { namespace, found });
        }
    }
}

struct MemberFinder<'a> {
    namespace: Id,
    found: &'a mut Vec<ImportedName>,
}

impl Visit for MemberFinder<'_> {
    fn visit_member_expr(&mut self, member: &MemberExpr) {
        if let (Expr::Ident(object), MemberProp::Ident(name)) = (&*member.obj, &member.prop)
            && object.to_id() == self.namespace
        {
            self.found.push(ImportedName {
                imported: name.sym.to_string(),
                at: bytes(member.span),
            });
        }
        member.visit_children_with(self);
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

fn spelled(name: &ModuleExportName) -> String {
    name.atom().to_string()
}

pub(super) fn declared_names(declaration: &Decl) -> Vec<String> {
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

fn text_of(specifier: &Str) -> String {
    specifier.value.to_string_lossy().into_owned()
}

/// What each name that the module imports stands for.
fn imported_variables(module: &Module) -> BTreeMap<String, ExportSource> {
    let mut variables = BTreeMap::new();
    for declaration in module.body.iter().filter_map(ModuleItem::as_module_decl) {
        let ModuleDecl::Import(import) = declaration else {
            continue;
        };
        for specifier in &import.specifiers {
            let source = ExportSource::Imported {
                specifier: text_of(&import.src),
                name: imported(specifier).map(|name| name.imported),
            };
            variables.insert(specifier.local().sym.to_string(), source);
        }
    }
    variables
}

impl Exports {
    pub(super) fn of(module: &Module) -> Self {
        let mut exports = Self::default();
        for declaration in module.body.iter().filter_map(ModuleItem::as_module_decl) {
            match declaration {
                ModuleDecl::ExportDecl(export) => {
                    for name in declared_names(&export.decl) {
                        exports.add(name.clone(), ExportSource::Local(name), export.span);
                    }
                }
                ModuleDecl::ExportNamed(export) => exports.add_list(export),
                ModuleDecl::ExportDefaultDecl(ExportDefaultDecl { span, .. })
                | ModuleDecl::ExportDefaultExpr(ExportDefaultExpr { span, .. }) => {
                    let source = ExportSource::Local("default".into());
                    exports.add("default".into(), source, *span);
                }
                ModuleDecl::ExportAll(export) => exports.stars.push(text_of(&export.src)),
                _ => {}
            }
        }
        let imported = imported_variables(module);
        for source in exports.names.values_mut() {
            if let ExportSource::Local(name) = source
                && let Some(original) = imported.get(name)
            {
                *source = original.clone();
            }
        }
        exports
    }

    /// A JSON file exports its value as the default, and each of its keys.
    pub(super) fn of_json(value: &serde_json::Value) -> Self {
        let mut exports = Self::default();
        let keys = value
            .as_object()
            .into_iter()
            .flat_map(|object| object.keys());
        for name in keys.map(String::as_str).chain(["default"]) {
            let source = ExportSource::Local(name.to_owned());
            exports.names.insert(name.to_owned(), source);
        }
        exports
    }

    fn add_list(&mut self, export: &NamedExport) {
        for specifier in &export.specifiers {
            let exported = match specifier {
                ExportSpecifier::Named(named) => {
                    spelled(named.exported.as_ref().unwrap_or(&named.orig))
                }
                ExportSpecifier::Namespace(namespace) => spelled(&namespace.name),
                ExportSpecifier::Default(default) => default.exported.sym.to_string(),
            };
            let name = passed_on(specifier).map(|name| name.imported);
            let source = match &export.src {
                Some(from) => ExportSource::Imported {
                    specifier: text_of(from),
                    name,
                },
                None => ExportSource::Local(name.unwrap_or_default()),
            };
            self.add(exported, source, specifier.span());
        }
    }

    fn add(&mut self, name: String, source: ExportSource, span: Span) {
        if self.names.insert(name, source).is_some() {
            self.repeated.push(span);
        }
    }
}
