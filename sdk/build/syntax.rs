//! Reads a TypeScript module of the SDK with swc.

use std::fs;

use swc_core::common::{BytePos, GLOBALS, Globals, Mark};
use swc_core::ecma::ast::{Decl, ExportNamedSpecifier, Module, ModuleDecl, Program, VarDeclKind};
use swc_core::ecma::parser::{Parser, StringInput, Syntax, TsSyntax};
use swc_core::ecma::transforms::base::{fixer::fixer, resolver};
use swc_core::ecma::transforms::typescript::{Config, typescript};

use crate::BuildResult;

/// `name` is the module's path below `ts/`, without the extension.
pub(crate) fn parse(name: &str) -> BuildResult<Module> {
    let path = format!("ts/{name}.ts");
    let text = fs::read_to_string(&path).map_err(|cause| format!("{path}: {cause}"))?;
    // swc keeps position 0 for nodes that have no place.
    let input = StringInput::new(&text, BytePos(1), BytePos(1 + text.len() as u32));
    let mut parser = Parser::new(Syntax::Typescript(TsSyntax::default()), input, None);
    match parser.parse_module() {
        Ok(module) => Ok(module),
        Err(error) => Err(format!("{path}: {error:?}").into()),
    }
}

pub(crate) fn without_types(module: Module) -> Module {
    GLOBALS.set(&Globals::new(), || {
        let unresolved = Mark::new();
        let top_level = Mark::new();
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

/// The names in the module's `export type { … }` lists.
pub(crate) fn exported_types(module: &Module) -> Vec<String> {
    let mut names = Vec::new();
    for item in &module.body {
        if let Some(ModuleDecl::ExportNamed(list)) = item.as_module_decl()
            && list.type_only
        {
            for specifier in &list.specifiers {
                if let Some(named) = specifier.as_named() {
                    names.push(exported_name(named));
                }
            }
        }
    }
    names
}

/// The `b` of `export { a as b }`, or the `a` of `export { a }`.
pub(crate) fn exported_name(specifier: &ExportNamedSpecifier) -> String {
    let name = specifier.exported.as_ref().unwrap_or(&specifier.orig);
    name.atom().to_string()
}

/// None for anything but a function, a class or a single constant.
pub(crate) fn declared_name(declaration: &Decl) -> Option<&str> {
    match declaration {
        Decl::Class(class) => Some(&class.ident.sym),
        Decl::Fn(function) => Some(&function.ident.sym),
        Decl::Var(variables) if variables.kind == VarDeclKind::Const => {
            let [constant] = variables.decls.as_slice() else {
                return None;
            };
            Some(&constant.name.as_ident()?.sym)
        }
        _ => None,
    }
}
