//! What one import leads to, or why it is refused. `resolve_package.rs` has the rules for packages.

use std::sync::Arc;

use wa_common::text::{quoted, tidy_path};
use wa_common::{Diagnostic, Source};

use super::{ImportGraph, ImportTarget, help};
use crate::packages::Package;
use crate::packages::specifier::{self, PackagePath};
use crate::syntax::Import;
use crate::versions::SdkEntry;
use crate::{Folder, codes, is_code, sdk};

/// The endings that the registry adds to the path of a principle's own file, in order.
const OWN_ENDINGS: [&str; 3] = ["", ".ts", ".js"];
/// Endings that other tools add, and that an author must write out here.
const ENDINGS_TO_SUGGEST: [&str; 5] = ["/index.ts", "/index.js", ".json", ".mjs", ".cjs"];

pub(super) type Resolution = Result<ImportTarget, Diagnostic>;

impl ImportGraph<'_, '_> {
    /// `importer` is the index of the node that has the import.
    pub(super) fn resolve(&mut self, importer: usize, import: &Import) -> Resolution {
        let node = &self.nodes[importer];
        let source = &node.module.source;
        let specifier = import.specifier.as_str();

        if let Some(entry) = SdkEntry::of(source, import)? {
            return self.sdk_entry(entry, source, import);
        }
        if let Some(name) = specifier::node_module(specifier) {
            return self.node_module(name, importer);
        }
        if specifier::is_relative(specifier) {
            let Some(package) = node.package.clone() else {
                return own_file(self.linker.folder, source, specifier);
            };
            let path = format!("{}/../{specifier}", package.inner_path(source));
            return self.package_file(package, &[path], specifier);
        }
        if let Some(path) = PackagePath::parse(specifier)
            && path.name != sdk::VITEST
        {
            return self.package_entry(path, importer, import);
        }
        if specifier.starts_with('#') {
            let message = format!(
                "{specifier} needs the imports field of a package.json, which the registry ignores"
            );
            return Err(not_allowed(message).help(match &node.package {
                Some(package) => format!("use another package or version than {}", package.name),
                None => "import the file by a path that starts with ./".to_owned(),
            }));
        }
        let specifier = quoted(specifier);
        let message = format!("{specifier} cannot be imported: it lies outside the principle");
        Err(not_allowed(message).help(
            "import the SDK, vitest, node:fs, node:path, a file that starts with ./ \
             or a declared package",
        ))
    }

    fn sdk_entry(&self, entry: SdkEntry, source: &Source, import: &Import) -> Resolution {
        if entry.is_for_tests() && self.detector.is_none() {
            let specifier = &import.specifier;
            let message = format!("{specifier} is for tests, and the detector reaches this import");
            return Err(not_allowed(message).help("move it into a *.test.ts file"));
        }
        entry.check_names(source, import)?;
        Ok(ImportTarget::Sdk(entry.module()?))
    }

    fn node_module(&self, name: &str, importer: usize) -> Resolution {
        if !wa_sdk::NODE_MODULES.contains(&name) {
            return Err(self.absent_node_module(name, importer));
        }
        if name == "fs" && self.is_only_for_tests(&self.nodes[importer].module.source) {
            let message = "a test file cannot import node:fs: tests have no files";
            let help =
                r#"give the detector its files with detect(event, { project: "fixtures/app" })"#;
            return Err(not_allowed(message).help(help));
        }
        Ok(ImportTarget::Sdk(sdk::module(name)?))
    }

    fn absent_node_module(&self, name: &str, importer: usize) -> Diagnostic {
        let Some(package) = &self.nodes[importer].package else {
            return not_allowed(format!("node:{name} does not exist in the isolate"))
                .help("of Node's modules, a detector has node:fs and node:path only");
        };
        let chain = self.import_chain(importer);
        let message = format!(
            "the package {} needs node:{name}, through {chain}",
            package.name
        );
        if let Some(help) = help::browser_field(package, name) {
            return not_allowed(message).help(help);
        }
        not_allowed(message)
            .help("the isolate has node:fs and node:path only: use a package that runs in browsers")
    }

    /// Whether `source` is a principle's own file that its detector does not reach.
    fn is_only_for_tests(&self, source: &Source) -> bool {
        match self.detector {
            Some(detector) => source.is_own() && !detector.contains(&source.name),
            None => false,
        }
    }
}

pub(super) fn not_allowed(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(codes::IMPORT_NOT_ALLOWED, message)
}

fn own_file(folder: &Folder, importer: &Source, specifier: &str) -> Resolution {
    let Some(path) = tidy_path(&format!("{}/../{specifier}", importer.name)) else {
        let message = format!("{specifier} is outside the principle's folder");
        return Err(not_allowed(message).help(
            "copy the file in, or make it a workspace package and declare that under dependencies",
        ));
    };
    for ending in OWN_ENDINGS {
        if let Some(source) = folder.source(&format!("{path}{ending}")) {
            return importable(source, None);
        }
    }
    let help = match working_spelling(folder, &path, specifier) {
        Some(spelling) => {
            let spelling = quoted(&spelling);
            format!("write {spelling}: the registry finds the exact name, then .ts, then .js")
        }
        None => help::missing_helper(&path).unwrap_or(format!(
            "check the spelling: the principle has no file {path}, with or without .ts or .js"
        )),
    };
    Err(Diagnostic::new(codes::IMPORT_NOT_FOUND, format!("cannot find {specifier}")).help(help))
}

/// The specifier of the file that the author probably meant by one that led to the absent `path`.
fn working_spelling(folder: &Folder, path: &str, specifier: &str) -> Option<String> {
    // The path is empty for the principle's folder itself.
    let exists = |path: String| folder.files.contains_key(path.trim_start_matches('/'));
    if let Some(path_stem) = path.strip_suffix(".js")
        && let Some(specifier_stem) = specifier.strip_suffix(".js")
        && exists(format!("{path_stem}.ts"))
    {
        return Some(format!("{specifier_stem}.ts"));
    }
    for ending in ENDINGS_TO_SUGGEST {
        if exists(format!("{path}{ending}")) {
            return Some(format!("{}{ending}", specifier.trim_end_matches('/')));
        }
    }
    None
}

pub(super) fn importable(source: Source, package: Option<Arc<Package>>) -> Resolution {
    if is_code(&source.name) || source.name.ends_with(".json") {
        return Ok(ImportTarget::File { source, package });
    }
    let message = format!("{} is neither code nor JSON", source.name);
    Err(not_allowed(message).help("only .ts, .js, .mjs, .cjs and .json can be imported"))
}
