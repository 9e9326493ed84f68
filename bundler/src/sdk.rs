//! The SDK's modules, each transformed once a process, and the specifiers that lead to them.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use wa_runtime::isolate::{self, Program};
use wa_runtime::text::{quoted, tidy_path};
use wa_runtime::{Limits, Script};

use crate::syntax::{Import, Module, Style};
use crate::{Diagnostic, Source};

const PREFIX: &str = "wa:sdk/";
pub const DETECTOR_MAIN: &str = "detector/main";
pub const TESTS_MAIN: &str = "vitest/main";
pub const CONSOLE: &str = "console";
/// The module that the linker supplies.
pub const HOST: &str = "host";

/// Whether the module of this name is the SDK's.
pub fn owns(name: &str) -> bool {
    name.starts_with(PREFIX)
}

/// What follows one of the SDK's package names in `specifier`: `/v4/test`, or nothing.
pub fn subpath(specifier: &str) -> Option<&str> {
    wa_sdk::PACKAGE_NAMES
        .iter()
        .filter_map(|name| specifier.strip_prefix(name))
        .find(|it| it.is_empty() || it.starts_with('/'))
}

/// The file that `specifier` names from the SDK module `importer`, without its extension.
pub fn resolve(importer: &str, specifier: &str) -> String {
    tidy_path(&format!("{}/../{specifier}", importer.trim_start_matches(PREFIX))).unwrap_or_default()
}

/// `file` has no extension.
pub fn module(file: &str) -> Result<Arc<Module>, Diagnostic> {
    type Slot = OnceLock<Result<Arc<Module>, Diagnostic>>;
    static MODULES: [Slot; wa_sdk::FILES.len()] = [const { OnceLock::new() }; _];
    let found = wa_sdk::FILES.iter().zip(&MODULES).find(|((path, _), _)| path.strip_suffix(".ts") == Some(file));
    let ((path, text), slot) = found.ok_or_else(|| Diagnostic::problem(format!("the SDK has no module {file}")))?;
    slot.get_or_init(|| Module::new(&Source::new(&format!("{PREFIX}{path}"), &Arc::from(*text))).map(Arc::new)).clone()
}

/// Transforms and compiles what every test file needs, on a thread of its own. With one principle to test, that is
/// most of the work, and the other core is idle.
pub fn warm_up() {
    let for_tests =
        || wa_sdk::FILES.iter().rev().filter(|(path, _)| path.starts_with("vitest/") || path.starts_with("testing/"));
    // Without the thread, the work is done when it is needed.
    let _ = std::thread::Builder::new().stack_size(wa_runtime::parallel::STACK_BYTES).spawn(move || {
        let scripts = for_tests().filter_map(|(path, _)| Some(module(path.strip_suffix(".ts")?).ok()?.script.clone()));
        let program = Program::new([Script::new("wa:nothing", "(() => {})")].into_iter().chain(scripts));
        isolate::run(&program, Vec::new(), Limits::LOAD, ());
    });
}

/// Where each name of an entry such as `v4` comes from: the specifier and the name there. A type has neither.
pub type Offer = BTreeMap<String, Option<(String, String)>>;

pub fn offer(entry: &str) -> Result<Offer, Diagnostic> {
    let module = module(entry)?;
    let mut offered = Offer::new();
    for star in module.imports.iter().filter(|it| it.names.is_none()) {
        offered.extend(offer(&resolve(&module.source.name, &star.specifier))?);
    }
    for (imports, run) in [(&module.written_imports, false), (&module.imports, true)] {
        for (import, name) in
            imports.iter().flat_map(|import| import.names.iter().flatten().map(move |name| (import, name)))
        {
            let origin = run.then(|| (import.specifier.clone(), name.imported.clone()));
            offered.insert(name.exported.clone().unwrap_or_default(), origin);
        }
    }
    Ok(offered)
}

/// A module that passes on just these names of an entry, so that the rest of the SDK stays out of the bundle.
pub fn facade(entry: &str, names: Option<Vec<&str>>) -> Result<Arc<Module>, Diagnostic> {
    static FACADES: LazyLock<Mutex<BTreeMap<String, Arc<Module>>>> = LazyLock::new(Mutex::default);
    let facades = || FACADES.lock().unwrap_or_else(PoisonError::into_inner);
    let name = format!("{PREFIX}{entry}?{}", names.as_ref().map_or("*".into(), |it| it.join("&").replace('/', "")));
    if let Some(known) = facades().get(&name) {
        return Ok(known.clone());
    }
    let mut code = String::from("Object.defineProperty(exports, \"__esModule\", { value: true });\n");
    let mut imports = Vec::new();
    for (exported, origin) in offer(entry)? {
        if let Some((specifier, original)) = origin.filter(|_| names.as_ref().is_none_or(|it| it.contains(&&*exported)))
        {
            code += &format!("exports.{exported} = require({}).{original};\n", quoted(&specifier));
            imports.push(Import { specifier, at: 0..0, style: Style::Require, names: None });
        }
    }
    let facade = Arc::new(Module { imports, ..Module::generated(&Source::new(&name, &Arc::from(&*code)), &code) });
    Ok(facades().entry(name).or_insert(facade).clone())
}
