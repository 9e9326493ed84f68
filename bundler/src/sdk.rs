//! The SDK's compiled modules, and the prelude: the scripts that an isolate runs before a
//! principle's own, which are the linker and the SDK's modules in use.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use wa_common::Diagnostic;
use wa_runtime::{Script, Scripts, isolate};
use wa_sdk::{MODULES, SdkModule};

use crate::codes;
use crate::memo::Memo;

pub const DETECTOR_MAIN: &str = "detector/main";
pub const TESTS_MAIN: &str = "vitest/main";
pub const VITEST: &str = "vitest";
pub const TEST_API: &str = "test";
pub const CONVERSATION: &str = "conversation";
pub const CONVERSATION_TEST_API: &str = "conversation/test";
pub const CONSOLE: &str = "console";

static LINKER: LazyLock<Arc<Script>> = LazyLock::new(|| {
    let expression = include_str!("link.js").trim_end().trim_end_matches(';');
    Script::internal("link", expression)
});

/// What follows one of the SDK's package names in `specifier`: `/v4/test`, or nothing.
pub fn subpath(specifier: &str) -> Option<&str> {
    for name in wa_sdk::PACKAGE_NAMES {
        if let Some(rest) = specifier.strip_prefix(name)
            && (rest.is_empty() || rest.starts_with('/'))
        {
            return Some(rest);
        }
    }
    None
}

pub fn module(name: &str) -> Result<&'static SdkModule, Diagnostic> {
    let Some(module) = MODULES.iter().find(|module| module.name == name) else {
        let message = format!("the SDK has no module {name}");
        return Err(Diagnostic::new(codes::BUNDLER_FAILED, message));
    };
    Ok(module)
}

/// Starts the engines for one principle's detector and tests, so that they are ready once it is
/// built.
pub fn warm_up() {
    isolate::warm_up(None);
    isolate::warm_up(Some(SdkSelection::for_tests().prelude()));
}

/// The SDK's modules that one bundle uses. The rest of the SDK stays out of the bundle.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct SdkSelection(BTreeSet<&'static str>);

impl SdkSelection {
    pub fn for_detector() -> Self {
        let mut selection = Self::default();
        selection.add(DETECTOR_MAIN);
        selection
    }

    /// All that is made for tests. They use most of it anyway, and so nearly all tests share one
    /// prelude.
    pub fn for_tests() -> Self {
        static FOR_TESTS: LazyLock<SdkSelection> = LazyLock::new(|| {
            let mut selection = SdkSelection::default();
            for name in [TESTS_MAIN, VITEST, TEST_API] {
                if let Ok(module) = module(name) {
                    selection.add_exports(module, |_| true);
                }
            }
            selection
        });
        FOR_TESTS.clone()
    }

    /// Adds a module with what its own code needs.
    pub fn add(&mut self, name: &str) {
        if self.0.contains(name) {
            return;
        }
        let Ok(module) = module(name) else {
            return;
        };
        self.0.insert(module.name);
        for imported in module.imports {
            self.add(imported);
        }
    }

    /// Adds a module, and the modules that define those of its exports that are wanted.
    pub fn add_exports(&mut self, module: &SdkModule, is_wanted: impl Fn(&str) -> bool) {
        self.add(module.name);
        for (name, origin) in module.exports {
            if is_wanted(name) {
                self.add(origin);
            }
        }
    }

    /// The linker and these modules. Equal selections get the very same list, since an engine
    /// recognises a prelude that it has run before by its address.
    pub fn prelude(&self) -> Scripts {
        static PRELUDES: LazyLock<Memo<SdkSelection, Scripts>> = LazyLock::new(Memo::default);
        PRELUDES.get(self.clone(), || {
            let mut scripts = vec![LINKER.clone()];
            for module in MODULES {
                if self.0.contains(module.name) {
                    scripts.push(precompiled(module));
                }
            }
            scripts.into()
        })
    }
}

fn precompiled(module: &SdkModule) -> Arc<Script> {
    // SAFETY: the SDK's build made the bytecode of this code, and one lock file gives that build
    // and this crate the same engine.
    unsafe { Script::precompiled(module.name, module.code, module.bytecode) }
}
