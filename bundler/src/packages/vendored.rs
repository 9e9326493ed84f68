//! What an upload carries of its packages, within the registry's limits.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use wa_common::{Diagnostic, Source};
use wa_runtime::Files;

use super::{Package, spec};
use crate::{codes, json, package_of};

const MAX_FILES: usize = 500;
const MAX_BYTES: usize = 2 << 20;

/// The package files that a principle's detector and tests reach.
#[derive(Clone, Default)]
pub struct Vendored {
    /// The files by their paths in the upload.
    pub files: Files,
    packages: BTreeMap<String, VendoredPackage>,
    bytes: usize,
}

#[derive(Clone)]
struct VendoredPackage {
    package: Arc<Package>,
    /// The chain of imports that first led to the package.
    chain: String,
}

impl Vendored {
    /// Adds a package, and returns the one package of its name that the upload has. An equal
    /// version in another place counts as the same package.
    pub(crate) fn add_package(
        &mut self,
        package: Arc<Package>,
        chain: String,
    ) -> Result<Arc<Package>, Diagnostic> {
        let name = package.name.clone();
        if let Some(first) = self.packages.get(&name) {
            let first_key = first.package.key();
            let key = package.key();
            if first_key == key {
                return Ok(first.package.clone());
            }
            let message = format!(
                "two versions of {name} are needed: \
                 {first_key} through {}, and {key} through {chain}",
                first.chain
            );
            return Err(Diagnostic::new(codes::PACKAGE_VERSION, message)
                .help("an upload has one version of a package: align them, and run `npm dedupe`"));
        }
        if package.origin().is_none() && !spec::is_exact(package.version()) {
            let message = format!("the package {name} states no exact version");
            return Err(Diagnostic::new(codes::PACKAGE_VERSION, message)
                .at(json::place_of_key(&package.manifest_source(), "version"))
                .help(r#"give it one: "version": "1.0.0""#));
        }
        for (path, text) in &package.metadata_files {
            self.add_file(&package.source(path, text))?;
        }
        let vendored = VendoredPackage {
            package: package.clone(),
            chain,
        };
        self.packages.insert(name, vendored);
        Ok(package)
    }

    pub(crate) fn add_file(&mut self, source: &Source) -> Result<(), Diagnostic> {
        let earlier = self
            .files
            .insert(source.name.to_string(), source.text.clone());
        if earlier.is_none() {
            self.bytes += source.text.len();
        }
        if self.is_over_limit() {
            return Err(over_limit(&source.name));
        }
        Ok(())
    }

    pub(crate) fn packages(&self) -> impl Iterator<Item = &Arc<Package>> {
        self.packages.values().map(|vendored| &vendored.package)
    }

    pub(crate) fn is_over_limit(&self) -> bool {
        self.files.len() > MAX_FILES || self.bytes > MAX_BYTES
    }

    /// The packages that have some of `sources`, in the order of their names.
    pub(crate) fn packages_of<'a>(
        &self,
        sources: impl Iterator<Item = &'a Source>,
    ) -> Vec<&Package> {
        let names: BTreeSet<&str> = sources.filter_map(|file| package_of(&file.name)).collect();
        let mut packages = Vec::new();
        for name in names {
            if let Some(vendored) = self.packages.get(name) {
                packages.push(&*vendored.package);
            }
        }
        packages
    }
}

/// The problem that the file `name` is one too many, or too large.
pub(super) fn over_limit(name: &str) -> Diagnostic {
    let message = format!(
        "with {name}, the packages pass an upload's limit of {MAX_FILES} files and {} MiB",
        MAX_BYTES >> 20
    );
    Diagnostic::new(codes::PACKAGES_TOO_LARGE, message)
        .help("import a single module of the package, or use a smaller package")
}
