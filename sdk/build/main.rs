//! Compiles the SDK while `wa` is built. At run time that would be half the cost of testing one principle.

mod lower;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use lower::Lowered;
use wa_runtime::Script;
use walkdir::WalkDir;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=ts");
    let (mut files, mut modules) = (String::new(), Vec::new());
    for entry in WalkDir::new("ts").sort_by_file_name() {
        let path = wa_common::files::slashed(entry?.path().strip_prefix("ts")?);
        let Some(name) = path.strip_suffix(".ts") else {
            continue;
        };
        files += &format!(
            "({path:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/ts/{path}\"))),\n"
        );
        if !name.ends_with(".d") {
            lower::add(name, &mut modules)?;
        }
    }
    let modules: String = modules.iter().map(literal).collect::<Result<_>>()?;
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo did not set OUT_DIR")?);
    write_list(&out.join("files.rs"), &files)?;
    write_list(&out.join("modules.rs"), &modules)
}

fn write_list(path: &Path, items: &str) -> Result<()> {
    Ok(fs::write(path, format!("&[\n{items}]"))?)
}

/// The module as a `wa_sdk::SdkModule`.
fn literal(
    Lowered {
        name,
        code,
        imports,
        exports,
        types,
    }: &Lowered,
) -> Result<String> {
    let bytecode = Script::internal(name, code)
        .bytecode()
        .map_err(|stop| format!("compiling {name}.ts {stop}"))?;
    let exports: Vec<_> = exports
        .iter()
        .map(|(name, export)| (name, &export.module))
        .collect();
    Ok(format!(
        "SdkModule {{ name: {name:?}, code: {code:?}, bytecode: b\"{}\", \
         imports: &{imports:?}, exports: &{exports:?}, types: &{types:?} }},\n",
        bytecode.escape_ascii()
    ))
}
