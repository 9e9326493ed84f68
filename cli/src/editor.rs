//! The SDK as files for an editor and for `tsc`. They are the very sources that run in the isolate.

use std::path::Path;

use serde_json::{Map, Value, json};
use wa_common::files::slashed;

use crate::error::{Result, write_file};

/// Where `wa init` puts them.
pub const DOT_FOLDER: &str = ".wa";
/// Where a principle has them when nothing above it does.
pub const IN_NODE_MODULES: &str = "node_modules/@wellactually/sdk";

pub fn pretty(value: &Value) -> String {
    format!("{value:#}\n")
}

/// Each subpath of the SDK's packages, with its file.
fn entries() -> impl Iterator<Item = (String, String)> {
    wa_runtime::ApiVersion::ALL.into_iter().flat_map(|it| {
        [
            (format!("v{it}"), format!("v{it}.ts")),
            (format!("v{it}/test"), "test.ts".to_owned()),
        ]
    })
}

/// Writes the SDK into `folder`, with a `tsconfig.json` to extend. `packages` maps more imports to their files.
pub fn write_types(folder: &Path, packages: &[(String, std::path::PathBuf)]) -> Result<()> {
    for (path, text) in wa_sdk::FILES {
        write_file(&folder.join(path), text)?;
    }
    let in_packages = wa_sdk::PACKAGE_NAMES
        .iter()
        .flat_map(|name| entries().map(move |(subpath, file)| (format!("{name}/{subpath}"), file)));
    let from_node = wa_sdk::NODE_MODULES.iter().flat_map(|it| {
        [it.to_string(), format!("node:{it}")].map(|name| (name, format!("{it}.ts")))
    });
    let own = in_packages
        .chain(from_node)
        .chain([("vitest".to_owned(), "vitest.ts".to_owned())]);
    let others = packages
        .iter()
        .map(|(name, path)| (name.clone(), json!([slashed(path)])));
    let paths: Map<String, Value> = own
        .map(|(name, file)| (name, json!([format!("./{file}")])))
        .chain(others)
        .collect();

    let mut options: Value =
        serde_json::from_str(wa_templates::COMPILER_OPTIONS).unwrap_or_default();
    options["paths"] = paths.into();
    write_file(
        &folder.join("tsconfig.json"),
        pretty(&json!({ "compilerOptions": options, "files": ["./globals.d.ts"] })),
    )?;
    let exports: Map<String, Value> = entries()
        .map(|(subpath, file)| (format!("./{subpath}"), format!("./{file}").into()))
        .collect();
    let exports = Map::from_iter(
        exports
            .into_iter()
            .chain([("./tsconfig.json".to_owned(), "./tsconfig.json".into())]),
    );
    write_file(
        &folder.join("package.json"),
        pretty(&json!({ "private": true, "type": "module", "exports": exports })),
    )
}

/// Writes the types into a principle's own `node_modules`.
pub fn write_own_types(principle: &Path) -> Result<()> {
    write_types(&principle.join(IN_NODE_MODULES), &[])?;
    // They are generated, so they stay out of git even without an ignore file above.
    write_file(&principle.join(IN_NODE_MODULES).join(".gitignore"), "*\n")
}

/// A `tsconfig.json` for the folder that has the types at `types`.
pub fn tsconfig(types: &str) -> String {
    pretty(
        &json!({ "extends": format!("./{types}/tsconfig.json"), "include": ["**/*.ts"], "exclude": ["**/node_modules", "**/fixtures"] }),
    )
}

/// Whether `folder` or one above it has the types.
pub fn provides_types(folder: &Path) -> bool {
    folder.ancestors().any(|it| {
        it.join(DOT_FOLDER).join("tsconfig.json").is_file() || it.join(IN_NODE_MODULES).is_dir()
    })
}
