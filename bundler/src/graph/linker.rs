//! What the detector's bundle and the tests' bundle of one principle have in common.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use wa_common::{Diagnostic, Source};

use super::ImportGraph;
use crate::cache::SharedModules;
use crate::names::SETTINGS_FILE;
use crate::packages::specifier::PackagePath;
use crate::packages::{PackageStore, Vendored};
use crate::syntax::CompiledModule;
use crate::{Bundle, Folder, PrincipleSettings, codes, json};

type ModuleResult = Result<Arc<CompiledModule>, Diagnostic>;

/// Makes the bundles of one principle, and collects what they read and what is wrong.
pub struct Linker<'a> {
    pub folder: &'a Folder,
    pub settings: &'a PrincipleSettings,
    pub store: PackageStore<'a>,
    pub vendored: Vendored,
    /// The principle's own files that were reached so far, by their names.
    pub own_modules: BTreeMap<Arc<str>, ModuleResult>,
    /// The file on the disk that each import of a package led to.
    pub package_entries: BTreeMap<String, PathBuf>,
    pub diagnostics: Vec<Diagnostic>,
    pub(super) shared: &'a SharedModules,
}

impl<'a> Linker<'a> {
    pub fn new(
        folder: &'a Folder,
        settings: &'a PrincipleSettings,
        store: PackageStore<'a>,
        shared: &'a SharedModules,
    ) -> Self {
        Self {
            folder,
            settings,
            store,
            vendored: Vendored::default(),
            own_modules: BTreeMap::new(),
            package_entries: BTreeMap::new(),
            diagnostics: Vec::new(),
            shared,
        }
    }

    /// None when a problem was reported.
    pub fn bundle_detector(&mut self, entry: &Source) -> Option<Bundle> {
        ImportGraph::new(self, None).link(std::slice::from_ref(entry))
    }

    /// None when a problem was reported.
    pub fn bundle_tests(&mut self, test_files: &[Source], detector: &Bundle) -> Option<Bundle> {
        ImportGraph::new(self, Some(detector)).link(test_files)
    }

    /// Warns of packages, used or only declared, whose name or version the registry refuses.
    pub fn check_package_names(&mut self) {
        let mut packages: Vec<_> = self.vendored.packages().cloned().collect();
        if let Some(settings) = self.folder.source(SETTINGS_FILE) {
            for name in self.settings.dependencies.keys() {
                if packages.iter().all(|package| package.name != *name)
                    && PackagePath::parse(name).is_some_and(|path| path.subpath.is_empty())
                    && let Ok(Some(unused)) = self.store.find(name, &settings)
                {
                    packages.push(unused);
                }
            }
        }
        for package in packages {
            let name = &package.name;
            let version = package.version();
            let is_declared = self.settings.dependencies.contains_key(name);
            let (key, why) = if version.contains('+') && package.origin().is_none() {
                (
                    "version",
                    format!("the + in the version {version} of {name}"),
                )
            } else if !is_declared && name.contains(char::is_uppercase) {
                ("name", format!("the capital in the name of {name}"))
            } else {
                continue;
            };
            let message = format!("unportable: the registry refuses {why}");
            let warning = Diagnostic::new(codes::PACKAGE_SPEC, message)
                .at(json::place_of_key(&package.manifest_source(), key))
                .help("use another package or version");
            self.report(warning);
        }
    }

    /// Adds a diagnostic, but only once, though both bundles may reach the same mistake.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if !self.diagnostics.contains(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub(super) fn module(&mut self, source: &Source) -> ModuleResult {
        let module = self.shared.get(source);
        if source.is_own() {
            self.own_modules.insert(source.name.clone(), module.clone());
        }
        module
    }
}
