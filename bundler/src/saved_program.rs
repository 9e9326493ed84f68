//! A bundle's program as plain data, from which another process makes the same program.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use wa_runtime::Script;
use wa_runtime::isolate::Program;

use crate::inputs::stamp_of;
use crate::sdk::SdkSelection;

/// Modules by the stamp of their name and code. One that principles share is kept once, and so it
/// is also compiled once.
pub(crate) type SavedModules = BTreeMap<u64, SavedModule>;

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedModule {
    name: String,
    code: String,
    #[serde(skip)]
    script: OnceLock<Arc<Script>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedProgram {
    /// The names of the SDK's modules in the prelude.
    sdk: Vec<String>,
    /// Keys of [`SavedModules`]. The first is the script that starts the others.
    pub modules: Vec<u64>,
}

impl SavedProgram {
    /// Adds the program's modules to `all`.
    pub fn of(program: &Program, all: &mut SavedModules) -> Self {
        let mut sdk = Vec::new();
        for module in wa_sdk::MODULES {
            let is_it = |script: &Arc<Script>| script.source() == module.code;
            if program.prelude().iter().any(is_it) {
                sdk.push(module.name.to_owned());
            }
        }
        let mut modules = Vec::new();
        for script in program.scripts() {
            let key = stamp_of(&(script.name(), script.source()));
            all.entry(key).or_insert_with(|| SavedModule {
                name: script.name().to_owned(),
                code: script.source().to_owned(),
                script: script.clone().into(),
            });
            modules.push(key);
        }
        Self { sdk, modules }
    }

    /// None when `all` is not the list that this program was saved with.
    pub fn restore(&self, all: &SavedModules) -> Option<Program> {
        let mut selection = SdkSelection::default();
        for name in &self.sdk {
            selection.add(name);
        }
        let mut scripts = Vec::new();
        for key in &self.modules {
            let SavedModule { name, code, script } = all.get(key)?;
            let restored = script.get_or_init(|| {
                if scripts.is_empty() {
                    Script::internal("start", code)
                } else {
                    Script::new(name, code)
                }
            });
            scripts.push(restored.clone());
        }
        Some(Program::on(selection.prelude(), scripts).starting_early())
    }
}
