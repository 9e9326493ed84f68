//! Compiles the SDK while `wa` is built. At run time that would be half the cost of testing one
//! principle.
//!
//! It writes two Rust lists, which `src/lib.rs` includes: the SDK's files as they are, and its
//! modules as JavaScript and bytecode.
#![allow(
    clippy::print_stdout,
    reason = "a build script talks to cargo this way"
)]

mod lower;
mod syntax;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use lower::LoweredModule;
use wa_runtime::Script;
use walkdir::WalkDir;

type BuildResult<T> = Result<T, Box<dyn Error>>;

fn main() -> BuildResult<()> {
    println!("cargo::rerun-if-changed=ts");
    let mut file_literals = Vec::new();
    let mut modules = Vec::new();
    for entry in WalkDir::new("ts").sort_by_file_name() {
        let path = wa_common::files::slashed(entry?.path().strip_prefix("ts")?);
        let Some(name) = path.strip_suffix(".ts") else {
            continue;
        };
        file_literals.push(file_literal(&path));
        // A declaration file has no code.
        if !name.ends_with(".d") {
            lower::add(name, &mut modules)?;
        }
    }
    let mut module_literals = Vec::new();
    for module in &modules {
        module_literals.push(module_literal(module)?);
    }

    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo did not set OUT_DIR")?);
    write_list(&out.join("files.rs"), &file_literals)?;
    write_list(&out.join("modules.rs"), &module_literals)
}

#[expect(
    clippy::disallowed_methods,
    reason = "cargo reruns a build script that failed"
)]
fn write_list(path: &Path, items: &[String]) -> BuildResult<()> {
    fs::write(path, format!("&[\n{},\n]", items.join(",\n")))?;
    Ok(())
}

/// The Rust source of an item of `wa_sdk::FILES`.
fn file_literal(path: &str) -> String {
    format!(r#"({path:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/ts/{path}")))"#)
}

/// The Rust source of a `wa_sdk::SdkModule`.
fn module_literal(module: &LoweredModule) -> BuildResult<String> {
    let LoweredModule {
        name,
        code,
        imports,
        exports,
        types,
    } = module;
    let bytecode = Script::internal(name, code)
        .bytecode()
        .map_err(|stop| format!("compiling {name}.ts {stop}"))?;
    let bytecode = bytecode.escape_ascii();
    let exports: Vec<_> = exports
        .iter()
        .map(|(exported, origin)| (exported, &origin.module))
        .collect();
    Ok(format!(
        "SdkModule {{ name: {name:?}, code: {code:?}, bytecode: b\"{bytecode}\", \
         imports: &{imports:?}, exports: &{exports:?}, types: &{types:?} }}"
    ))
}
