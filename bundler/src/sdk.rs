//! The SDK's compiled modules, the specifiers that lead to them, and the base of an isolate that has some of them.

use crate::codes;
use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use wa_runtime::{Script, Scripts, isolate};
use wa_sdk::{MODULES, SdkModule};

use crate::inputs::Memo;
use wa_common::Diagnostic;

pub const DETECTOR_MAIN: &str = "detector/main";
pub const TESTS_MAIN: &str = "vitest/main";
const FOR_TESTS: [&str; 3] = [TESTS_MAIN, "vitest", "test"];
pub const CONSOLE: &str = "console";

/// What follows one of the SDK's package names in `specifier`: `/v4/test`, or nothing.
pub fn subpath(specifier: &str) -> Option<&str> {
    wa_sdk::PACKAGE_NAMES
        .iter()
        .filter_map(|name| specifier.strip_prefix(name))
        .find(|it| it.is_empty() || it.starts_with('/'))
}

pub fn module(name: &str) -> Result<&'static SdkModule, Diagnostic> {
    let found = MODULES.iter().find(|it| it.name == name);
    found.ok_or_else(|| {
        Diagnostic::new(
            codes::IMPORT_NOT_FOUND,
            format!("the SDK has no module {name}"),
        )
    })
}

/// Starts the engines for one principle's detector and tests, so that it need not wait for them once it is built.
pub fn warm_up() {
    isolate::warm_up(None);
    isolate::warm_up(Some(Used::by_tests().base()));
}

/// The modules that one bundle uses. The rest of the SDK stays out of it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Used(BTreeSet<&'static str>);

impl Used {
    pub fn by_detectors() -> Self {
        let mut used = Self::default();
        used.add(DETECTOR_MAIN);
        used
    }

    /// All that is made for tests, since they use most of it, and so nearly all share one base.
    pub fn by_tests() -> Self {
        let mut used = Self::default();
        FOR_TESTS
            .iter()
            .flat_map(|it| module(it))
            .for_each(|it| used.import(it, |_| true));
        used
    }

    /// Adds a module with what its own code needs.
    pub fn add(&mut self, name: &str) {
        if let Some(module) = module(name).ok().filter(|it| self.0.insert(it.name)) {
            module.imports.iter().for_each(|it| self.add(it));
        }
    }

    /// Adds a module with what its `wanted` exports need.
    pub fn import(&mut self, module: &SdkModule, wanted: impl Fn(&str) -> bool) {
        self.add(module.name);
        module
            .exports
            .iter()
            .filter(|(name, _)| wanted(name))
            .for_each(|(_, origin)| self.add(origin));
    }

    /// The linker and these modules. Bundles that use the same get the very same list, by which an engine knows it.
    pub fn base(&self) -> Scripts {
        static LINKER: LazyLock<Arc<Script>> = LazyLock::new(|| {
            Script::internal(
                "link",
                include_str!("link.js").trim_end().trim_end_matches(';'),
            )
        });
        static BASES: LazyLock<Memo<Used, Scripts>> = LazyLock::new(Memo::default);
        // SAFETY: the SDK's build made the bytecode of this code, and one lock file gives it and us the same engine.
        let script = |it: &SdkModule| unsafe { Script::precompiled(it.name, it.code, it.bytecode) };
        let scripts = MODULES
            .iter()
            .filter(|it| self.0.contains(it.name))
            .map(script);
        BASES.get(self.clone(), || {
            [LINKER.clone()].into_iter().chain(scripts).collect()
        })
    }
}
