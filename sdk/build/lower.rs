//! Turns a module of the SDK into a plain function, which is called "lowering" it.
//!
//! The function takes `sdk`, an object with the exports of each module by the module's name. It
//! reads its imports from there, and adds its own exports:
//!
//! ```text
//! import { a } from "./one";           ((sdk) => {
//! export const b = a + 1;        ──►   const a = sdk["one"].a;
//!                                      const b = a + 1;
//!                                      sdk["two"] = { b: b };
//!                                      })
//! ```
//!
//! The SDK has no cycles and assigns no export twice, so it needs none of the getters of swc's
//! CommonJS. Module syntax that the SDK does not use fails the build.

use std::collections::BTreeMap;

use swc_core::ecma::ast::{ExportAll, ImportDecl, ModuleDecl, ModuleItem, NamedExport, Str};
use swc_core::ecma::codegen::to_code;
use wa_common::text::{quoted, tidy_path};

use crate::{BuildResult, syntax};

/// The module that the linker supplies. It has no file to lower.
const HOST: &str = "host";

/// Where an exported value is defined.
#[derive(Clone)]
pub(crate) struct ExportOrigin {
    pub(crate) module: String,
    /// The value's name in that module.
    local: String,
}

#[derive(Default)]
pub(crate) struct LoweredModule {
    pub(crate) name: String,
    pub(crate) code: String,
    /// The modules that it cannot run without.
    pub(crate) imports: Vec<String>,
    pub(crate) exports: BTreeMap<String, ExportOrigin>,
    /// The names of the types that it passes on.
    pub(crate) types: Vec<String>,
}

/// Adds the module `name` to `done`, after the modules that it names, and returns its index.
pub(crate) fn add(name: &str, done: &mut Vec<LoweredModule>) -> BuildResult<usize> {
    if let Some(index) = done.iter().position(|module| module.name == name) {
        return Ok(index);
    }
    let parsed = syntax::parse(name)?;
    let mut module = LoweredModule {
        name: name.to_owned(),
        types: syntax::exported_types(&parsed),
        ..LoweredModule::default()
    };
    for item in syntax::without_types(parsed).body {
        match item {
            ModuleItem::Stmt(statement) => module.add_code(&to_code(&statement)),
            ModuleItem::ModuleDecl(declaration) => module.lower(&declaration, done)?,
        }
    }
    module.wrap_in_function();
    done.push(module);
    Ok(done.len() - 1)
}

impl LoweredModule {
    fn lower(&mut self, declaration: &ModuleDecl, done: &mut Vec<Self>) -> BuildResult<()> {
        let unsupported = format!(
            "{}.ts: the SDK's build does not support `{}`",
            self.name,
            to_code(declaration)
        );
        match declaration {
            ModuleDecl::Import(import) => self.import(import, done, &unsupported)?,
            ModuleDecl::ExportNamed(list) => self.export_from(list, done, &unsupported)?,
            ModuleDecl::ExportAll(all) => self.export_all(all, done)?,
            ModuleDecl::ExportDecl(export) => {
                let name = syntax::declared_name(&export.decl).ok_or(unsupported)?;
                self.add_code(&to_code(&export.decl));
                self.export_own(name, name);
            }
            ModuleDecl::ExportDefaultExpr(export) => {
                self.add_code(&format!("const byDefault = {};", to_code(&export.expr)));
                self.export_own("default", "byDefault");
            }
            _ => return Err(unsupported.into()),
        }
        Ok(())
    }

    /// Lowers `import { a, b as c } from "./other"`.
    fn import(
        &mut self,
        import: &ImportDecl,
        done: &mut Vec<Self>,
        unsupported: &str,
    ) -> BuildResult<()> {
        let from = self.resolve(&import.src);
        for specifier in &import.specifiers {
            let named = specifier.as_named().ok_or(unsupported)?;
            let local = &named.local.sym;
            let imported = match &named.imported {
                Some(imported) => imported.atom().to_string(),
                None => local.to_string(),
            };
            self.add_code(&format!(
                "const {local} = sdk[{}].{imported};",
                quoted(&from)
            ));
        }
        if from != HOST {
            add(&from, done)?;
            self.imports.push(from);
        }
        Ok(())
    }

    /// Lowers `export { a, b as c } from "./other"`, and the `export {}` that swc leaves in a
    /// module of types.
    fn export_from(
        &mut self,
        list: &NamedExport,
        done: &mut Vec<Self>,
        unsupported: &str,
    ) -> BuildResult<()> {
        for specifier in &list.specifiers {
            let (Some(named), Some(source)) = (specifier.as_named(), &list.src) else {
                return Err(unsupported.into());
            };
            let from = add(&self.resolve(source), done)?;
            let Some(origin) = done[from].exports.get(named.orig.atom().as_str()) else {
                return Err(unsupported.into());
            };
            let exported = syntax::exported_name(named);
            self.exports.insert(exported, origin.clone());
        }
        Ok(())
    }

    /// Lowers `export * from "./other"`, which replaces no name that is exported already.
    fn export_all(&mut self, all: &ExportAll, done: &mut Vec<Self>) -> BuildResult<()> {
        let from = add(&self.resolve(&all.src), done)?;
        self.types.extend_from_slice(&done[from].types);
        for (name, origin) in &done[from].exports {
            if !self.exports.contains_key(name) {
                self.exports.insert(name.clone(), origin.clone());
            }
        }
        Ok(())
    }

    fn export_own(&mut self, exported: &str, local: &str) {
        let origin = ExportOrigin {
            module: self.name.clone(),
            local: local.to_owned(),
        };
        self.exports.insert(exported.to_owned(), origin);
    }

    fn add_code(&mut self, code: &str) {
        self.code.push_str(code);
        self.code.push('\n');
    }

    fn wrap_in_function(&mut self) {
        let mut members = Vec::new();
        for (exported, ExportOrigin { module, local }) in &self.exports {
            if *module == self.name {
                members.push(format!("{exported}: {local}"));
            } else {
                // A module whose names nobody imports is left out of a bundle, hence the `?.`.
                members.push(format!("{exported}: sdk[{}]?.{local}", quoted(module)));
            }
        }
        let exports = format!(
            "sdk[{}] = {{ {} }};",
            quoted(&self.name),
            members.join(", ")
        );
        self.code = format!("((sdk) => {{\n\"use strict\";\n{}{exports}\n}})", self.code);
    }

    /// The name of the module that a relative specifier in this module means.
    fn resolve(&self, specifier: &Str) -> String {
        let path = format!("{}/../{}", self.name, specifier.value.to_string_lossy());
        tidy_path(&path).unwrap_or_default()
    }
}
