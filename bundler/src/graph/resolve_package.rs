//! What an import of a package, or an import inside a package, leads to.

use std::sync::Arc;

use wa_common::Diagnostic;
use wa_common::text::{quoted, tidy_path};

use super::resolve::{Resolution, importable, not_allowed};
use super::{ImportGraph, ImportTarget, help};
use crate::names::SETTINGS_FILE;
use crate::packages::specifier::PackagePath;
use crate::packages::{Package, entry, spec};
use crate::syntax::Import;
use crate::{codes, json};

impl ImportGraph<'_, '_> {
    /// The file that an import by a package's name leads to. The package joins the upload.
    pub(super) fn package_entry(
        &mut self,
        path: PackagePath<'_>,
        importer: usize,
        import: &Import,
    ) -> Resolution {
        let package = match self.nodes[importer].package.clone() {
            None => self.declared_package(path, importer)?,
            Some(itself) if itself.name == path.name => itself,
            Some(_) => self.installed_package(path.name, importer)?,
        };
        self.check_version(&package)?;
        let chain = self.import_chain(importer);
        let package = self.linker.vendored.add_package(package, chain)?;

        let paths = entry::entry_paths(&package.manifest, path.subpath, import.style);
        if paths.is_empty() {
            let specifier = quoted(&import.specifier);
            let message = format!("the package {} does not export {specifier}", path.name);
            return Err(Diagnostic::new(codes::IMPORT_NOT_FOUND, message).help(
                "see exports in its package.json; \
                 the conditions browser, import or require, and default apply",
            ));
        }
        let target = self.package_file(package, &paths, &import.specifier)?;
        if let ImportTarget::File { source, .. } = &target
            && let Some(on_disk) = &source.on_disk
        {
            let entries = &mut self.linker.package_entries;
            entries.insert(import.specifier.clone(), on_disk.to_path_buf());
        }
        Ok(target)
    }

    /// A package that the principle's own code imports, which `dependencies` must list.
    fn declared_package(
        &mut self,
        path: PackagePath<'_>,
        importer: usize,
    ) -> Result<Arc<Package>, Diagnostic> {
        let name = path.name;
        let Some(wanted) = self.linker.settings.dependencies.get(name) else {
            return Err(self.not_declared(path, importer));
        };
        let package = self.installed_package(name, importer)?;
        if spec::is_repository(wanted) && package.origin().is_none() {
            self.warn_of_unknown_commit(name);
        }
        Ok(package)
    }

    /// The principle's spec holds also for a package that only another package imports.
    fn check_version(&self, package: &Package) -> Result<(), Diagnostic> {
        let name = &package.name;
        let version = package.version();
        let wanted = self.linker.settings.dependencies.get(name);
        let Some(wanted) = wanted.filter(|wanted| spec::excludes(wanted, version)) else {
            return Ok(());
        };
        let message = format!("{name} {version} is installed, and package.json asks for {wanted}");
        Err(Diagnostic::new(codes::PACKAGE_VERSION, message).help(
            "run `npm install` in the principle's folder, or change the version in package.json",
        ))
    }

    fn warn_of_unknown_commit(&mut self, name: &str) {
        let message = format!(
            "{name} comes from a repository, \
             and node_modules/.package-lock.json does not say from which commit"
        );
        let mut warning =
            Diagnostic::new(codes::PACKAGE_ORIGIN, message).help("install it with `npm install`");
        if let Some(settings) = self.linker.folder.source(SETTINGS_FILE) {
            warning = warning.at(json::place_of_key(&settings, name));
        }
        self.linker.report(warning);
    }

    fn installed_package(
        &mut self,
        name: &str,
        importer: usize,
    ) -> Result<Arc<Package>, Diagnostic> {
        let node = &self.nodes[importer];
        if let Some(package) = self.linker.store.find(name, &node.module.source)? {
            return Ok(package);
        }
        let mut message = format!("the package {name} is not installed");
        if node.package.is_some() {
            message += &format!(", and {} needs it", self.import_chain(importer));
        }
        let spec = self.linker.settings.dependencies.get(name);
        let mut help = help::not_installed(spec, self.linker.store.has_yarn_pnp());
        if let Some(package) = &node.package
            && package.manifest["browser"].get(name).is_some()
        {
            help = help::browser_field(package, name).unwrap_or(help);
        }
        Err(Diagnostic::new(codes::PACKAGE_NOT_INSTALLED, message).help(help))
    }

    /// The first file that one of `paths` stands for. The registry tries only the first path.
    pub(super) fn package_file(
        &mut self,
        package: Arc<Package>,
        paths: &[String],
        specifier: &str,
    ) -> Resolution {
        let mut looked_for: Vec<String> = Vec::new();
        for path in paths {
            let Some(inside) = tidy_path(path) else {
                let message = format!("{specifier} leads outside the package {}", package.name);
                return Err(not_allowed(message).help(
                    "an upload carries each package by itself: import the other one by its name",
                ));
            };
            for file in entry::files_for(&inside) {
                if let Some(source) = self.linker.store.read(&package, &file)? {
                    if let Some(missing) = looked_for.first() {
                        self.linker
                            .report(missing_entry(&package, missing, specifier));
                    }
                    return importable(source, Some(package));
                }
            }
            looked_for.push(inside);
        }
        let message = format!("cannot find {specifier} in the package {}", package.name);
        let help = format!(
            "it has no {}; a TypeScript file is named with .ts or no ending",
            looked_for.join(" or ")
        );
        Err(Diagnostic::new(codes::IMPORT_NOT_FOUND, message).help(help))
    }
}

fn missing_entry(package: &Package, missing: &str, specifier: &str) -> Diagnostic {
    let message = format!(
        "unportable: for {specifier} the registry looks only for {missing}, \
         which the package {} lacks",
        package.name
    );
    Diagnostic::new(codes::PACKAGE_ENTRY, message)
        .at(package.manifest_source().find(missing))
        .help("it takes the first key of exports that fits, or else module before main")
}
