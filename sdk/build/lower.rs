//! One TypeScript module of the SDK as a function that adds its exports to `sdk`, where those of its imports are.
//!
//! The SDK has no cycles and assigns no export twice, so it needs none of the getters of swc's CommonJS.

use std::collections::BTreeMap;
use std::fs;

use swc_core::common::{BytePos, GLOBALS, Globals, Mark};
use swc_core::ecma::ast::*;
use swc_core::ecma::codegen::to_code;
use swc_core::ecma::parser::{Parser, StringInput, Syntax, TsSyntax};
use swc_core::ecma::transforms::base::{fixer::fixer, resolver};
use swc_core::ecma::transforms::typescript::{Config, typescript};
use wa_common::text::{quoted, tidy_path};

use crate::Result;

/// The module that the linker supplies.
const HOST: &str = "host";

#[derive(Clone)]
pub struct Export {
    /// The module that defines it.
    pub module: String,
    /// Its name there.
    local: String,
}

#[derive(Default)]
pub struct Lowered {
    pub name: String,
    pub code: String,
    pub imports: Vec<String>,
    pub exports: BTreeMap<String, Export>,
    /// The types that it passes on.
    pub types: Vec<String>,
}

/// Adds the module `name` to `done`, after those that it names, and returns its index.
pub fn add(name: &str, done: &mut Vec<Lowered>) -> Result<usize> {
    if let Some(known) = done.iter().position(|it| it.name == name) {
        return Ok(known);
    }
    let written = parse(name)?;
    let mut module = Lowered {
        name: name.to_owned(),
        types: types_of(&written),
        ..Lowered::default()
    };
    for item in without_types(written).body {
        match item {
            ModuleItem::Stmt(statement) => module.code += &(to_code(&statement) + "\n"),
            ModuleItem::ModuleDecl(declaration) => module.declare(&declaration, done)?,
        }
    }
    // A module whose names nobody imports is left out of a bundle, hence the `?.`.
    let member = |(key, Export { module, local }): (&String, &Export)| match module == name {
        true => format!("{key}: {local}"),
        false => format!("{key}: sdk[{}]?.{local}", quoted(module)),
    };
    let members = module
        .exports
        .iter()
        .map(member)
        .collect::<Vec<_>>()
        .join(", ");
    module.code = format!(
        "((sdk) => {{\n\"use strict\";\n{}sdk[{}] = {{ {members} }};\n}})",
        module.code,
        quoted(name)
    );
    done.push(module);
    Ok(done.len() - 1)
}

impl Lowered {
    fn declare(&mut self, declaration: &ModuleDecl, done: &mut Vec<Lowered>) -> Result<()> {
        let unsupported = format!(
            "{}.ts: the SDK's build does not lower `{}`",
            self.name,
            to_code(declaration)
        );
        match declaration {
            ModuleDecl::Import(import) => {
                let from = self.resolve(&import.src);
                for specifier in &import.specifiers {
                    let ImportNamedSpecifier {
                        local, imported, ..
                    } = specifier.as_named().ok_or(&*unsupported)?;
                    let imported = imported
                        .as_ref()
                        .map_or_else(|| local.sym.to_string(), |it| it.atom().to_string());
                    self.code +=
                        &format!("const {} = sdk[{}].{imported};\n", local.sym, quoted(&from));
                }
                if from != HOST {
                    add(&from, done)?;
                    self.imports.push(from);
                }
            }
            ModuleDecl::ExportDecl(ExportDecl { decl, .. }) => {
                let name = declared_name(decl).ok_or(unsupported)?;
                self.define(name, name, &to_code(decl));
            }
            ModuleDecl::ExportDefaultExpr(it) => self.define(
                "default",
                "byDefault",
                &format!("const byDefault = {};", to_code(&it.expr)),
            ),
            ModuleDecl::ExportNamed(NamedExport {
                src, specifiers, ..
            }) => {
                // swc leaves `export {}` in a module of types.
                for specifier in specifiers {
                    let (named, src) = specifier
                        .as_named()
                        .zip(src.as_ref())
                        .ok_or(&*unsupported)?;
                    let from = add(&self.resolve(src), done)?;
                    let export = done[from]
                        .exports
                        .get(named.orig.atom().as_str())
                        .ok_or(&*unsupported)?;
                    self.exports.insert(exported_name(named), export.clone());
                }
            }
            ModuleDecl::ExportAll(it) => {
                let from = add(&self.resolve(&it.src), done)?;
                self.types.extend_from_slice(&done[from].types);
                for (name, export) in &done[from].exports {
                    self.exports
                        .entry(name.clone())
                        .or_insert_with(|| export.clone());
                }
            }
            _ => return Err(unsupported.into()),
        }
        Ok(())
    }

    fn define(&mut self, exported: &str, local: &str, code: &str) {
        self.code += &format!("{code}\n");
        self.exports.insert(
            exported.to_owned(),
            Export {
                module: self.name.clone(),
                local: local.to_owned(),
            },
        );
    }

    fn resolve(&self, specifier: &Str) -> String {
        tidy_path(&format!(
            "{}/../{}",
            self.name,
            specifier.value.to_string_lossy()
        ))
        .unwrap_or_default()
    }
}

/// None for anything but a function, a class or a single constant.
fn declared_name(declaration: &Decl) -> Option<&str> {
    match declaration {
        Decl::Class(ClassDecl { ident, .. }) | Decl::Fn(FnDecl { ident, .. }) => Some(&ident.sym),
        Decl::Var(it) if it.kind == VarDeclKind::Const && it.decls.len() == 1 => {
            Some(&it.decls[0].name.as_ident()?.sym)
        }
        _ => None,
    }
}

fn exported_name(specifier: &ExportNamedSpecifier) -> String {
    specifier
        .exported
        .as_ref()
        .unwrap_or(&specifier.orig)
        .atom()
        .to_string()
}

fn types_of(module: &Module) -> Vec<String> {
    let lists = module
        .body
        .iter()
        .filter_map(|it| it.as_module_decl()?.as_export_named())
        .filter(|it| it.type_only);
    lists
        .flat_map(|it| &it.specifiers)
        .filter_map(ExportSpecifier::as_named)
        .map(exported_name)
        .collect()
}

fn parse(name: &str) -> Result<Module> {
    let text = fs::read_to_string(format!("ts/{name}.ts"))
        .map_err(|cause| format!("ts/{name}.ts: {cause}"))?;
    let input = StringInput::new(&text, BytePos(1), BytePos(1 + text.len() as u32));
    let parsed = Parser::new(Syntax::Typescript(TsSyntax::default()), input, None).parse_module();
    Ok(parsed.map_err(|error| format!("ts/{name}.ts: {error:?}"))?)
}

fn without_types(module: Module) -> Module {
    GLOBALS.set(&Globals::new(), || {
        let (unresolved, top_level) = (Mark::new(), Mark::new());
        let config = Config {
            native_class_properties: true,
            ..Config::default()
        };
        let passes = (
            resolver(unresolved, top_level, true),
            typescript(config, unresolved, top_level),
            fixer(None),
        );
        Program::Module(module).apply(passes).expect_module()
    })
}
