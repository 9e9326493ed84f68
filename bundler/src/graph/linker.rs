//! What the detector's bundle and the tests' bundle of one principle have in common.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use wa_common::{Diagnostic, Source};

use super::ImportGraph;
use crate::memo::Memo;
use crate::packages::{Carried, PackageStore};
use crate::syntax::CompiledModule;
use crate::{Bundle, Folder, PrincipleSettings};

type ModuleResult = Result<Arc<CompiledModule>, Diagnostic>;

/// Packages' modules, compiled once for all the principles that share them.
pub type SharedModules = Memo<Source, ModuleResult>;

/// Makes the bundles of one principle, and collects what they read and what is wrong.
pub struct Linker<'a> {
    pub folder: &'a Folder,
    pub settings: &'a PrincipleSettings,
    pub store: PackageStore<'a>,
    pub carried: Carried,
    /// The principle's own files that were reached so far, by their names.
    pub own_modules: BTreeMap<Arc<str>, ModuleResult>,
    /// The file on the disk that each import of a package led to.
    pub package_entries: BTreeMap<String, PathBuf>,
    pub diagnostics: Vec<Diagnostic>,
    shared_modules: &'a SharedModules,
}

impl<'a> Linker<'a> {
    pub fn new(
        folder: &'a Folder,
        settings: &'a PrincipleSettings,
        store: PackageStore<'a>,
        shared_modules: &'a SharedModules,
    ) -> Self {
        Self {
            folder,
            settings,
            store,
            carried: Carried::default(),
            own_modules: BTreeMap::new(),
            package_entries: BTreeMap::new(),
            diagnostics: Vec::new(),
            shared_modules,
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

    /// Adds a diagnostic, but only once, though both bundles may reach the same mistake.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if !self.diagnostics.contains(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub(super) fn module(&mut self, source: &Source) -> ModuleResult {
        let compile = || CompiledModule::new(source).map(Arc::new);
        if !source.is_own() {
            return self.shared_modules.get(source.clone(), compile);
        }
        let entry = self.own_modules.entry(source.name.clone());
        entry.or_insert_with(compile).clone()
    }
}
