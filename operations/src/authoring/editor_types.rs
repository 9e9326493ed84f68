//! The SDK as files for an editor and for `tsc`. They are the very sources that run in the isolate.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Map, Value};
use wa_common::files::slashed;
use wa_runtime::{ApiVersion, disk};
use wa_templates::{SHARED_FOLDER, SHARED_PACKAGE};

use super::pretty_json;
use crate::Result;
use crate::error::write_files;

/// Where the types go, in a repository or in a principle that has none above it. A name with a dot
/// stays out of an upload, and `npm install` leaves it alone.
pub(super) const DOT_FOLDER: &str = ".wa";

const SDK_HEADER: &str = "// @ts-nocheck\n";

/// A `tsconfig.json`.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TsConfig {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) extends: Option<String>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub(super) compiler_options: Map<String, Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) files: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) include: Vec<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) exclude: Vec<&'static str>,
}

/// The `package.json` of the folder with the types.
#[derive(Serialize)]
struct TypesPackage {
    private: bool,
    r#type: &'static str,
    exports: Map<String, Value>,
}

/// Each subpath of the SDK's packages, with its file.
fn subpaths() -> Vec<(String, String)> {
    let mut subpaths = Vec::new();
    for version in ApiVersion::ALL {
        subpaths.push((format!("v{version}"), format!("./v{version}.ts")));
        subpaths.push((format!("v{version}/test"), "./test.ts".to_owned()));
    }
    subpaths
}

/// The `paths` option of a `tsconfig.json`: each import that `wa` supplies, and `packages`.
fn import_paths(packages: &BTreeMap<String, PathBuf>) -> Map<String, Value> {
    let mut paths = Map::new();
    let mut add = |import: String, file: String| paths.insert(import, vec![file].into());
    for package in wa_sdk::PACKAGE_NAMES {
        for (subpath, file) in subpaths() {
            add(format!("{package}/{subpath}"), file);
        }
    }
    for module in wa_sdk::NODE_MODULES {
        add(module.to_owned(), format!("./{module}.ts"));
        add(format!("node:{module}"), format!("./{module}.ts"));
    }
    for module in ["conversation", "conversation/test"] {
        add(format!("wa:{module}"), format!("./{module}.ts"));
    }
    add("vitest".to_owned(), "./vitest.ts".to_owned());
    for (import, file) in packages {
        add(import.clone(), slashed(file));
    }
    // The editor then finds the shared helpers without an install, in their two usual places.
    let places = ["..", "../principles"].map(|root| format!("{root}/{SHARED_FOLDER}/*.ts"));
    paths.insert(format!("{SHARED_PACKAGE}/*"), places.to_vec().into());
    paths
}

/// Writes the SDK into `folder`, with a `tsconfig.json` to extend. `packages` maps more imports to
/// their files.
pub(super) fn write_types(folder: &Path, packages: &BTreeMap<String, PathBuf>) -> Result<()> {
    write_files(&type_files(folder, packages))
}

fn type_files(folder: &Path, packages: &BTreeMap<String, PathBuf>) -> Vec<(PathBuf, String)> {
    let mut files = Vec::new();
    for (path, text) in wa_sdk::FILES {
        // The author's stricter options are not meant for the SDK's own code.
        files.push((folder.join(path), format!("{SDK_HEADER}{text}")));
    }
    let mut config = TsConfig {
        compiler_options: serde_json::from_str(wa_templates::COMPILER_OPTIONS).unwrap_or_default(),
        files: vec!["./globals.d.ts".to_owned()],
        ..TsConfig::default()
    };
    config
        .compiler_options
        .insert("paths".to_owned(), import_paths(packages).into());
    files.push((folder.join("tsconfig.json"), pretty_json(&config)));

    let mut exports = Map::new();
    for (subpath, file) in subpaths() {
        exports.insert(format!("./{subpath}"), file.into());
    }
    exports.insert("./tsconfig.json".to_owned(), "./tsconfig.json".into());
    let package = TypesPackage {
        private: true,
        r#type: "module",
        exports,
    };
    files.push((folder.join("package.json"), pretty_json(&package)));
    files
}

/// The types for a `folder` of one principle.
pub(super) fn own_type_files(folder: &Path) -> Vec<(PathBuf, String)> {
    let mut files = type_files(folder, &BTreeMap::new());
    // The types are generated, so they stay out of git even without an ignore file above.
    files.push((folder.join(".gitignore"), "*\n".to_owned()));
    files
}

/// A `tsconfig.json` for the folder that has the types at `types`.
pub(super) fn tsconfig(types: &str) -> String {
    pretty_json(&TsConfig {
        extends: Some(format!("./{types}/tsconfig.json")),
        include: vec!["**/*.ts"],
        exclude: vec!["**/node_modules", "**/fixtures"],
        ..TsConfig::default()
    })
}

/// Whether the `tsconfig.json` in `folder` extends the types.
pub(super) fn extends_types(folder: &Path) -> bool {
    let config = disk::read_text(&folder.join("tsconfig.json"));
    config.is_ok_and(|text| text.contains(&format!("{DOT_FOLDER}/tsconfig.json")))
}

/// Whether an editor finds the types from `folder`. It takes the nearest `tsconfig.json`.
pub(super) fn provides_types(folder: &Path) -> bool {
    let has_types = |above: &Path| above.join(DOT_FOLDER).join("tsconfig.json").is_file();
    let mut ancestors = folder.ancestors();
    let nearest = ancestors.find(|above| above.join("tsconfig.json").exists());
    nearest.is_some_and(extends_types) && folder.ancestors().any(has_types)
}
