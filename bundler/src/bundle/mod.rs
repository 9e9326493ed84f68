//! Linked modules, as a program for the isolate or as one file.

mod source_map;
mod stack;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use wa_common::{Place, Source};
use wa_runtime::isolate::Program;
use wa_runtime::{Script, Scripts};

use crate::cache::SharedModules;
use crate::sdk::{self, SdkSelection};
use crate::syntax::{CompiledModule, ModuleFormat};
pub(crate) use stack::is_syntax_error;

/// The first line of a bundle as one file. It does what the isolate does with a [`Program`].
pub(crate) const FILE_START: &str = "((prelude, values) => (ask, ...input) => \
                          values[0](values, ask, prelude[0](prelude, ask), ...input))([\n";

/// What `link.js` needs to connect the modules. It is the `Table` of that file.
#[derive(Serialize)]
pub(crate) struct LinkTable<'a> {
    /// The SDK's module that runs the detector or the tests.
    pub main: &'static str,
    pub entries: Vec<EntryModule<'a>>,
    pub modules: Vec<LinkedModule<'a>>,
}

/// The `Linked` of `link.js`, which explains the fields.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LinkedModule<'a> {
    pub format: ModuleFormat,
    pub links: &'a BTreeMap<String, ModuleLink>,
    pub imports_like_node: bool,
    pub names: Vec<(&'a str, Option<ModuleLink>)>,
    pub open_stars: Vec<usize>,
}

/// The detector's file or a test file: its name, and its index among the modules.
#[derive(Serialize)]
pub(crate) struct EntryModule<'a>(pub &'a str, pub usize);

/// What an import leads to in the bundle.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
pub(crate) enum ModuleLink {
    /// The index of a module of the principle or of a package.
    File(usize),
    /// The name of a module of the SDK.
    Sdk(&'static str),
}

/// The code of a detector or of its tests. Each module stays a script of its own, so one that
/// principles share is compiled once.
#[derive(Clone)]
pub struct Bundle {
    /// The linker, with the SDK's modules that are in use.
    prelude: Scripts,
    /// The same with the debugging console, if some module may name it. A saved bundle has none.
    debugging_prelude: Scripts,
    /// The script that hands the modules to the linker.
    start: Arc<Script>,
    /// The entries come first.
    modules: Vec<Arc<CompiledModule>>,
    is_detector: bool,
    /// The first import of `wa:conversation` or its test API.
    pub(crate) conversation_import: Option<Place>,
}

impl Bundle {
    pub(crate) fn new(
        mut selection: SdkSelection,
        table: &LinkTable<'_>,
        modules: Vec<Arc<CompiledModule>>,
        shared: &SharedModules,
    ) -> Self {
        let is_detector = table.main == sdk::DETECTOR_MAIN;
        let table = serde_json::to_string(table).expect("the table has only text keys");
        let start =
            format!("(values, _ask, link, ...input) => link({table}, values.slice(1), input)");
        let prelude = selection.prelude();
        if modules.iter().any(|module| module.needs_console) {
            selection.add(sdk::CONSOLE);
        }
        Self {
            prelude,
            debugging_prelude: selection.prelude(),
            start: shared.start_script(start),
            modules,
            is_detector,
            conversation_import: None,
        }
    }

    /// The scripts that follow the prelude.
    fn scripts(&self) -> impl Iterator<Item = &Arc<Script>> {
        let modules = self.modules.iter().map(|module| &module.script);
        std::iter::once(&self.start).chain(modules)
    }

    pub fn program(&self) -> Program {
        let program = Program::on(self.debugging_prelude.clone(), self.scripts().cloned());
        // Test files are connected one by one, so that a failure belongs to its file.
        if self.is_detector {
            return program.starting_early();
        }
        program
    }

    /// The files of the principle and of its packages that are in the bundle.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.modules.iter().map(|module| &module.source)
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.sources().any(|source| &*source.name == name)
    }

    /// Where the principle's own code first names `console`, whether or not that line ever runs.
    pub fn console(&self) -> Option<&Place> {
        let mut own = self.modules.iter().filter(|module| module.source.is_own());
        own.find_map(|module| module.console.as_ref())
    }

    /// The same bundle with other code for some files. That code must import nothing new.
    pub(crate) fn replacing(&self, changed: &[Arc<CompiledModule>]) -> Self {
        let mut bundle = self.clone();
        for module in &mut bundle.modules {
            let name = &module.source.name;
            if let Some(new) = changed.iter().find(|new| new.source.name == *name) {
                *module = new.clone();
            }
        }
        bundle
    }

    /// The parts of [`Self::text`]. The source map depends on their lines.
    fn pieces(&self) -> Vec<&str> {
        let mut pieces = vec![FILE_START];
        for script in self.prelude.iter() {
            pieces.extend([script.source(), ",\n"]);
        }
        pieces.push("], [\n");
        for script in self.scripts() {
            pieces.extend([script.source(), ",\n"]);
        }
        pieces.push("])\n");
        pieces
    }

    pub(crate) fn sdk_bytes(&self) -> usize {
        self.prelude
            .iter()
            .map(|script| script.source().len())
            .sum()
    }

    /// The length of [`Self::text`].
    pub fn bytes(&self) -> usize {
        self.pieces().into_iter().map(str::len).sum()
    }

    /// The bundle as one JavaScript expression: a function of the host function and the input.
    pub fn text(&self) -> String {
        self.pieces().concat()
    }
}
